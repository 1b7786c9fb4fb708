//! `prompts/list` and `prompts/get`.

use crate::Outcome;
use crate::json::Object;
use crate::protocol::error::{INVALID_PARAMS, RpcError};
use crate::protocol::invoke::{Target, invoke};
use crate::protocol::page;
use crate::protocol::reply::Responder;
use crate::protocol::router::{Exchange, Routed, no_such_method};
use crate::server::call::Arguments;
use crate::server::{lookup, registry};
use crate::tool::Operation;

pub(super) fn list(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let Exchange {
        server,
        client,
        request,
        ..
    } = exchange;
    let prompts = &server.registry().prompts;
    // Some clients ask whatever the capabilities say, but 2026-07-28 forbids this answer.
    if prompts.is_empty() && client.is_modern() {
        return Err(no_such_method(request, client));
    }
    let seen =
        registry::offered(prompts).filter(|prompt| server.policy().allows(prompt, &exchange.cx));
    let definitions: Vec<_> = seen.map(|prompt| prompt.spec.definition).collect();
    page::list(exchange, "prompts", &definitions)
}

pub(super) fn get(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let (name, arguments) = exchange.request.name_and_arguments()?;
    let unknown = || {
        RpcError::new(
            INVALID_PARAMS,
            format!("Unknown prompt: {}", name.excerpt()),
        )
    };
    let name = &name.text();
    let operation = lookup::prompt(exchange.server, name, &exchange.cx).ok_or_else(unknown)?;
    let arguments = arguments.map_or(Arguments::Text("{}"), Arguments::Parsed);
    invoke(
        exchange,
        &Target {
            name,
            operation,
            arguments,
            write,
        },
    )
}

fn write(
    reply: Responder<'_>,
    prompt: &Operation,
    _: &str,
    outcome: &Outcome,
    out: &mut String,
) -> Result<(), RpcError> {
    RpcError::unless_ok(outcome, INVALID_PARAMS)?;
    reply.write(out, |result| {
        result.optional("description", prompt.spec.about.description);
        result.array(
            "messages",
            outcome.blocks().iter().enumerate(),
            |out, (position, block)| {
                Object::write(out, |message| {
                    message.string(
                        "role",
                        if outcome.is_assistants(position) {
                            "assistant"
                        } else {
                            "user"
                        },
                    );
                    message.object("content", |content| {
                        block.write_members(reply.client.version, content)
                    });
                });
            },
        );
    });
    Ok(())
}
