//! Rules about `x-mcp-header`. They read the published schema, as clients do.

use std::collections::{HashMap, HashSet};

use super::{Lint, Linter, Target};
use crate::keywords;
use crate::model::is_token;
use crate::node::{Entry, Node};

impl Linter<'_> {
    pub(super) fn check_headers(&mut self, root: &Node) {
        if ![Target::Mcp, Target::ClaudeCode, Target::VsCode]
            .iter()
            .any(|&target| self.targets(target))
        {
            return;
        }
        let mut headers = Vec::new();
        gather(root, None, &mut headers);
        let direct: HashSet<_> = headers
            .iter()
            .filter(|header| header.is_direct)
            .map(|header| header.entry.key_span)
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
            // What only shows once types are inlined is a warning, since such manifests have always built.
            let (problem, is_error) = if !is_token(name) {
                ("is not an HTTP token", true)
            } else if !is_direct {
                (
                    "is not reached through `properties` alone",
                    !direct.contains(&span),
                )
            } else if let Some(first) = first_of.insert(name.to_ascii_lowercase(), span) {
                ("is used twice, ignoring case", first != span)
            } else if !kind.is_some_and(is_simple) {
                (
                    "is not on a string, an integer or a boolean",
                    kind.and_then(Node::as_str).is_some(),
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

struct Header<'a> {
    schema: &'a Node,
    entry: &'a Entry,
    /// Whether only `properties` lead to it.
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
