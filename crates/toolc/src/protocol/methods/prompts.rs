//! `prompts/list` and `prompts/get`.

use crate::json::{Node, Object};
use crate::protocol::call::serve;
use crate::protocol::error::{INVALID_PARAMS, RpcError};
use crate::protocol::exchange::{Exchange, Routed, no_such_method};
use crate::protocol::page;
use crate::protocol::responder::Responder;
use crate::server::call::ActiveCall;
use crate::server::{lookup, registry};
use crate::{Outcome, Status};

pub(super) fn list(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let Exchange {
        server,
        client,
        request,
        ..
    } = exchange;
    let prompts = &server.registry().prompts;
    // Some clients ask for prompts whatever the capabilities say, but 2026-07-28 forbids answering with an empty list.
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
        .recorded_as(Status::NotFound)
    };
    let name = &name.text();
    let operation = lookup::prompt(exchange.server, name, &exchange.cx).ok_or_else(unknown)?;
    let call = ActiveCall::of_item(
        exchange.server,
        operation,
        name,
        arguments.map_or("{}", Node::raw),
        exchange.cx.clone(),
        exchange.link.recording,
    );
    serve(exchange, call, arguments, write)
}

fn write(
    responder: Responder<'_>,
    call: &ActiveCall<'_>,
    outcome: &Outcome,
    out: &mut String,
) -> Result<(), RpcError> {
    RpcError::unless_ok(outcome, INVALID_PARAMS)?;
    responder.write(out, |result| {
        result.optional("description", call.operation().spec.about.description);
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
                        block.write_members(responder.client.version, content)
                    });
                });
            },
        );
    });
    Ok(())
}
