//! Checks a value from the manifest, such as a default, against a schema.

use std::collections::{HashMap, HashSet};

use super::{Model, Schema, SchemaId, Union, depth_first};
use crate::kinds::Kinds;
use crate::node::Node;

impl Model {
    /// Keywords that need `full-schema` are taken to hold.
    pub fn accepts(&self, id: SchemaId, value: &Node) -> bool {
        Checker {
            model: self,
            verdicts: HashMap::new(),
        }
        .accepts(id, value)
    }

    /// The branches that may accept a value, so that a union of thousands of constants is one lookup.
    fn branches_for<'a>(
        &self,
        union: &'a Union,
        value: &Node,
    ) -> impl Iterator<Item = SchemaId> + use<'a> {
        let by_value = union.by_value.get_or_init(|| {
            let mut by_value = HashMap::<_, Vec<_>>::new();
            // An `anyOf` within an `anyOf` adds its own branches.
            let nested = |branch| {
                let inner = &self[self.referent(branch)];
                let is_nested = !union.is_exclusive && inner.asks_only(&["anyOf"]);
                inner
                    .unions
                    .first()
                    .filter(|_| is_nested)
                    .map(|inner| &inner.branches[..])
            };
            let reached = depth_first(&union.branches, |branch| {
                nested(branch).unwrap_or_default().iter().copied()
            });
            for branch in reached
                .into_iter()
                .filter(|&branch| nested(branch).is_none())
            {
                let keys: HashSet<_> = self[branch]
                    .values
                    .as_ref()
                    .map_or([None].into(), |values| {
                        values.iter().cloned().map(Some).collect()
                    });
                keys.into_iter()
                    .for_each(|key| by_value.entry(key).or_default().push(branch));
            }
            by_value
        });
        [Some(value.clone()), None]
            .into_iter()
            .filter_map(|key| by_value.get(&key))
            .flatten()
            .copied()
    }
}

struct Checker<'a> {
    model: &'a Model,
    /// By schema and the value's address, so that shared branches are tried once.
    verdicts: HashMap<(SchemaId, *const Node), bool>,
}

impl Checker<'_> {
    fn accepts(&mut self, id: SchemaId, value: &Node) -> bool {
        let key = (id, std::ptr::from_ref(value));
        if let Some(&verdict) = self.verdicts.get(&key) {
            return verdict;
        }
        let schema = &self.model[id];
        let verdict = schema.declared.overlaps(Kinds::of(value))
            && schema.lists(value)
            && schema.limits.iter().all(|limit| limit.allows(value))
            && value.items().iter().enumerate().all(|(at, item)| {
                schema
                    .item_schema(at)
                    .is_none_or(|inner| self.accepts(inner, item))
            })
            && (!value.is_map() || self.accepts_members(schema, value))
            && schema.conjuncts().all(|inner| self.accepts(inner, value))
            && schema.unions.iter().all(|union| {
                let count = self
                    .model
                    .branches_for(union, value)
                    .filter(|&branch| self.accepts(branch, value))
                    .count();
                count == 1 || count > 1 && !union.is_exclusive
            });
        self.verdicts.insert(key, verdict);
        verdict
    }

    fn accepts_members(&mut self, schema: &Schema, object: &Node) -> bool {
        let has_all =
            |names: &[std::rc::Rc<str>]| names.iter().all(|name| object.get(name).is_some());
        has_all(&schema.required)
            && object.entries().iter().all(|entry| {
                schema
                    .property_names
                    .is_none_or(|names| self.model.accepts(names, &Node::from(&*entry.key)))
                    && schema
                        .member_schemas(&entry.key)
                        .into_iter()
                        .all(|inner| self.accepts(inner, &entry.node))
            })
            && schema
                .dependents
                .iter()
                .filter(|dependent| object.get(&dependent.key).is_some())
                .all(|dependent| {
                    has_all(&dependent.required)
                        && dependent
                            .schema
                            .is_none_or(|inner| self.accepts(inner, object))
                })
    }
}
