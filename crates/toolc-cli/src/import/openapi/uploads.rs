//! Which members of a multipart body are files. Only the description's own schemas can tell.

use toolc_build::__private::Node;

use super::description::{Description, Located};

/// These bound the work on a schema that refers to itself.
const DEEPEST: usize = 3;
const MOST_PARTS: usize = 12;

/// A schema, and those that it is combined from.
fn parts(description: &Description<'_>, at: Located, depth: usize) -> Vec<Located> {
    let Some(at) = description.follow(at).ok().filter(|_| depth <= DEEPEST) else {
        return Vec::new();
    };
    let combined = ["allOf", "anyOf", "oneOf"].map(|key| at.node.items_of(key));
    let inner = combined
        .into_iter()
        .flatten()
        .take(MOST_PARTS)
        .flat_map(|part| parts(description, at.with(part), depth + 1));
    std::iter::once(at.clone()).chain(inner).collect()
}

/// The schemas that a body gives for one of its properties.
pub fn declarations(description: &Description<'_>, body: &Located, name: &str) -> Vec<Located> {
    parts(description, body.clone(), 0)
        .iter()
        .filter_map(|part| part.get("properties")?.get(name))
        .flat_map(|property| parts(description, property, 0))
        .collect()
}

/// Whether any property of a body is a file, or a list of them.
pub fn has_file(description: &Description<'_>, body: &Located) -> bool {
    let all = parts(description, body.clone(), 0);
    let mut properties = all.iter().flat_map(|part| {
        part.node
            .entries_of("properties")
            .iter()
            .map(|entry| part.with(&entry.node))
    });
    properties.any(|property| as_files(description, &parts(description, property, 0)).is_some())
}

pub fn is_file(schema: &Node) -> bool {
    schema.str("format") == Some("binary")
        || schema.str("contentEncoding") == Some("binary")
        || schema.get("contentMediaType").is_some() && schema.get("contentEncoding").is_none()
}

/// The plainest schema of a file or a list of files, if the property is either.
pub fn as_files(description: &Description<'_>, declarations: &[Located]) -> Option<Node> {
    let file = Node::object([("format", "binary".into())]);
    let has_file = |all: &[Located]| all.iter().any(|each| is_file(&each.node));
    let lists_files = |list: &&Located| {
        list.get("items")
            .is_some_and(|items| has_file(&parts(description, items, 0)))
    };
    if has_file(declarations) {
        return Some(file);
    }
    let list = declarations.iter().find(lists_files)?;
    let counts = ["minItems", "maxItems"].into_iter();
    let counts = counts.filter_map(|key| list.node.entry(key).cloned());
    Some(Node::map(counts).with("type", "array").with("items", file))
}
