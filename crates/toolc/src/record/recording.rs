//! The handle by which each layer adds to a request's record.

use std::sync::Arc;

use tracing::Span;

use crate::json::Node;
use crate::support::log::ErrorId;
use crate::support::trace::TraceContext;
use crate::tool::spec::ToolSpec;
use crate::{Context, Outcome, Status};

/// The record of a request that has not ended. Clones share it, and only the first end counts.
/// If the last clone is dropped before any, the request counts as cancelled.
///
/// It is a trait object, so that a program which observes nothing links none of the work.
#[derive(Clone, Default)]
pub(crate) struct Recording(pub(super) Option<Arc<dyn OpenRecord>>);

pub(super) trait OpenRecord: Send + Sync {
    fn note(&self, note: Note<'_>);
    fn span(&self) -> Span;
    fn trace(&self) -> Option<TraceContext>;
    fn hand_to_task(&self) -> Recording;
}

/// What a layer has learnt of a request.
pub(crate) enum Note<'a> {
    /// Its caller is known.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    Caller(&'a Context),
    /// Its headers name a trace.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    Trace(TraceContext),
    Request {
        method: &'static str,
        /// Whether a success has a record too. Every error has one.
        is_recorded: bool,
        name: Option<&'a str>,
        meta: Option<Node<'a>>,
    },
    /// It is for this tool, resource or prompt, and these are its arguments if it is a call.
    Resolved(&'static ToolSpec, Option<&'a str>),
    /// It ended with a handler's outcome, or with one in place of that.
    Ended(&'a Outcome),
    /// It ended with an error of the protocol or the transport.
    Refused(&'a Refusal),
    /// It ended with a result that no handler gave.
    Answered,
}

/// Why a request got no result.
#[derive(Clone)]
pub(crate) struct Refusal {
    pub status: Status,
    /// Of the JSON-RPC error, if there is one.
    pub code: Option<i32>,
    pub message: String,
    pub error_id: Option<ErrorId>,
}

impl Recording {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// `note` is not called unless the server is observed.
    #[inline]
    pub fn note<'a>(&self, note: impl FnOnce() -> Note<'a>) {
        if let Some(open) = &self.0 {
            open.note(note());
        }
    }

    #[inline]
    pub fn end(&self, outcome: &Outcome) {
        self.note(|| Note::Ended(outcome));
    }

    pub fn refuse(&self, why: impl Into<Refusal>) {
        if let Some(open) = &self.0 {
            open.note(Note::Refused(&why.into()));
        }
    }

    /// Runs `work` inside the request's span, if it has one.
    #[inline]
    pub fn in_span<T>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = self.0.as_ref().map(|open| open.span().entered());
        work()
    }

    /// The trace that work for this request belongs to.
    #[inline]
    pub fn trace(&self) -> Option<TraceContext> {
        self.0.as_ref()?.trace()
    }

    /// Moves the record to a task, which ends it. The reply to the request then ends nothing.
    pub fn hand_to_task(&self) -> Self {
        self.0
            .as_ref()
            .map_or_else(Self::default, |open| open.hand_to_task())
    }
}
