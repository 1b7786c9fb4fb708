//! The tasks extension of 2026-07-28: a long call that is polled, from any replica.

mod lease;
mod record;
mod run;
mod stored;

use std::pin::Pin;

use super::client::missing_capability;
use super::error::RpcError;
use super::invoke::check_scopes;
use super::methods::{LISTEN, Method, of_task};
use super::reply::Responder;
use super::router::{Exchange, Routed};
use crate::handler::ask::question::Capabilities;
use crate::json::Node;
use crate::server::lookup;
use crate::tool::Operation;
use crate::{Context, Outcome};
use record::TaskRecord;
use stored::Task;

pub(super) const EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// What a server needs once it has a task.
pub(crate) struct Tasks {
    pub(super) methods: &'static [Method],
    pub(super) begin:
        for<'a> fn(Responder<'a>, &'a Operation, &'a str, &'a Context, &'a mut String) -> Begun<'a>,
}

type Begun<'a> = Pin<Box<dyn Future<Output = Result<Option<Outcome>, RpcError>> + Send + 'a>>;

pub(crate) static TASKS: Tasks = Tasks {
    methods: &[
        of_task("tasks/get", get),
        of_task("tasks/update", update),
        of_task("tasks/cancel", cancel),
        LISTEN,
    ],
    begin: |reply, tool, arguments, cx, out| Box::pin(run::begin(reply, tool, arguments, cx, out)),
};

fn get(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    access(exchange, None)
}

fn cancel(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    access(exchange, Some(Box::new(TaskRecord::cancel)))
}

fn update(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let responses = exchange
        .request
        .param("inputResponses")
        .into_iter()
        .flat_map(Node::members);
    let responses: Vec<_> = responses
        .map(|(key, result)| (key.text().into_owned(), result.raw().to_owned()))
        .collect();
    let answer = move |record: &mut TaskRecord| {
        for (key, result) in &responses {
            record.answer(key, Some(result));
        }
    };
    access(exchange, Some(Box::new(answer)))
}

type Change = Box<dyn FnMut(&mut TaskRecord) + Send>;

/// Changes the caller's task, or with no change describes it.
fn access(exchange: Exchange<'_>, change: Option<Change>) -> Result<Routed, RpcError> {
    let Exchange {
        server,
        client,
        request,
        ..
    } = exchange;
    if !client.capabilities.has(Capabilities::TASKS) {
        return Err(missing_capability(Capabilities::TASKS));
    }
    let unknown = || {
        RpcError::invalid_params(
            "there is no such task; if there was one, it has expired or been lost, and its tool may have run",
        )
    };
    let id = request
        .param("taskId")
        .and_then(Node::as_str)
        .filter(|id| id.len() < 100);
    let task = Task {
        server: server.clone(),
        id: id.ok_or_else(unknown)?.into_owned(),
    };
    let cx = exchange.cx.clone();
    exchange.answer_later(change.is_none(), |later| async move {
        let reply = later.borrow();
        let mut out = String::new();
        let record = lease::load(&task).await.map_err(RpcError::store_failed)?;
        let record = record
            .filter(|record| record.belongs_to(&cx))
            .ok_or_else(unknown)?;
        match lookup::tool(reply.server, record.tool()) {
            Some(tool) if !reply.server.policy().allows(&tool.operation, &cx) => {
                return Err(unknown());
            }
            Some(tool) => check_scopes(tool.name(), tool.scopes(), &cx)?,
            // The tool has been removed, or only other replicas have it.
            None => check_scopes(record.tool(), &record.scopes(), &cx)?,
        }
        let Some(mut change) = change else {
            if !record.is_over() {
                lease::watch(&task, &record);
            } else if !record.is_read() {
                let _ = task.change(&mut TaskRecord::mark_read).await;
            }
            reply.write(&mut out, |result| {
                record.write_summary(&task.id, result);
                record.write_details(result);
            });
            return Ok(out);
        };
        let is_there = task
            .change(&mut change)
            .await
            .map_err(RpcError::store_failed)?;
        is_there.then_some(()).ok_or_else(unknown)?;
        task.announce();
        reply.write(&mut out, |_| {});
        Ok(out)
    })
}
