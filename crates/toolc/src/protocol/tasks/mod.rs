//! The tasks extension of 2026-07-28: a long call that is polled, from any replica.

mod lease;
mod record;
mod run;
mod stored;

use super::call::{Tasks, check_scopes};
use super::client::missing_capability;
use super::error::RpcError;
use super::exchange::{Eras, Exchange, Method, Routed};
use super::methods::LISTEN;
use crate::json::Node;
use crate::questions::capabilities::Capabilities;
use crate::server::lookup;
use record::TaskRecord;
use stored::Task;

pub(crate) static TASKS: Tasks = Tasks {
    methods: &[
        Method::new("tasks/get", Eras::ModernExtension, get).acting_on("taskId"),
        Method::new("tasks/update", Eras::ModernExtension, update).acting_on("taskId"),
        Method::new("tasks/cancel", Eras::ModernExtension, cancel).acting_on("taskId"),
        LISTEN,
    ],
    begin: |responder, call| Box::pin(run::begin(responder, call)),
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
        let responder = later.borrow();
        let mut out = String::new();
        let record = lease::load(&task).await.map_err(RpcError::store_failed)?;
        let record = record
            .filter(|record| record.belongs_to(&cx))
            .ok_or_else(unknown)?;
        match lookup::tool(responder.server, record.tool()) {
            Some(tool) if !responder.server.policy().allows(&tool.operation, &cx) => {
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
            responder.write(&mut out, |result| {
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
        responder.write(&mut out, |_| {});
        Ok(out)
    })
}
