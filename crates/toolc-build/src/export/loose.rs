//! The few changes that a schema needs outside strict mode.

use std::collections::{HashMap, HashSet};

use super::described;
use crate::keywords;
use crate::node::{Entry, Node};
use crate::pattern::{Backtracking, Spelling};

/// Replaces `$ref`, `anyOf`, `oneOf` and `allOf` at the root with the properties of their branches.
pub fn flat_root(root: &Node) -> Node {
    const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];
    let moved: Vec<_> = COMBINATORS
        .iter()
        .filter_map(|key| root.entry(key))
        .cloned()
        .collect();
    if moved.is_empty() && root.get("$ref").is_none() {
        return root.clone();
    }
    let own = root.get("properties").cloned().unwrap_or_default();
    let declared: HashSet<_> = own.entries().iter().map(|entry| &entry.key).collect();
    let mut alternatives = Vec::<(&Entry, Vec<&Node>)>::new();
    let mut places = HashMap::new();
    let mut seen = HashSet::new();
    let mut required = Vec::new();
    // Each schema, and whether it always applies.
    let mut queue = vec![(root, true)];
    let mut next = 0;
    let mut visited = HashSet::new();
    while let Some(&(schema, is_certain)) = queue.get(next) {
        next += 1;
        if !visited.insert((std::ptr::from_ref(schema), is_certain)) {
            continue;
        }
        for property in schema.entries_of("properties").iter().filter(|property| {
            !declared.contains(&property.key) && seen.insert((&property.key, &property.node))
        }) {
            let place = *places.entry(&property.key).or_insert(alternatives.len());
            if place == alternatives.len() {
                alternatives.push((property, Vec::new()));
            }
            alternatives[place].1.push(&property.node);
        }
        for name in schema
            .get("required")
            .filter(|_| is_certain)
            .map_or(&[][..], Node::items)
        {
            required.push(name.clone());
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
    }
    let mut listed = HashSet::new();
    required.retain(|name| listed.insert(name.clone()));
    let merged = alternatives.into_iter().map(|(entry, schemas)| {
        if schemas.len() == 1 {
            entry.clone()
        } else {
            entry.with(Node::object([(
                "anyOf",
                Node::list(schemas.into_iter().cloned()),
            )]))
        }
    });
    let flat = root.without(&COMBINATORS).without(&["$ref"]).with(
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
    let is_refused = |source: &str| {
        Spelling::of(source).has_property
            || Backtracking::of(source) == Some(Backtracking::LookAround)
    };
    let mut keyed = schema.entries_of("patternProperties").iter();
    let has_refused_key = keyed.any(|entry| is_refused(&entry.key));
    let (moved, kept): (Vec<_>, Vec<_>) = entries.partition(|entry| match &*entry.key {
        "pattern" => entry.node.as_str().is_some_and(is_refused),
        // The two move together: left alone, `additionalProperties` would apply to the keys that the patterns matched.
        "patternProperties" | "additionalProperties" => has_refused_key,
        _ => false,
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
