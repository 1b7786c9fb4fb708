//! The one table of methods.

mod completion;
mod lifecycle;
mod prompts;
mod resources;
mod subscriptions;
mod tools;

use super::error::RpcError;
use super::router::{Exchange, Routed};
use super::tasks;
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

const fn of_task(name: &'static str, run: Run) -> Method {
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

/// The most common comes first.
pub(super) static METHODS: &[Method] = &[
    call("tools/call", "name", tools::call),
    method("tools/list", Eras::Both, tools::list),
    method("initialize", Eras::Legacy, lifecycle::initialize),
    method("ping", Eras::Legacy, nothing),
    method("server/discover", Eras::Modern, lifecycle::discover),
    method("logging/setLevel", Eras::Legacy, lifecycle::set_log_level),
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
    method("subscriptions/listen", Eras::Modern, subscriptions::listen),
    of_task("tasks/get", tasks::get),
    of_task("tasks/update", tasks::update),
    of_task("tasks/cancel", tasks::cancel),
];

fn nothing(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    exchange.answer(|_| {})
}
