//! The changes to one operation's input and output.

use std::collections::HashSet;

use toolc_build::__private::Kinds;
use toolc_build::__private::model::{Case, Kind, Model, Operation, SchemaId};

use super::gap::{Gap, Reason};
use super::notes::notes;
use super::report::{Changes, Severity};
use super::side::Side;
use super::subset::Search;

pub struct Schemas<'a> {
    sides: [&'a Side; 2],
    /// For inputs and for outputs: what the new side refuses of the old, and the reverse.
    searches: [[Search<'a>; 2]; 2],
}

impl<'a> Schemas<'a> {
    pub fn new(old: &'a Side, new: &'a Side) -> Self {
        let both_ways = |is_input| {
            [
                Search::new(old, new, is_input),
                Search::new(new, old, is_input),
            ]
        };
        Self {
            sides: [old, new],
            searches: [both_ways(true), both_ways(false)],
        }
    }

    pub fn compare(&mut self, name: &str, [old, new]: [&Operation; 2], changes: &mut Changes) {
        match self.renamed_variables([old, new]) {
            Some(pairs) => {
                changes.add(
                    Severity::Compatible,
                    name,
                    "a variable of its URI was renamed",
                );
                for (variable, schemas) in pairs {
                    self.compare_side(&format!("{name}, {variable}"), new, true, schemas, changes);
                }
            }
            None => self.compare_side(name, new, true, [old.input, new.input], changes),
        }
        match (&old.output, &new.output) {
            (Some(before), Some(after)) => {
                self.compare_side(name, new, false, [before.schema, after.schema], changes)
            }
            (Some(_), None) => changes.add(Severity::Breaking, name, "the output was removed"),
            (None, Some(_)) => changes.add(Severity::Compatible, name, "an output was added"),
            (None, None) => {}
        }
    }

    /// A client sends only the URI, so a template's variables go by their positions.
    fn renamed_variables(
        &self,
        [old, new]: [&'_ Operation; 2],
    ) -> Option<Vec<(String, [SchemaId; 2])>> {
        let (before, after) = old
            .uri
            .as_ref()
            .zip(new.uri.as_ref())
            .filter(|(a, b)| a.written != b.written)?;
        let schema = |side: usize, name: &str| {
            let fields = self.sides[side].model.fields([old, new][side].input);
            Some(fields.iter().find(|field| *field.name == *name)?.schema)
        };
        let pairs = before.variables().zip(after.variables());
        pairs
            .map(|(was, is)| Some((is.to_owned(), [schema(0, was)?, schema(1, is)?])))
            .collect()
    }

    fn compare_side(
        &mut self,
        name: &str,
        new: &Operation,
        is_input: bool,
        roots: [SchemaId; 2],
        changes: &mut Changes,
    ) {
        let side = if is_input { "input" } else { "output" };
        let [narrowing, widening] = &mut self.searches[usize::from(!is_input)];
        let mut narrowed = narrowing.run(&Case::of([roots[0]]), roots[1]);
        narrowed.retain(|gap| !is_input || !takes_any_text(&self.sides[1].model, new, gap));
        let widened = widening.run(&Case::of([roots[1]]), roots[0]);
        // Callers break when an input narrows, or when an output widens.
        let (breaking, harmless) = if is_input {
            (narrowed, widened)
        } else {
            (widened, narrowed)
        };
        let is_of_a_key = |gap: &Gap| matches!(gap.reason, Reason::Absent | Reason::Required);
        let is_unknown = |gap: &Gap| matches!(gap.reason, Reason::Unknown(_));
        for gap in &breaking {
            let severity = if is_unknown(gap) {
                Severity::Unknown
            } else {
                Severity::Breaking
            };
            changes.add_at(
                severity,
                name,
                side,
                &gap.spot,
                &gap.reason.describe(is_input),
            );
        }
        // A key that was added or removed is reported once, as the change that breaks callers.
        let broken_keys: HashSet<_> = breaking
            .iter()
            .filter(|gap| is_of_a_key(gap))
            .map(|gap| &gap.spot)
            .collect();
        for gap in harmless
            .iter()
            .filter(|gap| !(is_unknown(gap) || is_of_a_key(gap) && broken_keys.contains(&gap.spot)))
        {
            changes.add_at(
                Severity::Compatible,
                name,
                side,
                &gap.spot,
                &gap.reason.describe(!is_input),
            );
        }
        for (spot, key) in notes(self.sides, roots) {
            let what = if key == "deprecated" {
                "deprecation"
            } else {
                key
            };
            changes.add_at(
                Severity::Compatible,
                name,
                side,
                &spot,
                &format!("its {what} changed"),
            );
        }
    }
}

/// A resource's or a prompt's values arrive as text, so a plain `str` takes all that any type did.
fn takes_any_text(model: &Model, operation: &Operation, gap: &Gap) -> bool {
    let Some(field) = gap
        .spot
        .path
        .strip_prefix('.')
        .filter(|_| operation.kind != Kind::Tool && gap.spot.shared.is_none())
    else {
        return false;
    };
    let member = model.member(&model.conjuncts(&[operation.input]), field);
    let all = model.conjuncts(&member.parts);
    !matches!(gap.reason, Reason::Absent | Reason::Required)
        && model.kinds(&member) == Kinds::STRING
        && model.limits(&all).next().is_none()
        && all
            .iter()
            .all(|&part| model[part].values.is_none() && model[part].unions.is_empty())
}
