//! Sends one request, under a deadline, and turns every way that it can fail into an outcome.
//!
//! Nothing is sent twice. Only a read or a 303 is redirected, and only within its origin.

use std::fmt::Display;

use reqwest::header::{
    CONTENT_LENGTH, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue, LOCATION,
};
use reqwest::{Method, Response, StatusCode, Url};

use super::Credentials;
use super::body::Payload;
use super::connection::Connection;
use super::reply::{UNKNOWN, UpstreamReply};
use super::request::{Request, is_safe};
use super::style::{escape, join_pairs};
use super::tables::Api;
use crate::handler::error::Failure;
use crate::support::log;
use crate::support::web::read_within;
use crate::{Context, Result, Server, Status, ToolError};

const MOST_REDIRECTS: usize = 5;
/// More of an error's body than this is never shown, so it is not read.
const ERROR_SIZE: usize = 64 << 10;

const WRITTEN: &str =
    " The API took the write, and only fetching its result failed. Do not repeat it.";

pub(super) fn ended(status: Status, message: String) -> ToolError {
    ToolError(Failure::Ended(status, message))
}

/// A handler's own test has no server, and gets the defaults.
pub(super) fn server_of(cx: &Context) -> Server {
    cx.changes()
        .0
        .clone()
        .unwrap_or_else(|| Server::new("", ""))
}

pub(super) async fn send(
    api: &'static Api,
    request: Request,
    cx: &Context,
) -> Result<UpstreamReply> {
    let server = server_of(cx);
    let connection = Connection::of(&server, api).map_err(ToolError::internal)?;
    let deadline = request
        .timeout
        .unwrap_or(server.get_limits().upstream_timeout);
    let effect = if request.is_read_only {
        Effect::None
    } else {
        Effect::Possible
    };
    let exchange = async {
        let credentials = credentials(&connection, &request, cx).await?;
        let exchange = Exchange {
            server: &server,
            connection: &connection,
            credentials: &credentials,
            label: format!("{} {}", request.method, request.path),
            has_shared_token: request.has_credentials && cx.get::<Credentials>().is_none(),
            effect,
        };
        exchange.run(request).await
    };
    tokio::time::timeout(deadline, exchange)
        .await
        .unwrap_or_else(|_| {
            let message = format!(
                "The call timed out: the API's answer was not complete after {deadline:?}.{}",
                effect.caution()
            );
            Err(ended(Status::TimedOut, message))
        })
}

async fn credentials(
    connection: &Connection,
    request: &Request,
    cx: &Context,
) -> Result<Credentials> {
    Ok(match (cx.get::<Credentials>(), &connection.tokens) {
        _ if !request.has_credentials => Credentials::new(),
        (Some(own), _) => own.clone(),
        (None, Some(tokens)) => connection
            .credentials
            .clone()
            .bearer(tokens.token(&connection.client).await?),
        (None, None) => connection.credentials.clone(),
    })
}

/// What the request may have changed so far.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    Possible,
    /// A 303 has answered a write.
    Done,
}

impl Effect {
    /// What is added to a failure that may have come after the request arrived.
    fn caution(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Possible => UNKNOWN,
            Self::Done => WRITTEN,
        }
    }

    /// What is added to any other failure.
    fn reminder(self) -> &'static str {
        if self == Self::Done { WRITTEN } else { "" }
    }
}

struct Exchange<'a> {
    server: &'a Server,
    connection: &'a Connection,
    credentials: &'a Credentials,
    /// For the log. It has no query, where a key may be.
    label: String,
    has_shared_token: bool,
    effect: Effect,
}

impl Exchange<'_> {
    async fn run(mut self, request: Request) -> Result<UpstreamReply> {
        let mut url = self.connection.url(request.url, &request.path)?;
        url.set_query(Some(&*join_pairs(&request.query, "&")).filter(|query| !query.is_empty()));
        let headers = self.with_own_headers(request.headers)?;
        let mut method = Method::from_bytes(request.method.as_bytes())?;
        let mut body = request.body;
        for _ in 0..=MOST_REDIRECTS {
            let may_follow = is_safe(method.as_str()) && body.is_none();
            let response = self
                .send_once(method.clone(), &url, headers.clone(), body.take())
                .await?;
            let status = response.status();
            let target = response
                .headers()
                .get(LOCATION)
                .filter(|_| status.is_redirection() && status != StatusCode::NOT_MODIFIED);
            let Some(target) = target.and_then(|target| url.join(target.to_str().ok()?).ok())
            else {
                return self.finish(response).await;
            };
            let is_elsewhere = target.origin() != url.origin() || !target.username().is_empty();
            if is_elsewhere || !may_follow && status != StatusCode::SEE_OTHER {
                let reason = if is_elsewhere {
                    "it leads to another origin"
                } else {
                    "a write is never sent twice"
                };
                let target = self.credentials.redact_text(target.as_str());
                let caution = self.effect.caution();
                return Err(ToolError::new(format!(
                    "The API answered {status}, with a redirect to {target}. It was not followed: {reason}.{caution}"
                )));
            }
            if !may_follow {
                method = Method::GET;
                if self.effect == Effect::Possible {
                    self.effect = Effect::Done;
                }
            }
            url = target;
        }
        Err(ToolError::new(format!(
            "The API redirected more than {MOST_REDIRECTS} times.{}",
            self.effect.caution()
        )))
    }

    fn own(&self) -> [&Credentials; 2] {
        [&self.connection.fixed, self.credentials]
    }

    /// The host's headers replace any that arguments gave, and its cookies go before theirs.
    fn with_own_headers(&self, mut headers: HeaderMap) -> Result<HeaderMap> {
        for (name, value) in self.own().into_iter().flat_map(|own| &own.headers) {
            let name = HeaderName::try_from(name)?;
            let mut value = match headers.get(&name).filter(|_| name == COOKIE) {
                Some(others) => {
                    HeaderValue::try_from([value.as_bytes(), b"; ", others.as_bytes()].concat())?
                }
                None => HeaderValue::try_from(value)?,
            };
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }

    /// The host's keys replace any of the same name.
    fn with_own_query(&self, url: &Url) -> Url {
        let mut url = url.clone();
        for (name, value) in self.own().into_iter().flat_map(|own| &own.query) {
            let name = escape(name);
            let own = format!("{name}={}", escape(value));
            let others = url.query().into_iter().flat_map(|query| query.split('&'));
            let others = others.filter(|pair| pair.split('=').next() != Some(&name));
            url.set_query(Some(&others.chain([&*own]).collect::<Vec<_>>().join("&")));
        }
        url
    }

    async fn send_once(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Option<Payload>,
    ) -> Result<Response> {
        let expects_body = matches!(method, Method::POST | Method::PUT | Method::PATCH);
        let request = self
            .connection
            .client
            .request(method, self.with_own_query(url))
            .headers(headers);
        let request = match body {
            Some(Payload::Bytes(media_type, bytes)) => request
                .header(CONTENT_TYPE, media_type)
                .header(CONTENT_LENGTH, bytes.len())
                .body(bytes),
            Some(Payload::Multipart(form)) => request.multipart(form),
            None if expects_body => request.header(CONTENT_LENGTH, 0),
            None => request,
        };
        request.send().await.map_err(|error| self.broken(error))
    }

    async fn finish(&self, mut response: Response) -> Result<UpstreamReply> {
        let status = response.status();
        let limit = if status.is_success() {
            self.server.get_limits().upstream_reply_size
        } else {
            ERROR_SIZE
        };
        let (body, is_whole) = read_within(&mut response, limit)
            .await
            .map_err(|error| self.broken(error))?;
        let reply = UpstreamReply::new(response, body, self.credentials);
        if status == StatusCode::UNAUTHORIZED
            && self.has_shared_token
            && let Some(tokens) = &self.connection.tokens
        {
            tokens.forget().await;
        }
        if matches!(status.as_u16(), 401 | 403) && !self.connection.unset.is_empty() {
            log::warning_once(format_args!(
                "the upstream answered {status}, and {} is not set",
                self.connection.unset.join(" or ")
            ));
        }
        match status.as_u16() {
            200..300 if !is_whole => {
                let message = format!(
                    "The API answered {status}, but its reply is past the limit of {limit} bytes (upstream_reply_size). Any change that it made stands. Ask for less at once."
                );
                Err(ended(Status::InvalidOutput, message))
            }
            200..300 | 304 => Ok(reply),
            300..500 => Err(ToolError::new(
                format!(
                    "The API answered {status}.{}{}\n{}",
                    self.effect.reminder(),
                    reply.retry_advice(),
                    reply.excerpt()
                )
                .trim_end(),
            )),
            _ => {
                let said = format!(
                    "The API failed.{}{}",
                    reply.retry_advice(),
                    self.effect.caution()
                );
                Err(self.masked(&said, format_args!("{status}: {:?}", reply.excerpt())))
            }
        }
    }

    fn broken(&self, error: reqwest::Error) -> ToolError {
        let said = if error.is_connect() {
            format!("The API could not be reached.{}", self.effect.reminder())
        } else {
            format!("The connection to the API broke.{}", self.effect.caution())
        };
        self.masked(
            &said,
            format_args!("{:#}", anyhow::Error::from(error.without_url())),
        )
    }

    /// Logs the cause. The model gets its id, and `said`, which holds nothing of the API's.
    fn masked(&self, said: &str, cause: impl Display) -> ToolError {
        let cause = format_args!("the upstream failed {}: {cause}", self.label);
        let sentence = self
            .server
            .policy()
            .masked(Status::InternalError, cause)
            .text();
        ended(Status::InternalError, format!("{sentence} {said}"))
    }
}
