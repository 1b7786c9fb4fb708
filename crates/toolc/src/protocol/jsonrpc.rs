//! The JSON-RPC envelope.

use std::sync::Arc;

use super::error::{INVALID_REQUEST, PARSE_ERROR, RpcError};
use super::id_scanner::IdScanner;
use crate::Limits;
use crate::json::kinds::{ARRAY, INTEGER, NULL, OBJECT, STRING};
use crate::json::{Document, Node, ParseError, Token, quoted};

/// A request id as JSON text, in one spelling however the client escaped it.
pub(crate) type Key = Arc<str>;

pub(crate) fn key(id: Node<'_>) -> Key {
    match id.as_str() {
        Some(text) if id.is_complex() => quoted(&text).into(),
        _ => id.raw().into(),
    }
}

/// A message that cannot be read, with its id if it has one.
pub(crate) struct Unreadable {
    pub id: Option<String>,
    pub error: RpcError,
}

impl Unreadable {
    #[cold]
    pub fn new(id: Option<&str>, error: RpcError) -> Self {
        Self {
            id: id.map(str::to_owned),
            error: error.malformed(),
        }
    }
}

#[inline]
pub(crate) fn parse<'a>(
    tokens: Vec<Token>,
    bytes: &'a [u8],
    limits: &Limits,
) -> Result<Document<'a>, Unreadable> {
    let broken = |problem| {
        Unreadable::new(
            None,
            RpcError::new(PARSE_ERROR, format!("Parse error: {problem}")),
        )
    };
    let text = std::str::from_utf8(bytes)
        .map_err(|error| broken(format!("not valid UTF-8 at byte {}", error.valid_up_to())))?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match Document::parse_into(tokens, text, limits.nesting) {
        Ok(document) => Ok(document.within(limits.message_size)),
        Err(error @ ParseError::Syntax { .. }) => Err(broken(error.to_string())),
        Err(error) => {
            let mut scanner = IdScanner::default();
            scanner.feed(bytes);
            Err(Unreadable::new(
                scanner.id(),
                RpcError::new(INVALID_REQUEST, format!("The message is {error}")),
            ))
        }
    }
}

pub(crate) enum Message<'a> {
    Request(Request<'a>),
    /// The client withdraws the request with this id.
    Cancel(Node<'a>),
    /// Any other notification. None has an effect.
    Notification,
    /// The client's answer to a request of the server's.
    Response(Response<'a>),
}

pub(crate) struct Response<'a> {
    pub id: Option<Node<'a>>,
    /// `None` for an error.
    pub result: Option<Node<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub id: Node<'a>,
    pub method: Node<'a>,
    params: Option<Node<'a>>,
    name: Option<Node<'a>>,
    arguments: Option<Node<'a>>,
    pub meta: Option<Node<'a>>,
}

impl<'a> Message<'a> {
    #[inline]
    pub fn read(root: Node<'a>) -> Result<Self, Unreadable> {
        // Repeated keys are refused, since a proxy in front might read the other of the two values.
        let mut has_repeat = false;
        let [version, id, method, params] =
            pick(root, ["jsonrpc", "id", "method", "params"], &mut has_repeat);
        let params = params.filter(is_given);
        let [name, arguments, meta] = params.map_or([None; 3], |params| {
            pick(params, ["name", "arguments", "_meta"], &mut has_repeat)
        });
        let valid_id = id.filter(|id| id.is(STRING | INTEGER));
        let refuse = |error| Err(Unreadable::new(valid_id.map(Node::raw), error));
        let invalid = |problem| refuse(RpcError::invalid_request(problem));
        let method = match method {
            None if root.get("result").or(root.get("error")).is_some() => {
                return Ok(Self::Response(Response {
                    id,
                    result: root.get("result"),
                }));
            }
            _ if !root.is(OBJECT) => return invalid("a message is a JSON object"),
            _ if has_repeat => return invalid("a key is given twice"),
            _ if id.is_some() && valid_id.is_none() => {
                return invalid("id must be a string or an integer");
            }
            _ if !version.is_some_and(|version| version.is(STRING) && version.says("2.0")) => {
                return invalid(r#"jsonrpc must be "2.0""#);
            }
            Some(method) if method.is(STRING) => method,
            _ => return invalid("method must be a string"),
        };
        let Some(id) = id else {
            let withdrawn = params.and_then(|params| params.get("requestId"));
            let withdrawn = withdrawn.filter(|_| method.says("notifications/cancelled"));
            return Ok(withdrawn.map_or(Self::Notification, Self::Cancel));
        };
        if params.is_some_and(|params| !params.is(OBJECT)) {
            return refuse(RpcError::invalid_params("params must be an object"));
        }
        Ok(Self::Request(Request {
            id,
            method,
            params,
            name,
            arguments: arguments.filter(is_given),
            meta: meta.filter(is_given),
        }))
    }
}

/// Null stands for no object, and so does `[]`, which is how PHP writes an empty one.
#[inline]
fn is_given(object: &Node<'_>) -> bool {
    match object.kind() {
        NULL => false,
        ARRAY => object.size() > 1,
        _ => true,
    }
}

impl<'a> Request<'a> {
    pub fn param(&self, key: &str) -> Option<Node<'a>> {
        self.params?.get(key).filter(|value| !value.is(NULL))
    }

    /// The `name` and `arguments` of its params.
    #[inline]
    pub fn name_and_arguments(&self) -> Result<(Node<'a>, Option<Node<'a>>), RpcError> {
        let Some(name) = self.name.filter(|name| name.is(STRING)) else {
            return Err(RpcError::invalid_params("name must be a string").malformed());
        };
        if self
            .arguments
            .is_some_and(|arguments| !arguments.is(OBJECT))
        {
            return Err(RpcError::invalid_params("arguments must be an object").malformed());
        }
        Ok((name, self.arguments))
    }
}

/// The members with these names, in one pass. Inlined, each comparison is with a constant.
#[inline(always)]
fn pick<'a, const N: usize>(
    object: Node<'a>,
    names: [&str; N],
    has_repeat: &mut bool,
) -> [Option<Node<'a>>; N] {
    let mut found = [None; N];
    for (key, value) in object.members() {
        let position = match key.plain_bytes() {
            Some(bytes) => names.iter().position(|name| name.as_bytes() == bytes),
            None => names.iter().position(|name| key.says(name)),
        };
        *has_repeat |= position.is_some_and(|at| found[at].replace(value).is_some());
    }
    found
}
