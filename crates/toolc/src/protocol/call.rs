//! Runs a call for a client, and replies to it.
//!
//! A round that finishes at once is answered at once. Otherwise the call goes one of three ways:
//! [`Deferred::answer_live`], [`Deferred::answer_by_retry`] or [`Deferred::run_as_task`].

use std::pin::Pin;

use super::client::{Client, missing_capability};
use super::error::{Blame, INVALID_REQUEST, RpcError};
use super::exchange::{Exchange, Method, Pending, Routed};
use super::progress::{Logging, Reports};
use super::responder::{OwnedResponder, Responder};
use super::retry;
use crate::json::Node;
use crate::questions::answerer::Answerer;
use crate::questions::capabilities::Capabilities;
use crate::questions::dialogue::MOST_ROUNDS;
use crate::server::call::{self, ActiveCall, Round};
use crate::server::supervise::Running;
use crate::support::future::BoxFuture;
use crate::tool::spec::{Kind, TaskSupport};
use crate::{Context, Outcome, Question, Status};

/// Appends the reply for an outcome, in the shape of the call's method.
pub(super) type Write =
    fn(Responder<'_>, &ActiveCall<'_>, &Outcome, &mut String) -> Result<(), RpcError>;

/// The code for tasks, which a server links only if one of its tools can run as a task.
pub(crate) struct Tasks {
    pub(super) methods: &'static [Method],
    pub(super) begin: for<'a> fn(Responder<'a>, &'a mut ActiveCall<'static>) -> Beginning<'a>,
}

type Beginning<'a> = Pin<Box<dyn Future<Output = Begun> + Send + 'a>>;

/// What came of starting a task.
pub(super) enum Begun {
    /// The reply that gives the client its id.
    Task(String),
    /// The call was refused or asked at once, so there is no task.
    NoTask(Round),
}

/// `parsed` is the call's arguments, where they are a part of the request.
#[inline]
pub(super) fn serve(
    mut exchange: Exchange<'_>,
    mut call: ActiveCall<'_>,
    parsed: Option<Node<'_>>,
    write: Write,
) -> Result<Routed, RpcError> {
    let Exchange {
        server,
        client,
        request,
        ..
    } = exchange;
    let spec = call.operation().spec;
    // A hidden tool must look absent, so it gets no refusal of its own, no retry and no task.
    if (!spec.scopes.is_empty() || spec.task != TaskSupport::Never) && !call.is_hidden() {
        check_access(client, &call)?;
    }
    let reports = request
        .meta
        .and_then(|meta| Reports::asked_by(meta, &mut call.cx));
    let is_logged = server.identity().has_logging
        && server
            .parts()
            .get()
            .is_some_and(|Logging(forward)| forward(&mut exchange, &mut call.cx));
    if client.is_modern()
        && !call.is_hidden()
        && (retry::is_retry(request) || is_task(client, &call))
    {
        let ticket = retry::resume(exchange.method, &call, request)?;
        return Ok(defer(exchange, call, write, reports, |call| {
            Box::pin(call.redeem_and_run(ticket))
        }));
    }
    match call.first_round(parsed) {
        // Log messages must go out before the reply, which only a deferred one allows.
        Running::Done(round) if !matches!(round, Round::Asks(_)) && !is_logged => {
            reply(exchange.responder(), &call, round, write, exchange.out).map(|()| Routed::Done)
        }
        first => {
            let can_ask_live = !client.is_modern() && client.capabilities.0 != 0;
            let of_client = || {
                can_ask_live
                    .then(&mut *exchange.link.peer)??
                    .into_answerer()
                    .into()
            };
            let answerer = call.cx.links().answerer.clone().or_else(of_client);
            Ok(defer(exchange, call, write, reports, |call| {
                Box::pin(call.finish_or_ask(first, answerer))
            }))
        }
    }
}

fn is_task(client: Client, call: &ActiveCall<'_>) -> bool {
    call.operation().spec.task != TaskSupport::Never && client.capabilities.has(Capabilities::TASKS)
}

/// Checks the scopes, and that a required task is possible.
/// These refusals are protocol errors, so that HTTP can give them a status.
fn check_access(client: Client, call: &ActiveCall<'_>) -> Result<(), RpcError> {
    let spec = call.operation().spec;
    // A local client has no HTTP status to gain, and a tool's error result tells the model more.
    if client.is_remote || spec.kind != Kind::Tool {
        check_scopes(spec.name, spec.scopes, &call.cx)?;
    }
    if spec.task == TaskSupport::Required && !is_task(client, call) {
        let error = missing_capability(Capabilities::TASKS);
        return Err(if client.is_modern() {
            error
        } else {
            error.blaming(Blame::Answer)
        });
    }
    Ok(())
}

pub(super) fn check_scopes(name: &str, scopes: &[&str], cx: &Context) -> Result<(), RpcError> {
    if call::has_scopes(scopes, cx) {
        return Ok(());
    }
    let blame = Blame::Scope {
        needed: scopes.join(" "),
        is_known: cx.caller().is_some(),
    };
    let status = if cx.caller().is_some() {
        Status::Forbidden
    } else {
        Status::Unauthenticated
    };
    let error = RpcError::new(INVALID_REQUEST, call::forbidden(name, scopes).text());
    Err(error.blaming(blame).recorded_as(status))
}

/// Appends the reply for a call's last round, and ends its record.
#[inline(always)]
fn reply(
    responder: Responder<'_>,
    call: &ActiveCall<'_>,
    round: Round,
    write: Write,
    out: &mut String,
) -> Result<(), RpcError> {
    match round {
        // 2026-07-28 has an error of its own for a question that the client cannot take.
        Round::Lacks(capabilities, outcome) if responder.client.is_modern() => {
            call.recording.end(&outcome);
            Err(missing_capability(capabilities))
        }
        round => {
            let outcome = round.into_outcome();
            let written = write(responder, call, &outcome, out);
            call.recording.end(&outcome);
            written
        }
    }
}

/// A call that has outlived its message.
struct Deferred {
    responder: OwnedResponder,
    method: &'static str,
    call: ActiveCall<'static>,
    write: Write,
}

fn defer(
    exchange: Exchange<'_>,
    call: ActiveCall<'_>,
    write: Write,
    reports: Option<Reports>,
    work: impl FnOnce(Deferred) -> BoxFuture<Result<String, RpcError>>,
) -> Routed {
    let is_read_only = call.operation().is_read_only();
    let responder = exchange.responder().for_later();
    let mut reply = work(Deferred {
        responder,
        method: exchange.method,
        call: call.into_owned(),
        write,
    });
    if let Some(reports) = reports
        && let Some(peer) = (exchange.link.peer)()
    {
        reply = reports.during(reply, peer);
    }
    Routed::Later(Pending {
        reply,
        context: exchange.cx,
        is_read_only,
    })
}

impl Deferred {
    /// Begins a call that needs the store first: a retry, a task, or both.
    async fn redeem_and_run(self, ticket: Option<String>) -> Result<String, RpcError> {
        // A ticket shows that the call's first request has counted against its rates.
        let is_counted = ticket.is_some()
            && self
                .call
                .cx
                .with_dialogue(|dialogue| dialogue.rounds < MOST_ROUNDS);
        let mut refusal = None;
        if !is_counted {
            refusal = self.call.count().wait().await;
        }
        if let Some(ticket) = ticket.filter(|_| refusal.is_none()) {
            refusal = retry::refusal_of(&self.call, &ticket).await?;
        }
        if let Some(refusal) = refusal {
            return self.reply(Round::Finished(refusal));
        }
        match self.call.server().parts().get::<Tasks>() {
            Some(tasks) if is_task(self.responder.client, &self.call) => {
                self.run_as_task(tasks).await
            }
            _ => {
                let (first, answerer) =
                    (self.call.round(None), self.call.cx.links().answerer.clone());
                self.finish_or_ask(first, answerer).await
            }
        }
    }

    /// Waits for the first round, and gets any questions answered, live or by a retry.
    async fn finish_or_ask(
        self,
        first: Running<Round>,
        answerer: Option<Answerer>,
    ) -> Result<String, RpcError> {
        match answerer {
            Some(answerer) => self.answer_live(first, &answerer).await,
            None => match first.wait().await {
                Round::Asks(questions) if self.responder.client.is_modern() => {
                    self.answer_by_retry(&questions).await
                }
                round => self.reply(round),
            },
        }
    }

    /// The request stays open, while the host or a legacy client answers.
    async fn answer_live(
        self,
        first: Running<Round>,
        answerer: &Answerer,
    ) -> Result<String, RpcError> {
        self.reply(self.call.answer_live(first, answerer).await)
    }

    /// The request ends with the questions. The client makes it again, with the answers.
    async fn answer_by_retry(self, questions: &[Question]) -> Result<String, RpcError> {
        let asking =
            retry::input_required(self.responder.borrow(), self.method, &self.call, questions);
        asking
            .await
            .inspect(|_| self.call.recording.end(&Outcome::input_required()))
            .or_else(|refusal| self.reply(Round::Finished(refusal)))
    }

    /// The request ends with a task's id, and the call goes on.
    async fn run_as_task(mut self, tasks: &Tasks) -> Result<String, RpcError> {
        match (tasks.begin)(self.responder.borrow(), &mut self.call).await {
            Begun::Task(reply) => Ok(reply),
            Begun::NoTask(round) => self.finish_or_ask(Running::Done(round), None).await,
        }
    }

    fn reply(&self, round: Round) -> Result<String, RpcError> {
        let mut out = String::new();
        reply(
            self.responder.borrow(),
            &self.call,
            round,
            self.write,
            &mut out,
        )
        .map(|()| out)
    }
}
