//! Lists, by pages.

use super::error::RpcError;
use super::exchange::{Exchange, Routed};

/// Claude Code keeps only the first 20 pages of a list, so pages grow to stay within that.
const MOST_PAGES: usize = 20;

pub(super) fn unknown_cursor() -> RpcError {
    RpcError::invalid_params("unknown cursor")
}

/// The cursor of a request. Some clients send an empty one for the first page.
pub(super) fn cursor(exchange: &Exchange<'_>) -> Result<Option<String>, RpcError> {
    let sent = exchange
        .request
        .param("cursor")
        .map(|cursor| cursor.as_str().ok_or_else(unknown_cursor));
    Ok(sent
        .transpose()?
        .filter(|cursor| !cursor.is_empty())
        .map(String::from))
}

/// Answers with the page of `definitions` that the request's cursor names.
pub(super) fn list(
    exchange: Exchange<'_>,
    key: &'static str,
    definitions: &[&str],
) -> Result<Routed, RpcError> {
    let size = exchange
        .server
        .get_limits()
        .page_size
        .max(definitions.len().div_ceil(MOST_PAGES));
    let is_a_page = |start: &usize| size < usize::MAX && (1..definitions.len()).contains(start);
    let start = match cursor(&exchange)? {
        Some(cursor) => cursor
            .parse()
            .ok()
            .filter(is_a_page)
            .ok_or_else(unknown_cursor)?,
        None => 0,
    };
    let end = start.saturating_add(size).min(definitions.len());
    let responder = exchange.responder();
    exchange.answer(|result| {
        result.array(key, &definitions[start..end], |out, definition| {
            out.push_str(definition)
        });
        if end < definitions.len() {
            result.string("nextCursor", itoa::Buffer::new().format(end));
        }
        responder.cache_hints(result);
    })
}
