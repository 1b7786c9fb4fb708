//! The tables of methods.

mod completion;
mod lifecycle;
mod prompts;
mod resources;
mod subscriptions;
mod tools;

use super::call::Tasks;
use super::error::RpcError;
use super::exchange::{Eras, Exchange, Method, Routed};
use super::page;
use super::peer::Peer;
use super::subscription::Subscription;
use super::watchlist::Watchlist;
use crate::Server;
use crate::json::Node;
use crate::support::future::BoxFuture;

/// The methods of every server. The most common comes first.
const METHODS: &[Method] = &[
    Method::new("tools/call", Eras::Both, tools::call)
        .acting_on("name")
        .recorded(),
    Method::new("tools/list", Eras::Both, tools::list),
    Method::new("initialize", Eras::Legacy, lifecycle::initialize),
    Method::new("ping", Eras::Legacy, nothing),
    Method::new("server/discover", Eras::Modern, lifecycle::discover),
    Method::new("logging/setLevel", Eras::Legacy, lifecycle::set_log_level),
];

/// A server with tasks has this method too, though it announces no change of a task: clients poll for those.
pub(super) const LISTEN: Method =
    Method::new("subscriptions/listen", Eras::Modern, subscriptions::listen);

/// What a server needs once it has resources or prompts, or its tools can change.
pub(crate) struct Offers {
    methods: &'static [Method],
    /// Passes changes on to a session, until the server closes.
    pub listen: fn(&Server, Peer, Watchlist) -> Option<BoxFuture<()>>,
}

pub(crate) static OFFERS: Offers = Offers {
    methods: &[
        Method::new("resources/read", Eras::Both, resources::read)
            .acting_on("uri")
            .recorded(),
        Method::new("prompts/get", Eras::Both, prompts::get)
            .acting_on("name")
            .recorded(),
        Method::new("prompts/list", Eras::Both, prompts::list),
        Method::new("resources/list", Eras::Both, resources::list).taking_a_slot(),
        Method::new(
            "resources/templates/list",
            Eras::Both,
            resources::list_templates,
        ),
        Method::new("completion/complete", Eras::Both, completion::complete)
            .taking_a_slot()
            .recorded(),
        Method::new(
            "resources/subscribe",
            Eras::Legacy,
            subscriptions::subscribe,
        )
        .taking_a_slot()
        .recorded(),
        Method::new(
            "resources/unsubscribe",
            Eras::Legacy,
            subscriptions::unsubscribe,
        )
        .taking_a_slot()
        .recorded(),
        LISTEN,
    ],
    listen: |server, peer, watchlist| {
        let listener = Subscription::for_session(server, peer, watchlist).ok()?;
        Some(Box::pin(listener.run()))
    },
};

/// Some clients ask for these lists of a server that declares no such capability, so they are empty and no error.
/// 2026-07-28 requires the error for prompts.
static EMPTY_LISTS: &[Method] = &[
    Method::new("resources/list", Eras::Both, |exchange| {
        page::list(exchange, "resources", &[])
    }),
    Method::new("resources/templates/list", Eras::Both, |exchange| {
        page::list(exchange, "resourceTemplates", &[])
    }),
    Method::new("prompts/list", Eras::Legacy, |exchange| {
        page::list(exchange, "prompts", &[])
    }),
];

/// The method of this name, if the server has one.
#[inline(always)]
pub(super) fn named(server: &Server, name: Node<'_>) -> Option<&'static Method> {
    let common = METHODS.iter().find(|method| name.says(method.name));
    common.or_else(|| optional(server, name))
}

#[inline(never)]
fn optional(server: &Server, name: Node<'_>) -> Option<&'static Method> {
    let parts = server.parts();
    let offers = parts
        .get::<Offers>()
        .map_or(EMPTY_LISTS, |offers| offers.methods);
    let tasks = parts.get::<Tasks>().map_or(&[][..], |tasks| tasks.methods);
    offers
        .iter()
        .chain(tasks)
        .find(|method| name.says(method.name))
}

fn nothing(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    exchange.answer(|_| {})
}
