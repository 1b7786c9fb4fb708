//! The headers that repeat parts of the body for a proxy. They must agree with it.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;

use super::headers::VERSION;
use crate::json::kinds::{ARRAY, NULL, OBJECT};
use crate::json::{Document, Node};
use crate::protocol::client::VERSION_KEY;
use crate::protocol::error::{HEADER_MISMATCH, RpcError};
use crate::protocol::jsonrpc::Request;
use crate::protocol::router::Dispatch;
use crate::server::lookup;
use crate::{Context, Server, Tool};

const PARAMETER_KEYWORD: &str = "x-mcp-header";

fn mismatch(problem: String) -> RpcError {
    RpcError::new(HEADER_MISMATCH, format!("Header mismatch: {problem}")).malformed()
}

/// The one value of a header, decoded if it is in the form `=?base64?…?=`.
fn sent<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<Cow<'a, str>>, RpcError> {
    let mut values = headers.get_all(name).iter();
    let Some(value) = values.next() else {
        return Ok(None);
    };
    if values.next().is_some() {
        return Err(mismatch(format!("{name} is given twice")));
    }
    let text = value
        .to_str()
        .map_err(|_| mismatch(format!("{name} is not ASCII")))?;
    let may_be_encoded = name != VERSION && name != "mcp-method";
    let encoded = text
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="));
    let Some(encoded) = encoded.filter(|_| may_be_encoded) else {
        return Ok(Some(text.into()));
    };
    let decoded = STANDARD
        .decode(encoded)
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok());
    decoded
        .map(|text| Some(text.into()))
        .ok_or_else(|| mismatch(format!("{name} is not valid Base64")))
}

fn expect(headers: &HeaderMap, name: &str, body: Option<Node<'_>>) -> Result<(), RpcError> {
    let body = body.filter(|value| !value.is(NULL | ARRAY | OBJECT));
    let says = |header: &str, value: Node<'_>| match value.as_str() {
        Some(text) => text == header,
        // Numbers are compared as numbers: `42.0` is `42`.
        None => value.equals(header),
    };
    match (sent(headers, name)?, body) {
        (None, None) => Ok(()),
        (Some(header), Some(value)) if says(&header, value) => Ok(()),
        (_, Some(value)) => Err(mismatch(format!("{name} must be {}", value.excerpt()))),
        (Some(_), None) => Err(mismatch(format!(
            "{name} is given, and the body has no such value"
        ))),
    }
}

/// The revision that a request names in its `_meta`, once its header is found to agree.
pub(super) fn version<'a>(
    headers: &HeaderMap,
    request: &Request<'a>,
) -> Result<Option<Node<'a>>, RpcError> {
    let named = request.meta.and_then(|meta| meta.get(VERSION_KEY));
    let Some(named) = named.filter(|named| named.as_str().is_some()) else {
        return Ok(None);
    };
    expect(headers, VERSION, Some(named)).map(|()| Some(named))
}

/// Checks the headers that 2026-07-28 asks for.
pub(super) fn check(
    server: &Server,
    headers: &HeaderMap,
    request: &Request<'_>,
    route: Dispatch,
    cx: &Context,
) -> Result<(), RpcError> {
    expect(headers, "mcp-method", Some(request.method))?;
    if let Some(name) = route.method.named_by.and_then(|key| request.param(key)) {
        expect(headers, "mcp-name", Some(name))?;
    }
    if route.method.name != "tools/call" {
        return Ok(());
    }
    let (name, arguments) = request.name_and_arguments()?;
    let has_parameters = |tool: &&Tool| tool.definition().contains(PARAMETER_KEYWORD);
    // A mismatch would give away that a hidden tool exists.
    match lookup::tool(server, &name.text())
        .as_deref()
        .filter(has_parameters)
    {
        Some(tool) if server.policy().allows(&tool.operation, cx) => {
            parameters(server, headers, tool, arguments)
        }
        _ => Ok(()),
    }
}

/// The handler gets the arguments repaired, so those are the ones that a proxy must have seen.
fn parameters(
    server: &Server,
    headers: &HeaderMap,
    tool: &Tool,
    arguments: Option<Node<'_>>,
) -> Result<(), RpcError> {
    let Ok(definition) = Document::parse_own(tool.definition()) else {
        return Ok(());
    };
    let Some(schema) = definition.root().get("inputSchema") else {
        return Ok(());
    };
    let compare = |arguments: Node<'_>| Ok(properties(headers, schema, Some(arguments)));
    let repaired = arguments.and_then(|sent| {
        tool.operation
            .spec
            .admit(sent, server.get_limits(), compare)
            .ok()
    });
    repaired.unwrap_or_else(|| properties(headers, schema, arguments))
}

fn properties(
    headers: &HeaderMap,
    schema: Node<'_>,
    object: Option<Node<'_>>,
) -> Result<(), RpcError> {
    for (key, property) in schema.get("properties").into_iter().flat_map(Node::members) {
        let value = object.and_then(|object| object.get(&key.text()));
        if let Some(name) = property.get(PARAMETER_KEYWORD).and_then(Node::as_str) {
            expect(headers, &format!("Mcp-Param-{name}"), value)?;
        }
        properties(headers, property, value)?;
    }
    Ok(())
}
