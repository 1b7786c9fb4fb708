//! Listing and reading resources.

use crate::json::{Document, Node, Object};
use crate::protocol::call::serve;
use crate::protocol::client::Client;
use crate::protocol::error::{INVALID_PARAMS, RESOURCE_NOT_FOUND, RpcError};
use crate::protocol::exchange::{Exchange, Routed};
use crate::protocol::page;
use crate::protocol::responder::Responder;
use crate::server::call::{self, ActiveCall};
use crate::server::{lookup, registry};
use crate::tool::Operation;
use crate::tool::spec::Kind;
use crate::{Block, Context, Outcome, Server, Status};

fn seen<'a>(
    server: &'a Server,
    cx: &Context,
    is_fixed: bool,
) -> impl Iterator<Item = &'a Operation> {
    let offered = registry::offered(&server.registry().resources);
    offered.filter(move |resource| {
        resource.spec.fixed_uri().is_some() == is_fixed && server.policy().allows(resource, cx)
    })
}

fn definitions(server: &Server, cx: &Context, is_fixed: bool) -> Vec<&'static str> {
    seen(server, cx, is_fixed)
        .map(|resource| resource.spec.definition)
        .collect()
}

pub(super) fn list_templates(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let definitions = definitions(exchange.server, &exchange.cx, false);
    page::list(exchange, "resourceTemplates", &definitions)
}

/// The fixed resources lead the first page. Then each template that lists has its pages in turn.
pub(super) fn list(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let server = exchange.server;
    let cx = &exchange.cx;
    let mut fixed = definitions(server, cx, true);
    // A template is listed without its scopes, but the list of its resources is data, and needs them.
    let readable: Vec<_> = seen(server, cx, false)
        .filter(|template| call::has_scopes(template.scopes(), cx))
        .map(Operation::name)
        .collect();
    let is_lister =
        |helper: &&Operation| helper.spec.kind == Kind::Lister && readable.contains(&helper.name());
    let listers: Vec<_> = server
        .registry()
        .resources
        .iter()
        .filter(is_lister)
        .collect();
    if listers.is_empty() {
        return page::list(exchange, "resources", &fixed);
    }
    let cursor = page::cursor(&exchange)?;
    let (place, own_cursor) = match &cursor {
        Some(cursor) => cursor
            .split_once(':')
            .map_or((&**cursor, None), |(place, own)| (place, Some(own))),
        None => ("0", None),
    };
    let place: usize = place.parse().map_err(|_| page::unknown_cursor())?;
    let lister = *listers.get(place).ok_or_else(page::unknown_cursor)?;
    if cursor.is_some() {
        fixed.clear();
    }
    let arguments = Object::text(|arguments| arguments.optional("cursor", own_cursor));
    let running = ActiveCall::of_item(
        server,
        lister,
        lister.name(),
        &arguments,
        cx.clone(),
        exchange.link.recording,
    )
    .round(None);
    let mime_type = lister.spec.about.mime_type;
    let next_lister = (place + 1 < listers.len()).then(|| (place + 1).to_string());
    let cx = cx.clone();
    exchange.answer_later(true, |later| async move {
        let responder = later.borrow();
        let mut out = String::new();
        let outcome = running.wait().await.into_outcome();
        RpcError::unless_ok(&outcome, INVALID_PARAMS)?;
        let json = outcome.text();
        let page =
            Document::parse_own(&json).map_err(|error| RpcError::internal(error.to_string()))?;
        let may_read = |listed: &Node<'_>| {
            listed
                .get("uri")
                .is_some_and(|uri| lookup::resource(responder.server, &uri.text(), &cx).is_some())
        };
        let listed = page
            .root()
            .get("resources")
            .into_iter()
            .flat_map(Node::items)
            .filter(may_read)
            .map(|listed| {
                let mut entry = listed.raw().to_owned();
                Object::extend(&mut entry, |more| more.optional("mimeType", mime_type));
                entry
            });
        let next = page
            .root()
            .get("next")
            .map(|own| format!("{place}:{}", own.text()));
        responder.write(&mut out, |result| {
            result.array(
                "resources",
                fixed.into_iter().map(str::to_owned).chain(listed),
                |out, entry| out.push_str(&entry),
            );
            result.optional("nextCursor", next.or(next_lister).as_deref());
            responder.cache_hints(result);
        });
        Ok(out)
    })
}

/// The `uri` of a request.
pub(super) fn uri(exchange: &Exchange<'_>) -> Result<String, RpcError> {
    let uri = exchange.request.param("uri").and_then(Node::as_str);
    uri.map(String::from)
        .ok_or_else(|| RpcError::invalid_params("uri must be a string"))
}

fn not_found_code(client: Client) -> i32 {
    if client.is_modern() {
        INVALID_PARAMS
    } else {
        RESOURCE_NOT_FOUND
    }
}

pub(super) fn not_found(client: Client, uri: &str) -> RpcError {
    RpcError::new(not_found_code(client), "Resource not found")
        .recorded_as(Status::NotFound)
        .with_data(|data| data.string("uri", uri))
}

pub(super) fn read(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let name = &uri(&exchange)?;
    let found = lookup::resource(exchange.server, name, &exchange.cx);
    let (operation, variables) = found.ok_or_else(|| not_found(exchange.client, name))?;
    let call = ActiveCall::of_item(
        exchange.server,
        operation,
        name,
        &variables,
        exchange.cx.clone(),
        exchange.link.recording,
    );
    serve(exchange, call, None, write)
}

fn write(
    responder: Responder<'_>,
    call: &ActiveCall<'_>,
    outcome: &Outcome,
    out: &mut String,
) -> Result<(), RpcError> {
    let (resource, uri) = (call.operation(), call.name());
    RpcError::unless_ok(outcome, not_found_code(responder.client))
        .map_err(|error| error.with_data(|data| data.string("uri", uri)))?;
    let about = resource.spec.about;
    responder.write(out, |result| {
        let note = outcome.blocks().last().filter(|_| outcome.is_cut());
        let blocks = outcome.blocks().first().into_iter().chain(note);
        result.array("contents", blocks.enumerate(), |out, (position, block)| {
            Object::write(out, |contents| {
                let own_type = match block {
                    Block::TextResource { mime_type, .. }
                    | Block::BlobResource { mime_type, .. } => mime_type.as_deref(),
                    _ if position > 0 => Some("text/plain"),
                    _ => None,
                };
                contents.string("uri", uri);
                contents.optional("mimeType", own_type.or(about.mime_type));
                block.write_body(contents);
                if let Some(meta) = about.meta {
                    contents.json("_meta", meta);
                }
            });
        });
        // Only an embedded resource can be cached for all callers, since a handler can answer each differently.
        let is_for_all = resource.scopes().is_empty() && resource.spec.roles.is_empty();
        responder.cache_hints_as(about.is_embedded && is_for_all, result);
    });
    Ok(())
}
