//! Takes a call's arguments out of its message, so that they reach the checks digit for digit.

use axum::body::Bytes;
use axum::http::StatusCode;

use super::Rejection;
use super::handler::Handler;
use crate::json::Node;
use crate::protocol::jsonrpc::{Message, RpcError, parse_message};

/// rmcp builds a tree of what it is given, at up to 100 times the size.
const MOST_VALUES: usize = 20_000;

/// What a message asks for, as far as the gate cares.
pub(super) enum Kind {
    /// A call, with its arguments as JSON text.
    Call(Bytes),
    List,
    Other,
}

/// The message for rmcp, and what was taken out of it.
pub(super) fn open(body: Bytes, handler: &Handler) -> Result<(Bytes, Kind), Rejection> {
    split(&body, handler).map_err(|refusal| Rejection(StatusCode::BAD_REQUEST, refusal))
}

fn split(body: &Bytes, handler: &Handler) -> Result<(Bytes, Kind), RpcError> {
    let document = parse_message(Vec::with_capacity(32), body, handler.limits())?;
    let root = document.root();
    let request = Message::read(root)?.and_then(|message| Some((message.id?, message)));
    let check_size = |left_out: usize| {
        if root.size() - left_out <= MOST_VALUES {
            return Ok(());
        }
        let problem = format!("The message holds more than the limit of {MOST_VALUES} values");
        Err(RpcError::invalid(request.map(|(id, _)| id.raw()), problem))
    };
    let Some((id, call)) = request.filter(|(_, request)| request.method.says("tools/call")) else {
        let is_list = request.is_some_and(|(_, request)| request.method.says("tools/list"));
        return check_size(0)
            .map(|()| (body.clone(), if is_list { Kind::List } else { Kind::Other }));
    };
    let (name, arguments) = call.call()?;
    // rmcp compares the values of such a tool with the `Mcp-Param` headers.
    let is_shown = arguments.is_some() && handler.has_header_parameters(&name.text());
    check_size(arguments.filter(|_| !is_shown).map_or(0, Node::size))?;
    let envelope = write_call(
        id,
        call.params()
            .filter(|(key, _)| is_shown || !key.says("arguments")),
    );
    let arguments = arguments.map_or_else(Bytes::new, |arguments| {
        body.slice_ref(arguments.raw().as_bytes())
    });
    Ok((envelope.into(), Kind::Call(arguments)))
}

fn write_call<'a>(id: Node<'_>, params: impl Iterator<Item = (Node<'a>, Node<'a>)>) -> String {
    let mut json = String::with_capacity(128);
    json.extend([
        r#"{"jsonrpc":"2.0","id":"#,
        id.raw(),
        r#","method":"tools/call","params":{"#,
    ]);
    for (position, (key, value)) in params.enumerate() {
        json.extend([
            if position > 0 { "," } else { "" },
            key.raw(),
            ":",
            value.raw(),
        ]);
    }
    json + "}}"
}
