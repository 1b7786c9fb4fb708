//! One round of a call: its scopes, the hooks, the argument checks, the confirmation and the handler.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use tracing::{Instrument, Span, field};

use super::conclude::conclude;
use super::{ActiveCall, Text, forbidden, has_scopes};
use crate::handler::ask::CONFIRM;
use crate::json::Node;
use crate::server::fit::Fit;
use crate::server::supervise::{Ended, RunRules, Running};
use crate::tool::dispatch::Reply;
use crate::tool::spec::Kind;
use crate::tool::{Operation, text};
use crate::{Context, Outcome, Question, Server, Status};

/// What came of a round.
pub(crate) enum Round {
    Finished(Outcome),
    /// The call goes on, with another round, once these have answers.
    Asks(Vec<Question>),
    /// A question needed capabilities that the client lacks. The outcome says so in words.
    Lacks(u8, Outcome),
}

impl Round {
    /// A handler notes its questions in the call's dialogue, since it can return only an error. Hooks
    /// see that error as a status. This is where the questions come out, once the hooks have ended too.
    #[inline]
    fn after(outcome: Outcome, cx: &Context) -> Self {
        match outcome.status() {
            Status::InputRequired => {
                Self::Asks(cx.with_dialogue(|dialogue| std::mem::take(&mut dialogue.open)))
            }
            Status::Unconfirmed => match cx.with_dialogue(|dialogue| dialogue.lacking) {
                0 => Self::Finished(outcome),
                lacking => Self::Lacks(lacking, outcome),
            },
            _ => Self::Finished(outcome),
        }
    }

    /// The outcome, for a caller that cannot answer questions and run another round.
    #[inline(always)]
    pub fn into_outcome(self) -> Outcome {
        match self {
            Self::Finished(outcome) | Self::Lacks(_, outcome) => outcome,
            Self::Asks(_) => Outcome::input_required(),
        }
    }
}

impl ActiveCall<'_> {
    /// Begins a round. `parsed` is the arguments, where the message has been parsed already.
    #[inline(always)]
    pub fn round(&self, parsed: Option<Node<'_>>) -> Running<Round> {
        let span = self.recording.in_span(|| self.span());
        let began = (!span.is_disabled()).then(Instant::now);
        let end = move |outcome: Outcome, span: &Span, cx: &Context| {
            if let Some(began) = began {
                span.record("outcome", outcome.status().as_str());
                span.record("duration_ms", began.elapsed().as_secs_f64() * 1000.0);
            }
            Round::after(outcome, cx)
        };
        let running = {
            let _entered = span.enter();
            self.run_steps(parsed)
        };
        match running {
            Running::Done(outcome) if began.is_none() => {
                Running::Done(Round::after(outcome, &self.cx))
            }
            Running::Done(outcome) => Running::Done(end(outcome, &span, &self.cx)),
            Running::Later(outcome) => {
                let cx = self.cx.clone();
                Running::Later(Box::pin(async move {
                    end(outcome.instrument(span.clone()).await, &span, &cx)
                }))
            }
        }
    }

    #[inline]
    fn span(&self) -> Span {
        let name = self.operation.name();
        match self.operation.spec.kind {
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
        }
    }

    #[inline(always)]
    fn run_steps(&self, parsed: Option<Node<'_>>) -> Running<Outcome> {
        let operation = &self.operation;
        if !self.is_hidden && !has_scopes(operation.scopes(), &self.cx) {
            Running::Done(forbidden(operation.name(), operation.scopes()))
        } else if !self.server.policy().hooks.is_empty() && operation.spec.kind == Kind::Tool {
            Running::Later(self.through_hooks())
        } else if self.is_hidden {
            Running::Done(Outcome::hidden())
        } else {
            self.run_handler(parsed)
        }
    }

    /// Checks the arguments, asks for the manifest's confirmation, and begins the handler.
    #[inline]
    pub(super) fn run_handler(&self, parsed: Option<Node<'_>>) -> Running<Outcome> {
        // The catalogue and hooks can put other arguments in place of the message's.
        if let (Some(arguments), Text::Borrowed(_)) = (parsed, &self.arguments) {
            return self.run_with(arguments);
        }
        match self
            .operation
            .spec
            .parse(&self.arguments, self.server.get_limits())
        {
            Ok(document) => self.run_with(document.root()),
            Err(refusal) => Running::Done(refusal),
        }
    }

    fn run_with(&self, arguments: Node<'_>) -> Running<Outcome> {
        let (server, operation, cx) = (&*self.server, &*self.operation, &self.cx);
        let limits = server.get_limits();
        let supervisor = server.supervisor();
        let rules = RunRules {
            timeout: operation.spec.timeout,
            is_read_only: operation.is_read_only(),
        };
        if let Some(refusal) = supervisor.refusal(rules, cx, limits) {
            return Running::Done(end_handler(server, operation, refusal, cx));
        }
        // Decoding makes the job, and runs none of the handler.
        let decode = |checked: Node<'_>| {
            let job = match operation
                .spec
                .is_paged
                .then(|| Fit::of(operation.spec))
                .flatten()
            {
                Some(fit) => (fit.start)(server, operation, checked, cx)?,
                None => operation
                    .handlers
                    .start(operation.index, checked, cx.clone())?,
            };
            let question = operation
                .spec
                .confirmation
                .map(|parts| text::fill(parts, checked, text::quote));
            Ok((job, question))
        };
        // An `x-rust-type`'s own serde code can panic too.
        let admit = || match operation.spec.bindings {
            None => operation.spec.admit(arguments, limits, decode),
            Some(bindings) => {
                let values = bindings.values(operation.spec.settings, cx, server.variables())?;
                operation
                    .spec
                    .admit_with(arguments, bindings, &values, limits, &decode)
            }
        };
        let running = match catch_unwind(AssertUnwindSafe(admit)) {
            Ok(Ok((job, question))) => {
                match question.map_or(Ok(()), |text| cx.confirm_under(CONFIRM, &text)) {
                    Ok(()) => supervisor.start(job, rules, cx),
                    Err(unconfirmed) => Running::Done(Ended::Returned(Err(unconfirmed))),
                }
            }
            Ok(Err(refusal)) => return Running::Done(refusal),
            Err(panic) => Running::Done(Ended::Panicked(panic)),
        };
        match running {
            Running::Done(ended) => Running::Done(end_handler(server, operation, ended, cx)),
            Running::Later(ended) => {
                let (server, operation, own) = (server.clone(), operation.clone(), cx.clone());
                let outcome = async move { end_handler(&server, &operation, ended.await, &own) };
                Running::Later(supervisor.track(outcome, rules.is_read_only, cx))
            }
        }
    }
}

/// Any error counts as a question while one is open, since a handler may have reworded the error that asking gave it.
#[inline]
fn end_handler(
    server: &Server,
    operation: &Operation,
    ended: Ended<Reply>,
    cx: &Context,
) -> Outcome {
    if matches!(ended, Ended::Returned(Err(_)))
        && cx.with_dialogue(|dialogue| !dialogue.open.is_empty())
    {
        cx.take_attachments();
        return Outcome::input_required();
    }
    conclude(server, operation, ended, cx)
}
