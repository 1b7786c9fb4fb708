//! The cases under `evals`: what a user asks, and the calls that a model should then make.

use super::{Model, Operation};
use crate::node::Node;
use crate::source::Span;

pub struct Eval {
    pub name: String,
    pub span: Span,
    pub ask: String,
    pub calls: Vec<ExpectedCall>,
    pub never: Vec<(String, Span)>,
}

pub struct ExpectedCall {
    pub tool: String,
    pub span: Span,
    /// Its `with`: the arguments that matter.
    pub arguments: Option<Node>,
    pub returns: Option<Node>,
    pub is_optional: bool,
}

/// The text of `{contains: text}`.
pub fn contained_text(expected: &Node) -> Option<&str> {
    expected
        .get("contains")
        .filter(|_| expected.entries().len() == 1)?
        .as_text()
}

impl Model {
    /// The tool with this name or alias.
    pub fn tool(&self, name: &str) -> Option<&Operation> {
        self.tools()
            .iter()
            .find(|tool| tool.names().any(|own| own.0 == name))
    }

    /// The keys of `ignore_arguments` that are no fields of this tool.
    pub fn ignored_arguments(&self, tool: &Operation) -> Vec<&str> {
        let is_declared = |key: &str| {
            let has_it = |field: &&super::Property| {
                *field.name == *key
                    || self[field.schema]
                        .aliases
                        .iter()
                        .any(|alias| **alias == *key)
            };
            self.fields(tool.full_input).iter().any(has_it)
                || self.requires(&self.conjuncts(&[tool.input]), key)
        };
        let keys = self.server.ignored_arguments.iter().map(String::as_str);
        keys.filter(|key| !is_declared(key)).collect()
    }
}
