//! A tool's input and output, each an object at its root.

use std::collections::HashSet;

use super::object::closed_object;
use super::{EMBEDDED, Lowerer, Roots, TYPES, schema};
use crate::diagnostic::Lint;
use crate::model::{DocumentId, Origin};
use crate::node::{Entry, Node};
use crate::read::{Declared, OperationEntry};
use crate::source::Span;
use crate::{keywords, limits};

impl Lowerer<'_> {
    pub(super) fn operation(&mut self, index: usize, entry: &OperationEntry) -> Roots {
        let no_fields = Declared::Fields(Node::map([]).at(entry.operation.span));
        let full_input = match entry.input.as_ref().unwrap_or(&no_fields) {
            Declared::Fields(node) if node.is_map() => {
                let root = self.root_object(node, "input", &entry.extends, entry.is_flat);
                self.add(root, Origin::Input(index), true)
            }
            declared => {
                if let Some((_, span)) = entry.extends.first() {
                    self.report
                        .error(*span, "`extends` needs an `input` that is a map of fields");
                }
                self.typed_input(index, declared)
            }
        };
        let (input, bindings) = self.without_bound(index, full_input);
        Roots {
            input,
            full_input,
            bindings,
            output: entry
                .output
                .as_ref()
                .map(|declared| match entry.operation.paging {
                    Some(_) => (self.page(index, declared), false),
                    None => self.output(index, declared),
                }),
        }
    }

    fn typed_input(&mut self, index: usize, declared: &Declared) -> DocumentId {
        match declared {
            // The root is given `type: object` now.
            // Whether the `$ref` leads to an object is checked once it is resolved.
            Declared::Schema(node) if node.get("type").is_none() && node.get("$ref").is_some() => {
                self.add(node.with("type", "object"), Origin::Input(index), false)
            }
            Declared::Schema(node) => {
                self.require_object_root(node, "input");
                self.add(node.clone(), Origin::Input(index), false)
            }
            Declared::Fields(node) => {
                let errors = self.report.diagnostics.len();
                let root = self.plain_field(node);
                if errors == self.report.diagnostics.len()
                    && !self.is_object(&root, true, &mut HashSet::new())
                {
                    self.report
                        .error(node.span, "an input is an object at its root")
                        .help(format!("give it a name, as in `input: {{value: {node}}}`"));
                }
                self.add(root.with("type", "object"), Origin::Input(index), true)
            }
        }
    }

    /// The declared list, in `{items, next_cursor, total}`.
    fn page(&mut self, index: usize, declared: &Declared) -> DocumentId {
        let items = match declared {
            Declared::Schema(node) => self.embed(node),
            Declared::Fields(node) if node.is_map() => self.root_object(node, "output", &[], None),
            Declared::Fields(node) => self.plain_field(node),
        };
        let span = items.span;
        let own = |name, kind: &str, about: &str| {
            Entry::new(
                name,
                schema(span, [("type", kind.into()), ("description", about.into())]),
            )
        };
        let fields = vec![
            Entry::new("items", items),
            own(
                "next_cursor",
                "string",
                "The `cursor` of the next page. The last page has none.",
            ),
            own(
                "total",
                "integer",
                "How many items all pages have, if that is known.",
            ),
        ];
        self.add(
            closed_object(span, fields, vec!["items".into()]),
            Origin::Output(index),
            true,
        )
    }

    fn output(&mut self, index: usize, declared: &Declared) -> (DocumentId, bool) {
        let result = match declared {
            Declared::Schema(node)
                if node
                    .get("type")
                    .is_none_or(|kind| kind.as_str() == Some("object")) =>
            {
                self.require_object_root(node, "output");
                return (self.add(node.clone(), Origin::Output(index), false), false);
            }
            Declared::Schema(node) => self.embed(node),
            Declared::Fields(node) if node.is_map() => self.root_object(node, "output", &[], None),
            Declared::Fields(node) => self.plain_field(node),
        };
        if matches!(declared, Declared::Fields(_))
            && self.is_object(&result, false, &mut HashSet::new())
        {
            return (
                self.add(result.with("type", "object"), Origin::Output(index), true),
                false,
            );
        }
        let wrapper = closed_object(
            result.span,
            vec![Entry::new("result", result)],
            vec!["result".into()],
        );
        (self.add(wrapper, Origin::Output(index), true), true)
    }

    fn require_object_root(&mut self, node: &Node, side: &str) {
        if node.str("type") == Some("object") {
            return;
        }
        let diagnostic = self.report.error(
            node.span,
            format!("`{side}_schema` needs `type: object` at its root"),
        );
        if node.as_str().is_some()
            || node
                .entries()
                .iter()
                .any(|entry| !keywords::is_known(&entry.key))
                && node.get("properties").is_none()
        {
            diagnostic.help(format!(
                "this is not JSON Schema: a type or a map of fields goes under `{side}`"
            ));
        } else {
            diagnostic.help("add it; clients drop a tool without it");
        }
    }

    fn root_object(
        &mut self,
        fields: &Node,
        side: &str,
        extends: &[(String, Span)],
        is_flat: Option<bool>,
    ) -> Node {
        let help =
            format!("JSON Schema goes under `{side}_schema`; `{side}` takes a map of fields");
        let is_field = |node: &Node| {
            node.as_str().is_some()
                || node.get("type").is_some_and(|kind| !kind.is_map())
                || ["enum", "const", "fields", "schema"]
                    .iter()
                    .any(|key| node.get(key).is_some())
        };
        if let Some(entry) = fields
            .entry("properties")
            .filter(|entry| fields.str("type") == Some("object") && !is_field(&entry.node))
        {
            self.report
                .error(
                    entry.key_span,
                    format!("this is JSON Schema, under `{side}`"),
                )
                .help(help);
            return closed_object(fields.span, Vec::new(), Vec::new());
        }
        let is_container = |kind: &str| {
            ["object", "array", "list", "dict"]
                .contains(&kind.split('[').next().unwrap_or_default())
        };
        if fields.str("type").is_some_and(is_container)
            && fields
                .without(&["type", "items", "description"])
                .entries()
                .is_empty()
        {
            let help = format!(
                "write `{side}: TYPE` for a type, or put JSON Schema under `{side}_schema`"
            );
            self.report
                .warn(
                    Lint::SchemaAsFields,
                    fields.span,
                    "this declares a field named `type`",
                )
                .help(help);
        }
        self.object(fields, extends, is_flat)
    }

    /// Whether a lowered schema takes only objects. A type met before adds nothing to the answer.
    ///
    /// `is_hopeful` is the answer for plain JSON Schema that this pass cannot follow.
    fn is_object(&self, node: &Node, is_hopeful: bool, seen: &mut HashSet<usize>) -> bool {
        let target = node
            .str("$ref")
            .and_then(|target| match target.strip_prefix(TYPES) {
                Some(name) => self.names.get(name).map(|id| id.0),
                None => target.strip_prefix(EMBEDDED)?.parse().ok(),
            });
        if let Some(kind) = node.get("type") {
            kind.as_str() == Some("object")
        } else if let Some((index, document)) =
            target.and_then(|index| Some((index, self.documents.get(index)?)))
        {
            seen.len() < limits::REFERENCE_DEPTH
                && (!seen.insert(index) || self.is_object(&document.root, is_hopeful, seen))
        } else if is_hopeful && node.get("$ref").or(node.get("allOf")).is_some() {
            true
        } else {
            node.get("anyOf")
                .or(node.get("oneOf"))
                .is_some_and(|branches| {
                    branches
                        .items()
                        .iter()
                        .all(|branch| self.is_object(branch, is_hopeful, seen))
                })
        }
    }
}
