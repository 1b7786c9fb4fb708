//! What an API answered, decoded and with its secrets taken out.

use std::borrow::Cow;
use std::fmt;

use reqwest::{Response, StatusCode};

use super::decode::{self, Text};
use super::effect::Effect;
use super::secrets::Secrets;
use crate::json::Document;
use crate::{Result, ToolError};

/// A successful reply of the upstream, read whole.
#[non_exhaustive]
pub struct UpstreamReply {
    pub(super) status: StatusCode,
    pub(super) headers: Vec<(String, String)>,
    pub(super) body: Vec<u8>,
    charset: Option<String>,
    is_redacted: bool,
    pub(super) effect: Effect,
}

impl UpstreamReply {
    /// `body` is decompressed already. The error says why it cannot be shown.
    pub(super) fn new(
        response: &Response,
        body: Vec<u8>,
        secrets: &Secrets,
        effect: Effect,
    ) -> Result<Self, String> {
        let mut is_redacted = false;
        let headers = response.headers().iter().map(|(name, value)| {
            let value = String::from_utf8_lossy(value.as_bytes());
            let clean = secrets.redact(&value);
            is_redacted |= clean != value;
            (name.to_string(), clean.into_owned())
        });
        let headers = headers.collect();
        let charset = decode::charset(response.headers());
        let Text { text, problem } = decode::text(&body, charset.as_deref());
        let (body, charset) = match secrets.redact_body(&text) {
            Cow::Borrowed(_) => (body, charset),
            Cow::Owned(_) if problem.is_some() => {
                return Err("it holds a credential of this server's, and is no text that this could be taken out of".to_owned());
            }
            Cow::Owned(clean) => {
                is_redacted = true;
                (clean.into_bytes(), None)
            }
        };
        Ok(Self {
            status: response.status(),
            headers,
            body,
            charset,
            is_redacted,
            effect,
        })
    }

    /// Its status, such as 200.
    pub fn status(&self) -> u16 {
        self.status.as_u16()
    }

    /// The first header of this name.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self
            .headers
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| &**value)
    }

    /// The body, decompressed. If a credential was redacted from it, it is in UTF-8.
    pub fn bytes(&self) -> &[u8] {
        &self.body
    }

    /// Its body as text, by the charset that it declares. What is not valid in that becomes U+FFFD.
    pub fn text(&self) -> String {
        self.decoded().text.into_owned()
    }

    /// Its body as any serde type, such as [`Value`](crate::Value).
    ///
    /// A generated type is read as a forwarded tool's output is: keys that it does not declare are dropped.
    ///
    /// # Errors
    ///
    /// An internal error, if it is no JSON of that type.
    pub fn json<T: serde_core::de::DeserializeOwned>(&self) -> Result<T> {
        let text = self.exact_text().map_err(|problem| {
            ToolError::internal(format!("the API's reply cannot be read: {problem}"))
        })?;
        let mut json = serde_json::Deserializer::from_str(&text);
        let value = crate::lenient(&mut json)?;
        json.end()?;
        Ok(value)
    }

    /// Whether the reply echoed a credential, which now reads `[redacted]`. Such data must not be written back.
    pub fn is_redacted(&self) -> bool {
        self.is_redacted
    }

    fn decoded(&self) -> Text<'_> {
        decode::text(&self.body, self.charset.as_deref())
    }

    /// The body as text, or why it cannot be read as text.
    pub(super) fn exact_text(&self) -> Result<Cow<'_, str>, String> {
        let Text { text, problem } = self.decoded();
        problem.map_or(Ok(text), Err)
    }

    pub(super) fn is_json(&self) -> bool {
        self.exact_text()
            .is_ok_and(|text| Document::parse_own(&text).is_ok())
    }

    pub(super) fn media_type(&self) -> String {
        media_type(self.header("content-type").unwrap_or_default())
    }
}

/// A `Content-Type` without its parameters.
pub(super) fn media_type(written: &str) -> String {
    let essence = written.split(';').next().unwrap_or_default();
    essence.trim().to_ascii_lowercase()
}

impl fmt::Debug for UpstreamReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UpstreamReply")
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
