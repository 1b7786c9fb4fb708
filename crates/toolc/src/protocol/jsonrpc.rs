//! The JSON-RPC envelope.

use crate::Limits;
use crate::json::kinds::{INTEGER, NULL, OBJECT, STRING};
use crate::json::{Document, Node, ParseError, Token, push_string};
use crate::protocol::id_scanner::IdScanner;

pub(crate) const PARSE_ERROR: i32 = -32700;
pub(crate) const INVALID_REQUEST: i32 = -32600;
pub(crate) const METHOD_NOT_FOUND: i32 = -32601;
pub(crate) const INVALID_PARAMS: i32 = -32602;
pub(crate) const INTERNAL_ERROR: i32 = -32603;
pub(crate) const UNSUPPORTED_VERSION: i32 = -32022;

pub(crate) const UNKNOWN_CURSOR: &str = "Invalid params: unknown cursor; the list has one page";

/// A JSON-RPC error.
pub(crate) struct RpcError {
    /// The request's id, as JSON text.
    pub id: Option<String>,
    code: i32,
    message: String,
    pub data: Option<String>,
}

impl RpcError {
    pub fn new(id: Option<&str>, code: i32, message: impl Into<String>) -> Self {
        Self {
            id: id.map(str::to_owned),
            code,
            message: message.into(),
            data: None,
        }
    }

    pub fn invalid(id: Option<&str>, message: impl Into<String>) -> Self {
        Self::new(id, INVALID_REQUEST, message)
    }

    pub fn too_large(id: Option<&str>, limits: &Limits) -> Self {
        Self::invalid(id, limits.too_large())
    }

    pub fn write(&self, out: &mut String) {
        out.push_str(r#"{"jsonrpc":"2.0","#);
        // MCP's schema has no null id: an unknown one is left out.
        if let Some(id) = &self.id {
            out.extend([r#""id":"#, id, ","]);
        }
        out.extend([
            r#""error":{"code":"#,
            itoa::Buffer::new().format(self.code),
            r#","message":"#,
        ]);
        push_string(out, &self.message);
        if let Some(data) = &self.data {
            out.extend([r#","data":"#, data]);
        }
        out.push_str("}}");
    }
}

#[inline]
pub(crate) fn parse_message<'a>(
    tokens: Vec<Token>,
    bytes: &'a [u8],
    limits: &Limits,
) -> Result<Document<'a>, RpcError> {
    let text = std::str::from_utf8(bytes).map_err(|error| {
        RpcError::new(
            None,
            PARSE_ERROR,
            format!(
                "Parse error: not valid UTF-8 at byte {}",
                error.valid_up_to()
            ),
        )
    })?;
    Document::parse_into(
        tokens,
        text.strip_prefix('\u{feff}').unwrap_or(text),
        limits.nesting,
    )
    .map_err(|error| match error {
        ParseError::Syntax { .. } => {
            RpcError::new(None, PARSE_ERROR, format!("Parse error: {error}"))
        }
        _ => {
            let mut scanner = IdScanner::default();
            scanner.feed(bytes);
            RpcError::new(
                scanner.id(),
                INVALID_REQUEST,
                format!("The message is {error}"),
            )
        }
    })
}

/// A request, or a notification if it has no id.
#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    pub id: Option<Node<'a>>,
    pub method: Node<'a>,
    params: Option<Node<'a>>,
    name: Option<Node<'a>>,
    arguments: Option<Node<'a>>,
    pub meta: Option<Node<'a>>,
}

impl<'a> Message<'a> {
    /// Reads the envelope. `None` is a message that takes no reply and has no effect, such as a response.
    pub fn read(root: Node<'a>) -> Result<Option<Self>, RpcError> {
        // A proxy in front might take the other of two values.
        let mut has_repeat = false;
        let [version, id, method, params] =
            pick(root, ["jsonrpc", "id", "method", "params"], &mut has_repeat);
        let params = params.filter(|params| !params.is(NULL));
        let [name, arguments, meta] = params.map_or([None; 3], |params| {
            pick(params, ["name", "arguments", "_meta"], &mut has_repeat)
        });
        let valid_id = id.filter(|id| id.is(STRING | INTEGER));
        let refuse = |code, problem| Err(RpcError::new(valid_id.map(Node::raw), code, problem));
        match method {
            None if root.get("result").or(root.get("error")).is_some() => Ok(None),
            _ if !root.is(OBJECT) => refuse(
                INVALID_REQUEST,
                "Invalid request: a message is a JSON object",
            ),
            _ if has_repeat => refuse(INVALID_REQUEST, "Invalid request: a key is given twice"),
            _ if id.is_some() && valid_id.is_none() => refuse(
                INVALID_REQUEST,
                "Invalid request: id must be a string or an integer",
            ),
            _ if !version.is_some_and(|version| version.is(STRING) && version.says("2.0")) => {
                refuse(INVALID_REQUEST, r#"Invalid request: jsonrpc must be "2.0""#)
            }
            Some(method) if method.is(STRING) => match params {
                Some(params) if !params.is(OBJECT) && id.is_none() => Ok(None),
                Some(params) if !params.is(OBJECT) => {
                    refuse(INVALID_PARAMS, "Invalid params: params must be an object")
                }
                _ => Ok(Some(Self {
                    id,
                    method,
                    params,
                    name,
                    arguments,
                    meta: meta.filter(|meta| !meta.is(NULL)),
                })),
            },
            _ => refuse(INVALID_REQUEST, "Invalid request: method must be a string"),
        }
    }

    pub fn param(&self, key: &str) -> Option<Node<'a>> {
        self.params?.get(key).filter(|value| !value.is(NULL))
    }

    #[cfg(feature = "http")]
    pub fn params(&self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> + use<'a> {
        self.params.into_iter().flat_map(Node::members)
    }

    pub fn refuse(&self, code: i32, message: impl Into<String>) -> RpcError {
        RpcError::new(self.id.map(Node::raw), code, message)
    }

    /// The tool and arguments of a `tools/call`.
    #[inline]
    pub fn call(&self) -> Result<(Node<'a>, Option<Node<'a>>), RpcError> {
        match (
            self.name.filter(|name| name.is(STRING)),
            self.arguments.filter(|arguments| !arguments.is(NULL)),
        ) {
            (None, _) => Err(self.refuse(INVALID_PARAMS, "Invalid params: name must be a string")),
            (_, Some(arguments)) if !arguments.is(OBJECT) => Err(self.refuse(
                INVALID_PARAMS,
                "Invalid params: arguments must be an object",
            )),
            (Some(name), arguments) => Ok((name, arguments)),
        }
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
