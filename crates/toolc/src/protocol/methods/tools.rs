//! `tools/list` and `tools/call`.

use crate::protocol::error::{INVALID_PARAMS, RpcError};
use crate::protocol::invoke::{Target, invoke};
use crate::protocol::page;
use crate::protocol::reply::Responder;
use crate::protocol::router::{Exchange, Routed};
use crate::server::call::Arguments;
use crate::server::{hook, lookup};
use crate::support::log;
use crate::tool::Operation;
use crate::{Outcome, UnknownTool};

/// The TypeScript client closes the connection at a longer line.
const LARGE_RESULT: usize = 10 << 20;

pub(super) fn list(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let tools = exchange.server.listed_tools(&exchange.cx);
    let definitions: Vec<_> = tools.iter().map(|tool| tool.definition()).collect();
    page::list(exchange, "tools", &definitions)
}

pub(super) fn call(mut exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let (name, arguments) = exchange.request.name_and_arguments()?;
    let name = &name.text();
    let arguments = arguments.map_or(Arguments::Text("{}"), Arguments::Parsed);
    let real;
    let found;
    let target = if exchange.server.is_searched() {
        real = lookup::call(
            exchange.server,
            name,
            arguments.text().to_owned(),
            &exchange.cx,
        )
        .map_err(unknown)?;
        let operation = &real.0.operation;
        let name = if operation.spec.names().any(|own| own == name) {
            name
        } else {
            operation.name()
        };
        Target {
            name,
            operation,
            arguments: Arguments::Text(&real.1),
            write,
        }
    } else {
        found =
            lookup::tool(exchange.server, name).ok_or_else(|| unknown(UnknownTool::new(name)))?;
        Target {
            name,
            operation: &found.operation,
            arguments,
            write,
        }
    };
    hook::note_name(&mut exchange.cx, target.operation, target.name);
    invoke(exchange, &target)
}

fn unknown(tool: UnknownTool) -> RpcError {
    RpcError::new(INVALID_PARAMS, tool.0)
}

fn write(
    reply: Responder<'_>,
    _: &Operation,
    tool: &str,
    outcome: &Outcome,
    out: &mut String,
) -> Result<(), RpcError> {
    outcome.for_caller(tool).map_err(unknown)?;
    let start = out.len();
    reply.write(out, |result| {
        outcome.write_members(reply.client.version, result)
    });
    let limit = reply.server.get_limits().result_size;
    if out.len() - start > limit.unwrap_or(LARGE_RESULT) {
        oversized(reply, tool, out, start);
    }
    Ok(())
}

/// Warns of the reply at `start`, or replaces it if there is a limit.
#[cold]
fn oversized(reply: Responder<'_>, tool: &str, out: &mut String, start: usize) {
    let size = out.len() - start;
    let Some(limit) = reply.server.get_limits().result_size else {
        return log::warning_once(format_args!(
            "a result of {tool} is over 10 MiB, at which some clients hang up; see `Limits::result_size`"
        ));
    };
    out.truncate(start);
    let outcome = Outcome::too_large(size, limit);
    reply.write(out, |result| {
        outcome.write_members(reply.client.version, result)
    });
}
