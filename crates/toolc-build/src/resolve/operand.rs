//! Reads the values of keywords, and reports those of the wrong form.

use std::rc::Rc;

use super::Resolver;
use crate::kinds::Kinds;
use crate::model::{Dependent, Limit, Schema, SchemaId};
use crate::node::{Entry, Node};
use crate::number::Number;
use crate::pattern::{self, Pattern, Unusable};
use crate::read::expect::expect;
use crate::source::Span;

impl Resolver<'_, '_> {
    pub(super) fn expect<'a, T>(
        &mut self,
        entry: &'a Entry,
        wanted: &str,
        read: impl FnOnce(&'a Node) -> Option<T>,
    ) -> Option<T> {
        expect(
            &entry.key,
            wanted,
            &entry.node,
            &mut self.loader.report,
            read,
        )
    }

    pub(super) fn map<'a>(&mut self, entry: &'a Entry) -> &'a [Entry] {
        self.expect(entry, "a map", |node| node.is_map().then(|| node.entries()))
            .unwrap_or_default()
    }

    pub(super) fn schema_list(&mut self, entry: &Entry, children: Vec<SchemaId>) -> Vec<SchemaId> {
        self.expect(entry, "a list of one or more schemas", |node| {
            node.items().first()
        });
        children
    }

    pub(super) fn names(&mut self, entry: &Entry) -> Vec<Rc<str>> {
        let read = |node: &Node| {
            node.as_list()?
                .iter()
                .map(|name| name.as_str().map(Rc::from))
                .collect::<Option<Vec<_>>>()
        };
        let mut names = self
            .expect(entry, "a list of property names", read)
            .unwrap_or_default();
        let mut seen = std::collections::HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            self.loader
                .report
                .error(
                    entry.node.span,
                    format!("`{}` lists `{name}` twice", entry.key),
                )
                .help("remove one; clients refuse such a schema");
            names.clear();
        }
        names
    }

    pub(super) fn bound(&mut self, schema: &mut Schema, entry: &Entry, limit: fn(Number) -> Limit) {
        let number = self.expect(entry, "a number", |node| {
            node.as_number()
                .filter(|number| number.as_f64().is_finite())
        });
        schema.limits.extend(number.cloned().map(limit));
    }

    pub(super) fn count(&mut self, entry: &Entry) -> Option<u64> {
        self.expect(entry, "a whole number from 0 up", |node| {
            node.as_number()?.as_i128()?.try_into().ok()
        })
    }

    pub(super) fn kinds(&mut self, node: &Node) -> Kinds {
        let names = node
            .as_list()
            .filter(|names| !names.is_empty())
            .unwrap_or(std::slice::from_ref(node));
        names.iter().fold(Kinds::NONE, |kinds, name| {
            kinds
                | name.as_str().and_then(Kinds::from_name).unwrap_or_else(|| {
                    let diagnostic = self
                        .loader
                        .report
                        .error(name.span, format!("JSON Schema has no type {name}"));
                    match name.as_str() {
                        None if name.is_null() => diagnostic.help("write \"null\", in quotes"),
                        Some("str") => diagnostic.help("did you mean `string`?"),
                        Some("int") => diagnostic.help("did you mean `integer`?"),
                        text => diagnostic
                            .suggest(text.unwrap_or_default(), Kinds::NAMED.map(|(_, name)| name)),
                    };
                    Kinds::ALL
                })
        })
    }

    pub(super) fn values(&mut self, schema: &mut Schema, entry: &Entry) {
        let is_constant = &*entry.key == "const";
        let values = if is_constant {
            Some(std::slice::from_ref(&entry.node))
        } else {
            self.expect(entry, "a list", Node::as_list)
        };
        let Some(values) = values else { return };
        for value in values.iter() {
            self.refuse_lost_spelling(value);
        }
        let earlier = schema.values.take();
        schema.values = Some(
            values
                .iter()
                .filter(|value| {
                    earlier
                        .as_ref()
                        .is_none_or(|earlier| earlier.contains(value))
                })
                .cloned()
                .collect(),
        );
        schema.is_constant |= is_constant;
    }

    /// `007` is the number 7, which is rarely what was meant.
    pub(super) fn refuse_lost_spelling(&mut self, value: &Node) {
        if let Some(number) = value
            .as_number()
            .filter(|number| !number.is_plain() && !number.typed().contains('.'))
        {
            let help = format!(
                "write \"{}\" in quotes for the text, or {number} for the number",
                number.typed()
            );
            self.loader
                .report
                .error(
                    value.span,
                    format!("YAML reads `{}` as the number {number}", number.typed()),
                )
                .help(help);
        }
    }

    pub(super) fn dependents(
        &mut self,
        schema: &mut Schema,
        entry: &Entry,
        children: Vec<SchemaId>,
    ) {
        let mut children = children.into_iter();
        for dependency in self.map(entry) {
            let is_names = &*entry.key == "dependentRequired"
                || &*entry.key == "dependencies" && dependency.node.as_list().is_some();
            let (required, inner) = if is_names {
                (self.names(dependency), None)
            } else {
                (Vec::new(), children.next())
            };
            schema.dependents.push(Dependent {
                key: Rc::clone(&dependency.key),
                required,
                schema: inner,
            });
        }
    }

    pub(super) fn pattern(
        &mut self,
        schema: &mut Schema,
        source: &str,
        span: Span,
    ) -> Option<Rc<Pattern>> {
        match self
            .patterns
            .entry(source.to_owned())
            .or_insert_with(|| pattern::compile(source).map(Rc::new))
        {
            Ok(pattern) => return Some(Rc::clone(pattern)),
            Err(Unusable::Needs(need)) => {
                schema
                    .full
                    .get_or_insert((format!("a pattern with {}", need.describe()), span));
                schema.backtracking.push((*need, span));
            }
            Err(Unusable::Invalid(problem)) => {
                self.loader
                    .report
                    .error(span, format!("this pattern {problem}"))
                    .help("patterns are ECMA-262 regular expressions, as in JavaScript");
            }
        }
        None
    }
}
