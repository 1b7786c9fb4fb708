//! The record of a call: one for each request, made as it ends.
//!
//! A transport begins a [`Recording`], each layer notes in it what it learns, and the first to
//! know how the request ended closes it. On a server that no one observes, all of that does nothing.

mod arguments;
mod draft;
mod reason;
mod recording;
pub(crate) mod tracer;

use std::fmt;
use std::time::Duration;

use crate::support::trace::TraceContext;
use crate::tool::spec::ToolSpec;
use crate::{Caller, Status};
pub(crate) use draft::Recorder;
pub(crate) use recording::{Note, Recording, Refusal};

/// What became of one request. See [`Server::observe`](crate::Server::observe).
#[derive(Clone)]
#[non_exhaustive]
pub struct Record {
    method: Option<&'static str>,
    pub(crate) spec: Option<&'static ToolSpec>,
    requested_name: Option<String>,
    status: Status,
    /// The JSON-RPC error that the client got, if the request had no result.
    pub(crate) code: Option<i32>,
    caller: Option<Caller>,
    duration: Duration,
    reason: Option<String>,
    error_id: Option<String>,
    trace: Option<TraceContext>,
    arguments: Option<String>,
    is_cut: bool,
}

impl Record {
    /// The MCP method, such as `tools/call`. There is none if the request was refused before its
    /// body was read, or names a method that the server lacks.
    pub fn method(&self) -> Option<&'static str> {
        self.method
    }

    /// The name of the tool, resource or prompt in the manifest, if the request named one that
    /// exists. No client chooses it, so it is fit for a metric's label.
    pub fn name(&self) -> Option<&'static str> {
        self.spec.map(|spec| spec.name)
    }

    /// What the client asked for, cut to a length: a name, an alias, `call_tool` or a URI.
    pub fn requested_name(&self) -> Option<&str> {
        self.requested_name.as_deref()
    }

    /// How the request ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether the result was cut to its `budget`.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Who called, if that is known.
    pub fn caller(&self) -> Option<&Caller> {
        self.caller.as_ref()
    }

    /// The time from the request's arrival to its end, with any wait for a slot or an answer.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// Why it was refused or failed, in a sentence. It holds no argument, and no message of a handler's.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The id under which the cause of a masked error was logged.
    pub fn error_id(&self) -> Option<&str> {
        self.error_id.as_deref()
    }

    /// The W3C trace id, as 32 hexadecimal digits.
    pub fn trace_id(&self) -> Option<&str> {
        self.trace.as_ref().map(TraceContext::trace_id)
    }

    /// After [`Server::log_arguments`](crate::Server::log_arguments), the arguments as JSON text,
    /// without the fields that are `secret`. Long ones are cut, and are then no longer JSON.
    pub fn arguments(&self) -> Option<&str> {
        self.arguments.as_deref()
    }
}

/// A caller's claims are left out.
impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("method", &self.method)
            .field("name", &self.name())
            .field("status", &self.status)
            .field("caller", &self.caller().map(Caller::subject))
            .field("reason", &self.reason)
            .finish_non_exhaustive()
    }
}

/// At most this many characters, with a mark if there were more.
fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
