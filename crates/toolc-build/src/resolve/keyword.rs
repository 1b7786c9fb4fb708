//! Reads one keyword into a schema.

use std::rc::Rc;

use super::reference::{Reference, Role};
use super::{Position, Resolver};
use crate::diagnostic::{Lint, nearest};
use crate::keywords::{self, Dialect};
use crate::lower;
use crate::model::{BuiltIn, Limit, Property, Schema, SchemaId, Union};
use crate::node::{Entry, Node};
use crate::number::Number;
use crate::read::rust;

impl Resolver<'_, '_> {
    /// `children` are the keyword's own subschemas, already resolved.
    pub(super) fn keyword(
        &mut self,
        schema: &mut Schema,
        id: SchemaId,
        place: &Position,
        entry: &Entry,
        children: Vec<SchemaId>,
    ) {
        let key = &*entry.key;
        let node = &entry.node;
        let child = children.first().copied();
        let document = &self.model[place.document];
        let dialect = document.dialect;
        let is_from_fields = document.is_from_fields;
        match key {
            "type" => schema.declared = self.kinds(node),
            "enum" | "const" => self.values(schema, entry),
            "default" => self.refuse_lost_spelling(node),
            "minimum" => self.bound(schema, entry, Limit::Minimum),
            "maximum" => self.bound(schema, entry, Limit::Maximum),
            "exclusiveMinimum" => self.bound(schema, entry, Limit::ExclusiveMinimum),
            "exclusiveMaximum" => self.bound(schema, entry, Limit::ExclusiveMaximum),
            "multipleOf" => {
                let is_usable = |step: &Number| {
                    step.decimal()
                        .is_some_and(|(digits, _)| digits > 0 && u64::try_from(digits).is_ok())
                };
                let step = self.expect(entry, "a positive number of at most 19 digits", |node| {
                    node.as_number().filter(|step| is_usable(step))
                });
                schema.limits.extend(step.cloned().map(Limit::MultipleOf));
            }
            "minLength" => schema
                .limits
                .extend(self.count(entry).map(Limit::MinLength)),
            "maxLength" => schema
                .limits
                .extend(self.count(entry).map(Limit::MaxLength)),
            "minItems" => schema.limits.extend(self.count(entry).map(Limit::MinItems)),
            "maxItems" => schema.limits.extend(self.count(entry).map(Limit::MaxItems)),
            "minProperties" => schema
                .limits
                .extend(self.count(entry).map(Limit::MinProperties)),
            "maxProperties" => schema
                .limits
                .extend(self.count(entry).map(Limit::MaxProperties)),
            "minContains" | "maxContains" => drop(self.count(entry)),
            "uniqueItems" => schema.limits.extend(
                self.expect(entry, "true or false", Node::as_bool)
                    .filter(|is_unique| *is_unique)
                    .map(|_| Limit::UniqueItems),
            ),
            "pattern" => {
                let pattern = self
                    .expect(entry, "text", Node::as_str)
                    .and_then(|source| self.pattern(schema, source, node.span));
                schema.limits.extend(pattern.map(Limit::Pattern));
            }
            "items" if node.as_list().is_none() => schema.items = child,
            "items" if dialect == Dialect::Draft7 => schema.prefix_items = children,
            "items" => drop(
                self.loader
                    .report
                    .error(node.span, "in 2020-12, `items` takes one schema")
                    .help("a tuple goes under `prefixItems`"),
            ),
            "additionalItems"
                if schema
                    .source
                    .get("items")
                    .is_some_and(|items| items.as_list().is_some()) =>
            {
                schema.items = child
            }
            "prefixItems" => schema.prefix_items = self.schema_list(entry, children),
            "allOf" => schema.all_of = self.schema_list(entry, children),
            "anyOf" | "oneOf" => schema.unions.push(Union {
                is_exclusive: key == "oneOf",
                branches: self.schema_list(entry, children),
                tag: None,
                by_value: Default::default(),
            }),
            "properties" => {
                let property = |(entry, schema): (&Entry, _)| Property {
                    name: Rc::clone(&entry.key),
                    span: entry.key_span,
                    schema,
                };
                schema.properties = self.map(entry).iter().zip(children).map(property).collect();
            }
            "required" => schema.required = self.names(entry),
            "patternProperties" => {
                for (entry, child) in self.map(entry).iter().zip(children) {
                    match self.pattern(schema, &entry.key, entry.key_span) {
                        Some(pattern) => schema.pattern_properties.push((pattern, child)),
                        None => schema.full_inside.push(child),
                    }
                }
            }
            "additionalProperties" => schema.additional = child,
            "propertyNames" => schema.property_names = child,
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                self.dependents(schema, entry, children)
            }
            "$defs" | "definitions" => drop(self.map(entry)),
            "$ref" | "$dynamicRef" => {
                let role = if key == "$ref" {
                    Role::Plain
                } else {
                    Role::Dynamic
                };
                self.refer(Reference::new(id, place, node, role));
                if role == Role::Dynamic {
                    needs_full(schema, entry);
                }
            }
            "not" if keywords::is_never(&schema.source) => schema.full_in_place.extend(child),
            "not" | "if" => {
                needs_full(schema, entry);
                schema.full_in_place.extend(child);
            }
            "then" | "else" if schema.source.get("if").is_some() => {
                schema.full_in_place.extend(child)
            }
            "contains" | "unevaluatedItems" | "unevaluatedProperties" => {
                needs_full(schema, entry);
                schema.full_inside.extend(child);
            }
            "$schema"
                if !place.pointer.is_empty()
                    && node.as_str().and_then(Dialect::from_uri) != Some(dialect) =>
            {
                self.loader
                    .report
                    .error(node.span, "a subschema cannot change the dialect")
                    .help("put `$schema` at the root only");
            }
            "description" | "title" | "format" | "$id" | "$anchor" | "$dynamicAnchor"
            | "$comment" => {
                self.expect(entry, "text", Node::as_str);
            }
            "examples" => drop(self.expect(entry, "a list", Node::as_list)),
            "deprecated" | "readOnly" | "writeOnly" => {
                self.expect(entry, "true or false", Node::as_bool);
            }
            "x-rust-name" => {
                schema.rust_name =
                    rust::name(node, &mut self.loader.report).map(|name| (name, node.span))
            }
            "x-rust-type" => schema.rust_type = rust::type_path(node, &mut self.loader.report),
            "x-rust-newtype" => {
                schema.is_newtype = self.expect(entry, "true or false", Node::as_bool) == Some(true)
            }
            "x-rust-derive" => {
                schema.derives = rust::derives(entry, &mut self.loader.report);
                schema.derive_paths = rust::derive_paths(entry, &mut self.loader.report);
            }
            lower::BUILT_IN if is_from_fields => schema
                .limits
                .extend(node.as_str().and_then(BuiltIn::named).map(Limit::Form)),
            lower::SECRET if is_from_fields => schema.is_secret = true,
            lower::FROM if is_from_fields => {
                schema.from = node.as_str().map(|from| (from.to_owned(), node.span))
            }
            lower::ALIASES if is_from_fields => {
                schema.aliases = node
                    .items()
                    .iter()
                    .filter_map(Node::as_str)
                    .map(Rc::from)
                    .collect()
            }
            lower::EXTENDS if is_from_fields => {
                let bases = node
                    .items()
                    .iter()
                    .filter_map(Node::as_str)
                    .map(|name| Node::from(format!("{}{name}", lower::TYPES).as_str()));
                for base in bases.rev() {
                    self.refer(Reference::new(id, place, &base, Role::Base));
                }
            }
            _ => self.unknown(entry),
        }
    }

    fn unknown(&mut self, entry: &Entry) {
        let key = &*entry.key;
        let report = &mut self.loader.report;
        if key.starts_with("x-rust-") {
            report
                .error(entry.key_span, format!("unknown key `{key}`"))
                .suggest(
                    key,
                    [
                        "x-rust-name",
                        "x-rust-type",
                        "x-rust-newtype",
                        "x-rust-derive",
                    ],
                );
        } else if key == "nullable" {
            report
                .warn(
                    Lint::IgnoredKeyword,
                    entry.key_span,
                    "`nullable` is not JSON Schema, and has no effect",
                )
                .help("add \"null\" to `type`");
        } else if !keywords::is_known(key)
            && let Some(near) = nearest(key, keywords::assertions().filter(|known| known.len() > 3))
        {
            report
                .warn(
                    Lint::IgnoredKeyword,
                    entry.key_span,
                    format!("`{key}` is not a keyword, and has no effect"),
                )
                .help(format!("did you mean `{near}`?"));
        }
    }

    pub(super) fn ignored(&mut self, entry: &Entry, dialect: Dialect) {
        let (place, help) = if dialect.lacks(&entry.key) {
            ("in", "use this dialect's keyword, or change `$schema`")
        } else {
            ("beside `$ref` in", "put both in an `allOf`")
        };
        self.loader
            .report
            .warn(
                Lint::IgnoredKeyword,
                entry.key_span,
                format!("`{}` has no effect {place} {}", entry.key, dialect.name()),
            )
            .help(help);
    }
}

fn needs_full(schema: &mut Schema, entry: &Entry) {
    schema
        .full
        .get_or_insert_with(|| (format!("`{}`", entry.key), entry.key_span));
}

/// Settles what depends on several keywords.
pub(super) fn finish(schema: &mut Schema) {
    // If a pattern needs the `jsonschema` crate, only that crate can tell which members are additional.
    if schema
        .source
        .get("patternProperties")
        .is_some_and(|patterns| patterns.entries().len() > schema.pattern_properties.len())
    {
        schema.full_inside.extend(schema.additional.take());
    }
}
