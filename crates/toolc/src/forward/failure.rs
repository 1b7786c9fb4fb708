//! What the model is told when an exchange with the API fails.

use reqwest::header::RETRY_AFTER;
use reqwest::{Response, StatusCode};

use super::decode;
use super::effect::Effect;
use super::secrets::{NOTICE, Secrets};
use crate::handler::error::Failure;
use crate::support::web::read_into;
use crate::{Status, ToolError};

/// More of an error's body than this is never shown, so it is not read.
const ERROR_SIZE: usize = 64 << 10;
/// An error's body is cut at this many characters.
const LONGEST_EXCERPT: usize = 4000;

pub(super) fn ended(status: Status, message: String) -> ToolError {
    ToolError(Failure::Ended(status, message, None))
}

pub(super) fn unreadable(status: StatusCode, problem: &str, effect: Effect) -> ToolError {
    let message = format!(
        "The API answered {status}, but its reply cannot be shown: {problem}.{}",
        effect.sentence()
    );
    ended(Status::InvalidOutput, message)
}

pub(super) fn too_large(status: StatusCode, limit: usize, effect: Effect) -> ToolError {
    let problem = format!("it is past the limit of {limit} bytes (upstream_reply_size)");
    let advice = if effect == Effect::ReadOnly {
        ". Ask for less at once"
    } else {
        ""
    };
    unreadable(status, &(problem + advice), effect)
}

pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}… (cut)", &text[..end]),
        None => text.to_owned(),
    }
}

/// What can be shown of the body of an error.
pub(super) async fn error_body(response: &mut Response, secrets: &Secrets) -> String {
    let mut body = Vec::new();
    let body = match read_into(&mut body, response, ERROR_SIZE).await {
        Ok(_) => decode::decompress(body, response.headers(), ERROR_SIZE),
        Err(_) => Err("the connection broke".to_owned()),
    };
    let body = match body {
        Ok(body) => body,
        Err(problem) => return format!("Its body cannot be shown: {problem}."),
    };
    let decoded = decode::text(&body, decode::charset(response.headers()).as_deref());
    let clean = secrets.redact_body(&decoded.text);
    let is_whole = body.len() <= ERROR_SIZE;
    let garbled = decoded
        .problem
        .filter(|_| is_whole)
        .map(|problem| format!("That text is not exact: {problem}."));
    let redacted = (clean != decoded.text).then(|| NOTICE.to_owned());
    let lines = [Some(excerpt(&clean)), garbled, redacted]
        .into_iter()
        .flatten();
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn retry_advice(response: &Response) -> String {
    let when = response
        .headers()
        .get(RETRY_AFTER)
        .and_then(|when| when.to_str().ok());
    let when = when.filter(|when| when.len() < 40);
    when.map(|when| format!(" Retry-After: {when}."))
        .unwrap_or_default()
}
