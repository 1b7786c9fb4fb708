//! Cases: what a pass has in hand as it splits a schema by kind and by branch, and looks inside.

use std::collections::{HashMap, HashSet};
use std::ops::Index;
use std::rc::Rc;

use super::{Limit, Model, SchemaId, Union};
use crate::kinds::Kinds;
use crate::node::Node;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UnionId {
    pub holder: SchemaId,
    pub position: usize,
}

/// A set of values: those of `kinds` that satisfy every schema in `parts`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Case {
    pub parts: Vec<SchemaId>,
    pub kinds: Kinds,
    /// The unions that have one of their branches among `parts`.
    pub chosen: Vec<UnionId>,
}

/// A key that an object's schemas name.
pub struct Member {
    pub key: Rc<str>,
    pub span: Span,
    pub schemas: Vec<SchemaId>,
    pub is_required: bool,
}

impl Case {
    pub fn of(parts: impl IntoIterator<Item = SchemaId>) -> Self {
        Self {
            parts: parts.into_iter().collect(),
            kinds: Kinds::ALL,
            chosen: Vec::new(),
        }
    }

    #[must_use]
    pub fn with_kinds(&self, kinds: Kinds) -> Self {
        Self {
            kinds,
            ..self.clone()
        }
    }

    /// This case, narrowed to one branch of a union.
    #[must_use]
    pub fn choose(&self, union: UnionId, branch: SchemaId) -> Self {
        let mut case = self.clone();
        case.parts.push(branch);
        case.chosen.push(union);
        case
    }
}

/// Where a method takes `all`, that is [`Model::conjuncts`] of a case's parts.
impl Model {
    /// The case's kinds that all of its schemas allow.
    pub fn kinds(&self, case: &Case) -> Kinds {
        case.parts
            .iter()
            .fold(case.kinds, |kinds, &part| kinds & self[part].kinds)
    }

    /// The unions that the case has not chosen a branch of.
    pub fn open_unions(&self, case: &Case, all: &[SchemaId]) -> impl Iterator<Item = UnionId> {
        all.iter()
            .flat_map(|&holder| {
                (0..self[holder].unions.len()).map(move |position| UnionId { holder, position })
            })
            .filter(|union| !case.chosen.contains(union))
    }

    /// What a schema stands for, past any `$ref`s that add nothing.
    pub fn referent(&self, mut id: SchemaId) -> SchemaId {
        while let Some(target) = self[id].reference.filter(|_| self[id].asks_only(&["$ref"])) {
            id = target;
        }
        id
    }

    /// [`Case::choose`], but a part that is nothing but the union gives way to its branch, so that
    /// a chain of unions does not pile up.
    pub fn narrow(&self, case: &Case, union: UnionId, branch: SchemaId) -> Case {
        let is_spent = |&part: &SchemaId| {
            self.referent(part) == union.holder && self[union.holder].asks_only(&["anyOf"])
        };
        let Some(spent) = case.parts.iter().position(is_spent) else {
            return case.choose(union, branch);
        };
        let mut case = case.clone();
        case.parts[spent] = branch;
        case
    }

    /// The first `enum` or `const`. The other schemas may allow only some of its values.
    pub fn listed_values(&self, all: &[SchemaId]) -> Option<&[Node]> {
        all.iter().find_map(|&part| self[part].values.as_deref())
    }

    pub fn limits(&self, all: &[SchemaId]) -> impl Iterator<Item = &Limit> + Clone {
        all.iter().flat_map(|&part| &self[part].limits)
    }

    /// How many of an array's first items have schemas of their own.
    pub fn prefix_length(&self, all: &[SchemaId]) -> usize {
        all.iter()
            .map(|&part| self[part].prefix_items.len())
            .max()
            .unwrap_or(0)
    }

    pub fn item(&self, all: &[SchemaId], position: usize) -> Case {
        Case::of(
            all.iter()
                .filter_map(|&part| self[part].item_schema(position)),
        )
    }

    pub fn member(&self, all: &[SchemaId], name: &str) -> Case {
        Case::of(all.iter().flat_map(|&part| self[part].member_schemas(name)))
    }

    /// Every key that the schemas list or require, in time that is linear in their size.
    pub fn members(&self, all: &[SchemaId]) -> Vec<Member> {
        let parts = || all.iter().map(|&part| &self[part]);
        // A schema bears on the keys that it lists, and on any key if it has a rule for the rest.
        let mut listing = HashMap::<&str, Vec<usize>>::new();
        let mut general = Vec::new();
        for (at, part) in parts().enumerate() {
            if part.additional.is_some() || !part.pattern_properties.is_empty() {
                general.push(at);
                continue;
            }
            for property in &part.properties {
                listing.entry(&property.name).or_default().push(at);
            }
        }
        let required: HashSet<_> = parts().flat_map(|part| &part.required).collect();
        let declared = parts()
            .flat_map(|part| &part.properties)
            .map(|property| (&property.name, property.span));
        let only_required =
            parts().flat_map(|part| part.required.iter().map(|key| (key, part.source.span)));
        let member = |(key, span): (&Rc<str>, Span)| {
            let mut bearing = listing.remove(&**key).unwrap_or_default();
            bearing.extend(&general);
            bearing.sort_unstable();
            let schemas = bearing
                .iter()
                .flat_map(|&at| self[all[at]].member_schemas(key));
            Member {
                key: Rc::clone(key),
                span,
                schemas: schemas.collect(),
                is_required: required.contains(key),
            }
        };
        let mut seen = HashSet::new();
        declared
            .chain(only_required)
            .filter(|(key, _)| seen.insert(*key))
            .map(member)
            .collect()
    }

    pub fn requires(&self, all: &[SchemaId], name: &str) -> bool {
        all.iter().any(|&part| self[part].requires(name))
    }

    /// Whether an object can have no key but those that some schema lists.
    pub fn is_closed(&self, all: &[SchemaId]) -> bool {
        all.iter().map(|&part| &self[part]).any(|part| {
            part.additional
                .is_some_and(|rest| self[rest].kinds == Kinds::NONE)
                && part.pattern_properties.is_empty()
        })
    }
}

impl Index<UnionId> for Model {
    type Output = Union;

    fn index(&self, id: UnionId) -> &Union {
        &self[id.holder].unions[id.position]
    }
}
