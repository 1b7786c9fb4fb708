//! Finds the rules that apply to a value which may not pass them, with one branch of each union.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::check::{accepts, candidates, item_rules};
use super::{Branch, Rule, Rules};
use crate::json::Node;
use crate::json::kinds::{ARRAY, NULL, OBJECT};

/// How far below a value its branches are told apart. The bound keeps nested unions linear.
const DEEPEST_LOOK: usize = 3;
const ITEMS_LOOKED_AT: usize = 8;

/// The rules of all the schemas, each once: two parts of an `allOf` can lead to the same ones.
pub(super) fn applying(schemas: &[Rules], value: Node<'_>) -> Vec<&'static Rule> {
    let mut rules = Vec::new();
    for schema in schemas {
        gather(schema, value, DEEPEST_LOOK, &mut rules);
    }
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

fn gather(rules: Rules, value: Node<'_>, depth: usize, found: &mut Vec<&'static Rule>) {
    for rule in rules {
        match rule {
            Rule::Ref(schema) | Rule::Shared(schema) => gather(schema.0, value, depth, found),
            Rule::AnyOf(tag, branches) | Rule::OneOf(tag, branches) => {
                let gathered = candidates(*tag, branches, value).map(|Branch(_, _, rules)| {
                    let mut own = Vec::new();
                    gather(rules, value, depth, &mut own);
                    own
                });
                found.extend(closest(gathered.collect(), value, depth));
            }
            rule => found.push(rule),
        }
    }
}

/// The branch that fits best. The search goes a level deeper only while several branches tie.
fn closest<'a>(mut branches: Vec<Vec<&'a Rule>>, value: Node<'_>, depth: usize) -> Vec<&'a Rule> {
    for depth in 0..=depth {
        if branches.len() < 2 {
            break;
        }
        let score = |rules: &Vec<&Rule>| {
            let mut fit = Fit::default();
            fit.count(rules, value, depth);
            (fit.wrong, Reverse(fit.right))
        };
        let scores: Vec<_> = branches.iter().map(score).collect();
        let best = scores.iter().min();
        let mut scores = scores.iter();
        branches.retain(|_| scores.next() == best);
    }
    branches.into_iter().next().unwrap_or_default()
}

/// How many parts of a value a branch takes, and how many it refuses or misses.
#[derive(Default)]
struct Fit {
    right: usize,
    wrong: usize,
}

impl Fit {
    fn count(&mut self, rules: &[&Rule], value: Node<'_>, depth: usize) {
        let mut aliases: &[_] = &[];
        for rule in rules {
            match rule {
                Rule::Is(kinds) => self.wrong += usize::from(!value.is(*kinds)),
                Rule::Aliases(own) => aliases = own,
                Rule::Items(first, rest) if value.is(ARRAY) => {
                    for (item, rules) in item_rules(first, rest, value).take(ITEMS_LOOKED_AT) {
                        self.count_part(rules, item, depth);
                    }
                }
                Rule::Members(named, ..) if value.is(OBJECT) => {
                    for member in *named {
                        let mut others = aliases.iter().filter(|(_, name)| *name == member.name());
                        let given = value
                            .get(member.name())
                            .or_else(|| others.find_map(|(alias, _)| value.get(alias)));
                        match given
                            .filter(|given| !given.is(NULL) || accepts(member.rules(), *given))
                        {
                            Some(given) => self.count_part(member.rules(), given, depth),
                            None => self.wrong += usize::from(member.is_required()),
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn count_part(&mut self, rules: Rules, part: Node<'_>, depth: usize) {
        if !part.is_container() && !accepts(rules, part) {
            self.wrong += 1;
            return;
        }
        self.right += 1;
        if let Some(depth) = depth.checked_sub(1).filter(|_| part.is_container()) {
            let mut inner = Vec::new();
            gather(rules, part, depth, &mut inner);
            self.count(&inner, part, depth);
        }
    }
}
