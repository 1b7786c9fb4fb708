//! Looks for values that one schema accepts and another refuses.
//!
//! It errs one way only: when it finds no gap, there is none.

use std::collections::{HashMap, HashSet};

use toolc_build::__private::model::{Case, Limit, Model, Schema, SchemaId};
use toolc_build::__private::{Kinds, Node, integer_bounds};

use super::gap::{Gap, Reason, gap};
use super::same::Sameness;
use super::side::Side;
use crate::import::Origin;

/// The steps of one search, beyond a few for each schema.
const FUEL: usize = 200_000;
const DEEPEST: usize = 8000;
const NEAR_PARTS: usize = 16;

type Question = (Case, SchemaId);

/// The searches from one side to the other. They share what they find.
pub struct Search<'a> {
    pub(super) from: &'a Model,
    pub(super) to: &'a Model,
    pub(super) source: &'a Side,
    pub(super) target: &'a Side,
    /// Whether the values are arguments, which `aliases` and Rust types bear on.
    pub(super) is_input: bool,
    sees_rust_types: bool,
    pub(super) same: Sameness<'a>,
    answers: HashMap<Question, Vec<Gap>>,
    /// The questions under way, each with whether it has been met again, and taken to have no gap.
    open: HashMap<Question, bool>,
    /// The questions that were taken to have no gap, and then turned out to have one. Answers that relied on them may be wrong.
    refuted: Vec<Question>,
    /// On each side, whether a schema leads to no keyword that `Model::accepts` skips.
    exact: [HashMap<SchemaId, bool>; 2],
    fuel: usize,
}

impl<'a> Search<'a> {
    pub fn new(from: &'a Side, to: &'a Side, is_input: bool) -> Self {
        Self {
            from: &from.model,
            to: &to.model,
            source: from,
            target: to,
            is_input,
            sees_rust_types: is_input
                && from.origin == Origin::Manifest
                && to.origin == Origin::Manifest,
            same: Sameness::new(&from.model, &to.model),
            answers: HashMap::new(),
            open: HashMap::new(),
            refuted: Vec::new(),
            exact: Default::default(),
            fuel: 0,
        }
    }

    pub fn run(&mut self, given: &Case, wanted: SchemaId) -> Vec<Gap> {
        self.fuel = FUEL + 20 * (self.from.schemas.len() + self.to.schemas.len());
        let mut settled = HashMap::new();
        loop {
            let gaps = self.gaps(given, wanted);
            if self.refuted.is_empty() && settled.is_empty() && self.fuel > 0 {
                return gaps;
            }
            let is_sure = !gaps.is_empty() || self.refuted.is_empty();
            settled.extend(
                self.refuted
                    .drain(..)
                    .filter_map(|question| self.answers.remove_entry(&question)),
            );
            self.answers.clear();
            if is_sure {
                return gaps;
            }
            self.answers.clone_from(&settled);
        }
    }

    pub(super) fn gaps(&mut self, given: &Case, wanted: SchemaId) -> Vec<Gap> {
        let wanted = self.to.referent(wanted);
        let mut given = given.with_kinds(self.from.kinds(given));
        for part in &mut given.parts {
            *part = self.from.referent(*part);
        }
        // One question must have one spelling, or recursion would not be noticed.
        given.parts.sort();
        given.parts.dedup();
        let question = (given, wanted);
        if self.fuel == 0 || self.open.len() > DEEPEST {
            self.fuel = 0;
            return gap(
                "",
                Reason::Unknown("the schemas are too intricate to compare".to_owned()),
            );
        } else if let Some(is_met_again) = self.open.get_mut(&question) {
            *is_met_again = true;
            return Vec::new();
        }
        let gaps = self
            .answers
            .get(&question)
            .cloned()
            .unwrap_or_else(|| self.answer(question));
        self.fuel = self.fuel.saturating_sub(1 + gaps.len() / 8);
        gaps
    }

    fn answer(&mut self, question: Question) -> Vec<Gap> {
        let (given, wanted) = &question;
        let all = self.from.conjuncts(&given.parts);
        if given.kinds == Kinds::NONE || self.has_twin(&all, *wanted) {
            return Vec::new();
        }
        self.open.insert(question.clone(), false);
        let mut gaps = self.by_cases(given, &all, *wanted);
        if let Some(name) = self.target.shared_with(*wanted, self.from, &all) {
            for gap in &mut gaps {
                gap.spot.shared.get_or_insert_with(|| name.clone());
            }
        }
        let mut seen = HashSet::new();
        gaps.retain(|gap| seen.insert(gap.clone()));
        if self.open.remove(&question) == Some(true) && !gaps.is_empty() {
            self.refuted.push(question.clone());
        }
        self.answers.insert(question, gaps.clone());
        gaps
    }

    /// Whether a part of `all` is the same as `wanted`. A comparison may walk a whole chain, so parts past `NEAR_PARTS`
    /// are compared only if they are written alike.
    fn has_twin(&mut self, all: &[SchemaId], wanted: SchemaId) -> bool {
        all.iter().enumerate().any(|(position, &part)| {
            (position < NEAR_PARTS || self.from[part].source == self.to[wanted].source)
                && self.same.holds(part, wanted)
        })
    }

    fn is_exact(&mut self, is_wanted: bool, id: SchemaId) -> bool {
        let model = if is_wanted { self.to } else { self.from };
        let known = &mut self.exact[usize::from(is_wanted)];
        if !known.contains_key(&id) {
            let reached = model.reachable(id);
            let is_exact = reached.iter().all(|&inner| model[inner].full.is_none());
            known.extend(
                reached
                    .into_iter()
                    .filter(|&inner| is_exact || inner == id)
                    .map(|inner| (inner, is_exact)),
            );
        }
        known[&id]
    }

    /// Splits the given values until they are listed one by one, or are of one kind with no union.
    fn by_cases(&mut self, given: &Case, all: &[SchemaId], wanted: SchemaId) -> Vec<Gap> {
        let from = self.from;
        let to = self.to;
        if to[wanted].kinds == Kinds::NONE {
            return gap("", Reason::Absent);
        }
        if let Some(values) = self
            .listed(given, all)
            .filter(|_| self.is_exact(true, wanted))
        {
            let lost: Vec<_> = values
                .iter()
                .filter(|value| !to.accepts(wanted, value))
                .map(Node::to_string)
                .collect();
            return if lost.is_empty() {
                Vec::new()
            } else {
                gap("", Reason::Refuses(lost.join(", ")))
            };
        }
        let cases: Vec<_> = match from.open_unions(given, all).next() {
            Some(union) => from[union]
                .branches
                .iter()
                .map(|&branch| from.narrow(given, union, branch))
                .collect(),
            None if given.kinds.split().count() > 1 => given
                .kinds
                .split()
                .map(|(kind, _)| given.with_kinds(kind & given.kinds))
                .collect(),
            None => return self.keywords(given, all, &to[wanted]),
        };
        let gaps: Vec<_> = cases
            .iter()
            .flat_map(|case| self.gaps(case, wanted))
            .collect();
        if given.kinds == Kinds::ALL && gaps.len() > 1 && given.parts.is_empty() {
            return gap(
                "",
                Reason::Refuses(
                    "any value, as an open object does for a key that it does not list".to_owned(),
                ),
            );
        }
        gaps
    }

    /// All of the given values, if there are few. It may list more than there are.
    pub(super) fn listed(&mut self, given: &Case, all: &[SchemaId]) -> Option<Vec<Node>> {
        let few = (Kinds::NULL | Kinds::BOOLEAN)
            .contains(given.kinds)
            .then(|| vec![Node::default(), true.into(), false.into()]);
        let mut values = self.from.listed_values(all).map(<[Node]>::to_vec).or(few)?;
        // With a keyword unchecked, a `oneOf` could seem to refuse a value that it accepts.
        let exact: Vec<_> = given
            .parts
            .iter()
            .filter(|&&part| self.is_exact(false, part))
            .collect();
        values.retain(|value| {
            given.kinds.overlaps(Kinds::of(value))
                && exact.iter().all(|&&part| self.from.accepts(part, value))
        });
        Some(values)
    }

    fn keywords(&mut self, given: &Case, all: &[SchemaId], wanted: &'a Schema) -> Vec<Gap> {
        let lost = given.kinds - wanted.declared;
        if lost != Kinds::NONE {
            return gap(
                "",
                Reason::Refuses(if lost == Kinds::FRACTION {
                    "fractions".to_owned()
                } else {
                    format!("the type {}", lost.names().concat())
                }),
            );
        }
        let mut gaps = Vec::new();
        if let Some(values) = wanted.values.as_ref().filter(|_| {
            self.listed(given, all)
                .is_none_or(|own| own.iter().any(|value| !wanted.lists(value)))
        }) {
            gaps.extend(gap(
                "",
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
                gaps.extend(gap("", Reason::Needs(format!("{keyword} {value}"))));
            }
        }
        match given.kinds {
            Kinds::ARRAY => gaps.extend(self.items(all, wanted)),
            Kinds::OBJECT => gaps.extend(self.members(given, all, wanted)),
            _ => {}
        }
        gaps.extend(
            self.rust_type(all, wanted)
                .map(|reason| gap("", reason))
                .unwrap_or_default(),
        );
        gaps.extend(self.conjuncts(given, all, wanted));
        gaps.extend(
            wanted
                .unions
                .iter()
                .flat_map(|union| self.union(given, all, union))
                .collect::<Vec<_>>(),
        );
        if let Some((what, _)) = wanted
            .full
            .as_ref()
            .filter(|_| !self.has_same_conditions(all, wanted))
        {
            gaps.extend(gap(
                "",
                Reason::Unknown(format!("the schema changed, and it has {what}")),
            ));
        }
        gaps
    }

    fn conjuncts(&mut self, given: &Case, all: &[SchemaId], wanted: &Schema) -> Vec<Gap> {
        let (from, to) = (self.from, self.to);
        // In a long `allOf`, most parts have a twin that is written alike.
        let twins: HashMap<_, _> = all
            .iter()
            .filter(|_| wanted.all_of.len() > 1)
            .map(|&part| (&from[part].source, part))
            .collect();
        let mut gaps = Vec::new();
        let mut queue: Vec<_> = wanted.conjuncts().rev().collect();
        let mut seen = HashSet::new();
        while let Some(inner) = queue.pop() {
            let target = to.referent(inner);
            if !seen.insert(target) {
                continue;
            }
            // Each question costs a pass over `all`, so a schema that is only an `allOf` is replaced by its parts.
            if to[target].all_of.len() > 1 && to[target].asks_only(&["allOf"]) {
                queue.extend(to[target].conjuncts().rev());
            } else if !twins
                .get(&to[inner].source)
                .is_some_and(|&twin| self.same.holds(twin, inner))
            {
                gaps.extend(self.gaps(given, inner));
            }
        }
        gaps
    }

    /// What the wanted schema's Rust type refuses by itself.
    fn rust_type(&self, all: &[SchemaId], wanted: &Schema) -> Option<Reason> {
        let own = all
            .iter()
            .find_map(|&part| self.from[part].rust_type.as_deref());
        let is_plain_integer = wanted.declared - Kinds::NULL == Kinds::INTEGER
            && own.and_then(integer_bounds).is_some();
        let name = wanted
            .rust_type
            .as_deref()
            .or(is_plain_integer.then_some("i64"));
        let name = name
            .filter(|name| self.sees_rust_types && own != Some(name) && *name != "toolc::Value")?;
        let Some((least, most)) = integer_bounds(name) else {
            return Some(Reason::Unknown(format!("its `x-rust-type` is now {name}")));
        };
        let (own_least, own_most) =
            integer_bounds(own.unwrap_or("i64")).unwrap_or((i128::MIN, i128::MAX));
        let is_implied = |wanted: Limit| {
            self.from
                .limits(all)
                .any(|limit| limit.implies(&wanted, true))
        };
        let fits = (own_least >= least || is_implied(Limit::Minimum(least.into())))
            && (own_most <= most || is_implied(Limit::Maximum(most.into())));
        (!fits).then(|| Reason::Needs(format!("a value that fits {name}")))
    }

    /// Whether the only rare keywords are `not` and `if`, which stand by themselves, and a given part has them too.
    fn has_same_conditions(&mut self, all: &[SchemaId], wanted: &Schema) -> bool {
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
        let from = self.from;
        let has_others = !wanted.full_inside.is_empty()
            || ["pattern", "$dynamicRef"]
                .iter()
                .any(|key| wanted.source.get(key).is_some());
        !has_others
            && !wanted.full_in_place.is_empty()
            && all.iter().map(|&part| &from[part]).any(|own| {
                keys(own) == keys(wanted)
                    && own.full_in_place.len() == wanted.full_in_place.len()
                    && own
                        .full_in_place
                        .iter()
                        .zip(&wanted.full_in_place)
                        .all(|(&a, &b)| self.same.holds(a, b))
            })
    }
}
