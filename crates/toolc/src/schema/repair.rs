//! Rewrites a refused value to its one lossless reading, if it has one.
//!
//! The result is only a proposal: it is parsed and checked like any other message.

use super::check::{accepts, broken_length, candidates, holds, item_rules, member_rules};
use super::fault::ambiguity;
use super::{Branch, Member, Pattern, Rule, Rules};
use crate::json::kinds::{ARRAY, INTEGER, NULL, OBJECT, STRING};
use crate::json::{Document, Node, quoted};

/// Arguments with more values than this are not repaired, which bounds the memory used.
const MOST_VALUES: usize = 100_000;
/// The values and 64-byte runs of text that one repair may look at, which bounds its time.
const FUEL: usize = 2_000_000;

/// How far a repair may go.
#[derive(Clone, Copy)]
pub(crate) struct Repair {
    pub max_depth: usize,
    pub level: Level,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Level {
    /// Only renames aliases to their fields' own names.
    Aliases,
    Lossless,
    /// Also reads a blank as an absent field, and a whole number as its digits.
    Loose,
}

pub(super) fn repair(rules: Rules, value: Node<'_>, how: Repair) -> Option<String> {
    let mut repairer = Repairer {
        fuel: FUEL,
        depth_left: how.max_depth,
        level: how.level,
    };
    // A repair that ran out of fuel is dropped, since a union may have had a second reading that it missed.
    repairer.value(rules, value).filter(|_| repairer.fuel > 0)
}

/// Whether the value has the required keys. No repair adds a key, so a branch that needs one more is not searched.
fn has_required_keys(rules: Rules, value: Node<'_>) -> bool {
    !value.is(OBJECT)
        || rules.iter().any(|rule| matches!(rule, Rule::Aliases(_)))
        || rules.iter().all(|rule| match rule {
            Rule::Members(named, ..) => named
                .iter()
                .all(|member| !member.is_required() || value.get(member.name()).is_some()),
            Rule::Ref(schema) | Rule::Shared(schema) => has_required_keys(schema.0, value),
            _ => true,
        })
}

/// The object with its aliases renamed. If a field is also given under another name, its alias stays, and is refused.
fn renamed(aliases: &[(&str, &'static str)], object: Node<'_>) -> Option<String> {
    let mut given = Vec::new();
    let mut members = Vec::new();
    for (key, value) in object.members() {
        let name = aliases
            .iter()
            .find(|(alias, _)| key.says(alias))
            .map(|(_, name)| *name);
        let name = name.filter(|name| object.get(name).is_none() && !given.contains(name));
        given.extend(name);
        members.push(format!(
            "{}:{}",
            name.map_or(key.raw().to_owned(), quoted),
            value.raw()
        ));
    }
    (!given.is_empty()).then(|| format!("{{{}}}", members.join(",")))
}

/// Whether a value is `""` or `"null"`, which clients that fill in every field send for an absent one.
fn is_blank(value: Node<'_>) -> bool {
    value.is(STRING) && (value.says("") || value.says("null"))
}

fn is_digits(value: Node<'_>) -> bool {
    value.is(INTEGER) && !value.is_complex()
}

struct Repairer {
    fuel: usize,
    depth_left: usize,
    level: Level,
}

/// Each method gives the value's new text, or `None` to leave it as it is.
impl Repairer {
    fn value(&mut self, rules: Rules, value: Node<'_>) -> Option<String> {
        self.fuel = self
            .fuel
            .saturating_sub(value.size() + value.raw().len() / 64);
        if self.fuel == 0 || value.size() > MOST_VALUES {
            return None;
        }
        let is_too_long = broken_length(rules, value).is_some();
        let (position, text) = rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| is_too_long || !holds(rule, value))
            .find_map(|(position, rule)| Some((position, self.rule(rule, value)?)))?;
        // The later rules see the new value, so JSON text is repaired inside as well.
        let document = Document::parse(&text, self.depth_left).ok()?;
        self.value(&rules[position + 1..], document.root())
            .or(Some(text))
    }

    fn inside(&mut self, rules: Rules, value: Node<'_>) -> Option<String> {
        self.depth_left = self.depth_left.checked_sub(1)?;
        let text = self.value(rules, value);
        self.depth_left += 1;
        text
    }

    fn rule(&mut self, rule: &'static Rule, value: Node<'_>) -> Option<String> {
        match *rule {
            Rule::Aliases(aliases) => renamed(aliases, value),
            Rule::Numeral => value.as_number().map(|_| quoted(value.raw())),
            Rule::Is(_) | Rule::Values(_) if self.level == Level::Aliases => None,
            Rule::Is(kinds)
                if self.level == Level::Loose && kinds & STRING != 0 && is_digits(value) =>
            {
                Some(quoted(value.raw()))
            }
            Rule::Is(kinds) => self.unquoted(value, |inner| inner.is(kinds)),
            Rule::Values(_) => self.unquoted(value, |inner| holds(rule, inner)),
            Rule::Items(first, rest) => {
                let items = item_rules(first, rest, value)
                    .map(|(item, rules)| (item, self.inside(rules, item)));
                let items: Vec<_> = items.collect();
                items.iter().any(|(_, text)| text.is_some()).then(|| {
                    let texts: Vec<_> = items
                        .iter()
                        .map(|(item, text)| text.as_deref().unwrap_or(item.raw()))
                        .collect();
                    format!("[{}]", texts.join(","))
                })
            }
            Rule::Members(named, patterns, rest) => self.members(named, patterns, rest, value),
            Rule::Dependent(_, rules) => self.value(rules, value),
            Rule::Ref(schema) | Rule::Shared(schema) => self.value(schema.0, value),
            Rule::AnyOf(tag, branches) | Rule::OneOf(tag, branches) => {
                self.union(tag, branches, value)
            }
            _ => None,
        }
    }

    /// The number, boolean, array or object that a string spells out exactly.
    fn unquoted(&self, value: Node<'_>, fits: impl FnOnce(Node<'_>) -> bool) -> Option<String> {
        let text = value.as_str()?;
        let document = Document::parse(&text, self.depth_left).ok()?;
        let inner = document.root();
        let is_exact = inner.is(ARRAY | OBJECT) || inner.raw().len() == text.len();
        let is_candidate = is_exact && !inner.is(STRING | NULL) && inner.size() <= MOST_VALUES;
        // The checks rely on there being no repeated key.
        (is_candidate && ambiguity(inner).is_none() && fits(inner)).then(|| inner.raw().to_owned())
    }

    fn members(
        &mut self,
        named: &[Member],
        patterns: &[(&Pattern, Rules)],
        rest: Rules,
        object: Node<'_>,
    ) -> Option<String> {
        let mut members = Vec::new();
        let mut changed = false;
        for (key, value) in object.members() {
            let member = named.iter().find(|member| key.says(member.name()));
            if let Some(Member::Optional(_, rules)) = member
                && self.level != Level::Aliases
                && (value.is(NULL) || self.level == Level::Loose && is_blank(value))
                && !accepts(rules, value)
            {
                changed = true;
                continue;
            }
            let mut rules = member_rules(member, patterns, rest, key);
            let text = rules.find_map(|rules| self.inside(rules, value));
            changed |= text.is_some();
            members.push(format!(
                "{}:{}",
                key.raw(),
                text.as_deref().unwrap_or(value.raw())
            ));
        }
        changed.then(|| format!("{{{}}}", members.join(",")))
    }

    fn union(
        &mut self,
        tag: Option<&str>,
        branches: &'static [Branch],
        value: Node<'_>,
    ) -> Option<String> {
        if branches.iter().any(|branch| accepts(branch.2, value)) {
            return None;
        }
        let open: Vec<_> = candidates(tag, branches, value).collect();
        // With one branch in question, a partial repair still makes the faults clearer.
        if let ([only], true) = (open.as_slice(), value.is_container()) {
            return self.value(only.2, value);
        }
        let mut reading: Option<String> = None;
        for Branch(_, _, rules) in branches
            .iter()
            .filter(|branch| has_required_keys(branch.2, value))
        {
            let Some(text) = self.value(rules, value) else {
                continue;
            };
            let document = Document::parse(&text, self.depth_left).ok()?;
            if !accepts(rules, document.root()) {
                continue;
            }
            if reading.as_ref().is_some_and(|other| *other != text) {
                return None;
            }
            reading = Some(text);
        }
        reading
    }
}
