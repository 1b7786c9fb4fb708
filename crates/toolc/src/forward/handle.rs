//! The upstream, for a handler that is written by hand.

use std::fmt::{self, Display};

use reqwest::header::{HeaderName, HeaderValue};

use super::UpstreamReply;
use super::body::Payload;
use super::request::{ApiRequest, leaves_its_segment};
use super::send::send;
use super::style::escape;
use super::tables::Api;
use crate::{Context, Result, ToolError};

/// The manifest's `upstream`, with its credentials, limits and errors. The generated
/// `upstream(cx)` gives it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Upstream {
    api: &'static Api,
    cx: Context,
}

#[doc(hidden)]
pub fn upstream(api: &'static Api, cx: &Context) -> Upstream {
    Upstream {
        api,
        cx: cx.clone(),
    }
}

impl Upstream {
    /// Begins a request. Each of `segments` is escaped, and stays one step of the path.
    pub fn request(
        &self,
        method: &str,
        segments: impl IntoIterator<Item: Display>,
    ) -> UpstreamRequest {
        let step = |segment: String| match leaves_its_segment(&segment) {
            true => Err(ToolError::new(format!(
                "{segment:?} cannot be part of a URL's path."
            ))),
            false => Ok(format!("/{}", escape(&segment))),
        };
        let path: Result<String> = segments
            .into_iter()
            .map(|segment| step(segment.to_string()))
            .collect();
        UpstreamRequest {
            upstream: self.clone(),
            request: path.map(|path| ApiRequest::new(method.to_ascii_uppercase().into(), path)),
        }
    }
}

/// A request to the upstream. Whatever is wrong with it is reported by [`UpstreamRequest::send`].
#[must_use = "a request does nothing until it is sent"]
#[non_exhaustive]
pub struct UpstreamRequest {
    upstream: Upstream,
    request: Result<ApiRequest>,
}

impl UpstreamRequest {
    fn change(mut self, change: impl FnOnce(&mut ApiRequest) -> Result<()>) -> Self {
        self.request = self
            .request
            .and_then(|mut request| change(&mut request).map(|()| request));
        self
    }

    /// Adds a pair to the query.
    pub fn query(self, name: &str, value: impl Display) -> Self {
        self.change(|request| {
            request
                .query
                .push((escape(name), escape(&value.to_string())));
            Ok(())
        })
    }

    /// Sets a header.
    pub fn header(self, name: &str, value: impl Display) -> Self {
        self.change(|request| {
            request.headers.insert(
                HeaderName::try_from(name)?,
                HeaderValue::try_from(value.to_string())?,
            );
            Ok(())
        })
    }

    /// Sends a value as a JSON body.
    pub fn json(self, body: &impl serde_core::Serialize) -> Self {
        self.change(|request| {
            request.body = Some(Payload::Bytes(
                "application/json".to_owned(),
                serde_json::to_vec(body)?,
            ));
            Ok(())
        })
    }

    /// Sends any other body.
    pub fn body(self, media_type: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.change(|request| {
            request.body = Some(Payload::Bytes(media_type.into(), bytes.into()));
            Ok(())
        })
    }

    /// Sends the request, and reads the reply.
    /// If the reply echoes a credential, the tool's result says that it was redacted.
    ///
    /// # Errors
    ///
    /// As for a forwarded tool: a 4xx is shown to the model with its body, and a 5xx or a broken
    /// connection is logged and masked.
    pub async fn send(self) -> Result<UpstreamReply> {
        let Upstream { api, cx } = &self.upstream;
        let reply = send(api, self.request?, cx).await?;
        if reply.is_redacted() {
            cx.attach(super::secrets::NOTICE);
        }
        Ok(reply)
    }
}

impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Upstream").finish_non_exhaustive()
    }
}

impl fmt::Debug for UpstreamRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UpstreamRequest").finish_non_exhaustive()
    }
}
