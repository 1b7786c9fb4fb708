//! A request as it goes on the wire: with its URL and credentials, and a body that can be sent again.

use bytes::Bytes;
use reqwest::header::{
    ACCEPT, ACCEPT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName,
    HeaderValue, RANGE,
};
use reqwest::{Method, StatusCode, Url};

use super::Credentials;
use super::body::Payload;
use super::connection::ApiClient;
use super::request::{ApiRequest, is_safe};
use super::style::{escape, join_pairs};
use crate::Result;
use crate::support::trace::{self, TraceContext};

pub(super) struct Outbound {
    method: Method,
    pub url: Url,
    headers: HeaderMap,
    /// The query keys of the server's credentials, escaped. They replace any of the same name, after a redirect too.
    own_query: Vec<(String, String)>,
    body: Option<Bytes>,
}

impl Outbound {
    pub async fn new(
        request: ApiRequest,
        connection: &ApiClient,
        credentials: &Credentials,
    ) -> Result<Self> {
        let own = [&connection.fixed, credentials];
        let mut url = connection.url(request.url, &request.path)?;
        url.set_query(Some(&*join_pairs(&request.query, "&")).filter(|query| !query.is_empty()));
        let own_query = own.iter().flat_map(|own| &own.query);
        let mut outbound = Self {
            method: Method::from_bytes(request.method.as_bytes())?,
            url,
            headers: request.headers,
            own_query: own_query
                .map(|(name, value)| (escape(name), escape(value)))
                .collect(),
            body: None,
        };
        for (name, value) in own.iter().flat_map(|own| &own.headers) {
            outbound.set_own_header(name, value)?;
        }
        if !outbound.headers.contains_key(RANGE) {
            outbound
                .headers
                .entry(ACCEPT_ENCODING)
                .or_insert(HeaderValue::from_static("gzip"));
        }
        if let Some(payload) = request.body {
            outbound.set_body(payload, connection).await?;
        } else if matches!(outbound.method, Method::POST | Method::PUT | Method::PATCH) {
            outbound.headers.insert(CONTENT_LENGTH, 0.into());
        }
        Ok(outbound)
    }

    /// Passes a trace on, unless the request has one of its own.
    pub fn carry(&mut self, trace: &TraceContext) -> Result<()> {
        if !self.headers.contains_key(trace::PARENT) {
            for (name, value) in trace.headers() {
                self.headers.insert(name, value.try_into()?);
            }
        }
        Ok(())
    }

    /// Sets a header of the server's own, in place of any that an argument gave.
    /// Cookies are joined, the server's first.
    fn set_own_header(&mut self, name: &str, value: &str) -> Result<()> {
        let name = HeaderName::try_from(name)?;
        let mut value = match self.headers.get(&name).filter(|_| name == COOKIE) {
            Some(others) => {
                HeaderValue::try_from([value.as_bytes(), b"; ", others.as_bytes()].concat())?
            }
            // As bytes, since a person's name need not be ASCII.
            None => HeaderValue::from_bytes(value.as_bytes())?,
        };
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(())
    }

    async fn set_body(&mut self, payload: Payload, connection: &ApiClient) -> Result<()> {
        let (media_type, bytes) = match payload {
            Payload::Bytes(media_type, bytes) => (media_type, Bytes::from(bytes)),
            Payload::Multipart(form) => {
                let media_type = format!("multipart/form-data; boundary={}", form.boundary());
                // reqwest writes a form only as the body of a request, and collects only that of a response.
                let client = connection
                    .clients
                    .for_url(&self.url)
                    .map_err(crate::ToolError::internal)?;
                let mut request = client.post(self.url.clone()).multipart(form).build()?;
                let written = http::Response::new(request.body_mut().take().unwrap_or_default());
                (media_type, reqwest::Response::from(written).bytes().await?)
            }
        };
        self.headers.append(CONTENT_TYPE, media_type.try_into()?);
        self.headers.insert(CONTENT_LENGTH, bytes.len().into());
        self.body = Some(bytes);
        Ok(())
    }

    pub fn to_request(&self, body: impl FnOnce(Bytes) -> reqwest::Body) -> reqwest::Request {
        let mut url = self.url.clone();
        for (name, value) in &self.own_query {
            let own = format!("{name}={value}");
            let others = url.query().into_iter().flat_map(|query| query.split('&'));
            let others = others.filter(|pair| pair.split('=').next() != Some(name));
            url.set_query(Some(&others.chain([&*own]).collect::<Vec<_>>().join("&")));
        }
        let mut request = reqwest::Request::new(self.method.clone(), url);
        *request.headers_mut() = self.headers.clone();
        *request.body_mut() = Some(body(self.body.clone().unwrap_or_default()));
        request
    }

    /// Aims the request where a redirect says, or gives the reason not to.
    pub fn redirect(
        &mut self,
        status: StatusCode,
        target: &Url,
        connection: &ApiClient,
    ) -> Result<(), &'static str> {
        let is_plain_read = is_safe(self.method.as_str()) && self.body.is_none();
        let only_fetches = is_plain_read || status == StatusCode::SEE_OTHER;
        let is_elsewhere = target.origin() != self.url.origin();
        if !target.username().is_empty() || target.password().is_some() {
            return Err("it names a user");
        } else if is_elsewhere && !only_fetches {
            return Err("it leads to another origin");
        } else if is_elsewhere && !connection.allows_redirect_to(target) {
            return Err("it leads to another origin, which the server's `redirects` does not list");
        } else if !only_fetches && !matches!(status.as_u16(), 307 | 308) {
            return Err("a write is never sent twice");
        }
        if only_fetches && !is_plain_read {
            self.method = Method::GET;
            self.body = None;
            self.headers.remove(CONTENT_TYPE);
            self.headers.remove(CONTENT_LENGTH);
        }
        if is_elsewhere {
            let harmless = [ACCEPT, ACCEPT_ENCODING, RANGE].into_iter();
            self.headers = harmless
                .filter_map(|name| Some((name.clone(), self.headers.remove(name)?)))
                .collect();
            self.own_query.clear();
        }
        self.url = target.clone();
        Ok(())
    }
}
