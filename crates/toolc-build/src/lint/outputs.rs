//! What the TypeScript client makes of a published tool.
//!
//! As it lists tools it compiles every output schema with Ajv, as draft-07 whatever the dialect.
//! One that does not compile fails the whole list. A test holds these rules to that client.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::{Lint, Linter};
use crate::keywords::{self, Dialect};
use crate::kinds::Kinds;
use crate::model::Operation;
use crate::node::Node;
use crate::source::Span;

pub(super) const LOSES_ALL: &str = "the TypeScript client then loses every tool";

impl Linter<'_> {
    pub(super) fn output(&mut self, tool: &Operation) {
        let (Some(output), Some(root)) = (&tool.output, tool.definition.get("outputSchema")) else {
            return;
        };
        let compiled = compiled(root);
        let fatal: HashSet<_> = compiled
            .iter()
            .flat_map(|schema| patterns(schema))
            .map(|(_, span)| span)
            .collect();
        let mut seen = HashSet::new();
        for id in self.model.reachable(output.schema) {
            self.mistakes(id, &fatal);
            seen.extend(patterns(&self.model[id].source).map(|(_, span)| span));
        }
        for schema in compiled {
            // Ajv reads keywords that mean nothing in the schema's own dialect.
            for (source, span) in patterns(schema).filter(|(_, span)| seen.insert(*span)) {
                self.check_pattern(source, span, true);
            }
            self.check_compiles(schema);
            self.check_agrees(schema);
        }
        for property in root
            .entries_of("properties")
            .iter()
            .filter(|property| property.node.as_bool().is_some())
        {
            let message = format!("this output's schema is a boolean; {LOSES_ALL}");
            self.report
                .warn(Lint::BooleanProperty, property.key_span, message)
                .help("write `{}` for `true`");
        }
        if let Some(stamp) = root
            .get("$schema")
            .filter(|uri| uri.as_str().and_then(Dialect::from_uri) == Some(Dialect::Draft7))
        {
            self.refused(
                stamp.span,
                "whose schema says draft-07",
                "remove `$schema`, if it means the same in 2020-12",
            );
        }
        let bare = &self.model[self.model.bare(output)];
        if output.is_wrapped && bare.kinds == Kinds::OBJECT {
            self.report
                .warn(Lint::WrappedOutput, bare.source.span, "this is an object, but is sent as `{\"result\": …}`")
                .help("to send it bare, add `type: object` beside its `$ref` or `allOf`; that changes what callers get");
        }
    }

    fn refused(&mut self, span: Span, which: &str, help: &str) {
        self.report
            .warn(
                Lint::RefusedOutput,
                span,
                format!("some clients refuse a valid result {which}"),
            )
            .help(help);
    }

    fn unlistable(&mut self, span: Span, what: &str, help: &str) {
        self.report
            .warn(Lint::Unlistable, span, format!("{what}; {LOSES_ALL}"))
            .help(help);
    }

    fn check_compiles(&mut self, schema: &Node) {
        let allows_null = || {
            schema.get("type").is_some_and(|kind| {
                kind.items()
                    .iter()
                    .chain([kind])
                    .any(|name| name.as_str() == Some("null"))
            })
        };
        for entry in schema.entries() {
            let flag = entry.node.as_bool();
            let help = match &*entry.key {
                "id" => "write `$id`, or remove it",
                "nullable"
                    if schema.get("type").is_none()
                        || flag.is_none()
                        || flag == Some(false) && allows_null() =>
                {
                    "remove it; to allow null, add \"null\" to `type`"
                }
                "enum" if entry.node.items().is_empty() => "list at least one value",
                "formatMinimum"
                | "formatMaximum"
                | "formatExclusiveMinimum"
                | "formatExclusiveMaximum"
                    if entry.node.as_str().is_none()
                        || !matches!(schema.str("format"), Some("date" | "time" | "date-time")) =>
                {
                    "it takes text, beside a `format` of dates or times"
                }
                "$async" if flag == Some(true) => "remove it",
                _ => continue,
            };
            self.unlistable(
                entry.key_span,
                &format!("Ajv cannot compile this `{}`", entry.key),
                help,
            );
        }
    }

    fn check_agrees(&mut self, schema: &Node) {
        if let Some(rest) = schema
            .entry("items")
            .filter(|_| schema.get("prefixItems").is_some())
        {
            let says_something =
                rest.node.as_bool() == Some(false) || !rest.node.entries().is_empty();
            let differs = schema
                .items_of("prefixItems")
                .iter()
                .any(|first| *first != rest.node);
            if says_something && differs {
                let help = "for `items: false`, write `maxItems`; else give the items names";
                self.refused(
                    rest.key_span,
                    "because they hold `prefixItems` to `items` too",
                    help,
                );
            }
        }
        if let Some(step) = schema.get("multipleOf") {
            // A step that is a multiple of 1/1024 is exact as a float.
            let is_inexact = |step: f64| (step * 1024.0).fract() != 0.0;
            if step
                .as_number()
                .is_some_and(|step| is_inexact(step.as_f64()))
            {
                self.refused(
                    step.span,
                    "such as 19.99 for a fractional `multipleOf`",
                    "remove it, or send a whole number of cents",
                );
            }
        }
    }

    /// The client keeps compiled schemas by their `$id`.
    pub(super) fn check_output_ids(&mut self) {
        let mut first_of = HashMap::new();
        for tool in self.model.tools() {
            let Some(root) = tool.definition.get("outputSchema") else {
                continue;
            };
            let mut own = HashMap::new();
            for schema in subschemas(root) {
                let Some((id, span)) = schema
                    .get("$id")
                    .and_then(|id| Some((id.as_str()?, id.span)))
                else {
                    continue;
                };
                let help = "give each schema its own `$id`, or remove it";
                let is_root = std::ptr::eq(schema, root);
                let is_absolute = is_root || id.contains(':');
                // A relative `$id` stays as it is written unless the root gives it a base.
                let is_as_written = is_absolute || root.get("$id").is_none();
                let is_a_root = |(first, was_root): &(&Node, bool)| *was_root && *first != schema;
                if own.insert(id, schema).is_some() {
                    self.unlistable(span, "two parts of this output have one `$id`", help);
                } else if !is_root && is_as_written && first_of.get(id).is_some_and(is_a_root) {
                    self.unlistable(span, "another tool's whole output has this `$id`", help);
                } else if is_absolute && first_of.entry(id).or_insert((schema, is_root)).0 != schema
                {
                    self.refused(span, "because another tool's output has this `$id`", help);
                }
            }
        }
    }

    /// The keys that are published as written.
    pub(super) fn check_published(&mut self, tool: &Operation) {
        let support = tool
            .definition
            .get("execution")
            .and_then(|execution| execution.get("taskSupport"));
        match support.map(|node| (node.as_str(), node.span)) {
            None | Some((Some("forbidden" | "optional"), _)) => {}
            Some((Some("required"), span)) => drop(
                self.report
                    .warn(
                        Lint::TaskSupport,
                        span,
                        "the TypeScript client will not call a tool that says this",
                    )
                    .help("remove `execution`; `task: required` makes it a task"),
            ),
            Some((_, span)) => self.unlistable(
                span,
                "`taskSupport` cannot be this",
                "write `forbidden`, `optional` or `required`",
            ),
        }
        for entry in tool
            .definition
            .items_of("icons")
            .iter()
            .flat_map(Node::entries)
        {
            let node = &entry.node;
            let help = match &*entry.key {
                "sizes"
                    if node
                        .as_list()
                        .is_none_or(|sizes| sizes.iter().any(|size| size.as_str().is_none())) =>
                {
                    "write a list such as `[48x48]`"
                }
                "theme" if !matches!(node.as_str(), Some("light" | "dark")) => {
                    "write `light` or `dark`"
                }
                "mimeType" if node.as_str().is_none() => "write one such as `image/png`",
                _ => continue,
            };
            self.unlistable(
                node.span,
                &format!("an icon's `{}` cannot be this", entry.key),
                help,
            );
        }
    }
}

/// A schema's `pattern`, and the keys of its `patternProperties`.
pub(super) fn patterns(schema: &Node) -> impl Iterator<Item = (&str, Span)> {
    let own = schema
        .get("pattern")
        .and_then(|node| Some((node.as_str()?, node.span)));
    own.into_iter().chain(
        schema
            .entries_of("patternProperties")
            .iter()
            .map(|entry| (&*entry.key, entry.key_span)),
    )
}

fn subschemas(root: &Node) -> Vec<&Node> {
    let mut found = vec![root];
    let mut next = 0;
    while let Some(schema) = found.get(next) {
        let inner: Vec<_> = schema
            .entries()
            .iter()
            .flat_map(keywords::subschemas)
            .collect();
        found.extend(inner);
        next += 1;
    }
    found
}

/// The subschemas that Ajv compiles.
fn compiled(root: &Node) -> Vec<&Node> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut queue = vec![root];
    let names = OnceCell::new();
    while let Some(schema) = queue.pop() {
        if !seen.insert(std::ptr::from_ref(schema)) {
            continue;
        }
        found.push(schema);
        let has = |key| schema.get(key).is_some();
        let says_nothing = |branch: &Node| branch.as_bool().unwrap_or(branch.entries().is_empty());
        let is_compiled = |key: &str| match key {
            "$defs" | "definitions" | "contentSchema" => false,
            "if" => has("then") || has("else"),
            "then" | "else" => has("if"),
            "anyOf" => !schema.items_of(key).iter().any(says_nothing),
            "additionalItems" => !schema.items_of("items").is_empty(),
            key => !Dialect::Draft7.lacks(key),
        };
        queue.extend(
            schema
                .entries()
                .iter()
                .filter(|entry| is_compiled(&entry.key))
                .flat_map(keywords::subschemas),
        );
        let reference = schema.str("$ref");
        queue.extend(reference.and_then(|reference| {
            let by_name = || named(names.get_or_init(|| names_in(root)), reference);
            root.target(reference).or_else(by_name)
        }));
    }
    found
}

/// The subschemas that have an `$anchor` or an `$id`, by the last step of how they are referred to.
fn names_in(root: &Node) -> HashMap<String, &Node> {
    let mut names = HashMap::new();
    for schema in subschemas(root) {
        names.extend(
            schema
                .str("$anchor")
                .map(|anchor| (format!("#{anchor}"), schema)),
        );
        names.extend(
            schema
                .str("$id")
                .map(|id| (last_step(id).to_owned(), schema)),
        );
    }
    names
}

fn last_step(uri: &str) -> &str {
    uri.rsplit('/').next().unwrap_or(uri).trim_end_matches('#')
}

fn named<'a>(names: &HashMap<String, &'a Node>, reference: &str) -> Option<&'a Node> {
    let (uri, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
    match names.get(fragment) {
        Some(anchored) => Some(anchored),
        None if fragment.is_empty() => names.get(last_step(uri)).copied(),
        None => names.get(last_step(uri))?.target(fragment),
    }
}
