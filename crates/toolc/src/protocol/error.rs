//! JSON-RPC errors.

use crate::json::{Object, escape_line_ends};
use crate::record::Refusal;
use crate::support::log::{self, ErrorId};
use crate::version::Version;
use crate::{Limits, Outcome, Status};

pub(crate) const PARSE_ERROR: i32 = -32700;
pub(crate) const INVALID_REQUEST: i32 = -32600;
pub(crate) const METHOD_NOT_FOUND: i32 = -32601;
pub(crate) const INVALID_PARAMS: i32 = -32602;
pub(crate) const INTERNAL_ERROR: i32 = -32603;
pub(crate) const RESOURCE_NOT_FOUND: i32 = -32002;
pub(crate) const HEADER_MISMATCH: i32 = -32020;
pub(crate) const MISSING_CAPABILITY: i32 = -32021;
pub(crate) const UNSUPPORTED_VERSION: i32 = -32022;

/// What an error is about, for a transport that has statuses of its own.
#[derive(Clone, PartialEq)]
pub(crate) enum Blame {
    /// The request was understood, and this is its answer.
    Answer,
    /// The message breaks the protocol.
    Malformed,
    /// There is no such method, in a revision that says so by a status too.
    NoMethod,
    /// The caller, if one is known, lacks some of these scopes.
    Scope { needed: String, is_known: bool },
}

pub(crate) struct RpcError {
    pub code: i32,
    pub message: String,
    pub data: Option<String>,
    /// What the request's record says.
    pub status: Status,
    pub error_id: Option<ErrorId>,
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    pub blame: Blame,
}

impl From<&RpcError> for Refusal {
    fn from(error: &RpcError) -> Self {
        // The message for a mismatched header quotes an argument's value, which a record must not hold.
        let message = match error.message.split_once(" must be ") {
            Some((header, _)) if error.code == HEADER_MISMATCH => header,
            // A handler's own words may hold any data.
            _ if error.status == Status::ToolError => "The handler returned an error",
            _ => &error.message,
        };
        Self {
            status: error.status,
            code: Some(error.code),
            message: message.to_owned(),
            error_id: error.error_id,
        }
    }
}

impl RpcError {
    #[cold]
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
            status: if code == INTERNAL_ERROR {
                Status::InternalError
            } else {
                Status::InvalidRequest
            },
            error_id: None,
            blame: Blame::Answer,
        }
    }

    pub fn blaming(self, blame: Blame) -> Self {
        Self { blame, ..self }
    }

    pub fn recorded_as(self, status: Status) -> Self {
        Self { status, ..self }
    }

    pub fn with_error_id(self, id: ErrorId) -> Self {
        Self {
            error_id: Some(id),
            ..self
        }
    }

    pub fn malformed(self) -> Self {
        self.blaming(Blame::Malformed)
    }

    pub fn with_data(self, members: impl FnOnce(&mut Object<'_>)) -> Self {
        Self {
            data: Some(Object::text(members)),
            ..self
        }
    }

    pub fn invalid_request(problem: &str) -> Self {
        Self::new(INVALID_REQUEST, format!("Invalid request: {problem}")).malformed()
    }

    pub fn invalid_params(problem: &str) -> Self {
        Self::new(INVALID_PARAMS, format!("Invalid params: {problem}"))
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(INTERNAL_ERROR, message)
    }

    /// For a request that did not run, and may when it is sent again.
    pub fn busy(message: impl Into<String>) -> Self {
        Self::internal(message).recorded_as(Status::Busy)
    }

    pub fn stopping() -> Self {
        Self::busy("The server is stopping, and did not run the request")
    }

    pub fn id_in_use() -> Self {
        Self::invalid_request("this id belongs to a request that is still in flight")
    }

    /// `requested` is JSON text.
    pub fn unsupported_version(requested: &str) -> Self {
        Self::new(UNSUPPORTED_VERSION, "Unsupported protocol version")
            .malformed()
            .with_data(|data| {
                data.strings("supported", Version::names());
                data.json("requested", requested);
            })
    }

    pub fn store_failed(error: std::io::Error) -> Self {
        let id = log::masked(format_args!("the store failed: {error}"));
        Self::internal(format!(
            "The server's store is unavailable (id {id}). Try again shortly."
        ))
        .with_error_id(id)
    }

    /// Turns a failed outcome into a JSON-RPC error, since only tools have error results. Invalid arguments and a
    /// handler's shown error get `code`; any other failure is an internal error.
    #[inline]
    pub fn unless_ok(outcome: &Outcome, code: i32) -> Result<(), Self> {
        let error = match outcome.status() {
            Status::Ok => return Ok(()),
            Status::InvalidArguments | Status::ToolError => Self::new(code, outcome.text()),
            _ => Self::internal(outcome.text().replacen("The tool ", "The handler ", 1)),
        };
        Err(Self {
            status: outcome.status(),
            error_id: outcome.error_id,
            ..error
        })
    }

    /// For a call that outlasts the grace period.
    pub fn abandoned() -> Self {
        Self::internal("The server stopped before the call ended, so its outcome is unknown")
            .recorded_as(Status::Cancelled)
    }

    pub fn too_large(limits: &Limits) -> Self {
        Self::new(INVALID_REQUEST, limits.too_large()).malformed()
    }

    /// The error that replaces a reply which would pass the limit on unread replies.
    pub fn no_room_for_reply(limits: &Limits) -> Self {
        // The call's record has already ended, so only the log can tell of the loss.
        log::warning_now_and_then(
            "dropped a reply",
            "unread replies are at their limit (unread_replies)",
        );
        Self::internal(format!(
            "The request did run, but its reply was dropped: unread replies are at the limit of {} bytes (unread_replies)",
            limits.unread_replies
        ))
    }

    /// Appends the reply. `id` is the request's, as JSON text.
    pub fn write(&self, id: Option<&str>, out: &mut String) {
        let start = out.len();
        Object::write(out, |reply| {
            reply.string("jsonrpc", "2.0");
            // MCP's schema has no null id: an unknown one is left out.
            if let Some(id) = id {
                reply.json("id", id);
            }
            reply.object("error", |error| {
                error.integer("code", self.code);
                error.string("message", &self.message);
                if let Some(data) = &self.data {
                    error.json("data", data);
                }
            });
        });
        escape_line_ends(out, start);
    }

    pub fn to_reply(&self, id: Option<&str>) -> String {
        let mut out = String::new();
        self.write(id, &mut out);
        out
    }
}
