//! Looks for values that one schema accepts and another refuses.
//!
//! It errs one way only: when it finds no gap, there is none.

use std::collections::HashSet;

use toolc_build::__private::model::{Case, Limit, Model, Schema, SchemaId};
use toolc_build::__private::{Kinds, Node};

use super::gap::{Gap, Reason, gap};
use super::same::same;

const FUEL: usize = 200_000;
const DEEPEST: usize = 2000;

pub fn gaps(from: &Model, given: SchemaId, to: &Model, wanted: SchemaId) -> Vec<Gap> {
    let mut gaps = Search {
        from,
        to,
        assumed: HashSet::new(),
        fuel: FUEL,
    }
    .gaps(&Case::of([given]), wanted, "");
    let mut seen = HashSet::new();
    gaps.retain(|gap| seen.insert((gap.path.clone(), gap.reason.describe(true))));
    gaps
}

pub(super) struct Search<'a> {
    pub from: &'a Model,
    pub to: &'a Model,
    /// The questions under way. Meeting one again, inside a smaller value, adds nothing.
    assumed: HashSet<(Case, SchemaId)>,
    fuel: usize,
}

impl<'a> Search<'a> {
    pub(super) fn gaps(&mut self, given: &Case, wanted: SchemaId, path: &str) -> Vec<Gap> {
        let mut given = given.with_kinds(self.from.kinds(given));
        // One question must have one spelling, or recursion would not be noticed.
        given.parts.sort();
        given.parts.dedup();
        let all = self.from.conjuncts(&given.parts);
        if self.fuel == 0 || self.assumed.len() > DEEPEST {
            return gap(
                "",
                Reason::Unknown("the schemas are too intricate to compare".to_owned()),
            );
        }
        self.fuel -= 1;
        let question = (given.clone(), wanted);
        if given.kinds == Kinds::NONE
            || all
                .iter()
                .any(|&part| same(self.from, part, self.to, wanted))
            || !self.assumed.insert(question.clone())
        {
            return Vec::new();
        }
        let gaps = self.by_cases(&given, &all, wanted, path);
        self.assumed.remove(&question);
        gaps
    }

    /// Splits the given values until they are listed one by one, or are of one kind with no union.
    fn by_cases(
        &mut self,
        given: &Case,
        all: &[SchemaId],
        wanted: SchemaId,
        path: &str,
    ) -> Vec<Gap> {
        let from = self.from;
        let to = self.to;
        if to[wanted].kinds == Kinds::NONE {
            return gap(path, Reason::Absent);
        }
        let is_decidable = || {
            to.reachable(wanted)
                .into_iter()
                .all(|id| to[id].full.is_none())
        };
        if let Some(values) = self.listed(given, all).filter(|_| is_decidable()) {
            let lost: Vec<_> = values
                .iter()
                .filter(|value| !to.accepts(wanted, value))
                .map(Node::to_string)
                .collect();
            return if lost.is_empty() {
                Vec::new()
            } else {
                gap(path, Reason::Refuses(lost.join(", ")))
            };
        }
        let cases: Vec<_> = match from.open_unions(given, all).next() {
            Some(union) => from[union]
                .branches
                .iter()
                .map(|&branch| given.choose(union, branch))
                .collect(),
            None if given.kinds.split().count() > 1 => given
                .kinds
                .split()
                .map(|(kind, _)| given.with_kinds(kind & given.kinds))
                .collect(),
            None => return self.keywords(given, all, &to[wanted], path),
        };
        let gaps: Vec<_> = cases
            .iter()
            .flat_map(|case| self.gaps(case, wanted, path))
            .collect();
        if given.kinds == Kinds::ALL && gaps.len() > 1 && given.parts.is_empty() {
            return gap(
                path,
                Reason::Refuses(
                    "any value, as an open object does for a key that it does not list".to_owned(),
                ),
            );
        }
        gaps
    }

    /// All of the given values, if there are few. It may list more than there are.
    pub(super) fn listed(&self, given: &Case, all: &[SchemaId]) -> Option<Vec<Node>> {
        let few = (Kinds::NULL | Kinds::BOOLEAN)
            .contains(given.kinds)
            .then(|| vec![Node::default(), true.into(), false.into()]);
        let mut values = self.from.listed_values(all).map(<[Node]>::to_vec).or(few)?;
        // With a keyword unchecked, a `oneOf` could seem to refuse a value that it accepts.
        let exact: Vec<_> = given
            .parts
            .iter()
            .filter(|&&part| {
                self.from
                    .reachable(part)
                    .into_iter()
                    .all(|id| self.from[id].full.is_none())
            })
            .collect();
        values.retain(|value| {
            given.kinds.overlaps(Kinds::of(value))
                && exact.iter().all(|&&part| self.from.accepts(part, value))
        });
        Some(values)
    }

    fn keywords(
        &mut self,
        given: &Case,
        all: &[SchemaId],
        wanted: &'a Schema,
        path: &str,
    ) -> Vec<Gap> {
        let lost = given.kinds - wanted.declared;
        if lost != Kinds::NONE {
            return gap(
                path,
                Reason::Refuses(if lost == Kinds::FRACTION {
                    "fractions".to_owned()
                } else {
                    format!("the type {}", lost.names().concat())
                }),
            );
        }
        let mut gaps = Vec::new();
        if let Some(values) = wanted.values.as_ref().filter(|values| {
            self.listed(given, all)
                .is_none_or(|own| own.iter().any(|value| !values.contains(value)))
        }) {
            gaps.extend(gap(
                path,
                Reason::Needs(format!("one of {}", Node::list(values.iter().cloned()))),
            ));
        }
        for limit in wanted
            .limits
            .iter()
            .filter(|limit| limit.applies_to().overlaps(given.kinds))
        {
            let is_vacuous = matches!(
                limit,
                Limit::MinLength(0) | Limit::MinItems(0) | Limit::MinProperties(0)
            );
            if !is_vacuous
                && !self
                    .from
                    .limits(all)
                    .any(|own| own.implies(limit, given.kinds == Kinds::INTEGER))
            {
                let (keyword, value) = limit.keyword();
                gaps.extend(gap(path, Reason::Needs(format!("{keyword} {value}"))));
            }
        }
        match given.kinds {
            Kinds::ARRAY => gaps.extend(self.items(all, wanted, path)),
            Kinds::OBJECT => gaps.extend(self.members(given, all, wanted, path)),
            _ => {}
        }
        gaps.extend(
            wanted
                .conjuncts()
                .flat_map(|inner| self.gaps(given, inner, path))
                .collect::<Vec<_>>(),
        );
        gaps.extend(
            wanted
                .unions
                .iter()
                .flat_map(|union| self.union(given, all, union, path))
                .collect::<Vec<_>>(),
        );
        if let Some((what, _)) = wanted
            .full
            .as_ref()
            .filter(|_| !self.has_same_conditions(all, wanted))
        {
            gaps.extend(gap(
                path,
                Reason::Unknown(format!("the schema changed, and it has {what}")),
            ));
        }
        gaps
    }

    /// Whether the only rare keywords are `not` and `if`, which stand by themselves, and a given part has them too.
    fn has_same_conditions(&self, all: &[SchemaId], wanted: &Schema) -> bool {
        const CONDITIONS: [&str; 4] = ["not", "if", "then", "else"];
        let keys = |schema: &'_ Schema| {
            schema
                .source
                .entries()
                .iter()
                .filter(|entry| CONDITIONS.contains(&&*entry.key))
                .map(|entry| entry.key.clone())
                .collect::<Vec<_>>()
        };
        let has_others = !wanted.full_inside.is_empty()
            || ["pattern", "$dynamicRef"]
                .iter()
                .any(|key| wanted.source.get(key).is_some());
        !has_others
            && !wanted.full_in_place.is_empty()
            && all.iter().map(|&part| &self.from[part]).any(|own| {
                keys(own) == keys(wanted)
                    && own.full_in_place.len() == wanted.full_in_place.len()
                    && own
                        .full_in_place
                        .iter()
                        .zip(&wanted.full_in_place)
                        .all(|(&a, &b)| same(self.from, a, self.to, b))
            })
    }
}
