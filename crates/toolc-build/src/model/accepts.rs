//! Checks a value from the manifest, such as a default, against a schema.

use std::collections::HashMap;

use super::{Limit, Model, Schema, SchemaId};
use crate::kinds::Kinds;
use crate::node::Node;

impl Model {
    /// Keywords that need `full-schema` are taken to hold.
    pub fn accepts(&self, id: SchemaId, value: &Node) -> bool {
        Checker { model: self, verdicts: HashMap::new() }.accepts(id, value)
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
            && schema.values.as_ref().is_none_or(|values| values.contains(value))
            && schema.limits.iter().all(|limit| limit.allows(value))
            && value
                .items()
                .iter()
                .enumerate()
                .all(|(at, item)| schema.item_schema(at).is_none_or(|inner| self.accepts(inner, item)))
            && (!value.is_map() || self.accepts_members(schema, value))
            && schema.conjuncts().all(|inner| self.accepts(inner, value))
            && schema.unions.iter().all(|union| {
                let count = union.branches.iter().filter(|&&branch| self.accepts(branch, value)).count();
                count == 1 || count > 1 && !union.is_exclusive
            });
        self.verdicts.insert(key, verdict);
        verdict
    }

    fn accepts_members(&mut self, schema: &Schema, object: &Node) -> bool {
        let has_all = |names: &[std::rc::Rc<str>]| names.iter().all(|name| object.get(name).is_some());
        has_all(&schema.required)
            && object.entries().iter().all(|entry| {
                schema.property_names.is_none_or(|names| self.model.accepts(names, &Node::from(&*entry.key)))
                    && schema
                        .member_schemas(&entry.key)
                        .into_iter()
                        .all(|inner| self.accepts(inner, &entry.node))
            })
            && schema.dependents.iter().filter(|dependent| object.get(&dependent.key).is_some()).all(
                |dependent| {
                    has_all(&dependent.required)
                        && dependent.schema.is_none_or(|inner| self.accepts(inner, object))
                },
            )
    }
}

impl Limit {
    /// The kinds of value that it bounds.
    pub fn applies_to(&self) -> Kinds {
        crate::keywords::applies_to(self.keyword().0)
    }

    /// Its keyword and value in JSON Schema.
    pub fn keyword(&self) -> (&'static str, Node) {
        let number = |number: &crate::number::Number| Node::from(crate::node::Value::Number(number.clone()));
        let count = |count: &u64| Node::from(i128::from(*count));
        match self {
            Self::Minimum(limit) => ("minimum", number(limit)),
            Self::ExclusiveMinimum(limit) => ("exclusiveMinimum", number(limit)),
            Self::Maximum(limit) => ("maximum", number(limit)),
            Self::ExclusiveMaximum(limit) => ("exclusiveMaximum", number(limit)),
            Self::MultipleOf(step) => ("multipleOf", number(step)),
            Self::MinLength(limit) => ("minLength", count(limit)),
            Self::MaxLength(limit) => ("maxLength", count(limit)),
            Self::Pattern(pattern) => ("pattern", pattern.source.as_str().into()),
            Self::MinItems(limit) => ("minItems", count(limit)),
            Self::MaxItems(limit) => ("maxItems", count(limit)),
            Self::UniqueItems => ("uniqueItems", true.into()),
            Self::MinProperties(limit) => ("minProperties", count(limit)),
            Self::MaxProperties(limit) => ("maxProperties", count(limit)),
        }
    }

    fn allows(&self, value: &Node) -> bool {
        if !self.applies_to().overlaps(Kinds::of(value)) {
            return true;
        }
        let (text, items) = (value.as_str().unwrap_or_default(), value.items());
        let size = (text.chars().count() + items.len() + value.entries().len()) as u64;
        let order =
            |limit| value.as_number().map_or(std::cmp::Ordering::Equal, |number| number.compare(limit));
        match self {
            Self::Minimum(limit) => order(limit).is_ge(),
            Self::ExclusiveMinimum(limit) => order(limit).is_gt(),
            Self::Maximum(limit) => order(limit).is_le(),
            Self::ExclusiveMaximum(limit) => order(limit).is_lt(),
            Self::MultipleOf(step) => value.as_number().is_some_and(|number| number.is_multiple_of(step)),
            Self::MinLength(limit) | Self::MinItems(limit) | Self::MinProperties(limit) => size >= *limit,
            Self::MaxLength(limit) | Self::MaxItems(limit) | Self::MaxProperties(limit) => size <= *limit,
            Self::Pattern(pattern) => pattern.is_match(text),
            Self::UniqueItems => items.iter().enumerate().all(|(at, item)| !items[..at].contains(item)),
        }
    }
}
