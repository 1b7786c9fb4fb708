//! Takes a request to its handler, and sees to all that the handler says and asks on the way.

use std::sync::Arc;

use super::client::{Client, missing_capability};
use super::error::{Blame, INVALID_REQUEST, RpcError};
use super::peer::Peer;
use super::progress::Reports;
use super::reply::{OwnedResponder, Responder};
use super::retry::{self, InputRequired, Purpose};
use super::router::{Exchange, Pending, Routed};
use super::tasks::Tasks;
use crate::handler::ask::Answerer;
use crate::handler::ask::question::Capabilities;
use crate::server::call::{self, Arguments};
use crate::server::rounds;
use crate::server::supervise::Running;
use crate::support::future::BoxFuture;
use crate::support::seal::random_id;
use crate::tool::Operation;
use crate::tool::spec::Kind;
use crate::{Context, Outcome, Question, QuestionKind, Status};

/// Appends the reply for an outcome. It is given the name that the client used.
pub(super) type Write =
    fn(Responder<'_>, &Operation, &str, &Outcome, &mut String) -> Result<(), RpcError>;

/// A handler, and what to call it with.
pub(super) struct Target<'a> {
    pub name: &'a str,
    pub operation: &'a Operation,
    pub arguments: Arguments<'a>,
    pub write: Write,
}

#[inline]
pub(super) fn invoke(mut exchange: Exchange<'_>, target: &Target<'_>) -> Result<Routed, RpcError> {
    let Exchange {
        server,
        client,
        request,
        ..
    } = exchange;
    let spec = target.operation.spec;
    if !spec.scopes.is_empty() || spec.task.is_some() {
        check_access(&exchange, target.operation)?;
    }
    let reports = request
        .meta
        .and_then(|meta| Reports::asked_by(meta, &mut exchange.cx));
    let is_logged = server.identity().has_logging
        && server
            .parts()
            .get()
            .is_some_and(|Logging(forward)| forward(&mut exchange));
    if client.is_modern()
        && (retry::is_retry(request) || is_task(client, target.operation))
        && !call::is_hidden(server, target.operation, &exchange.cx)
    {
        return later(exchange, target, None, reports);
    }
    match call::start(server, target.operation, target.arguments, &exchange.cx) {
        Running::Done(outcome) if outcome.status() != Status::InputRequired && !is_logged => {
            check_capabilities(client, &outcome, &exchange.cx)?;
            (target.write)(
                exchange.reply(),
                target.operation,
                target.name,
                &outcome,
                exchange.out,
            )
            .map(|()| Routed::Done)
        }
        first => later(exchange, target, Some(first), reports),
    }
}

fn is_task(client: Client, operation: &Operation) -> bool {
    operation.spec.task.is_some() && client.capabilities.has(Capabilities::TASKS)
}

/// The refusals that are errors of the protocol. A hidden tool gets none, since it must look absent.
fn check_access(exchange: &Exchange<'_>, operation: &Operation) -> Result<(), RpcError> {
    let is_tool = operation.spec.kind == Kind::Tool;
    if call::is_hidden(exchange.server, operation, &exchange.cx) {
        return Ok(());
    }
    // Where there is no status to give, a tool's error result tells the model more.
    if exchange.client.is_remote || !is_tool {
        check_scopes(operation.name(), operation.scopes(), &exchange.cx)?;
    }
    if operation.spec.task == Some(true) && !is_task(exchange.client, operation) {
        let error = missing_capability(Capabilities::TASKS);
        return Err(if exchange.client.is_modern() {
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
    Err(RpcError::new(INVALID_REQUEST, call::forbidden(name, scopes).text()).blaming(blame))
}

pub(crate) struct Logging(fn(&mut Exchange<'_>) -> bool);

pub(crate) static LOGGING: Logging = Logging(forward_logs);

/// Sends what the handler logs to the client, and says whether it wants any.
fn forward_logs(exchange: &mut Exchange<'_>) -> bool {
    let Some(least) = exchange.client.log_level else {
        return false;
    };
    let Some(peer) = (exchange.connect)() else {
        return false;
    };
    exchange.cx = exchange.cx.clone().on_log(move |level, data| {
        if level >= least {
            peer.notify("notifications/message", |params| {
                params.string("level", level.as_str());
                params.json("data", &data.to_string());
            });
        }
    });
    true
}

/// 2026-07-28 has an error of its own for a question that the client cannot take.
#[inline]
fn check_capabilities(client: Client, outcome: &Outcome, cx: &Context) -> Result<(), RpcError> {
    if outcome.status() != Status::Unconfirmed || !client.is_modern() {
        return Ok(());
    }
    match cx.with_dialogue(|dialogue| dialogue.lacking) {
        0 => Ok(()),
        lacking => Err(missing_capability(lacking)),
    }
}

/// A request that has outlived its message.
struct Owned {
    reply: OwnedResponder,
    method: String,
    name: String,
    operation: Operation,
    arguments: String,
    cx: Context,
    write: Write,
}

/// `first` is the call's first round. A retry or a task has none yet.
fn later(
    exchange: Exchange<'_>,
    target: &Target<'_>,
    first: Option<Running<Outcome>>,
    reports: Option<Reports>,
) -> Result<Routed, RpcError> {
    let reply = exchange.reply().for_later();
    let Exchange {
        server,
        client,
        request,
        cx,
        connect,
        ..
    } = exchange;
    let has_state = client.is_modern() && (client.capabilities.0 != 0 || first.is_none());
    let owned = Owned {
        reply,
        method: request.method.text().into_owned(),
        name: target.name.to_owned(),
        operation: target.operation.clone(),
        arguments: if has_state {
            target.arguments.text().to_owned()
        } else {
            String::new()
        },
        cx: cx.clone(),
        write: target.write,
    };
    let mut reply: BoxFuture<_> = match first {
        Some(mut first) => {
            let asks_live = !client.is_modern() && client.capabilities.0 != 0;
            let live = || asks_live.then(&mut *connect).flatten().map(live_answerer);
            if let Some(answerer) = cx.get::<Answerer>().cloned().or_else(live) {
                first = rounds::go_on(
                    server,
                    target.operation,
                    target.arguments,
                    &cx,
                    first,
                    answerer,
                );
            }
            Box::pin(owned.conclude(first))
        }
        None => {
            let ticket = retry::resume(server, request, &owned.purpose(), &cx)?;
            Box::pin(owned.repeat(ticket))
        }
    };
    if let Some(reports) = reports
        && let Some(peer) = connect()
    {
        reply = reports.during(reply, peer);
    }
    Ok(Routed::Later(Pending {
        reply,
        context: cx,
        is_read_only: target.operation.is_read_only(),
    }))
}

impl Owned {
    fn purpose(&self) -> Purpose {
        Purpose::new(&self.method, &self.name, &self.arguments, &self.cx)
    }

    async fn repeat(self, ticket: Option<String>) -> Result<String, RpcError> {
        let mut refusal = match ticket {
            Some(ticket) => retry::redeem(&self.reply.server, &ticket).await?,
            None => None,
        };
        if refusal.is_none()
            && is_task(self.reply.client, &self.operation)
            && let Some(tasks) = self.reply.server.parts().get::<Tasks>()
        {
            let mut out = String::new();
            refusal = (tasks.begin)(
                self.reply.borrow(),
                &self.operation,
                &self.arguments,
                &self.cx,
                &mut out,
            )
            .await?;
            if refusal.is_none() {
                return Ok(out);
            }
        }
        let start = || {
            rounds::start(
                &self.reply.server,
                &self.operation,
                Arguments::Text(&self.arguments),
                &self.cx,
            )
        };
        let running = refusal.map_or_else(start, Running::Done);
        self.conclude(running).await
    }

    async fn conclude(self, running: Running<Outcome>) -> Result<String, RpcError> {
        let mut outcome = running.wait().await;
        let mut out = String::new();
        let reply = self.reply.borrow();
        if outcome.status() == Status::InputRequired && self.reply.client.is_modern() {
            match InputRequired::new(&self.reply.server, &self.purpose(), &self.cx).await {
                Ok(required) => {
                    reply.write_as("input_required", &mut out, |result| required.write(result));
                    return Ok(out);
                }
                Err(refusal) => outcome = refusal,
            }
        }
        check_capabilities(self.reply.client, &outcome, &self.cx)?;
        (self.write)(reply, &self.operation, &self.name, &outcome, &mut out).map(|()| out)
    }
}

/// Before 2026-07-28, a question is a request of the server's, while the call waits.
fn live_answerer(peer: Peer) -> Answerer {
    Answerer(Arc::new(move |question: Question| {
        let peer = peer.clone();
        Box::pin(async move {
            let mut params = question.params;
            if question.kind == QuestionKind::Url {
                let id = random_id().unwrap_or_default();
                crate::json::Object::extend(&mut params, |more| more.string("elicitationId", &id));
            }
            peer.request(question.kind.method(), &params).await
        })
    }))
}
