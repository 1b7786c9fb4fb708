//! Finds the rules that apply to a value which may not pass them, with one branch of each union.

use std::collections::HashSet;

use super::check::{accepts, candidates};
use super::{Branch, Rule, Rules};
use crate::json::Node;
use crate::json::kinds::{NULL, OBJECT};

/// The rules of all the schemas, each once: two parts of an `allOf` can lead to the same ones.
pub(super) fn applying(schemas: &[Rules], value: Node<'_>) -> Vec<&'static Rule> {
    let mut rules = Vec::new();
    schemas
        .iter()
        .for_each(|schema| gather(schema, value, &mut rules));
    if schemas.len() > 1 {
        let mut seen = HashSet::new();
        rules.retain(|rule| seen.insert(std::ptr::from_ref(*rule).addr()));
    }
    rules
}

/// What these rules ask of the item at a position.
pub(super) fn of_item(rules: &[&Rule], position: usize) -> Vec<Rules> {
    let of = |rule: &&Rule| match rule {
        Rule::Items(first, rest) => Some(*first.get(position).unwrap_or(rest)),
        _ => None,
    };
    rules.iter().filter_map(of).collect()
}

fn gather(rules: Rules, value: Node<'_>, found: &mut Vec<&'static Rule>) {
    for rule in rules {
        match rule {
            Rule::Ref(schema) | Rule::Shared(schema) => gather(schema.0, value, found),
            Rule::AnyOf(tag, branches) | Rule::OneOf(tag, branches) => {
                let gathered = candidates(*tag, branches, value).map(|Branch(_, _, rules)| {
                    let mut own = Vec::new();
                    gather(rules, value, &mut own);
                    own
                });
                let best = gathered.min_by_key(|rules| misfit(rules, value));
                found.extend(best.into_iter().flatten());
            }
            rule => found.push(rule),
        }
    }
}

/// How badly a branch fits an object. It looks one level deep, so nested unions take linear time.
fn misfit(rules: &[&Rule], value: Node<'_>) -> (usize, std::cmp::Reverse<usize>) {
    let mut wrong = 0;
    let mut right = 0;
    for rule in rules.iter().filter(|_| value.is(OBJECT)) {
        let Rule::Members(named, ..) = rule else {
            continue;
        };
        for member in *named {
            match value.get(member.name()) {
                Some(given) if given.is_container() || accepts(member.rules(), given) => right += 1,
                Some(given) if !given.is(NULL) => wrong += 1,
                _ => wrong += usize::from(member.is_required()),
            }
        }
    }
    (wrong, std::cmp::Reverse(right))
}
