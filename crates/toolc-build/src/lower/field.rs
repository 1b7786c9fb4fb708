//! One field: a type, or a map that says more.

use std::cmp::Ordering;

use super::{ALIASES, FROM, Lowerer, SECRET, TYPES, advice, field_keys, schema};
use crate::kinds::Kinds;
use crate::model::integer_bounds;
use crate::node::{Entry, Node, Value};
use crate::read::deprecation;
use crate::read::expect::{Keys, mismatch};

impl Lowerer<'_> {
    /// A field in a place where it cannot be left out, such as a list's items.
    pub(super) fn plain_field(&mut self, node: &Node) -> Node {
        let (schema, is_optional) = self.lower_field(node);
        if let Some(entry) = node.entry("aliases") {
            self.report
                .error(entry.key_span, "only a field can have `aliases`")
                .help("put them where this is used");
        }
        if is_optional {
            self.report
                .error(node.span, "only a field can be optional")
                .help("put the `?` where this is used; to allow null, write `nullable: true`");
        }
        schema
    }

    /// A member of an object, and whether it is required.
    pub(super) fn field(&mut self, node: &Node) -> (Node, bool) {
        let (schema, is_optional) = self.lower_field(node);
        let has_default = self.inherited(node, &schema, "default").is_some();
        (schema, !is_optional && !has_default)
    }

    /// A key of a field, or else of the type that it names.
    fn inherited<'n>(&'n self, field: &'n Node, lowered: &Node, key: &str) -> Option<&'n Node> {
        let named =
            |name: &str| Some(self.written[self.names.get(name.trim().trim_end_matches('?'))?]);
        let next = |node: &&Node| named(node.as_str().or(node.str("type"))?);
        // For a type parameter or a generic type, only the lowered `$ref` says which type is meant.
        let first = lowered
            .str("$ref")
            .and_then(|target| named(target.strip_prefix(TYPES)?));
        let types = std::iter::successors(first.or_else(|| next(&field)), next);
        std::iter::once(field)
            .chain(types)
            .take(crate::limits::NESTING)
            .find_map(|node| node.get(key))
    }

    /// `deprecated: true` is JSON Schema, and stays as it is. Advice goes in the description.
    fn with_deprecation(&mut self, field: &Node, lowered: Node) -> Node {
        let Some(node) = lowered
            .get("deprecated")
            .filter(|node| node.as_bool().is_none())
        else {
            return lowered;
        };
        let advice = deprecation::read(node, self.report).unwrap_or_default();
        let description =
            deprecation::description(&advice, self.inherited(field, &lowered, "description"));
        lowered
            .with("deprecated", true)
            .with("description", description)
    }

    fn lower_field(&mut self, node: &Node) -> (Node, bool) {
        match &node.value {
            Value::String(text) => {
                let parsed = self.type_expression(text, node.span);
                (parsed.schema, parsed.is_optional)
            }
            Value::Map(_) => self.field_map(node),
            _ => {
                let help = match node.as_list() {
                    Some([first, ..]) if first.is_map() => "fields are a map, so they take no `-`",
                    Some(_) => {
                        "write `list[T]` for a list, or `enum: [a, b]` for a choice of values"
                    }
                    None => "write a type such as `str`, or a map with `type`",
                };
                self.report
                    .error(
                        node.span,
                        format!("expected a type, found {}", node.describe()),
                    )
                    .help(help);
                (schema(node.span, []), false)
            }
        }
    }

    fn field_map(&mut self, node: &Node) -> (Node, bool) {
        let errors = self.report.diagnostics.len();
        let keys = field_keys::read(node, self.report);
        if let Some(entry) = keys.entry("complete") {
            self.report.error(entry.key_span, "`complete` has no effect here").help("MCP completes only the fields that stand directly under the `input` of a resource or a prompt");
        }
        let has_unknown_keys = self.report.diagnostics.len() > errors;
        let (mut lowered, mut is_optional) = self.base_schema(&keys, node, has_unknown_keys);
        is_optional |= keys.flag("optional", self.report).unwrap_or(false);
        if let Some(items) = keys.get("items") {
            if lowered.get("items") != Some(&schema(node.span, [])) {
                self.report
                    .error(items.span, "`items` goes with a bare `type: list`");
            }
            lowered = lowered.with("items", self.plain_field(items));
        }
        let is_text = lowered.str("type") == Some("string");
        let mut entries = lowered.entries().to_vec();
        for &(key, entry) in keys
            .0
            .iter()
            .filter(|(key, _)| !field_keys::OWN.contains(key))
        {
            let value = match key {
                "enum" if is_text && entry.node.as_list().is_some() => {
                    Node::list(entry.node.items().iter().map(as_typed)).at(entry.node.span)
                }
                "const" | "default" if is_text => as_typed(&entry.node),
                "description" | "title" | "pattern" => as_typed(&entry.node),
                "additionalProperties" if entry.node.as_bool().is_none() => {
                    self.plain_field(&entry.node)
                }
                _ => entry.node.clone(),
            };
            self.check_applies(key, entry, &lowered);
            entries.retain(|earlier| *earlier.key != *key);
            entries.push(Entry {
                key: key.into(),
                key_span: entry.key_span,
                node: value,
            });
        }
        let lowered =
            with_integer_bounds(self.with_inferred_type(Node::map(entries).at(node.span)));

        let is_nullable = keys
            .flag("nullable", self.report)
            .unwrap_or_else(|| lowered.get("default").is_some_and(Node::is_null));
        let lowered = self.with_deprecation(node, lowered);
        let mut lowered = if is_nullable {
            nullable(&lowered)
        } else {
            lowered
        };
        let aliases = keys.texts("aliases", self.report);
        if !aliases.is_empty() {
            let aliases = aliases
                .into_iter()
                .map(|(alias, span)| Node::from(&*alias).at(span));
            lowered = lowered.with(ALIASES, Node::list(aliases));
        }
        if let Some(entry) = keys.entry("from") {
            match entry.node.as_text() {
                Some(text) => {
                    lowered = lowered.with(FROM, Node::from(text.trim()).at(entry.node.span))
                }
                None => mismatch("from", "text", &entry.node, self.report),
            }
        }
        if keys.flag("secret", self.report) == Some(true) {
            lowered = lowered.with(SECRET, true);
        }
        (lowered, is_optional)
    }

    /// The schema that `type`, `fields` or `schema` gives, and whether the type says optional.
    fn base_schema(
        &mut self,
        keys: &Keys<'_>,
        node: &Node,
        has_unknown_keys: bool,
    ) -> (Node, bool) {
        let extends = keys.texts("extends", self.report);
        let has_fields = keys.entry("fields").is_some() || !extends.is_empty();
        let parsed = keys.get("type").map(|kind| match kind.as_str() {
            Some(text) => self.type_expression(text, kind.span),
            None => {
                mismatch("type", "a type such as `str` or `A | B`", kind, self.report);
                self.type_expression("any", kind.span)
            }
        });
        let is_optional = parsed.as_ref().is_some_and(|parsed| parsed.is_optional);
        let is_bare_object =
            |lowered: &Node| *lowered == schema(node.span, [("type", "object".into())]);
        let lowered = match (
            parsed.map(|parsed| parsed.schema),
            keys.get("schema"),
            has_fields,
        ) {
            (None, Some(plain), false) => self.embed(plain),
            (typed, None, true) if typed.as_ref().is_none_or(is_bare_object) => {
                let fields =
                    Node::map(keys.named("fields", self.report).iter().cloned()).at(node.span);
                let is_flat = keys.flag("x-rust-flat", self.report);
                self.object(&fields, &extends, is_flat)
            }
            (Some(typed), None, false) => typed,
            (None, None, false) => {
                if keys.entry("enum").or(keys.entry("const")).is_none() && !has_unknown_keys {
                    self.report
                        .error(node.span, "this field has no type")
                        .help("add `type`, `enum`, `const`, `fields` or `schema`");
                }
                schema(node.span, [])
            }
            _ => {
                self.report
                    .error(
                        node.span,
                        "a field has one of `type`, `fields` and `schema`",
                    )
                    .help("for a list of objects, write `type: list` and `items: {fields: …}`");
                schema(node.span, [])
            }
        };
        (lowered, is_optional)
    }

    /// A bound on the wrong kind of value would never be checked.
    fn check_applies(&mut self, key: &str, entry: &Entry, lowered: &Node) {
        if key == "enum" && lowered.str("type") == Some("array") && entry.node.depth() == 1 {
            let help = "write `type: list`, and `items: {enum: […]}`";
            self.report
                .error(
                    entry.key_span,
                    "this `enum` is for the whole list, not for its items",
                )
                .help(help);
        }
        let declared = lowered
            .str("type")
            .and_then(|name| Some((name, Kinds::from_name(name)?)));
        if let Some((name, _)) =
            declared.filter(|(_, kinds)| !kinds.overlaps(crate::keywords::applies_to(key)))
        {
            self.report
                .error(
                    entry.key_span,
                    format!("`{key}` has no effect on the type `{name}`"),
                )
                .help(advice::BOUNDS);
        }
    }

    /// Gives an `enum` or `const` the `type` of its values, which some providers insist on.
    fn with_inferred_type(&mut self, lowered: Node) -> Node {
        let values = lowered
            .get("const")
            .map(std::slice::from_ref)
            .or(lowered.get("enum").map(Node::items))
            .unwrap_or_default();
        if values.is_empty()
            || ["type", "$ref", "anyOf"]
                .iter()
                .any(|key| lowered.get(key).is_some())
        {
            return lowered;
        }
        let kinds = values
            .iter()
            .fold(Kinds::NONE, |kinds, value| kinds | Kinds::of(value));
        if let Some(value) = values.iter().find(|value| {
            kinds.overlaps(Kinds::STRING)
                && (Kinds::NUMBER | Kinds::BOOLEAN).overlaps(Kinds::of(value))
        }) {
            let help = "put it in quotes or add `type: str`; for a real mix, add `type: any`";
            self.report
                .error(
                    value.span,
                    format!("this is {} in an enum of strings", value.describe()),
                )
                .help(help);
        }
        match kinds.names().as_slice() {
            [name] => Node::map(
                std::iter::once(Entry::new("type", *name)).chain(lowered.entries().iter().cloned()),
            )
            .at(lowered.span),
            _ => lowered,
        }
    }
}

/// Adds the bounds of an `x-rust-type` such as `u8`, where the field's own are looser.
fn with_integer_bounds(mut lowered: Node) -> Node {
    let bounds = lowered
        .str("x-rust-type")
        .and_then(integer_bounds)
        .filter(|_| is_integer(&lowered));
    let Some((least, most)) = bounds else {
        return lowered;
    };
    for (key, bound, looser) in [
        ("minimum", least, Ordering::Less),
        ("maximum", most, Ordering::Greater),
    ] {
        let own = lowered.get(key).and_then(|own| own.as_number()?.as_i128());
        // Clients hold numbers as doubles, where a larger bound would be rounded.
        if own.is_none_or(|own| own.cmp(&bound) == looser) && bound.unsigned_abs() < 1 << 53 {
            lowered = lowered.with(key, bound);
        }
    }
    lowered
}

/// `int`, or `int | null`.
fn is_integer(lowered: &Node) -> bool {
    lowered.str("type") == Some("integer")
        || lowered.get("anyOf").is_some_and(|branches| {
            branches
                .items()
                .iter()
                .all(|branch| matches!(branch.str("type"), Some("integer" | "null")))
        })
}

/// Turns a number into a string of the text that was typed. Other values stay as they are.
fn as_typed(node: &Node) -> Node {
    node.as_text()
        .map_or_else(|| node.clone(), |text| Node::from(text).at(node.span))
}

fn nullable(lowered: &Node) -> Node {
    const OUTSIDE: [&str; 4] = ["description", "title", "default", "x-rust-name"];
    let span = lowered.span;
    let is_constrained = ["enum", "const", "$ref", "anyOf", "not", "if"]
        .iter()
        .any(|key| lowered.get(key).is_some());
    match lowered.get("type") {
        Some(kind) if kind.as_str() == Some("null") => lowered.clone(),
        Some(kind) if !is_constrained => {
            lowered.with("type", Node::list([kind.clone(), "null".into()]).at(span))
        }
        None if !is_constrained => lowered.clone(),
        _ => {
            let union = Entry::new(
                "anyOf",
                Node::list([
                    lowered.without(&OUTSIDE),
                    schema(span, [("type", "null".into())]),
                ])
                .at(span),
            );
            let outside = lowered
                .entries()
                .iter()
                .filter(|entry| OUTSIDE.contains(&&*entry.key))
                .cloned();
            Node::map(std::iter::once(union).chain(outside)).at(span)
        }
    }
}
