//! Two parts of an `allOf` as one schema, as their authors mean it: no part refuses another's keys.

use toolc_build::__private::{Node, keywords};

use super::tidy::{has_type, with_types};

/// Merges two schemas. Where both have an annotation, such as a description, that of `first` stays.
pub fn merge(first: &Node, second: &Node) -> Node {
    if !first.is_map() || !second.is_map() {
        return false.into();
    }
    let mut merged = first.clone();
    for entry in second.entries() {
        let key = &*entry.key;
        let theirs = &entry.node;
        let Some(own) = merged.get(key) else {
            merged = merged.with(key, theirs.clone());
            continue;
        };
        merged = match key {
            _ if own == theirs || !keywords::is_assertion(key) => continue,
            "properties" => merged.with(key, properties(own, theirs)),
            "required" | "allOf" => merged.with(
                key,
                Node::list(own.items().iter().chain(theirs.items()).cloned()),
            ),
            "items" => merged.with(key, merge(own, theirs)),
            "additionalProperties" => merged.with(key, merge(own, theirs)),
            "type" => with_types(&merged, common_types(first, second)),
            _ => {
                let clash = Node::map([entry.clone()]);
                merged.with(
                    "allOf",
                    Node::list(merged.items_of("allOf").iter().cloned().chain([clash])),
                )
            }
        };
    }
    merged
}

fn properties(own: &Node, theirs: &Node) -> Node {
    theirs.entries().iter().fold(own.clone(), |all, entry| {
        let both = all
            .get(&entry.key)
            .map_or(entry.node.clone(), |known| merge(known, &entry.node));
        all.with(&entry.key, both)
    })
}

fn common_types(first: &Node, second: &Node) -> Vec<Node> {
    let allows =
        |schema, name| has_type(schema, name) || name == "integer" && has_type(schema, "number");
    let names = [
        "object", "array", "string", "number", "integer", "boolean", "null",
    ]
    .into_iter();
    names
        .filter(|name| allows(first, name) && allows(second, name))
        .map(Node::from)
        .collect()
}
