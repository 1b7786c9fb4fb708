//! What the model is shown of a successful reply.

use super::UpstreamReply;
use super::failure::{ended, excerpt, unreadable};
use super::paging::PageRequest;
use super::secrets::{NOTICE, REDACTED};
use super::tables::Route;
use crate::json::Document;
use crate::schema::Schema;
use crate::tool::dispatch::{Reply, Returned};
use crate::{Block, Content, Context, Result, Status, ToolError};

/// The reply headers that the model sees. Without them, one page would look like the whole list, a new resource could
/// not be found or polled, and `If-Match` could not be filled in.
const SHOWN_HEADERS: &[&str] = &[
    "link",
    "x-total-count",
    "x-total",
    "x-total-pages",
    "x-next-page",
    "x-hasmore",
    "content-range",
    "location",
    "operation-location",
    "azure-asyncoperation",
    "retry-after",
    "etag",
];
const NO_RESULT: &str = r#"{"result":null}"#;
const NO_ITEMS: &str = r#"{"result":[]}"#;
const TEXT_ENDINGS: &[&str] = &["json", "xml", "yaml", "javascript", "urlencoded", "jsonl"];

impl UpstreamReply {
    pub(super) fn into_result(
        self,
        route: &Route,
        page: Option<&PageRequest>,
        cx: &Context,
    ) -> Reply {
        let media_type = self.media_type();
        let wants_html = route.accept.is_some_and(|accept| accept.contains("html"));
        if media_type == "text/html" && !wants_html && !self.body.is_empty() && !self.is_json() {
            return Err(ToolError::new(format!(
                "The API answered {} with an HTML page in place of data. A proxy or a sign-in page may be in the way, or the server's URL may be wrong.{}",
                self.status,
                self.effect.in_doubt().sentence()
            )));
        }
        let mut remarks = self.remarks(route);
        let json = route
            .tool
            .output
            .map(|schema| self.trimmed(schema, route, page, &remarks))
            .transpose()?;
        // What was redacted may have been trimmed away, or be in a header that is not shown.
        let is_marked = |text: &str| text.contains(REDACTED);
        if self.is_redacted()
            && (remarks.iter().any(|remark| is_marked(remark))
                || json
                    .as_deref()
                    .map_or_else(|| is_marked(&self.text()), is_marked))
        {
            remarks.push(NOTICE.to_owned());
        }
        remarks.into_iter().for_each(|remark| cx.attach(remark));
        match json {
            Some(json) => Ok(Returned::Json(Ok(json))),
            None => self.into_content(&media_type).map(Returned::Content),
        }
    }

    /// What the body alone would not tell.
    fn remarks(&self, route: &Route) -> Vec<String> {
        let meaning = match self.status() {
            202 => Some("the work has been accepted, and is not finished yet"),
            206 => Some("this is only a part of the content"),
            207 => Some("each item has a status of its own, and some may have failed"),
            _ => None,
        };
        // A paged result has its own `next_cursor` and `total`, so it needs none of the usual headers.
        let usual = if route.paging.is_some() {
            &[]
        } else {
            SHOWN_HEADERS
        };
        let is_shown = |name: &str| {
            usual
                .iter()
                .chain(route.reply_headers)
                .any(|shown| shown.eq_ignore_ascii_case(name))
        };
        let shown = self.headers.iter().filter(|(name, _)| is_shown(name));
        let shown: String = shown
            .map(|(name, value)| format!("\n{name}: {value}"))
            .collect();
        let status = meaning.map(|meaning| format!("The API answered {}: {meaning}.", self.status));
        let headers = (!shown.is_empty()).then(|| format!("Headers of the reply:{shown}"));
        status.into_iter().chain(headers).collect()
    }

    /// The body, with only the fields of the tool's output.
    fn trimmed(
        &self,
        schema: &Schema,
        route: &Route,
        page: Option<&PageRequest>,
        remarks: &[String],
    ) -> Result<String> {
        let cannot_read = |problem: &str| unreadable(self.status, problem, self.effect);
        let text = self.exact_text().map_err(|problem| cannot_read(&problem))?;
        let is_empty = text.trim().is_empty();
        let parse = |json| {
            Document::parse_own(json)
                .map_err(|error| cannot_read(&format!("it is not JSON ({error})")))
        };
        let is_nothing = is_empty || text.trim() == "null";
        let body = parse(if is_empty { "{}" } else { &text })?;
        let shaped = match page {
            // A 202 has no list yet, which an empty page would hide.
            Some(_) if self.status() == 202 => Some("{}".to_owned()),
            Some(page) => Some(
                page.read(route, self, body.root())
                    .map_err(|problem| cannot_read(&problem))?,
            ),
            None if !route.is_wrapped => None,
            None if !is_nothing => Some(format!("{{\"result\":{text}}}")),
            // Go writes an empty list as null, and some APIs answer 204 for one.
            None if self.status() != 202
                && !parse(NO_RESULT)?.root().matches(schema)
                && parse(NO_ITEMS)?.root().matches(schema) =>
            {
                Some(NO_ITEMS.to_owned())
            }
            None => Some(NO_RESULT.to_owned()),
        };
        let document = shaped.as_deref().map_or(Ok(body), parse)?;
        let trimmed = schema.trim_reply(document.root(), &self.headers);
        // An empty reply or a 202 is not meant to have the output's shape, so it is not called malformed.
        let is_no_result = is_empty || self.status() == 202;
        if is_no_result
            && schema
                .admit(parse(&trimmed)?.root(), None, |_| Ok(()))
                .is_err()
        {
            let content = if is_empty {
                "no content".to_owned()
            } else {
                format!("this content: {}", excerpt(&text))
            };
            let said = format!(
                "The API answered {}, so there is no result of the declared shape.{} It came with {content}",
                self.status,
                self.effect.sentence()
            );
            return Err(ended(
                Status::InvalidOutput,
                [&[said], remarks].concat().join("\n"),
            ));
        }
        Ok(trimmed)
    }

    fn into_content(self, media_type: &str) -> Result<Content> {
        if self.body.is_empty() {
            return Ok(format!("The API answered {}, with no content.", self.status).into());
        }
        let is_text = media_type.starts_with("text/")
            || TEXT_ENDINGS.iter().any(|end| media_type.ends_with(end));
        if is_text || media_type.is_empty() {
            match self.exact_text() {
                Ok(text) => return Ok(text.into_owned().into()),
                Err(problem) if is_text => {
                    return Err(unreadable(self.status, &problem, self.effect));
                }
                Err(_) => {}
            }
        }
        let block = match media_type {
            "image/png" | "image/jpeg" | "image/gif" | "image/webp" => {
                Block::image(self.body, media_type)
            }
            _ if media_type.starts_with("audio/") => Block::audio(self.body, media_type),
            "" => Block::blob_resource("upstream:reply", self.body, "application/octet-stream"),
            _ => Block::blob_resource("upstream:reply", self.body, media_type),
        };
        Ok(block.into())
    }
}
