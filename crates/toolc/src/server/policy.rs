//! The user's rules on who sees what, and on what is said of errors.

use std::any::Any;
use std::fmt::Arguments;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::support::future::BoxFuture;
use crate::support::log;
use crate::tool::Operation;
use crate::tool::spec::Kind;
use crate::{Call, Context, Item, Outcome, Status, Tool};

type Hook = dyn Fn(Call) -> BoxFuture<Outcome> + Send + Sync;
type Filter = dyn Fn(&Tool, &Context) -> bool + Send + Sync;
type Guard = dyn Fn(Item<'_>, &Context) -> bool + Send + Sync;
type ErrorMapper = dyn Fn(&anyhow::Error) -> Option<String> + Send + Sync;
type Mask = dyn Fn(&str) -> String + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Policy {
    pub(super) hooks: Vec<Arc<Hook>>,
    pub(super) filters: Vec<Arc<Filter>>,
    pub(super) guards: Vec<Arc<Guard>>,
    pub(super) error_mappers: Vec<Arc<ErrorMapper>>,
    pub(super) mask: Option<Arc<Mask>>,
    pub(super) sends_invalid_outputs: bool,
    pub(super) has_checkbox: bool,
    /// How long a client may keep what cannot change while the server runs.
    pub cache_ttl: Option<std::time::Duration>,
    /// Pairs of a scope and another scope that it implies.
    pub(super) implied_scopes: Vec<(String, String)>,
}

impl Policy {
    /// Whether its roles, the filters and the guards let this caller see it.
    #[inline]
    pub fn allows(&self, operation: &Operation, cx: &Context) -> bool {
        self.is_same_for_all() && operation.spec.roles.is_empty()
            || self.filters_allow(operation, cx) && self.guards_allow(Item::of(operation), cx)
    }

    fn filters_allow(&self, operation: &Operation, cx: &Context) -> bool {
        let tool = Tool {
            operation: operation.clone(),
        };
        operation.spec.kind != Kind::Tool
            || self
                .filters
                .iter()
                .all(|allows| says_yes(&|| allows(&tool, cx)))
    }

    pub fn guards_allow(&self, item: Item<'_>, cx: &Context) -> bool {
        let roles = item.operation.spec.roles;
        let is_held = |role: &&str| cx.caller().is_some_and(|caller| caller.has_role(role));
        (roles.is_empty() || roles.iter().any(is_held))
            && self
                .guards
                .iter()
                .all(|allows| says_yes(&|| allows(item, cx)))
    }

    /// Whether every caller gets the same lists.
    #[inline]
    pub fn is_same_for_all(&self) -> bool {
        self.filters.is_empty() && self.guards.is_empty()
    }

    /// What the model may see of an internal error of the handler `name`.
    pub fn failed(&self, name: &str, error: &anyhow::Error) -> Outcome {
        let shown = || self.error_mappers.iter().find_map(|message| message(error));
        match catch_unwind(AssertUnwindSafe(shown)) {
            Ok(Some(message)) => Outcome::new(Status::ToolError, message),
            Ok(None) => self.masked(
                Status::InternalError,
                format_args!("{name} failed: {}", log::causes(error)),
            ),
            Err(panic) => self.panicked(name, &*panic),
        }
    }

    pub fn panicked(&self, name: &str, panic: &(dyn Any + Send)) -> Outcome {
        let formatted = || panic.downcast_ref::<String>().map(String::as_str);
        let message = panic.downcast_ref::<&str>().copied().or_else(formatted);
        self.masked(
            Status::Panicked,
            format_args!("{name} panicked: {}", message.unwrap_or("no message")),
        )
    }

    /// Logs the cause under a new id, and shows only the id.
    pub fn masked(&self, status: Status, cause: Arguments<'_>) -> Outcome {
        let id = log::masked(cause);
        let sentence = match &self.mask {
            Some(mask) => catch_unwind(AssertUnwindSafe(|| mask(&id.to_string())))
                .unwrap_or_else(|_| format!("Internal error (id {id}).")),
            None => format!("The tool failed because of an internal error (id {id})."),
        };
        Outcome::new(status, sentence).with_error_id(Some(id))
    }

    /// Logs the cause under an error id. The model gets the id and `said`, which must hold nothing of the cause.
    #[cfg(any(feature = "forward", feature = "service"))]
    pub fn internal_error(&self, said: &str, cause: impl std::fmt::Display) -> crate::ToolError {
        let masked = self.masked(Status::InternalError, format_args!("{cause}"));
        let message = format!("{} {said}", masked.text());
        crate::ToolError(crate::handler::error::Failure::Ended(
            Status::InternalError,
            message,
            masked.error_id,
        ))
    }
}

/// A rule that panics has not said yes.
fn says_yes(rule: &dyn Fn() -> bool) -> bool {
    catch_unwind(AssertUnwindSafe(rule)).unwrap_or(false)
}
