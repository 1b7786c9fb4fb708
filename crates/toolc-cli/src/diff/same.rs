//! Whether two schemas assert the very same things. This settles what `subset` cannot reason about.

use std::collections::{HashMap, VecDeque};

use toolc_build::__private::model::{Model, Schema, SchemaId};
use toolc_build::__private::{Node, keywords};

type Pair = (SchemaId, SchemaId);

pub struct Sameness<'a> {
    left: &'a Model,
    right: &'a Model,
    known: HashMap<Pair, bool>,
}

impl<'a> Sameness<'a> {
    pub fn new(left: &'a Model, right: &'a Model) -> Self {
        Self {
            left,
            right,
            known: HashMap::new(),
        }
    }

    /// Goes breadth first, and stops at a difference. A pair that is met again is taken to hold.
    pub fn holds(&mut self, left: SchemaId, right: SchemaId) -> bool {
        let mut holders = HashMap::from([((left, right), None)]);
        let mut queue = VecDeque::from([(left, right)]);
        while let Some(pair) = queue.pop_front() {
            let inner = match self.known.get(&pair) {
                Some(true) => continue,
                Some(false) => None,
                None => self.inner_pairs(pair),
            };
            let Some(inner) = inner else {
                let path = std::iter::successors(Some(pair), |pair| holders[pair]);
                self.known.extend(path.map(|pair| (pair, false)));
                return false;
            };
            for inner in inner {
                holders.entry(inner).or_insert_with(|| {
                    queue.push_back(inner);
                    Some(pair)
                });
            }
        }
        self.known
            .extend(holders.into_keys().map(|pair| (pair, true)));
        true
    }

    /// The pairs of subschemas that must match too, or `None` if the two schemas differ already.
    fn inner_pairs(&self, (a, b): Pair) -> Option<Vec<Pair>> {
        let (own, other) = (&self.left[a], &self.right[b]);
        let outline = |schema: &Schema| {
            (
                schema.declared,
                schema.properties.len(),
                schema.all_of.len(),
                schema.unions.len(),
                schema.built_in(),
            )
        };
        // What a dynamic reference means depends on the whole document.
        let is_dynamic = own.source.get("$dynamicRef").is_some();
        if outline(own) != outline(other)
            || own.rust_type != other.rust_type
            || own.aliases != other.aliases
            || is_dynamic && self.left[own.document].root != self.right[other.document].root
        {
            return None;
        }
        let ours = assertions(self.left, a);
        let theirs = assertions(self.right, b);
        let is_alike = ours.len() == theirs.len()
            && ours
                .iter()
                .zip(&theirs)
                .all(|(a, b)| (a.0, &a.1) == (b.0, &b.1));
        let inner = ours
            .into_iter()
            .zip(theirs)
            .flat_map(|(a, b)| a.2.into_iter().zip(b.2));
        is_alike.then(|| inner.chain(own.reference.zip(other.reference)).collect())
    }
}

/// The keywords in force, by name. Each has its value without subschemas, and then those subschemas.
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
