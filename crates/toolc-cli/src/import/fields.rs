//! Writes a schema in the short field syntax, where that publishes the very same schema.

use toolc_build::__private::{Entry, Node, field_keys, keywords};

use super::no_other_files;
use crate::manifest::Files;

/// The start of a reference to an entry under `types`.
pub use toolc_build::__private::TYPES;

/// The tool's key for this schema. An input with no fields needs none.
pub fn declare(side: &str, schema: &Node) -> Option<Entry> {
    match fields(schema).filter(|fields| publishes(side, fields, schema)) {
        Some(fields) if side == "input" && fields.entries().is_empty() => None,
        Some(fields) => Some(Entry::new(side, fields)),
        None => Some(Entry::new(&format!("{side}_schema"), schema.clone())),
    }
}

/// Whether compiling `fields` publishes exactly `schema`.
/// Asking the compiler means that no mistake in this file can change a meaning.
fn publishes(side: &str, fields: &Node, schema: &Node) -> bool {
    let manifest = format!(
        r#"{{"server": {{"name": "s", "targets": []}}, "tools": {{"t": {{"description": "d", "{side}": {fields}}}}}}}"#
    );
    let compilation = Files::one("candidate", manifest).compile(&no_other_files);
    let published = compilation
        .model
        .as_ref()
        .and_then(|model| model.operations[0].definition.get(&format!("{side}Schema")));
    // The fields are 2020-12, so the schema must mean the same there as in its own dialect.
    let dialect = schema
        .get("$schema")
        .map_or(Some(keywords::Dialect::Draft2020), |uri| {
            keywords::Dialect::from_uri(uri.as_str()?)
        });
    let is_portable = dialect.is_some_and(|dialect| is_portable(schema, dialect));
    is_portable
        && compilation.diagnostics.is_empty()
        && published.is_some_and(|published| tidy(published) == tidy(&schema.without(&["$schema"])))
}

fn is_portable(schema: &Node, dialect: keywords::Dialect) -> bool {
    schema.entries().iter().all(|entry| {
        let mut is_sound = !dialect.lacks(&entry.key) && &*entry.key != "$ref";
        keywords::map_subschemas(&entry.key, &entry.node, |_, inner| {
            is_sound &= is_portable(inner, dialect);
            Node::default()
        });
        is_sound
    })
}

/// Removes differences that mean nothing: the order of `required`, and an empty one.
fn tidy(schema: &Node) -> Node {
    if !schema.is_map() {
        return schema.clone();
    }
    Node::map(schema.entries().iter().filter_map(|entry| {
        match (&*entry.key, entry.node.as_list()) {
            ("required", Some([])) => None,
            ("required", Some(names)) => {
                let mut names = names.to_vec();
                names.sort_by_key(Node::to_string);
                Some(entry.with(Node::list(names)))
            }
            (key, _) => Some(
                entry.with(keywords::map_subschemas(key, &entry.node, |_, inner| {
                    tidy(inner)
                })),
            ),
        }
    }))
}

/// Fields are always closed, so an open object has no short form.
fn fields(object: &Node) -> Option<Node> {
    (object.str("type") == Some("object")
        && object.get("additionalProperties")?.as_bool() == Some(false))
    .then_some(())?;
    let required: std::collections::HashSet<_> = object.items_of("required").iter().collect();
    let member = |entry: &Entry| {
        entry.with(field(
            &entry.node,
            !required.contains(&Node::from(&*entry.key)),
        ))
    };
    Some(Node::map(
        object.get("properties")?.entries().iter().map(member),
    ))
}

pub fn field(schema: &Node, is_optional: bool) -> Node {
    let has_default = schema.get("default").is_some();
    let Some(short) = short(schema).filter(|_| is_optional || !has_default) else {
        let plain = Node::object([("schema", schema.clone())]);
        return if is_optional {
            plain.with("optional", true)
        } else {
            plain
        };
    };
    let short = match short.str("type") {
        _ if !is_optional || has_default => short,
        Some(kind) => short.with("type", format!("{kind}?").as_str()),
        None => short.with("optional", true),
    };
    match short.entries() {
        [only] if &*only.key == "type" => only.node.clone(),
        _ => short,
    }
}

/// A field's map, if each of the schema's keywords has a place in one.
fn short(schema: &Node) -> Option<Node> {
    if let Some(name) = schema
        .str("$ref")
        .and_then(|target| target.strip_prefix(TYPES))
    {
        let prose = schema.without(&["$ref"]);
        let is_prose = prose
            .without(&["description", "deprecated"])
            .entries()
            .is_empty();
        return is_prose.then(|| {
            Node::map(
                [Entry::new("type", name)]
                    .into_iter()
                    .chain(prose.entries().iter().cloned()),
            )
        });
    }
    let (name, is_nullable) = match schema.get("type").map(|kind| (kind.as_str(), kind.items())) {
        None if schema.is_map()
            && !schema
                .entries()
                .iter()
                .any(|entry| keywords::is_assertion(&entry.key)) =>
        {
            ("any", false)
        }
        Some((Some(name), _)) => (name, false),
        Some((_, [name, null]))
            if null.as_str() == Some("null") && schema.get("enum").is_none() =>
        {
            (name.as_str()?, true)
        }
        _ => return None,
    };
    let typed = |name: &str| vec![Entry::new("type", name)];
    let (mut entries, taken): (_, &[&str]) = match name {
        "string" => (typed("str"), &[]),
        "integer" => (typed("int"), &[]),
        "number" => (typed("float"), &[]),
        "boolean" => (typed("bool"), &[]),
        "any" => (typed("any"), &[]),
        "array" => match field(schema.get("items")?, false) {
            items if items.is_map() => (
                vec![Entry::new("type", "list"), Entry::new("items", items)],
                &["items"],
            ),
            items => (typed(&format!("list[{}]", items.as_str()?)), &["items"]),
        },
        "object" => {
            match (
                fields(schema),
                schema
                    .get("additionalProperties")
                    .map(|values| field(values, false)),
            ) {
                (Some(fields), _) => (
                    vec![Entry::new("fields", fields)],
                    &["properties", "required", "additionalProperties"],
                ),
                (None, Some(values)) => (
                    typed(&format!("dict[str, {}]", values.as_str()?)),
                    &["additionalProperties"],
                ),
                (None, None) => (typed("dict"), &[]),
            }
        }
        _ => return None,
    };
    let rest = schema.without(taken).without(&["type"]);
    let is_null_default = rest.get("default").is_some_and(Node::is_null);
    if is_null_default && !is_nullable
        || !rest.entries().iter().all(|entry| {
            keywords::is_known(&entry.key)
                && field_keys::all().any(|key| key == &*entry.key)
                && &*entry.key != "items"
        })
    {
        return None;
    }
    // Prose reads best right under the name, and a long block of fields at the end.
    let nested = entries.pop_if(|entry| entry.node.is_map());
    entries.extend(is_nullable.then(|| Entry::new("nullable", true)));
    Some(Node::map(
        entries
            .into_iter()
            .chain(rest.entries().iter().cloned())
            .chain(nested),
    ))
}
