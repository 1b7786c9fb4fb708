//! What tools, resources and prompts share: a name, an input, guards and a handler.

use super::{SchemaId, Text, Ty};
use crate::diagnostic::Lint;
use crate::node::Node;
use crate::source::Span;

#[derive(Default)]
pub struct Operation {
    pub name: String,
    pub span: Span,
    /// Its entry in `tools/list`.
    pub definition: Node,
    pub group: Option<String>,
    pub blocking: bool,
    pub timeout_ms: Option<u64>,
    pub aliases: Vec<(String, Span)>,
    pub allow: Vec<Lint>,
    pub scopes: Vec<String>,
    pub confirm: Option<Text>,
    pub rust_name: Option<String>,
    pub input: SchemaId,
    pub output: Option<Output>,
    pub method: String,
    /// The stem of its types' names, and its variant of `ToolCall`.
    pub type_stem: String,
    pub arguments: Ty,
}

pub struct Output {
    /// The object on the wire.
    pub schema: SchemaId,
    /// Whether the handler's value is sent as `{"result": …}`.
    pub is_wrapped: bool,
    pub ty: Ty,
}

impl Operation {
    /// Its name, and its aliases.
    pub fn names(&self) -> impl Iterator<Item = (&str, Span)> {
        std::iter::once((&*self.name, self.span))
            .chain(self.aliases.iter().map(|(alias, span)| (&**alias, *span)))
    }

    pub fn description(&self) -> Option<&str> {
        self.definition.str("description")
    }

    pub fn hint(&self, name: &str) -> Option<bool> {
        self.definition.get("annotations")?.get(name)?.as_bool()
    }

    pub fn is_read_only(&self) -> bool {
        self.hint("readOnlyHint").unwrap_or(false)
    }

    /// By MCP's defaults, a tool that is not read-only is destructive unless it says otherwise.
    pub fn is_destructive(&self) -> bool {
        !self.is_read_only() && self.hint("destructiveHint").unwrap_or(true)
    }
}

/// The handler trait of one group, or of the tools with no group.
pub struct Trait {
    pub name: String,
    /// The function that makes its tool set.
    pub function: String,
    pub group: Option<String>,
    pub operations: Vec<usize>,
}
