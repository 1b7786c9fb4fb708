//! The one path from a tool's name and arguments to its outcome, for every transport.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use tracing::{Instrument, Span, field};

use super::conclude::conclude;
use super::supervise::{Ended, RunRules, Running};
use crate::handler::ask::CONFIRM;
use crate::json::Node;
use crate::tool::Operation;
use crate::tool::spec::Kind;
use crate::tool::text;
use crate::{Call, Context, Outcome, Server, Status};

/// Arguments inside a parsed message, or as text of their own.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'a> {
    Parsed(Node<'a>),
    Text(&'a str),
}

impl<'a> Arguments<'a> {
    pub fn text(self) -> &'a str {
        match self {
            Self::Parsed(arguments) => arguments.raw(),
            Self::Text(arguments) => arguments,
        }
    }
}

/// Begins a call, with a context of its own. The outcome must go through [`Outcome::for_caller`].
pub(crate) fn start(
    server: &Server,
    operation: &Operation,
    arguments: Arguments<'_>,
    cx: &Context,
) -> Running<Outcome> {
    let name = operation.name();
    let span = match operation.spec.kind {
        Kind::Tool => tracing::info_span!(
            "tool_call",
            tool = name,
            outcome = field::Empty,
            duration_ms = field::Empty
        ),
        _ => tracing::info_span!(
            "request",
            name,
            outcome = field::Empty,
            duration_ms = field::Empty
        ),
    };
    if span.is_disabled() {
        return start_hooks(server, operation, arguments, cx);
    }
    let began = Instant::now();
    let record = move |span: &Span, outcome: Outcome| {
        span.record("outcome", outcome.status().as_str());
        span.record("duration_ms", began.elapsed().as_secs_f64() * 1000.0);
        outcome
    };
    match span.in_scope(|| start_hooks(server, operation, arguments, cx)) {
        Running::Done(outcome) => Running::Done(record(&span, outcome)),
        Running::Later(outcome) => Running::Later(Box::pin(async move {
            record(&span, outcome.instrument(span.clone()).await)
        })),
    }
}

fn start_hooks(
    server: &Server,
    operation: &Operation,
    arguments: Arguments<'_>,
    cx: &Context,
) -> Running<Outcome> {
    let is_hidden = is_hidden(server, operation, cx);
    let hidden = || Outcome::new(Status::Hidden, Vec::new());
    if !is_hidden && !has_scopes(operation.scopes(), cx) {
        return Running::Done(forbidden(operation.name(), operation.scopes()));
    }
    if server.policy().hooks.is_empty() || operation.spec.kind != Kind::Tool {
        return if is_hidden {
            Running::Done(hidden())
        } else {
            start_handler(server, operation, arguments, cx)
        };
    }
    let call = Call::new(server, operation, arguments.text(), cx.clone(), is_hidden);
    let hooked = async move {
        let outcome = call.run().await;
        // A hook's own refusal would give away that the tool exists.
        if is_hidden { hidden() } else { outcome }
    };
    Running::Later(
        server
            .supervisor()
            .track(hooked, operation.is_read_only(), cx),
    )
}

/// Only a tool can be: any other kind has passed its guards on the way here.
#[inline]
pub(crate) fn is_hidden(server: &Server, operation: &Operation, cx: &Context) -> bool {
    operation.spec.kind == Kind::Tool && !server.policy().allows(operation, cx)
}

#[inline]
pub(crate) fn has_scopes(scopes: &[&str], cx: &Context) -> bool {
    let is_held = |scope: &&str| cx.caller().is_some_and(|caller| caller.has_scope(scope));
    scopes.iter().all(is_held)
}

#[cold]
pub(crate) fn forbidden(name: &str, scopes: &[&str]) -> Outcome {
    let needed = scopes.join(" ");
    Outcome::new(
        Status::Forbidden,
        format!("The caller may not use {name}: it needs the scopes `{needed}`."),
    )
}

/// Checks the arguments, and begins the handler.
pub(super) fn start_handler(
    server: &Server,
    operation: &Operation,
    arguments: Arguments<'_>,
    cx: &Context,
) -> Running<Outcome> {
    let limits = server.get_limits();
    let arguments = match arguments {
        Arguments::Parsed(arguments) => arguments,
        Arguments::Text(text) => {
            return match operation.spec.parse(text, limits) {
                Ok(document) => {
                    start_handler(server, operation, Arguments::Parsed(document.root()), cx)
                }
                Err(refusal) => Running::Done(refusal),
            };
        }
    };
    let supervisor = server.supervisor();
    let rules = RunRules {
        timeout: operation.spec.timeout,
        is_read_only: operation.is_read_only(),
    };
    if let Some(refusal) = supervisor.refusal(rules, cx, limits) {
        return Running::Done(conclude(server, operation, refusal, cx));
    }
    let mut question = None;
    let decode = |arguments: Node<'_>| {
        question = operation
            .spec
            .confirmation
            .map(|parts| text::fill(parts, arguments, text::quote));
        operation
            .handlers
            .start(operation.index, arguments, cx.clone())
    };
    // An `x-rust-type`'s own serde code can panic too.
    let running = match catch_unwind(AssertUnwindSafe(|| {
        operation.spec.admit(arguments, limits, decode)
    })) {
        Ok(Ok(job)) => match question.map_or(Ok(()), |text| cx.confirm_under(CONFIRM, &text)) {
            Ok(()) => supervisor.start(job, rules, cx),
            Err(unconfirmed) => Running::Done(Ended::Returned(Err(unconfirmed))),
        },
        Ok(Err(refusal)) => return Running::Done(refusal),
        Err(panic) => Running::Done(Ended::Panicked(panic)),
    };
    match running {
        Running::Done(ended) => Running::Done(conclude(server, operation, ended, cx)),
        Running::Later(ended) => {
            let server = server.clone();
            let operation = operation.clone();
            let own = cx.clone();
            let concluded = async move { conclude(&server, &operation, ended.await, &own) };
            Running::Later(supervisor.track(concluded, rules.is_read_only, cx))
        }
    }
}

impl Running<Outcome> {
    /// Waits for the outcome. Dropping this cancels the call, and leaves it to end by itself.
    pub(crate) async fn finish(self, server: &Server, cx: &Context) -> Outcome {
        match self {
            Self::Done(outcome) => outcome,
            Self::Later(outcome) => {
                let guard = cx.cancel_on_drop();
                let joined = tokio::spawn(outcome.in_current_span()).await;
                guard.disarm();
                joined.unwrap_or_else(|error| {
                    server
                        .policy()
                        .masked(Status::Panicked, format_args!("a call was lost: {error}"))
                })
            }
        }
    }
}
