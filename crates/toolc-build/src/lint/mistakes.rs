//! Rules about schemas that cannot mean what their author meant, whatever the client.

use std::collections::HashSet;

use super::{Lint, Linter};
use crate::diagnostic::nearest;
use crate::keywords;
use crate::kinds::Kinds;
use crate::model::{Limit, Property, Schema, SchemaId};
use crate::node::Node;
use crate::source::Span;

/// The formats that JSON Schema defines.
const FORMATS: &[&str] = &[
    "date-time",
    "decimal",
    "date",
    "time",
    "duration",
    "email",
    "idn-email",
    "hostname",
    "idn-hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "iri",
    "iri-reference",
    "uuid",
    "uri-template",
    "json-pointer",
    "relative-json-pointer",
    "regex",
];

impl Linter<'_> {
    pub(super) fn mistakes(&mut self, id: SchemaId, fatal_patterns: &HashSet<Span>) {
        let schema = &self.model[id];
        self.check_bounds(schema);
        self.check_required(id);
        self.check_values(id);
        self.check_patterns(schema, fatal_patterns);
        self.check_idioms(id);
        if self.model[schema.document].is_from_fields {
            self.check_format(schema);
            self.check_tags(schema);
        }
    }

    fn check_bounds(&mut self, schema: &Schema) {
        let bounds: Vec<_> = schema.limits.iter().map(Limit::keyword).collect();
        let bound = |keyword| {
            bounds
                .iter()
                .find(|(known, _)| *known == keyword)?
                .1
                .as_number()
        };
        for (least, most) in [
            ("minimum", "maximum"),
            ("minLength", "maxLength"),
            ("minItems", "maxItems"),
            ("minProperties", "maxProperties"),
        ] {
            if bound(least)
                .zip(bound(most))
                .is_some_and(|(least, most)| least.compare(most).is_gt())
            {
                let span = schema
                    .source
                    .entry(least)
                    .map_or(schema.source.span, |entry| entry.key_span);
                self.report
                    .warn(
                        Lint::Unsatisfiable,
                        span,
                        format!("`{least}` is above `{most}`, so no value fits"),
                    )
                    .help("swap or mend them");
            }
        }
    }

    fn check_required(&mut self, id: SchemaId) {
        let schema = &self.model[id];
        let is_closed = self.model.is_closed(&[id]);
        for name in schema
            .required
            .iter()
            .filter(|name| is_closed && schema.property(name).is_none())
        {
            let span = schema
                .source
                .get("required")
                .map_or(schema.source.span, |required| required.span);
            let known = schema.properties.iter().map(|property| &*property.name);
            self.report
                .warn(
                    Lint::Unsatisfiable,
                    span,
                    format!("`{name}` is required, but is not an allowed property"),
                )
                .suggest(name, known);
        }
    }

    fn check_values(&mut self, id: SchemaId) {
        let schema = &self.model[id];
        let Some(values) = &schema.values else { return };
        if values.is_empty() {
            self.report
                .warn(
                    Lint::Unsatisfiable,
                    schema.source.span,
                    "this enum has no values",
                )
                .help("list at least one");
        }
        // Generators often list null for an optional field, and that does no harm.
        for value in values
            .iter()
            .filter(|value| !value.is_null() && !schema.declared.overlaps(Kinds::of(value)))
        {
            let message = format!(
                "this is {}, which `type` does not allow, so it can never be sent",
                value.describe()
            );
            self.report
                .warn(Lint::Unsatisfiable, value.span, message)
                .help("put it in quotes if it is text, or change `type`");
        }
    }

    /// The idioms of schema generators that do not mean here what they did there.
    fn check_idioms(&mut self, id: SchemaId) {
        let model = self.model;
        let schema = &model[id];
        let is_tagged = schema.unions.iter().any(|union| union.tag.is_some());
        if let Some(entry) = schema.source.entry("discriminator").filter(|_| !is_tagged) {
            self.report
                .warn(
                    Lint::IgnoredKeyword,
                    entry.key_span,
                    "`discriminator` is not JSON Schema, and has no effect",
                )
                .help("give each branch a required `const` for that property");
        }
        for &branch in schema.unions.iter().flat_map(|union| &union.branches) {
            if keywords::is_never(&model[branch].source) {
                self.report
                    .warn(Lint::NeedlessBranch, model[branch].source.span, "no value fits this branch, and it makes the Rust type an enum")
                    .help("write the other branch by itself; a field is optional unless `required` names it");
            }
        }
        let is_small =
            |limit: &Limit| limit.implies(&Limit::Maximum(i128::from(i64::MAX).into()), true);
        if let Some(rust_type) = keywords::wide_integer(&schema.source)
            && schema.kinds - Kinds::NULL == Kinds::INTEGER
            && schema.rust_type.is_none()
            && !schema.limits.iter().any(is_small)
        {
            let span = schema.source.get("format").unwrap_or(&schema.source).span;
            self.report
                .warn(
                    Lint::NarrowInteger,
                    span,
                    "this is an `i64` in Rust, so larger values are refused",
                )
                .help(format!("add `x-rust-type: {rust_type}`"));
        }
    }

    /// Anyone may make up a format, so only a near miss is reported.
    fn check_format(&mut self, schema: &Schema) {
        if let Some(node) = schema.source.get("format")
            && let Some(format) = node.as_str().filter(|format| !FORMATS.contains(format))
            && let Some(near) = nearest(format, FORMATS.iter().copied())
        {
            self.report
                .warn(
                    Lint::IgnoredKeyword,
                    node.span,
                    format!("JSON Schema has no format `{format}`"),
                )
                .help(format!("did you mean `{near}`?"));
        }
    }

    /// A branch that was copied with its `const` leaves the union with no tag.
    fn check_tags(&mut self, schema: &Schema) {
        let model = self.model;
        let constants = |branch: SchemaId| {
            let properties = model
                .conjuncts(&[branch])
                .into_iter()
                .flat_map(|part| &model[part].properties);
            let constant = |property: &'_ Property| {
                Some((
                    property.name.clone(),
                    model[property.schema].source.get("const")?.clone(),
                ))
            };
            properties.filter_map(constant).collect::<Vec<(_, Node)>>()
        };
        for union in schema.unions.iter().filter(|union| union.tag.is_none()) {
            let mut seen = HashSet::new();
            for (key, value) in union
                .branches
                .iter()
                .filter_map(|&branch| <[_; 1]>::try_from(constants(branch)).ok())
                .flatten()
            {
                if !seen.insert((key.clone(), value.to_string())) {
                    self.report
                        .warn(
                            Lint::RepeatedTag,
                            value.span,
                            format!("another branch of a union also has `{key}: {value}`"),
                        )
                        .help("give each branch its own value, so that it tells them apart");
                }
            }
        }
    }
}
