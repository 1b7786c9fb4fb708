//! What an API answered, and what the model is shown of it.

use std::fmt;

use reqwest::{Response, StatusCode};

use super::Credentials;
use super::tables::Route;
use crate::json::Document;
use crate::tool::dispatch::{Reply, Returned};
use crate::{Block, Content, Context, Result, ToolError};

pub(super) const UNKNOWN: &str = " The request may have taken effect, so its outcome is unknown. Check before you call it again.";
/// An error's body is cut at this many characters.
const LONGEST_EXCERPT: usize = 4000;
/// Without these, one page would look like the whole list, and what was made could not be found.
const SHOWN_HEADERS: &[&str] = &[
    "link",
    "x-total-count",
    "x-total",
    "x-total-pages",
    "x-next-page",
    "x-hasmore",
    "content-range",
    "location",
];

/// A successful reply of the upstream, read whole.
#[non_exhaustive]
pub struct UpstreamReply {
    status: StatusCode,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl UpstreamReply {
    pub(super) fn new(response: Response, body: Vec<u8>, credentials: &Credentials) -> Self {
        let headers = response.headers().iter();
        Self {
            status: response.status(),
            headers: headers
                .map(|(name, value)| (name.to_string(), credentials.redact_text(value)))
                .collect(),
            body: credentials.redact(body),
        }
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

    /// Its body.
    pub fn bytes(&self) -> &[u8] {
        &self.body
    }

    /// Its body as UTF-8 text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// Its body as any serde type, such as [`Value`](crate::Value).
    ///
    /// # Errors
    ///
    /// An internal error, if it is no JSON of that type.
    pub fn json<T: serde_core::de::DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_slice(&self.body)?)
    }

    fn media_type(&self) -> String {
        let written = self.header("content-type").unwrap_or_default();
        written
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase()
    }

    pub(super) fn excerpt(&self) -> String {
        let text = self.text();
        match text.char_indices().nth(LONGEST_EXCERPT) {
            Some((end, _)) => format!("{}… (cut)", &text[..end]),
            None => text,
        }
    }

    pub(super) fn retry_advice(&self) -> String {
        let when = self.header("retry-after").filter(|when| when.len() < 40);
        when.map(|when| format!(" Retry-After: {when}."))
            .unwrap_or_default()
    }

    pub(super) fn into_result(self, route: &Route, cx: &Context) -> Reply {
        let media_type = self.media_type();
        let wants_html = route.accept.is_some_and(|accept| accept.contains("html"));
        if media_type == "text/html" && !wants_html && !self.body.is_empty() {
            let status = self.status;
            let caution = if route.tool.read_only { "" } else { UNKNOWN };
            return Err(ToolError::new(format!(
                "The API answered {status} with an HTML page in place of data. A proxy or a sign-in page may be in the way, or the server's URL may be wrong.{caution}"
            )));
        }
        let shown = self
            .headers
            .iter()
            .filter(|(name, _)| SHOWN_HEADERS.contains(&&**name));
        let shown: String = shown
            .map(|(name, value)| format!("\n{name}: {value}"))
            .collect();
        if !shown.is_empty() {
            cx.attach(format!("Headers of the reply:{shown}"));
        }
        Ok(match route.tool.output {
            Some(_) => Returned::Json(self.trimmed(route)),
            None => Returned::Content(self.into_content(&media_type)),
        })
    }

    fn trimmed(&self, route: &Route) -> Result<String, String> {
        let text = self.text();
        let text = match text.trim_start_matches('\u{feff}').trim() {
            "" if route.is_wrapped => "null",
            "" => "{}",
            text => text,
        };
        let parse = |text| {
            Document::parse_own(text)
                .map_err(|error| format!("the API's reply is not JSON: {error}"))
        };
        let mut document = parse(text)?;
        let wrapped;
        if route.is_wrapped {
            wrapped = format!("{{\"result\":{text}}}");
            document = parse(&wrapped)?;
        }
        Ok(route
            .tool
            .output
            .map(|schema| schema.trim(document.root()))
            .unwrap_or_default())
    }

    fn into_content(self, media_type: &str) -> Content {
        let is_text = media_type.starts_with("text/")
            || [
                "json",
                "xml",
                "yaml",
                "javascript",
                "urlencoded",
                "ndjson",
                "jsonl",
            ]
            .iter()
            .any(|end| media_type.ends_with(end));
        if self.body.is_empty() {
            format!("The API answered {}, with no content.", self.status).into()
        } else if is_text || media_type.is_empty() && std::str::from_utf8(&self.body).is_ok() {
            self.text().into()
        } else if matches!(
            media_type,
            "image/png" | "image/jpeg" | "image/gif" | "image/webp"
        ) {
            Block::image(self.body, media_type).into()
        } else if media_type.starts_with("audio/") {
            Block::audio(self.body, media_type).into()
        } else {
            let media_type = if media_type.is_empty() {
                "application/octet-stream"
            } else {
                media_type
            };
            Block::blob_resource("upstream:reply", self.body, media_type).into()
        }
    }
}

impl fmt::Debug for UpstreamReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UpstreamReply")
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
