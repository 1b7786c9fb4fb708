//! Runs a call again and again, until none of its questions is open.

use std::future::poll_fn;
use std::task::Poll;

use super::call::{self, Arguments};
use super::supervise::Running;
use crate::handler::ask::Answerer;
use crate::handler::ask::dialogue::{Answered, is_result_for};
use crate::support::future::{catching, run_until};
use crate::tool::Operation;
use crate::{Context, Outcome, Question, Server, Status};

/// A handler that words its question anew each time would otherwise ask for ever.
const MOST_ROUNDS: usize = 20;

/// Begins a call whose questions the host answers, if it has an answerer.
pub(crate) fn start(
    server: &Server,
    operation: &Operation,
    arguments: Arguments<'_>,
    cx: &Context,
) -> Running<Outcome> {
    let first = call::start(server, operation, arguments, cx);
    match cx.get::<Answerer>() {
        Some(answerer) if first.may_ask() => {
            go_on(server, operation, arguments, cx, first, answerer.clone())
        }
        _ => first,
    }
}

/// Follows the first round of a call with as many more as it needs.
pub(crate) fn go_on(
    server: &Server,
    operation: &Operation,
    arguments: Arguments<'_>,
    cx: &Context,
    first: Running<Outcome>,
    answerer: Answerer,
) -> Running<Outcome> {
    let server = server.clone();
    let operation = operation.clone();
    let arguments = arguments.text().to_owned();
    let cx = cx.clone();
    Running::Later(Box::pin(async move {
        let mut outcome = first.wait().await;
        for _ in 0..MOST_ROUNDS {
            if outcome.status() != Status::InputRequired {
                return outcome;
            }
            if run_until(cx.cancelled(), answer_all(&server, &cx, &answerer))
                .await
                .is_none()
            {
                return Outcome::cancelled();
            }
            let next = call::start(&server, &operation, Arguments::Text(&arguments), &cx);
            outcome = next.wait().await;
        }
        if outcome.status() != Status::InputRequired {
            return outcome;
        }
        let cause = format_args!(
            "{} still asks after {MOST_ROUNDS} rounds; a question must read the same each time",
            operation.name()
        );
        server.policy().masked(Status::InternalError, cause)
    }))
}

/// Puts the open questions all at once, and records an answer to each, or why there is none.
async fn answer_all(server: &Server, cx: &Context, answerer: &Answerer) {
    let patience = server.get_limits().answer_timeout;
    let answer = |question: Question| async move {
        let answering = catching((answerer.0)(question.clone()));
        let result = match tokio::time::timeout(patience, answering).await {
            Ok(Ok(Ok(json))) if !is_result_for(question.kind, &json) => {
                Err("The client's answer was malformed".to_owned())
            }
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err("The user could not be asked".to_owned()),
            Err(_) => Err(format!("No answer came within {patience:?}")),
        };
        let record = Answered {
            question: Some(question.digest()),
            key: question.key,
            result,
        };
        cx.with_dialogue(|dialogue| dialogue.record(record));
    };
    let open = cx.with_dialogue(|dialogue| std::mem::take(&mut dialogue.open));
    let mut awaited: Vec<_> = open
        .into_iter()
        .map(|question| Box::pin(answer(question)))
        .collect();
    poll_fn(|task| {
        awaited.retain_mut(|answer| answer.as_mut().poll(task).is_pending());
        if awaited.is_empty() {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

impl Running<Outcome> {
    #[inline]
    pub(crate) fn may_ask(&self) -> bool {
        !matches!(self, Self::Done(outcome) if outcome.status() != Status::InputRequired)
    }
}
