//! A map of fields, with those of the types that it `extends`.

use std::collections::HashSet;
use std::rc::Rc;

use super::{ALIASES, EXTENDS, Lowerer};
use crate::limits;
use crate::node::{Entry, Node};
use crate::source::Span;

impl Lowerer<'_> {
    pub(super) fn object(
        &mut self,
        fields: &Node,
        extends: &[(String, Span)],
        is_flat: Option<bool>,
    ) -> Node {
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
            let Some((name, base)) = self.base(name, *span) else {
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
            required.extend_from_slice(base.items_of("required"));
            bases.push(Node::from(name.as_str()));
        }
        let mut seen = HashSet::new();
        required.retain(|name| seen.insert(name.clone()));
        self.check_aliases(&properties);
        let object = closed_object(fields.span, properties, required);
        if bases.is_empty() || is_flat.unwrap_or(self.is_flat) {
            object
        } else {
            object.with(EXTENDS, Node::list(bases))
        }
    }

    fn check_aliases(&mut self, fields: &[Entry]) {
        let mut taken = None;
        for field in fields {
            for alias in field.node.items_of(ALIASES) {
                let taken: &mut HashSet<_> =
                    taken.get_or_insert_with(|| fields.iter().map(|field| &*field.key).collect());
                let name = alias.as_str().unwrap_or_default();
                if !taken.insert(name) {
                    self.report.error(
                        alias.span,
                        format!("a second field or alias is named `{name}`"),
                    );
                } else if field.node.get("const").is_some() {
                    self.report.error(
                        alias.span,
                        "a `const` cannot have aliases, since it may be a union's tag",
                    );
                }
            }
        }
    }

    fn base(&mut self, name: &str, span: Span) -> Option<(String, Node)> {
        let (name, id) = self.lookup_named(name, span)?;
        let written = self.written[&id];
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
                "fields"
                    | "extends"
                    | "description"
                    | "title"
                    | "x-rust-name"
                    | "x-rust-derive"
                    | "x-rust-flat"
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
                return Some((name, base));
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
