//! The tables of methods.

mod completion;
mod lifecycle;
mod prompts;
mod resources;
mod subscriptions;
mod tools;

use super::error::RpcError;
use super::listen::Subscription;
use super::page;
use super::peer::Peer;
use super::router::{Exchange, Routed};
use super::tasks::Tasks;
use super::watchlist::Watchlist;
use crate::Server;
use crate::json::Node;
use crate::support::future::BoxFuture;
use crate::version::Version;

pub(crate) struct Method {
    pub name: &'static str,
    pub(super) eras: Eras,
    /// Whether it may run a handler or use the store, and so counts as a call in flight.
    pub is_call: bool,
    /// The parameter that says what it acts on, which HTTP repeats in a header.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    pub named_by: Option<&'static str>,
    pub(super) run: Run,
}

type Run = fn(Exchange<'_>) -> Result<Routed, RpcError>;

/// The revisions that have a method.
#[derive(Clone, Copy)]
pub(super) enum Eras {
    Legacy,
    Modern,
    /// As `Modern`, but an earlier client may mean another method by the name.
    ModernExtension,
    Both,
}

impl Eras {
    pub fn has(self, version: Version) -> bool {
        match self {
            Self::Legacy => !version.is_modern(),
            Self::Modern | Self::ModernExtension => version.is_modern(),
            Self::Both => true,
        }
    }
}

const fn method(name: &'static str, eras: Eras, run: Run) -> Method {
    Method {
        name,
        eras,
        is_call: false,
        named_by: None,
        run,
    }
}

const fn call(name: &'static str, named_by: &'static str, run: Run) -> Method {
    Method {
        is_call: true,
        named_by: Some(named_by),
        ..method(name, Eras::Both, run)
    }
}

pub(super) const fn of_task(name: &'static str, run: Run) -> Method {
    Method {
        eras: Eras::ModernExtension,
        ..call(name, "taskId", run)
    }
}

impl Method {
    const fn taking_a_slot(self) -> Self {
        Self {
            is_call: true,
            ..self
        }
    }
}

/// Those of every server. The most common comes first.
const METHODS: &[Method] = &[
    call("tools/call", "name", tools::call),
    method("tools/list", Eras::Both, tools::list),
    method("initialize", Eras::Legacy, lifecycle::initialize),
    method("ping", Eras::Legacy, nothing),
    method("server/discover", Eras::Modern, lifecycle::discover),
    method("logging/setLevel", Eras::Legacy, lifecycle::set_log_level),
];

/// A server with tasks has it too, though it announces nothing of them: clients poll.
pub(super) const LISTEN: Method =
    method("subscriptions/listen", Eras::Modern, subscriptions::listen);

/// What a server needs once it has resources or prompts, or its tools can change.
pub(crate) struct Offers {
    methods: &'static [Method],
    /// Passes changes on to a session, until the server closes.
    pub listen: fn(&Server, Peer, Watchlist) -> Option<BoxFuture<()>>,
}

pub(crate) static OFFERS: Offers = Offers {
    methods: &[
        call("resources/read", "uri", resources::read),
        call("prompts/get", "name", prompts::get),
        method("prompts/list", Eras::Both, prompts::list),
        method("resources/list", Eras::Both, resources::list).taking_a_slot(),
        method(
            "resources/templates/list",
            Eras::Both,
            resources::list_templates,
        ),
        method("completion/complete", Eras::Both, completion::complete).taking_a_slot(),
        method(
            "resources/subscribe",
            Eras::Legacy,
            subscriptions::subscribe,
        )
        .taking_a_slot(),
        method(
            "resources/unsubscribe",
            Eras::Legacy,
            subscriptions::unsubscribe,
        )
        .taking_a_slot(),
        LISTEN,
    ],
    listen: |server, peer, watchlist| {
        let listener = Subscription::for_session(server, peer, watchlist).ok()?;
        Some(Box::pin(listener.run()))
    },
};

/// What some clients ask whatever the capabilities say. 2026-07-28 forbids the last.
static EMPTY_LISTS: &[Method] = &[
    method("resources/list", Eras::Both, |exchange| {
        page::list(exchange, "resources", &[])
    }),
    method("resources/templates/list", Eras::Both, |exchange| {
        page::list(exchange, "resourceTemplates", &[])
    }),
    method("prompts/list", Eras::Legacy, |exchange| {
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
