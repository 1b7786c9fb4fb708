//! `completion/complete`.

use crate::json::{Document, Node, Object};
use crate::protocol::call::check_scopes;
use crate::protocol::error::{INVALID_PARAMS, RpcError};
use crate::protocol::exchange::{Exchange, Routed};
use crate::protocol::responder::Responder;
use crate::record::{Note, Recording};
use crate::server::call::ActiveCall;
use crate::server::registry::offered;
use crate::tool::Operation;
use crate::tool::spec::Kind;
use crate::{Item, Status};

const MOST_VALUES: usize = 100;

pub(super) fn complete(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let Exchange {
        server, request, ..
    } = exchange;
    let text = |object, key| Some(request.param(object)?.get(key)?.as_str()?.into_owned());
    let is_prompt = text("ref", "type").is_some_and(|kind| kind == "ref/prompt");
    let (Some(named), Some(argument)) = (
        text("ref", if is_prompt { "name" } else { "uri" }),
        text("argument", "name"),
    ) else {
        return Err(RpcError::invalid_params("it needs `ref` and `argument`"));
    };
    let typed = text("argument", "value").unwrap_or_default();
    let operations = if is_prompt {
        &server.registry().prompts
    } else {
        &server.registry().resources
    };
    let is_named = |operation: &&Operation| if is_prompt { operation.name() } else { operation.spec.about.uri } == named;
    let is_allowed = |operation: &&Operation| {
        server.policy().guards_allow(
            Item {
                is_completion: true,
                ..Item::of(operation)
            },
            &exchange.cx,
        )
    };
    let operation = offered(operations).find(is_named).filter(is_allowed);
    let operation = operation.ok_or_else(|| {
        RpcError::invalid_params("`ref` names no prompt or resource").recorded_as(Status::NotFound)
    })?;
    let recording = exchange.link.recording;
    recording.note(|| Note::Resolved(operation.spec, None));
    check_scopes(operation.name(), operation.scopes(), &exchange.cx)?;

    let completes_it = |helper: &&Operation| {
        helper.name() == operation.name()
            && matches!(helper.spec.kind, Kind::Completer(own) if own == argument)
    };
    let Some(completer) = operations.iter().find(completes_it) else {
        let choices = operation
            .spec
            .about
            .choices
            .iter()
            .filter(|choices| choices.0 == argument)
            .flat_map(|choices| choices.1);
        let fitting =
            choices.filter(|choice| choice.to_lowercase().starts_with(&typed.to_lowercase()));
        write(
            exchange.responder(),
            &fitting
                .map(|choice| crate::json::quoted(choice))
                .collect::<Vec<_>>(),
            exchange.out,
        );
        return Ok(Routed::Done);
    };
    let arguments = Object::text(|arguments| {
        arguments.string("value", &typed);
        if let Some(others) = request
            .param("context")
            .and_then(|context| context.get("arguments"))
        {
            arguments.json("arguments", others.raw());
        }
    });
    let running = ActiveCall::of_item(
        server,
        completer,
        &named,
        &arguments,
        exchange.cx.clone(),
        &Recording::default(),
    )
    .round(None);
    let recording = recording.clone();
    exchange.answer_later(true, |later| async move {
        let responder = later.borrow();
        let mut out = String::new();
        let outcome = running.wait().await.into_outcome();
        recording.end(&outcome);
        RpcError::unless_ok(&outcome, INVALID_PARAMS)?;
        let json = outcome.text();
        let values =
            Document::parse_own(&json).map_err(|error| RpcError::internal(error.to_string()))?;
        write(
            responder,
            &values
                .root()
                .items()
                .map(Node::raw)
                .map(str::to_owned)
                .collect::<Vec<_>>(),
            &mut out,
        );
        Ok(out)
    })
}

/// Each value is JSON text.
fn write(responder: Responder<'_>, values: &[String], out: &mut String) {
    responder.write(out, |result| {
        result.object("completion", |completion| {
            completion.array("values", values.iter().take(MOST_VALUES), |out, value| {
                out.push_str(value)
            });
            completion.integer("total", values.len());
            completion.flag("hasMore", values.len() > MOST_VALUES);
        });
    });
}
