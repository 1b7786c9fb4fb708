//! A map of fields, with those of the types that it `extends`.

use std::collections::HashSet;
use std::rc::Rc;

use super::{EXTENDS, Lowerer};
use crate::limits;
use crate::node::{Entry, Node};
use crate::source::Span;

impl Lowerer<'_> {
    pub(super) fn object(&mut self, fields: &Node, extends: &[(String, Span)]) -> Node {
        let mut properties = Vec::new();
        let mut required = Vec::new();
        for entry in fields.entries() {
            let (node, is_required) = self.field(&entry.node);
            required.extend(is_required.then(|| Node::from(&*entry.key)));
            properties.push(entry.with(node));
        }
        let mut bases = Vec::new();
        let mut names: HashSet<_> = properties
            .iter()
            .filter(|_| !extends.is_empty())
            .map(|entry| Rc::clone(&entry.key))
            .collect();
        for (name, span) in extends {
            let Some(base) = self.base(name, *span) else {
                continue;
            };
            for entry in base.entries_of("properties") {
                if names.insert(Rc::clone(&entry.key)) {
                    properties.push(entry.clone());
                } else {
                    self.report
                        .error(
                            *span,
                            format!("`{name}` adds the field `{}` a second time", entry.key),
                        )
                        .help("rename or remove one of them");
                }
            }
            required.extend(
                base.items_of("required")
                    .iter()
                    .filter(|name| !required.contains(name))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            bases.push(Node::from(name.as_str()));
        }
        let object = closed_object(fields.span, properties, required);
        if bases.is_empty() {
            object
        } else {
            object.with(EXTENDS, Node::list(bases))
        }
    }

    fn base(&mut self, name: &str, span: Span) -> Option<Node> {
        let id = self.lookup(name, span, &[])?;
        let written = &self.types[id.0].node;
        let problem = if self.open.contains(&id) {
            format!("`extends` forms a cycle through `{name}`")
        } else if self.open.len() > limits::NESTING {
            format!(
                "`extends` is past the nesting limit of {} levels",
                limits::NESTING
            )
        } else if written.entries().iter().any(|entry| {
            !matches!(
                &*entry.key,
                "fields" | "extends" | "description" | "title" | "x-rust-name"
            )
        }) || !written.is_map()
        {
            format!("`{name}` cannot be extended: only a type that is made of `fields` alone can")
        } else if self.inherited > limits::EXPANSION {
            format!(
                "`extends` adds more than the expansion limit of {} values",
                limits::EXPANSION
            )
        } else {
            let base = self.named_type(id);
            self.inherited += base.weight();
            if base.depth() <= limits::NESTING {
                return Some(base);
            }
            format!(
                "`{name}` is past the nesting limit of {} levels",
                limits::NESTING
            )
        };
        self.report.error(span, problem);
        None
    }
}

pub(super) fn closed_object(span: Span, properties: Vec<Entry>, required: Vec<Node>) -> Node {
    let required = (!required.is_empty()).then(|| ("required", Node::list(required)));
    let entries = [
        Some(("type", "object".into())),
        Some(("properties", Node::map(properties))),
        required,
        Some(("additionalProperties", false.into())),
    ];
    Node::map(
        entries
            .into_iter()
            .flatten()
            .map(|(key, node): (_, Node)| Entry::new(key, node.at(span))),
    )
    .at(span)
}
