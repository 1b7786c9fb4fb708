//! The changes that alter no verdict on a value, such as those to a description or a `format`.

use std::collections::{HashMap, HashSet};

use toolc_build::__private::Kinds;
use toolc_build::__private::model::{Model, SchemaId};

use super::gap::Spot;
use super::side::Side;
use crate::import::Origin;

const KEYS: [&str; 7] = [
    "description",
    "title",
    "default",
    "format",
    "deprecated",
    "examples",
    "x-rust-type",
];

/// Walks two schemas side by side, and gives each key that differs.
pub fn notes([old, new]: [&Side; 2], roots: [SchemaId; 2]) -> Vec<(Spot, &'static str)> {
    let are_manifests = old.origin == Origin::Manifest && new.origin == Origin::Manifest;
    let models = [&old.model, &new.model];
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut queue = vec![(roots, Spot::default())];
    while let Some((ids @ [before, after], spot)) = queue.pop() {
        if !seen.insert(ids) {
            continue;
        }
        let mut parts = [0, 1].map(|side| models[side].conjuncts(&[ids[side]]));
        let targets = old.model[before].reference.zip(new.model[after].reference);
        if let Some((from, to)) = targets
            && let Some(name) = new.shared_with(to, &old.model, &[from])
        {
            queue.push((
                [from, to],
                Spot {
                    shared: Some(name.clone()),
                    path: String::new(),
                },
            ));
            parts = ids.map(|id| vec![id]);
        }
        for key in KEYS
            .into_iter()
            .filter(|key| are_manifests || !key.starts_with("x-rust"))
        {
            let [was, is] = [0, 1].map(|side| {
                parts[side]
                    .iter()
                    .find_map(|&part| models[side][part].source.get(key))
            });
            found.extend((was != is).then(|| (spot.clone(), key)));
        }
        let earlier: HashMap<_, _> = children(&old.model, &parts[0])
            .into_iter()
            .map(|(step, label, id)| ((step, label), id))
            .collect();
        for (step, label, inner) in children(&new.model, &parts[1]).into_iter().rev() {
            let inside = match new.declarer(inner) {
                Some(name) => Spot {
                    shared: Some(name.clone()),
                    path: step.clone(),
                },
                None => Spot {
                    path: format!("{}{step}", spot.path),
                    ..spot.clone()
                },
            };
            queue.extend(
                earlier
                    .get(&(step, label))
                    .map(|&was| ([was, inner], inside)),
            );
        }
    }
    found
}

/// Each subschema, with its step in a path and what tells it from the other branches of a union.
fn children(model: &Model, parts: &[SchemaId]) -> Vec<(String, String, SchemaId)> {
    let mut found = Vec::new();
    for part in parts.iter().map(|&part| &model[part]) {
        let properties = part
            .properties
            .iter()
            .map(|each| (format!(".{}", each.name), each.schema));
        let first = part
            .prefix_items
            .iter()
            .enumerate()
            .map(|(at, &id)| (format!("[{at}]"), id));
        let rest = [("[]", part.items), (".*", part.additional)]
            .into_iter()
            .filter_map(|(step, id)| Some((step.to_owned(), id?)));
        found.extend(
            properties
                .chain(first)
                .chain(rest)
                .map(|(step, id)| (step, String::new(), id)),
        );
        for union in &part.unions {
            let mut counts = HashMap::<Kinds, usize>::new();
            for (at, &branch) in union.branches.iter().enumerate() {
                let schema = &model[branch];
                let tag = union
                    .tag
                    .as_ref()
                    .and_then(|(_, values)| values[at].as_ref())
                    .or(schema.source.get("const"));
                let label = tag
                    .map(ToString::to_string)
                    .or_else(|| model.defined_name(schema.reference?))
                    .unwrap_or_else(|| {
                        let count = counts.entry(schema.kinds).or_default();
                        *count += 1;
                        format!("{:?} {count}", schema.kinds)
                    });
                found.push((String::new(), label, branch));
            }
        }
    }
    found
}
