//! The few changes that a schema needs outside strict mode.

use super::described;
use crate::keywords;
use crate::node::{Entry, Node};
use crate::pattern::Backtracking;

/// Replaces `anyOf`, `oneOf` and `allOf` at the root with the properties of their branches.
pub fn flat_root(root: &Node) -> Node {
    const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];
    let moved: Vec<_> = COMBINATORS
        .iter()
        .filter_map(|key| root.entry(key))
        .cloned()
        .collect();
    if moved.is_empty() {
        return root.clone();
    }
    let own = root.get("properties").cloned().unwrap_or_default();
    let mut alternatives = Vec::<(Entry, Vec<Node>)>::new();
    let mut required = Vec::new();
    // Each schema, and whether it always applies.
    let mut queue = vec![(root, true)];
    let mut next = 0;
    while let Some(&(schema, is_certain)) = queue.get(next).filter(|_| next < 10_000) {
        for property in schema
            .entries_of("properties")
            .iter()
            .filter(|property| own.get(&property.key).is_none())
        {
            match alternatives
                .iter_mut()
                .find(|(known, _)| known.key == property.key)
            {
                Some((_, schemas)) => schemas
                    .extend((!schemas.contains(&property.node)).then(|| property.node.clone())),
                None => alternatives.push((property.clone(), vec![property.node.clone()])),
            }
        }
        for name in schema
            .get("required")
            .filter(|_| is_certain)
            .map_or(&[][..], Node::items)
        {
            required.extend((!required.contains(name)).then(|| name.clone()));
        }
        let target = schema
            .str("$ref")
            .and_then(|reference| root.target(reference));
        queue.extend(target.map(|target| (target, is_certain)));
        for key in COMBINATORS {
            queue.extend(
                schema
                    .items_of(key)
                    .iter()
                    .map(|branch| (branch, is_certain && key == "allOf")),
            );
        }
        next += 1;
    }
    let merged = alternatives.into_iter().map(|(entry, schemas)| {
        if schemas.len() == 1 {
            entry
        } else {
            entry.with(Node::object([("anyOf", Node::list(schemas))]))
        }
    });
    let flat = root.without(&COMBINATORS).with(
        "properties",
        Node::map(own.entries().iter().cloned().chain(merged)),
    );
    described(
        if required.is_empty() {
            flat
        } else {
            flat.with("required", Node::list(required))
        },
        moved,
    )
}

pub fn for_openai(schema: &Node) -> Node {
    if !schema.is_map() {
        return schema.clone();
    }
    let entries = schema.entries().iter().map(|entry| {
        entry.with(keywords::map_subschemas(
            &entry.key,
            &entry.node,
            |_, inner| for_openai(inner),
        ))
    });
    let (moved, kept): (Vec<_>, Vec<_>) = entries.partition(|entry| {
        &*entry.key == "pattern"
            && entry.node.as_str().and_then(Backtracking::of) == Some(Backtracking::LookAround)
    });
    let schema = described(Node::map(kept), moved);
    let is_object = schema.get("type").is_some_and(|kind| {
        kind.items()
            .iter()
            .chain([kind])
            .any(|name| name.as_str() == Some("object"))
    });
    if is_object && schema.get("properties").is_none() {
        schema.with("properties", Node::map([]))
    } else {
        schema
    }
}
