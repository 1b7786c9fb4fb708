//! Turns what a handler did into what the model may see.

use std::any::Any;
use std::fmt::Arguments;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::handler::error::Failure;
use crate::json::Document;
use crate::support::log;
use crate::tool::dispatch::{Reply, Returned};
use crate::tool::spec::ToolSpec;
use crate::{Context, Outcome, Server, Status};

impl Server {
    pub(super) fn conclude(&self, spec: &ToolSpec, reply: Reply, cx: &Context) -> Outcome {
        let mut outcome = match reply.map_err(|error| error.0) {
            Ok(Returned::Content(content)) => Outcome::new(Status::Ok, content),
            Ok(Returned::Json(json)) => {
                match json.and_then(|json| check_output(spec, &json).map(|()| json)) {
                    Ok(json) => {
                        let mut outcome = Outcome::new(Status::Ok, json);
                        outcome.is_structured = true;
                        outcome
                    }
                    Err(faults) => return invalid_output(spec, &faults),
                }
            }
            Err(Failure::Shown(message)) => return Outcome::new(Status::ToolError, message),
            Err(Failure::Internal(error)) => {
                return match self
                    .0
                    .error_mappers
                    .iter()
                    .find_map(|message| message(&error))
                {
                    Some(message) => Outcome::new(Status::ToolError, message),
                    None => self.masked(
                        Status::InternalError,
                        format_args!("{} failed: {error:#}", spec.name),
                    ),
                };
            }
        };
        outcome.blocks.append(&mut cx.take_attachments());
        outcome
    }

    pub(crate) fn panicked(&self, spec: &ToolSpec, panic: &(dyn Any + Send)) -> Outcome {
        let message = panic
            .downcast_ref::<&str>()
            .copied()
            .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
        self.masked(
            Status::Panicked,
            format_args!(
                "{} panicked: {}",
                spec.name,
                message.unwrap_or("no message")
            ),
        )
    }

    /// Logs the cause under a new id, and shows only the id.
    pub(super) fn masked(&self, status: Status, cause: Arguments<'_>) -> Outcome {
        let id = log::masked(cause);
        let sentence = catch_unwind(AssertUnwindSafe(|| (self.0.mask)(&id)));
        Outcome::new(
            status,
            sentence.unwrap_or_else(|_| format!("Internal error (id {id}).")),
        )
    }
}

fn check_output(spec: &ToolSpec, json: &str) -> Result<(), String> {
    let document = Document::parse_own(json).map_err(|error| error.to_string())?;
    spec.output.map_or(Ok(()), |schema| {
        schema.admit(document.root(), None, |_| Ok(()))
    })
}

#[cold]
fn invalid_output(spec: &ToolSpec, faults: &str) -> Outcome {
    let id = log::masked(format_args!(
        "the output of {} breaks its schema: {faults}",
        spec.name
    ));
    let message = format!(
        "The tool did run, but its result was malformed and cannot be shown (id {id}). Any change that it made stands."
    );
    Outcome::new(Status::InvalidOutput, message)
}
