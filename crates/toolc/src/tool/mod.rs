//! Tools, as hosts, hooks and filters see them.

#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod binding;
mod checks;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod dispatch;
#[cfg(feature = "full-schema")]
mod dynamic;
mod operation;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod service;
#[allow(
    missing_docs,
    reason = "its functions are reached only through `__private`"
)]
pub(crate) mod sets;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod settings;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod spec;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod text;
pub(crate) mod uri;

use std::fmt;

use crate::json::Document;
use crate::{InvalidValue, Value};
pub(crate) use operation::Operation;

/// One tool of a server.
#[derive(Clone)]
#[non_exhaustive]
pub struct Tool {
    pub(crate) operation: Operation,
}

impl Tool {
    /// The name that clients call it by.
    pub fn name(&self) -> &str {
        self.operation.spec.name
    }

    /// Its entry in `tools/list`, as JSON text.
    pub fn definition(&self) -> &str {
        self.operation.spec.definition
    }

    /// Whether it declares `readOnlyHint: true`.
    pub fn is_read_only(&self) -> bool {
        self.operation.spec.read_only
    }

    /// Whether it may destroy data. By MCP's defaults, any tool may that does not say otherwise.
    pub fn is_destructive(&self) -> bool {
        !self.is_read_only() && self.hint("destructiveHint").unwrap_or(true)
    }

    /// One of its `annotations`, such as `idempotentHint`, if it declares that.
    pub fn hint(&self, name: &str) -> Option<bool> {
        self.published("annotations")?.get(name)?.as_bool()
    }

    /// Its description.
    pub fn description(&self) -> Option<String> {
        self.published("description")?.as_str().map(str::to_owned)
    }

    /// The JSON Schema of its arguments.
    pub fn input_schema(&self) -> Value {
        self.published("inputSchema").unwrap_or_default()
    }

    /// The JSON Schema of its `structuredContent`, if it declares an output.
    pub fn output_schema(&self) -> Option<Value> {
        self.published("outputSchema")
    }

    /// One entry of its `_meta`.
    pub fn meta(&self, key: &str) -> Option<Value> {
        self.published("_meta")?.as_object_mut()?.remove(key)
    }

    /// Whether its `_meta.ui.visibility` keeps it for an app's view.
    pub(crate) fn is_hidden_from_models(&self) -> bool {
        let lacks_model = |ui: Value| {
            ui["visibility"]
                .as_array()
                .is_some_and(|seers| seers.iter().all(|seer| seer != "model"))
        };
        self.definition().contains("\"visibility\":") && self.meta("ui").is_some_and(lacks_model)
    }

    fn published(&self, key: &str) -> Option<Value> {
        Document::parse_own(self.definition())
            .ok()?
            .root()
            .get(key)?
            .to_tree()
            .ok()
    }

    /// The scopes that a caller needs, all of them.
    pub fn scopes(&self) -> &[&str] {
        self.operation.spec.scopes
    }

    /// Its `group` in the manifest.
    pub fn group(&self) -> Option<&str> {
        self.operation.spec.group
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name()).finish()
    }
}

/// The tools of one group with their handlers, for [`Server::with_tools`](crate::Server::with_tools).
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
