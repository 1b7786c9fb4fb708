//! Rules about `x-mcp-header`. They read the published schema, as clients do.

use std::collections::HashMap;

use super::{Lint, Linter, Target};
use crate::keywords;
use crate::kinds::Kinds;
use crate::model::{Schema, SchemaId, is_token};
use crate::node::{Entry, Node};

impl Linter<'_> {
    pub(super) fn check_headers(&mut self, root: &Node, input: SchemaId) {
        if ![Target::Mcp, Target::ClaudeCode, Target::VsCode]
            .iter()
            .any(|&target| self.targets(target))
        {
            return;
        }
        let mut headers = Vec::new();
        gather(root, None, &mut headers);
        if headers.is_empty() {
            return;
        }
        let model = self.model;
        let written: HashMap<_, _> = model
            .reachable(input)
            .into_iter()
            .filter_map(|id| Some((model[id].source.entry("x-mcp-header")?.key_span, &model[id])))
            .collect();
        let mut first_of = HashMap::new();
        for Header {
            schema,
            entry,
            is_direct,
        } in headers
        {
            let name = entry.node.as_str().unwrap_or_default();
            let span = entry.key_span;
            let is_simple =
                |kind: &Node| matches!(kind.as_str(), Some("string" | "integer" | "boolean"));
            let kind = schema.get("type");
            // Format 1 makes a fault an error only where the header is written.
            // A fault that shows after inlining is a warning.
            let written = written.get(&span);
            let (problem, is_error) = if !is_token(name) {
                ("is not an HTTP token", written.is_some())
            } else if !is_direct {
                (
                    "is not reached through `properties` alone",
                    written.is_some_and(|schema| !is_property(schema)),
                )
            } else if let Some(first) = first_of.insert(name.to_ascii_lowercase(), span) {
                ("is used twice, ignoring case", first != span)
            } else if !kind.is_some_and(is_simple) {
                let simple = [Kinds::STRING, Kinds::INTEGER, Kinds::BOOLEAN];
                let is_other =
                    written.is_some_and(|schema| !simple.contains(&(schema.kinds - Kinds::NULL)));
                (
                    "is not on a string, an integer or a boolean",
                    is_other && kind.and_then(Node::as_str).is_some(),
                )
            } else {
                continue;
            };
            let message = format!("HTTP clients drop this tool: its `x-mcp-header` {problem}");
            self.report
                .lint(Lint::HeaderParameter, is_error, span, message)
                .help("mend or remove it");
        }
    }
}

/// Whether the schema is reached from its document's root through `properties` alone.
fn is_property(schema: &Schema) -> bool {
    schema
        .pointer
        .split('/')
        .skip(1)
        .step_by(2)
        .all(|step| step == "properties")
}

struct Header<'a> {
    schema: &'a Node,
    entry: &'a Entry,
    /// Whether the header's schema is reached from the root through `properties` alone.
    is_direct: bool,
}

/// `is_direct` is `None` at the root.
fn gather<'a>(schema: &'a Node, is_direct: Option<bool>, found: &mut Vec<Header<'a>>) {
    if let Some(entry) = schema.entry("x-mcp-header") {
        found.push(Header {
            schema,
            entry,
            is_direct: is_direct == Some(true),
        });
    }
    for entry in schema.entries() {
        for inner in keywords::subschemas(entry) {
            gather(
                inner,
                Some(is_direct != Some(false) && &*entry.key == "properties"),
                found,
            );
        }
    }
}
