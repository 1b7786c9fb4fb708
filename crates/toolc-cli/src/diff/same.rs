//! Whether two schemas assert the very same things. This settles what `subset` cannot reason about.

use std::collections::HashSet;

use toolc_build::__private::model::{Model, SchemaId};
use toolc_build::__private::{Node, keywords};

pub fn same(left: &Model, a: SchemaId, right: &Model, b: SchemaId) -> bool {
    let mut queue = vec![(a, b)];
    let mut seen = HashSet::new();
    while let Some((a, b)) = queue.pop() {
        if !seen.insert((a, b)) {
            continue;
        }
        let ours = assertions(left, a);
        let theirs = assertions(right, b);
        let is_alike = left[a].declared == right[b].declared
            && ours.len() == theirs.len()
            && ours
                .iter()
                .zip(&theirs)
                .all(|(a, b)| (a.0, &a.1) == (b.0, &b.1));
        // What a dynamic reference means depends on the whole document.
        let is_dynamic = left[a].source.get("$dynamicRef").is_some();
        if !is_alike || is_dynamic && left[left[a].document].root != right[right[b].document].root {
            return false;
        }
        queue.extend(
            ours.into_iter()
                .zip(theirs)
                .flat_map(|(a, b)| a.2.into_iter().zip(b.2)),
        );
        queue.extend(left[a].reference.zip(right[b].reference));
    }
    true
}

/// The keywords in force, by name: each with its value apart from subschemas, and with those.
fn assertions(model: &Model, id: SchemaId) -> Vec<(&str, Node, Vec<SchemaId>)> {
    let schema = &model[id];
    let dialect = model[model[id].document].dialect;

    let mut children = schema.children.iter().copied();
    let mut found = Vec::new();
    for entry in schema.source.entries() {
        let mut inner = Vec::new();
        let skeleton = keywords::map_subschemas(&entry.key, &entry.node, |key, _| {
            inner.extend(children.next().map(|child| {
                (
                    key.filter(|_| entry.node.is_map()).map(str::to_owned),
                    child,
                )
            }));
            Node::default()
        });
        inner.sort_by(|a, b| a.0.cmp(&b.0));
        match &*entry.key {
            "$ref" => found.push(("$ref", Node::default(), Vec::new())),
            key if key == "type"
                || dialect.ignores(&schema.source, key)
                || !keywords::is_assertion(key) => {}
            key => found.push((
                key,
                skeleton,
                inner.into_iter().map(|(_, child)| child).collect(),
            )),
        }
    }
    found.sort_by_key(|(key, ..)| *key);
    found
}
