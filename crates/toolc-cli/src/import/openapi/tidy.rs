//! One schema's own keywords: from OpenAPI's spelling to the standard's, and without what says nothing.

use std::collections::HashSet;

use crate::import::idioms;
use toolc_build::__private::{Entry, Kinds, Node, Spelling, keywords};

use super::schema::Side;

/// What an output keeps. Real APIs break the finer points of their own responses.
const SHAPE: &[&str] = &[
    "type",
    "$ref",
    "properties",
    "items",
    "anyOf",
    "allOf",
    "description",
];

fn null() -> Node {
    Node::object([("type", "null".into())])
}

fn type_names(schema: &Node) -> &[Node] {
    schema.get("type").map_or(&[], |kind| {
        kind.as_list().unwrap_or(std::slice::from_ref(kind))
    })
}

pub fn has_type(schema: &Node, name: &str) -> bool {
    type_names(schema)
        .iter()
        .any(|own| own.as_str() == Some(name))
}

fn kinds(schema: &Node) -> Option<Kinds> {
    type_names(schema)
        .iter()
        .filter_map(|name| Kinds::from_name(name.as_str()?))
        .reduce(|a, b| a | b)
}

pub fn with_types(schema: &Node, names: Vec<Node>) -> Node {
    match &names[..] {
        [] => schema.without(&["type"]),
        [only] => schema.with("type", only.clone()),
        _ => schema.with("type", Node::list(names)),
    }
}

pub fn standard(schema: &Node) -> Node {
    let mut schema = schema.clone();
    if has_type(&schema, "file") {
        schema = schema.with("type", "string").with("format", "binary");
    }
    let mut names = Vec::new();
    for name in type_names(&schema) {
        // In YAML, a bare `null` is no text.
        let name = if name.is_null() {
            "null".into()
        } else {
            name.clone()
        };
        if name.as_str().and_then(Kinds::from_name).is_some() && !names.contains(&name) {
            names.push(name);
        }
    }
    schema = with_types(&schema, names);
    schema = idioms::numeric_bounds(&schema);
    if let Some(pattern) = schema.str("pattern") {
        schema = schema.with("pattern", &*Spelling::of(pattern).portable);
    }
    // References have been rewritten by now, so none leads through a tuple.
    schema = keywords::with_modern_tuple(&schema, &Node::default());
    if kinds(&schema).is_some_and(|kinds| kinds - Kinds::NULL == Kinds::STRING) {
        let as_text = |value: &Node| match value.as_bool() {
            Some(_) => value.to_string().as_str().into(),
            None => value.as_text().map_or(value.clone(), Node::from),
        };
        schema = Node::map(schema.entries().iter().map(|entry| match &*entry.key {
            "enum" => entry.with(Node::list(entry.node.items().iter().map(as_text))),
            "default" | "const" => entry.with(as_text(&entry.node)),
            _ => entry.clone(),
        }));
    }
    if let Some(values) = schema.get("enum").and_then(Node::as_list) {
        let mut seen = HashSet::new();
        schema = schema.with(
            "enum",
            Node::list(values.iter().filter(|value| seen.insert(*value)).cloned()),
        );
    }
    // Branches of a `oneOf` often overlap, where the API takes any of them.
    if let Some(branches) = schema.get("oneOf").cloned() {
        let union = Node::object([("anyOf", branches.clone())]);
        let rest = schema.without(&["oneOf"]);
        schema = if rest.get("anyOf").is_some() {
            rest.with("allOf", Node::list([union]))
        } else {
            rest.with("anyOf", branches)
        };
    }
    Node::map(
        schema
            .entries()
            .iter()
            .filter(|entry| says_something(entry))
            .cloned(),
    )
}

fn says_something(entry: &Entry) -> bool {
    let node = &entry.node;
    match &*entry.key {
        "const" => true,
        "enum" | "anyOf" | "required" => !node.items().is_empty(),
        "description" | "format" | "contentEncoding" => {
            node.as_str().is_some_and(|text| !text.trim().is_empty())
        }
        "deprecated" | "uniqueItems" => node.as_bool() == Some(true),
        "properties" => !node.entries().is_empty(),
        _ => !node.is_null(),
    }
}

pub fn or_null(schema: &Node) -> Node {
    if schema
        .get("$ref")
        .or(schema.get("allOf"))
        .or(schema.get("const"))
        .is_some()
    {
        let prose = ["description", "default", "deprecated"];
        let outside = schema
            .entries()
            .iter()
            .filter(|entry| prose.contains(&&*entry.key))
            .cloned();
        return Node::map(outside).with("anyOf", Node::list([schema.without(&prose), null()]));
    }
    idioms::with_null(schema, &["type", "enum", "anyOf"])
}

pub fn tidy(schema: &Node, side: Side) -> Node {
    if !schema.is_map() {
        return schema.clone();
    }
    let mut schema = without_hidden(&simple_union(schema));
    if schema.get("type").is_none() && schema.get("anyOf").or(schema.get("$ref")).is_none() {
        let implied = [("properties", "object"), ("items", "array")]
            .into_iter()
            .find(|(key, _)| schema.get(key).is_some());
        schema = implied.map_or(schema.clone(), |(_, name)| schema.with("type", name));
    }
    if has_type(&schema, "array") && schema.get("items").is_none() {
        schema = schema.with("items", Node::map([]));
    }
    if schema.get("$ref").is_some() {
        schema = schema.without(&["type"]);
    }
    if matches!(schema.str("format"), Some("byte" | "base64")) {
        schema = schema
            .without(&["format"])
            .with("contentEncoding", "base64");
    }
    let kinds = kinds(&schema).unwrap_or(Kinds::ALL);
    let is_map = schema.get("properties").is_none();
    let is_kept = |entry: &&Entry| {
        let key = &*entry.key;
        let is_shape =
            SHAPE.contains(&key) || key == "additionalProperties" && is_map && entry.node.is_map();
        kinds.overlaps(keywords::applies_to(key)) && (side == Side::Request || is_shape)
    };
    let mut entries: Vec<_> = schema.entries().iter().filter(is_kept).cloned().collect();
    entries.sort_by_key(|entry| {
        (
            &*entry.key != "type",
            &*entry.key != "description",
            entry.node.depth() > 1,
        )
    });
    Node::map(entries)
}

/// Drops the properties whose schema is `false`, such as a read-only one in a request, from `required` too.
fn without_hidden(schema: &Node) -> Node {
    let (hidden, shown): (Vec<_>, Vec<_>) = schema
        .entries_of("properties")
        .iter()
        .cloned()
        .partition(|entry| entry.node.as_bool() == Some(false));
    let mut required = Vec::new();
    for name in schema.items_of("required").iter().filter_map(Node::as_text) {
        if hidden.iter().all(|entry| *entry.key != *name) && !required.contains(&name) {
            required.push(name);
        }
    }
    // With no property left, it is still an object.
    let typed = if !hidden.is_empty() && schema.get("type").is_none() {
        schema.with("type", "object")
    } else {
        schema.clone()
    };
    let both = typed
        .with("required", Node::list(required.into_iter().map(Node::from)))
        .with("properties", Node::map(shown));
    Node::map(
        both.entries()
            .iter()
            .filter(|entry| says_something(entry))
            .cloned(),
    )
}

/// A union of constants is an enum, and one of a plain schema and null is that schema.
fn simple_union(schema: &Node) -> Node {
    let branches = schema.items_of("anyOf");
    let rest = schema.without(&["anyOf"]);
    let constant = |branch: &Node| {
        let is_plain = branch
            .without(&["const", "type", "description", "format", "deprecated"])
            .entries()
            .is_empty();
        branch.get("const").filter(|_| is_plain).cloned()
    };
    if let Some(values) = branches
        .iter()
        .map(constant)
        .collect::<Option<Vec<_>>>()
        .filter(|values| !values.is_empty() && rest.get("enum").is_none())
    {
        let meanings = branches.iter().filter_map(|branch| {
            Some(format!(
                "{}: {}",
                branch.get("const")?,
                branch.str("description")?
            ))
        });
        let lines: Vec<_> = rest
            .str("description")
            .map(str::to_owned)
            .into_iter()
            .chain(meanings)
            .collect();
        return rest
            .with("enum", Node::list(values))
            .with("description", &*lines.join("\n"));
    }
    let is_only_prose = !rest
        .entries()
        .iter()
        .any(|entry| keywords::is_assertion(&entry.key));
    match branches {
        [only] if is_only_prose => super::merge::merge(&rest, only),
        [a, b] if is_only_prose && (*a == null()) != (*b == null()) => {
            let plain = if *a == null() { b } else { a };
            if plain.get("type").is_some() && plain.get("const").or(plain.get("allOf")).is_none() {
                return super::merge::merge(&rest, &or_null(plain));
            }
            schema.clone()
        }
        _ => schema.clone(),
    }
}
