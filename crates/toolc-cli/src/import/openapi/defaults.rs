//! An API's own defaults. They go into descriptions, since a manifest's `default` is one that toolc sends.

use toolc_build::__private::{Node, keywords};

/// The schema with each `default` as a sentence. A property that has one may be left out.
pub fn into_prose(schema: &Node) -> Node {
    if !schema.is_map() {
        return schema.clone();
    }
    let has_default = |name: &Node| {
        schema
            .get("properties")
            .and_then(|all| all.get(name.as_str()?)?.get("default"))
            .is_some()
    };
    let entries = schema
        .entries()
        .iter()
        .filter_map(|entry| match &*entry.key {
            "default" => None,
            "required" => {
                let names = Node::list(
                    entry
                        .node
                        .items()
                        .iter()
                        .filter(|name| !has_default(name))
                        .cloned(),
                );
                (!names.items().is_empty()).then(|| entry.with(names))
            }
            key => Some(
                entry.with(keywords::map_subschemas(key, &entry.node, |_, inner| {
                    into_prose(inner)
                })),
            ),
        });
    let rest = Node::map(entries);
    schema.get("default").map_or(rest.clone(), |default| {
        with_sentence(&rest, &format!("Default: {default}."))
    })
}

pub fn with_sentence(schema: &Node, sentence: &str) -> Node {
    let lines = Vec::from_iter(
        schema
            .str("description")
            .map(str::trim_end)
            .into_iter()
            .chain([sentence]),
    );
    if schema.is_map() {
        schema.with("description", &*lines.join("\n"))
    } else {
        schema.clone()
    }
}
