//! The one table of methods.

mod lifecycle;
mod tools;

use super::error::RpcError;
use super::router::{Exchange, Routed};
use crate::version::Version;

pub(crate) struct Method {
    pub name: &'static str,
    pub(super) eras: Eras,
    /// Whether it may run a handler, and so counts as a call in flight.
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
    Both,
}

impl Eras {
    pub fn has(self, version: Version) -> bool {
        match self {
            Self::Legacy => !version.is_modern(),
            Self::Modern => version.is_modern(),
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

/// The most common comes first.
pub(super) static METHODS: &[Method] = &[
    call("tools/call", "name", tools::call),
    method("tools/list", Eras::Both, tools::list),
    method("initialize", Eras::Legacy, lifecycle::initialize),
    method("ping", Eras::Legacy, nothing),
    method("server/discover", Eras::Modern, lifecycle::discover),
    // Some clients ask for these whatever the capabilities say, and drop a server that refuses.
    // 2026-07-28 forbids an answer on prompts from a server that declares none.
    method("logging/setLevel", Eras::Legacy, nothing),
    method("prompts/list", Eras::Legacy, |exchange| {
        empty_list(exchange, "prompts")
    }),
    method("resources/list", Eras::Both, |exchange| {
        empty_list(exchange, "resources")
    }),
    method("resources/templates/list", Eras::Both, |exchange| {
        empty_list(exchange, "resourceTemplates")
    }),
];

fn nothing(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    exchange.answer(|_| {})
}

fn empty_list(exchange: Exchange<'_>, key: &'static str) -> Result<Routed, RpcError> {
    let reply = exchange.reply();
    exchange.answer(|result| {
        result.strings(key, []);
        reply.cache_hints(result);
    })
}
