//! Turns what a handler did into what the model may see.

use std::time::Duration;

use tracing::Instrument;

use super::supervise::Ended;
use crate::handler::error::Failure;
use crate::json::Document;
use crate::support::future::BoxFuture;
use crate::support::log;
use crate::tool::dispatch::{Reply, Returned};
use crate::{Context, Outcome, Server, Status, Tool};

pub(super) fn conclude(server: &Server, tool: &Tool, ended: Ended<Reply>, cx: &Context) -> Outcome {
    let mut outcome = match ended {
        Ended::Returned(Ok(Returned::Content(content))) => Outcome::new(Status::Ok, content),
        Ended::Returned(Ok(Returned::Json(json))) => structured(tool, json),
        Ended::Returned(Err(_)) if cx.with_dialogue(|dialogue| !dialogue.open.is_empty()) => {
            Outcome::new(Status::InputRequired, "A question has no answer yet.")
        }
        Ended::Returned(Err(error)) => match error.0 {
            Failure::Unconfirmed(message) => Outcome::new(Status::Unconfirmed, message),
            Failure::Shown(message) => Outcome::new(Status::ToolError, message),
            Failure::Internal(error) => server.policy().failed(tool.name(), &error),
        },
        Ended::Panicked(panic) => server.policy().panicked(tool.name(), &*panic),
        Ended::Cancelled => Outcome::cancelled(),
        Ended::Busy => Outcome::busy(),
        Ended::TimedOut(timeout, rest) => {
            if let Some(rest) = rest {
                finish_overdue(server, tool, rest, cx);
            }
            timed_out(tool, timeout)
        }
    };
    let mut attached = cx.take_attachments();
    if !attached.is_empty() && !outcome.is_error() {
        outcome.blocks.append(&mut attached);
    }
    outcome
}

fn structured(tool: &Tool, json: Result<String, String>) -> Outcome {
    match json.and_then(|json| check_output(tool, &json).map(|()| json)) {
        Ok(json) => {
            let mut outcome = Outcome::new(Status::Ok, json);
            outcome.is_structured = true;
            outcome
        }
        Err(faults) => invalid_output(tool, &faults),
    }
}

fn check_output(tool: &Tool, json: &str) -> Result<(), String> {
    let document = Document::parse_own(json).map_err(|error| error.to_string())?;
    tool.spec.output.map_or(Ok(()), |schema| {
        schema.admit(document.root(), None, |_| Ok(()))
    })
}

#[cold]
fn invalid_output(tool: &Tool, faults: &str) -> Outcome {
    let id = log::masked(format_args!(
        "the output of {} breaks its schema: {faults}",
        tool.name()
    ));
    let message = format!(
        "The tool did run, but its result was malformed and cannot be shown (id {id}). Any change that it made stands."
    );
    Outcome::new(Status::InvalidOutput, message)
}

#[cold]
fn timed_out(tool: &Tool, timeout: Duration) -> Outcome {
    let caution =
        " It may still finish, so its outcome is unknown. Check before you call it again.";
    let advice = if tool.is_read_only() { "" } else { caution };
    Outcome::new(
        Status::TimedOut,
        format!("The tool timed out after {timeout:?}.{advice}"),
    )
}

/// Lets a handler run to its end after its timeout, and logs how it ended.
#[cold]
fn finish_overdue(server: &Server, tool: &Tool, rest: BoxFuture<Ended<Reply>>, cx: &Context) {
    let task = {
        let server = server.clone();
        let tool = tool.clone();
        let cx = cx.clone();
        async move {
            let status = conclude(&server, &tool, rest.await, &cx).status();
            log::warning(format_args!(
                "{} ended after its timeout: {}",
                tool.name(),
                status.as_str()
            ));
        }
    };
    tokio::spawn(
        server
            .supervisor()
            .track(task, tool.is_read_only(), cx)
            .in_current_span(),
    );
}
