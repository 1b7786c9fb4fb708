//! Cases: what a pass has in hand as it splits a schema by kind and by branch, and looks inside.

use std::ops::Index;

use super::{Limit, Model, SchemaId, Union};
use crate::kinds::Kinds;
use crate::node::Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UnionId {
    pub holder: SchemaId,
    pub position: usize,
}

/// The values of certain kinds that satisfy all of some schemas.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Case {
    pub parts: Vec<SchemaId>,
    pub kinds: Kinds,
    /// The unions that have one of their branches among `parts`.
    pub chosen: Vec<UnionId>,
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

    /// Those of these values that are in one branch of a union.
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
    /// The kinds that the case's schemas leave of its own.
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
