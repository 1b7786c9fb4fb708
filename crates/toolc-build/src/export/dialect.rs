//! Draft-07 as 2020-12, which is the one dialect that the APIs take.

use crate::keywords::{self, Dialect};
use crate::node::{Entry, Node};

pub fn modern(root: &Node) -> Node {
    match root.str("$schema").and_then(Dialect::from_uri) {
        Some(Dialect::Draft7) => convert(root, root, true),
        _ => root.clone(),
    }
}

fn convert(schema: &Node, root: &Node, is_root: bool) -> Node {
    if !schema.is_map() {
        return schema.clone();
    }
    let mut entries = Vec::new();
    for entry in schema.entries() {
        let key = &*entry.key;
        if key == "$schema" || Dialect::Draft7.ignores(schema, key) && !(is_root && key == "type") {
            continue;
        }
        let node =
            keywords::map_subschemas(key, &entry.node, |_, inner| convert(inner, root, false));
        match (key, node.as_str()) {
            ("$ref", Some(target)) => entries.push(entry.with(moved(target, root).as_str().into())),
            ("$id", Some(id)) if id.len() > 1 && id.starts_with('#') => {
                entries.push(Entry::new("$anchor", &id[1..]))
            }
            ("additionalItems", _) if !is_tuple(schema) => {}
            ("dependencies", _) => entries.extend(keywords::split_dependencies(&node)),
            _ => entries.push(Entry::new(renamed(schema, key), node)),
        }
    }
    Node::map(entries)
}

fn is_tuple(schema: &Node) -> bool {
    schema
        .get("items")
        .is_some_and(|items| items.as_list().is_some())
}

fn renamed<'a>(schema: &Node, key: &'a str) -> &'a str {
    match key {
        "items" if is_tuple(schema) => "prefixItems",
        "additionalItems" if is_tuple(schema) => "items",
        _ => key,
    }
}

/// A reference that leads through a tuple, with the keywords' new names.
fn moved(target: &str, root: &Node) -> String {
    let steps = target.split('/').enumerate().map(|(count, step)| {
        let above: Vec<_> = target.split('/').take(count).collect();
        root.target(&above.join("/"))
            .map_or(step, |holder| renamed(holder, step))
    });
    steps.collect::<Vec<_>>().join("/")
}
