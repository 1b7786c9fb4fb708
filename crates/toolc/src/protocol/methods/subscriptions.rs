//! How a client asks to hear of changes, in each era.

use super::resources::{not_found, uri};
use crate::json::Node;
use crate::protocol::call::check_scopes;
use crate::protocol::client::missing_capability;
use crate::protocol::error::RpcError;
use crate::protocol::exchange::{Exchange, Routed};
use crate::protocol::responder::Meta;
use crate::protocol::subscription::{LISTS, SUBSCRIPTION_KEY, Subscription, list_may_change};
use crate::protocol::watchlist::MOST_URIS;
use crate::questions::capabilities::Capabilities;
use crate::record::Note;
use crate::server::{call, lookup};
use crate::support::future::run_until;

pub(super) fn subscribe(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let uri = uri(&exchange)?;
    let found = lookup::resource(exchange.server, &uri, &exchange.cx);
    let (resource, _) = found.ok_or_else(|| not_found(exchange.client, &uri))?;
    exchange
        .link
        .recording
        .note(|| Note::Resolved(resource.spec, None));
    check_scopes(resource.name(), resource.scopes(), &exchange.cx)?;
    change_watchlist(exchange, uri, true)
}

pub(super) fn unsubscribe(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let uri = uri(&exchange)?;
    change_watchlist(exchange, uri, false)
}

fn change_watchlist(
    exchange: Exchange<'_>,
    uri: String,
    is_wanted: bool,
) -> Result<Routed, RpcError> {
    let watchlist = exchange.link.watchlist.cloned();
    let watchlist = watchlist.ok_or_else(|| {
        RpcError::invalid_params("a subscription needs the session of an `initialize`")
    })?;
    exchange.answer_later(true, |later| async move {
        let responder = later.borrow();
        let mut out = String::new();
        watchlist.set(responder.server, &uri, is_wanted).await?;
        responder.write(&mut out, |_| {});
        Ok(out)
    })
}

pub(super) fn listen(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let server = exchange.server;
    let asked = exchange.request.param("notifications");
    let asked = asked.ok_or_else(|| RpcError::invalid_params("it needs `notifications`"))?;
    if asked
        .get("taskIds")
        .is_some_and(|ids| ids.items().next().is_some())
        && !exchange.client.capabilities.has(Capabilities::TASKS)
    {
        return Err(missing_capability(Capabilities::TASKS));
    }
    let peer = (exchange.link.peer)().ok_or_else(|| {
        RpcError::invalid_request("a subscription needs a client that accepts text/event-stream")
    })?;
    let is_asked = |flag| asked.get(flag).and_then(Node::as_bool) == Some(true);
    let may_read = |uri: &String| {
        lookup::resource(server, uri, &exchange.cx)
            .is_some_and(|found| call::has_scopes(found.0.scopes(), &exchange.cx))
    };
    let uris = asked
        .get("resourceSubscriptions")
        .into_iter()
        .flat_map(Node::items)
        .take(MOST_URIS);
    let mut listener = Subscription::new(server, peer)?;
    listener.id = Some(exchange.request.id.raw().to_owned());
    listener.lists = LISTS.map(|(list, flag)| is_asked(flag) && list_may_change(server, list));
    listener.uris = uris
        .filter_map(Node::as_str)
        .map(String::from)
        .filter(may_read)
        .collect();
    let cx = exchange.cx.clone();
    exchange.answer_later(true, |later| async move {
        let responder = later.borrow();
        let mut out = String::new();
        run_until(cx.cancelled(), listener.run()).await;
        responder.write_with_meta(
            "complete",
            Some(Meta::IdUnder(SUBSCRIPTION_KEY)),
            &mut out,
            |_| {},
        );
        Ok(out)
    })
}
