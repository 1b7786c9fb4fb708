//! Looks for values that one schema accepts and another refuses.
//!
//! It errs one way only: when it finds no gap, there is none.

use std::collections::HashSet;

use toolc_build::__private::model::{Limit, Model, Schema, SchemaId, Union};
use toolc_build::__private::{Kinds, Node};

use super::same::same;

const FUEL: usize = 200_000;
const DEEPEST: usize = 2000;

#[derive(PartialEq)]
pub struct Gap {
    pub path: String,
    pub reason: Reason,
}

/// What the second schema asks, and the first does not.
#[derive(PartialEq)]
pub enum Reason {
    Refuses(String),
    Needs(String),
    Required,
    Absent,
    Unknown(String),
}

impl Reason {
    /// `is_narrowing` says that the second schema is the new one.
    pub fn describe(&self, is_narrowing: bool) -> String {
        match (self, is_narrowing) {
            (Self::Refuses(what), true) => format!("no longer allows {what}"),
            (Self::Refuses(what), false) => format!("now allows {what}"),
            (Self::Needs(what), true) => format!("now needs {what}"),
            (Self::Needs(what), false) => format!("no longer needs {what}"),
            (Self::Required, true) => "now required".to_owned(),
            (Self::Required, false) => "no longer required".to_owned(),
            (Self::Absent, true) => "no longer allowed".to_owned(),
            (Self::Absent, false) => "now allowed".to_owned(),
            (Self::Unknown(why), _) => format!("cannot tell, because {why}"),
        }
    }
}

pub fn gaps(from: &Model, given: SchemaId, to: &Model, wanted: SchemaId) -> Vec<Gap> {
    let mut gaps =
        Search { from, to, assumed: HashSet::new(), fuel: FUEL }.gaps(&Given::of(vec![given]), wanted, "");
    let mut seen = HashSet::new();
    gaps.retain(|gap| seen.insert((gap.path.clone(), gap.reason.describe(true))));
    gaps
}

/// The values of certain kinds that satisfy all of some schemas of the first model.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Given {
    pub parts: Vec<SchemaId>,
    pub kinds: Kinds,
    /// The unions that a branch was chosen from: the schema, the union, and the branch.
    pub chosen: Vec<(SchemaId, usize, SchemaId)>,
}

impl Given {
    pub fn of(mut parts: Vec<SchemaId>) -> Self {
        parts.sort();
        parts.dedup();
        Self { parts, kinds: Kinds::ALL, chosen: Vec::new() }
    }
}

pub(super) struct Search<'a> {
    pub from: &'a Model,
    pub to: &'a Model,
    /// The questions under way. Meeting one again, inside a smaller value, adds nothing.
    assumed: HashSet<(Given, SchemaId)>,
    fuel: usize,
}

pub(super) fn gap(path: &str, reason: Reason) -> Vec<Gap> {
    vec![Gap { path: path.to_owned(), reason }]
}

impl<'a> Search<'a> {
    pub(super) fn kinds(&self, given: &Given) -> Kinds {
        given.parts.iter().fold(given.kinds, |kinds, &part| kinds & self.from[part].kinds)
    }

    pub(super) fn gaps(&mut self, given: &Given, wanted: SchemaId, path: &str) -> Vec<Gap> {
        let given = Given { kinds: self.kinds(given), ..given.clone() };
        let all = self.from.conjuncts(&given.parts);
        if self.fuel == 0 || self.assumed.len() > DEEPEST {
            return gap("", Reason::Unknown("the schemas are too intricate to compare".to_owned()));
        }
        self.fuel -= 1;
        let question = (given.clone(), wanted);
        if given.kinds == Kinds::NONE
            || all.iter().any(|&part| same(self.from, part, self.to, wanted))
            || !self.assumed.insert(question.clone())
        {
            return Vec::new();
        }
        let gaps = self.by_cases(&given, &all, wanted, path);
        self.assumed.remove(&question);
        gaps
    }

    /// Splits the given values until they are listed one by one, or are of one kind with no union.
    fn by_cases(&mut self, given: &Given, all: &[SchemaId], wanted: SchemaId, path: &str) -> Vec<Gap> {
        let (from, to) = (self.from, self.to);
        if to[wanted].kinds == Kinds::NONE {
            return gap(path, Reason::Absent);
        }
        let is_decidable = || to.reachable(wanted).into_iter().all(|id| to[id].full.is_none());
        if let Some(values) = self.listed(given, all).filter(|_| is_decidable()) {
            let lost: Vec<_> =
                values.iter().filter(|value| !to.accepts(wanted, value)).map(Node::to_string).collect();
            return if lost.is_empty() { Vec::new() } else { gap(path, Reason::Refuses(lost.join(", "))) };
        }
        let mut unions = all.iter().flat_map(|&part| (0..from[part].unions.len()).map(move |at| (part, at)));
        let cases: Vec<_> = match unions
            .find(|&(part, at)| given.chosen.iter().all(|chosen| (chosen.0, chosen.1) != (part, at)))
        {
            Some((part, at)) => {
                let choose = |&branch: &SchemaId| Given {
                    parts: [&given.parts[..], &[branch]].concat(),
                    kinds: given.kinds,
                    chosen: [&given.chosen[..], &[(part, at, branch)]].concat(),
                };
                from[part].unions[at].branches.iter().map(choose).collect()
            }
            None if given.kinds.split().count() > 1 => given
                .kinds
                .split()
                .map(|(kind, _)| Given { kinds: kind & given.kinds, ..given.clone() })
                .collect(),
            None => return self.keywords(given, all, &to[wanted], path),
        };
        let gaps: Vec<_> = cases.iter().flat_map(|case| self.gaps(case, wanted, path)).collect();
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
    fn listed(&self, given: &Given, all: &[SchemaId]) -> Option<Vec<Node>> {
        let few = (Kinds::NULL | Kinds::BOOLEAN)
            .contains(given.kinds)
            .then(|| vec![Node::default(), true.into(), false.into()]);
        let mut values = all.iter().find_map(|&part| self.from[part].values.clone()).or(few)?;
        // With a keyword unchecked, a `oneOf` could seem to refuse a value that it accepts.
        let exact: Vec<_> = given
            .parts
            .iter()
            .filter(|&&part| self.from.reachable(part).into_iter().all(|id| self.from[id].full.is_none()))
            .collect();
        values.retain(|value| {
            given.kinds.overlaps(Kinds::of(value))
                && exact.iter().all(|&&part| self.from.accepts(part, value))
        });
        Some(values)
    }

    fn keywords(&mut self, given: &Given, all: &[SchemaId], wanted: &'a Schema, path: &str) -> Vec<Gap> {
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
            self.listed(given, all).is_none_or(|own| own.iter().any(|value| !values.contains(value)))
        }) {
            gaps.extend(gap(path, Reason::Needs(format!("one of {}", Node::list(values.iter().cloned())))));
        }
        for limit in wanted.limits.iter().filter(|limit| limit.applies_to().overlaps(given.kinds)) {
            let is_vacuous =
                matches!(limit, Limit::MinLength(0) | Limit::MinItems(0) | Limit::MinProperties(0));
            if !is_vacuous
                && !all
                    .iter()
                    .flat_map(|&part| &self.from[part].limits)
                    .any(|own| implies(own, limit, given.kinds == Kinds::INTEGER))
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
        gaps.extend(wanted.conjuncts().flat_map(|inner| self.gaps(given, inner, path)).collect::<Vec<_>>());
        gaps.extend(
            wanted.unions.iter().flat_map(|union| self.union(given, all, union, path)).collect::<Vec<_>>(),
        );
        if let Some((what, _)) = wanted.full.as_ref().filter(|_| !self.has_same_conditions(all, wanted)) {
            gaps.extend(gap(path, Reason::Unknown(format!("the schema changed, and it has {what}"))));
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
            || ["pattern", "$dynamicRef"].iter().any(|key| wanted.source.get(key).is_some());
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

    fn union(&mut self, given: &Given, all: &[SchemaId], union: &Union, path: &str) -> Vec<Gap> {
        let (from, to) = (self.from, self.to);
        let own_tags = union
            .tag
            .as_ref()
            .filter(|(key, _)| {
                given.kinds == Kinds::OBJECT && all.iter().any(|&part| from[part].requires(key))
            })
            .and_then(|(key, _)| {
                let tag = Given::of(all.iter().flat_map(|&part| from[part].member_schemas(key)).collect());
                self.listed(&Given { kinds: self.kinds(&tag), ..tag.clone() }, &from.conjuncts(&tag.parts))
            });
        let may_match = |&(at, branch): &(usize, SchemaId)| {
            let tag = union.tag.as_ref().and_then(|(_, tags)| tags[at].as_ref());
            to[branch].kinds.overlaps(given.kinds)
                && tag.zip(own_tags.as_ref()).is_none_or(|(tag, own)| own.contains(tag))
        };
        let candidates: Vec<_> =
            union.branches.iter().copied().enumerate().filter(may_match).map(|(_, branch)| branch).collect();
        let attempts = candidates.iter().map(|&branch| (branch, self.gaps(given, branch, path)));
        let Some((closest, gaps)) = attempts.min_by_key(|(_, gaps)| gaps.len()) else {
            let form = union.tag.as_ref().zip(own_tags).map(|((key, _), tags)| {
                format!(
                    "the form whose {key} is {}",
                    tags.iter().map(Node::to_string).collect::<Vec<_>>().join(" or ")
                )
            });
            return gap(
                path,
                Reason::Refuses(form.unwrap_or_else(|| format!("the type {}", given.kinds.names().concat()))),
            );
        };
        let is_tagged = union.tag.is_some() && given.kinds == Kinds::OBJECT;
        if gaps.is_empty()
            && union.is_exclusive
            && !is_tagged
            && !candidates.iter().all(|&other| other == closest || self.was_excluded(given, other))
        {
            return gap(
                path,
                Reason::Unknown("a value may fit more than one branch of a `oneOf`".to_owned()),
            );
        }
        gaps
    }

    /// Whether the given values are known to miss a branch, having been chosen over its twin in a `oneOf`.
    fn was_excluded(&self, given: &Given, branch: SchemaId) -> bool {
        given.chosen.iter().any(|&(part, at, chosen)| {
            let union = &self.from[part].unions[at];
            union.is_exclusive
                && union.branches.iter().any(|&twin| twin != chosen && same(self.from, twin, self.to, branch))
        })
    }
}

fn implies(own: &Limit, wanted: &Limit, is_integer: bool) -> bool {
    use Limit::*;
    let next_to = |a: &toolc_build::__private::Number, b: &toolc_build::__private::Number| {
        is_integer && a.as_i128().zip(b.as_i128()).is_some_and(|(a, b)| a.checked_add(1) == Some(b))
    };
    match (own, wanted) {
        (Minimum(own) | ExclusiveMinimum(own), Minimum(wanted)) if own.compare(wanted).is_ge() => true,
        (Maximum(own) | ExclusiveMaximum(own), Maximum(wanted)) if own.compare(wanted).is_le() => true,
        (ExclusiveMinimum(low), Minimum(high)) | (ExclusiveMaximum(high), Maximum(low)) => next_to(low, high),
        (Minimum(high), ExclusiveMinimum(low)) | (Maximum(low), ExclusiveMaximum(high)) => {
            low.compare(high).is_lt()
        }
        (ExclusiveMinimum(high), ExclusiveMinimum(low)) | (ExclusiveMaximum(low), ExclusiveMaximum(high)) => {
            low.compare(high).is_le()
        }
        (MultipleOf(own), MultipleOf(wanted)) => own.is_multiple_of(wanted),
        (MinLength(own), MinLength(wanted))
        | (MinItems(own), MinItems(wanted))
        | (MinProperties(own), MinProperties(wanted)) => own >= wanted,
        (MaxLength(own), MaxLength(wanted))
        | (MaxItems(own), MaxItems(wanted))
        | (MaxProperties(own), MaxProperties(wanted)) => own <= wanted,
        (Pattern(own), Pattern(wanted)) => own.source == wanted.source,
        (UniqueItems, UniqueItems) => true,
        _ => false,
    }
}
