//! Tools, and what the manifest says of them.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::codec::Decoded;
use crate::dispatch::Handlers;
use crate::json::{Document, Node};
use crate::schema::Schema;
use crate::{InvalidValue, Limits, Outcome, Result};

/// One tool of a server.
#[derive(Clone)]
#[non_exhaustive]
pub struct Tool {
    pub(crate) spec: &'static ToolSpec,
    pub(crate) handlers: Arc<dyn Handlers>,
    pub(crate) index: usize,
}

impl Tool {
    /// The name that clients call it by.
    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    /// Its entry in `tools/list`, as JSON text.
    pub fn definition(&self) -> &'static str {
        self.spec.definition
    }

    /// Whether it declares `readOnlyHint: true`.
    pub fn is_read_only(&self) -> bool {
        self.spec.read_only
    }

    /// Its `group` in the manifest.
    pub fn group(&self) -> Option<&'static str> {
        self.spec.group
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name()).finish()
    }
}

/// The tools of one group with their handlers, for [`Server::with`](crate::Server::with).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ToolSet(pub(crate) Vec<Tool>);

/// Implemented by the generated `ToolCall` enum, which holds one tool's typed arguments.
pub trait FromCall: Sized {
    /// The names of the manifest's tools.
    const NAMES: &[&str];

    /// Checks, repairs and decodes arguments exactly as the server does, and runs nothing.
    ///
    /// # Errors
    ///
    /// If the manifest has no such tool, or the arguments are invalid.
    fn from_call(name: &str, arguments: &str) -> Result<Self, InvalidValue>;
}

/// What the manifest says of a tool.
#[doc(hidden)]
pub struct ToolSpec {
    pub(crate) name: &'static str,
    definition: &'static str,
    pub(crate) input: &'static Schema,
    pub(crate) output: Option<&'static Schema>,
    pub(crate) aliases: &'static [&'static str],
    group: Option<&'static str>,
    /// The place in the manifest, so that groups do not reorder the list.
    pub(crate) position: usize,
    pub(crate) timeout: Option<Duration>,
    read_only: bool,
    repair: bool,
}

impl ToolSpec {
    pub const fn new(name: &'static str, input: &'static Schema, definition: &'static str) -> Self {
        Self {
            name,
            definition,
            input,
            output: None,
            aliases: &[],
            group: None,
            position: 0,
            timeout: None,
            read_only: false,
            repair: true,
        }
    }

    pub const fn output(self, schema: &'static Schema) -> Self {
        Self { output: Some(schema), ..self }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn group(self, group: &'static str) -> Self {
        Self { group: Some(group), ..self }
    }

    pub const fn position(self, position: usize) -> Self {
        Self { position, ..self }
    }

    pub const fn timeout_ms(self, milliseconds: u64) -> Self {
        Self { timeout: Some(Duration::from_millis(milliseconds)), ..self }
    }

    pub const fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub const fn no_repair(self) -> Self {
        Self { repair: false, ..self }
    }

    /// Checks and decodes arguments, or gives the refusal.
    pub(crate) fn admit<T>(
        &self,
        arguments: Node<'_>,
        limits: &Limits,
        decode: impl FnOnce(Node<'_>) -> Decoded<T>,
    ) -> Result<T, Outcome> {
        let repair = self.repair.then_some(limits.nesting);
        self.input
            .admit(arguments, repair, decode)
            .map_err(|faults| Outcome::invalid_arguments(self.name, &faults))
    }

    /// Parses arguments that did not come inside a message. Blank text and null mean none.
    pub(crate) fn parse<'a>(&self, arguments: &'a str, limits: &Limits) -> Result<Document<'a>, Outcome> {
        let refusal =
            |fault: &dyn fmt::Display| Outcome::invalid_arguments(self.name, &format!("\n- {fault}"));
        if arguments.len() > limits.message_size {
            return Err(refusal(&limits.too_large()));
        }
        let arguments = if matches!(arguments.trim_ascii(), "" | "null") { "{}" } else { arguments };
        Document::parse(arguments, limits.nesting).map_err(|error| refusal(&error))
    }
}
