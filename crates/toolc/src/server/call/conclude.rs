//! Turns what a handler did into what the model may see.

use std::time::Duration;

use tracing::Instrument;

use crate::handler::error::Failure;
use crate::handler::outcome::Structure;
use crate::json::Document;
use crate::server::fit::Fit;
use crate::server::supervise::Ended;
use crate::support::future::BoxFuture;
use crate::support::future::boxed;
use crate::support::log;
use crate::tool::Operation;
use crate::tool::dispatch::{Reply, Returned};
use crate::tool::spec::Kind;
use crate::{Context, Outcome, Server, Status};

pub(super) fn conclude(
    server: &Server,
    operation: &Operation,
    ended: Ended<Reply>,
    cx: &Context,
) -> Outcome {
    let mut outcome = match ended {
        Ended::Returned(Ok(Returned::Content(content))) => Outcome::new(Status::Ok, content),
        Ended::Returned(Ok(Returned::Messages(messages))) => {
            let mut outcome = Outcome::new(Status::Ok, messages.blocks);
            outcome.roles = Some(messages.is_assistants.into());
            outcome
        }
        Ended::Returned(Ok(Returned::Json(json))) => structured(server, operation, json),
        Ended::Returned(Err(error)) => match error.0 {
            Failure::Unconfirmed(message) => Outcome::new(Status::Unconfirmed, message),
            Failure::Ended(status, message, error_id) => {
                Outcome::new(status, message).with_error_id(error_id)
            }
            Failure::Shown(message) => Outcome::new(Status::ToolError, message),
            Failure::Internal(error) => server.policy().failed(operation.name(), &error),
        },
        Ended::Panicked(panic) => server.policy().panicked(operation.name(), &*panic),
        Ended::Cancelled => Outcome::cancelled(),
        Ended::Busy => Outcome::busy(),
        Ended::TimedOut(timeout, rest) => {
            if let Some(rest) = rest {
                finish_overdue(server, operation, rest, cx);
            }
            timed_out(operation, timeout)
        }
    };
    let mut attached = cx.take_attachments();
    let mut remarks = 0;
    outcome.meta = attached.meta;
    if !attached.blocks.is_empty() && !outcome.is_error() {
        if attached.is_presented
            && operation.spec.kind == Kind::Tool
            && outcome.structure == Structure::FirstBlock
        {
            outcome = outcome.with_content(attached.blocks);
        } else {
            remarks = attached.blocks.len();
            outcome.blocks.append(&mut attached.blocks);
        }
    }
    match Fit::of(operation.spec) {
        Some(fit) => (fit.finish)(server, operation.spec, outcome, remarks, cx),
        None => outcome,
    }
}

pub(super) fn structured(
    server: &Server,
    operation: &Operation,
    json: Result<String, String>,
) -> Outcome {
    match json.and_then(|json| check_output(server, operation, &json).map(|()| json)) {
        Ok(json) => {
            let mut outcome = Outcome::new(Status::Ok, json);
            outcome.structure = Structure::FirstBlock;
            outcome
        }
        Err(faults) => invalid_output(operation, &faults),
    }
}

fn check_output(server: &Server, operation: &Operation, json: &str) -> Result<(), String> {
    let document = Document::parse_own(json).map_err(|error| error.to_string())?;
    let spec = operation.spec;
    let checked = spec.output.map_or(Ok(()), |schema| {
        schema.admit(document.root(), None, |_| Ok(()))
    });
    match (checked, spec.review_formats) {
        (Err(faults), _) if server.policy().sends_invalid_outputs => {
            log::error(format_args!(
                "the output of {} breaks its schema, and is sent all the same: {faults}",
                spec.name
            ));
        }
        (Err(faults), _) => return Err(faults),
        (Ok(()), Some(review)) => review(spec, document.root()),
        (Ok(()), None) => {}
    }
    Ok(())
}

#[cold]
pub(super) fn invalid_output(operation: &Operation, faults: &str) -> Outcome {
    let id = log::masked(format_args!(
        "the output of {} breaks its schema: {faults}",
        operation.name()
    ));
    let message = format!(
        "The tool did run, but its result was malformed and cannot be shown (id {id}). Any change that it made stands."
    );
    Outcome::new(Status::InvalidOutput, message).with_error_id(Some(id))
}

#[cold]
fn timed_out(operation: &Operation, timeout: Duration) -> Outcome {
    let caution =
        " It may still finish, so its outcome is unknown. Check before you call it again.";
    let advice = if operation.is_read_only() {
        ""
    } else {
        caution
    };
    Outcome::new(
        Status::TimedOut,
        format!("The tool timed out after {timeout:?}.{advice}"),
    )
}

/// Lets a handler run to its end after its timeout, and logs how it ended.
#[cold]
fn finish_overdue(
    server: &Server,
    operation: &Operation,
    rest: BoxFuture<Ended<Reply>>,
    cx: &Context,
) {
    let task = {
        let server = server.clone();
        let operation = operation.clone();
        let cx = cx.clone();
        async move {
            let status = conclude(&server, &operation, rest.await, &cx).status();
            log::warning(format_args!(
                "{} ended after its timeout: {}",
                operation.name(),
                status.as_str()
            ));
        }
    };
    let task = server
        .supervisor()
        .track(task, operation.is_read_only(), cx);
    tokio::spawn(boxed(task.in_current_span()));
}
