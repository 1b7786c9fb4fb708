//! The user's rules on who sees what, and on what is said of errors.

use std::any::Any;
use std::fmt::Arguments;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::hook::Hook;
use crate::support::log;
use crate::tool::Operation;
use crate::{Context, Outcome, Status, Tool};

type Filter = dyn Fn(&Tool, &Context) -> bool + Send + Sync;
type ErrorMapper = dyn Fn(&anyhow::Error) -> Option<String> + Send + Sync;
type Mask = dyn Fn(&str) -> String + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Policy {
    pub(super) hooks: Vec<Arc<Hook>>,
    pub(super) filters: Vec<Arc<Filter>>,
    pub(super) error_mappers: Vec<Arc<ErrorMapper>>,
    pub(super) mask: Option<Arc<Mask>>,
}

impl Policy {
    #[inline]
    pub fn allows(&self, operation: &Operation, cx: &Context) -> bool {
        let tool = || Tool {
            operation: operation.clone(),
        };
        // A filter that panics has not said yes.
        let says_yes = |allows: &Arc<Filter>| {
            catch_unwind(AssertUnwindSafe(|| allows(&tool(), cx))).unwrap_or(false)
        };
        self.filters.iter().all(says_yes)
    }

    /// Whether every caller gets the same lists.
    pub fn is_same_for_all(&self) -> bool {
        self.filters.is_empty()
    }

    /// What the model may see of an internal error of the handler `name`.
    pub fn failed(&self, name: &str, error: &anyhow::Error) -> Outcome {
        let shown = || self.error_mappers.iter().find_map(|message| message(error));
        match catch_unwind(AssertUnwindSafe(shown)) {
            Ok(Some(message)) => Outcome::new(Status::ToolError, message),
            Ok(None) => self.masked(
                Status::InternalError,
                format_args!("{name} failed: {error:#}"),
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
            Some(mask) => catch_unwind(AssertUnwindSafe(|| mask(&id)))
                .unwrap_or_else(|_| format!("Internal error (id {id}).")),
            None => format!("The tool failed because of an internal error (id {id})."),
        };
        Outcome::new(status, sentence)
    }
}
