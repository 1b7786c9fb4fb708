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
            ("$id", Some(id)) if id.len() > 1 && id.starts_with('#') => {
                entries.push(Entry::new("$anchor", &id[1..]))
            }
            ("dependencies", _) => entries.extend(keywords::split_dependencies(&node)),
            _ => entries.push(Entry::new(key, node)),
        }
    }
    keywords::with_modern_tuple(&Node::map(entries), root)
}
