//! `tools/list` and `tools/call`.

use crate::json::Node;
use crate::protocol::call::serve;
use crate::protocol::error::{INVALID_PARAMS, RpcError};
use crate::protocol::exchange::{Exchange, Routed};
use crate::protocol::page;
use crate::protocol::responder::{Meta, Responder};
use crate::server::call::ActiveCall;
use crate::support::log;
use crate::{Outcome, Status, UnknownTool};

/// The TypeScript client closes the connection at a longer line.
const LARGE_RESULT: usize = 10 << 20;

pub(super) fn list(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let tools = exchange.server.listed_tools(&exchange.cx);
    let definitions: Vec<_> = tools.iter().map(|tool| tool.definition()).collect();
    page::list(exchange, "tools", &definitions)
}

pub(super) fn call(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let (name, arguments) = exchange.request.name_and_arguments()?;
    let name = &name.text();
    let call = ActiveCall::of_tool(
        exchange.server,
        name,
        arguments.map_or("{}", Node::raw),
        exchange.cx.clone(),
        exchange.link.recording,
    );
    serve(exchange, call.map_err(unknown)?, arguments, write)
}

fn unknown(tool: UnknownTool) -> RpcError {
    RpcError::new(INVALID_PARAMS, tool.0).recorded_as(Status::NotFound)
}

fn write(
    responder: Responder<'_>,
    call: &ActiveCall<'_>,
    outcome: &Outcome,
    out: &mut String,
) -> Result<(), RpcError> {
    outcome.for_caller(call.name()).map_err(unknown)?;
    let start = out.len();
    let meta = outcome.meta.as_ref().map(|_| Meta::Of(outcome));
    responder.write_with_meta("complete", meta, out, |result| {
        outcome.write_members(responder.client.version, result)
    });
    let limit = responder.server.get_limits().result_size;
    if out.len() - start > limit.unwrap_or(LARGE_RESULT) {
        oversized(responder, call, out, start);
    }
    Ok(())
}

/// Handles an oversized reply, which begins at `start`: replaces it with an error if `result_size` is set,
/// or else logs a warning.
#[cold]
fn oversized(responder: Responder<'_>, call: &ActiveCall<'_>, out: &mut String, start: usize) {
    let tool = call.name();
    let size = out.len() - start;
    let Some(limit) = responder.server.get_limits().result_size else {
        return log::warning_once(format_args!(
            "a result of {tool} is over 10 MiB, at which some clients hang up; see `Limits::result_size`"
        ));
    };
    out.truncate(start);
    let outcome = Outcome::too_large(size, limit);
    call.recording.end(&outcome);
    responder.write(out, |result| {
        outcome.write_members(responder.client.version, result)
    });
}
