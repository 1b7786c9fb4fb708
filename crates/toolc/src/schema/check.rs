//! The verdict on a value. This is the only pass that valid arguments pay for.

use super::{Branch, Member, Pattern, Rule, Rules};
use crate::json::kinds::{ARRAY, NUMBER, OBJECT, STRING};
use crate::json::{Members, Node, first_repeat, is_multiple};

#[inline(always)]
pub(super) fn accepts(rules: Rules, value: Node<'_>) -> bool {
    if broken_length(rules, value).is_some() {
        return false;
    }
    for rule in rules {
        // The most common rules are worth keeping out of the call.
        let is_met = match *rule {
            Rule::Is(kinds) => value.is(kinds),
            Rule::Members(named, patterns, rest) => members_hold(named, patterns, rest, value),
            Rule::Matches(pattern) => matches(pattern, value),
            _ => holds(rule, value),
        };
        if !is_met {
            return false;
        }
    }
    true
}

/// The `maxLength` that a long string breaks. It is looked for first, so that no pattern runs on it.
#[inline(always)]
pub(super) fn broken_length(rules: Rules, value: Node<'_>) -> Option<&'static Rule> {
    #[cold]
    fn search(rules: Rules, value: Node<'_>) -> Option<&'static Rule> {
        rules.iter().find_map(|rule| match rule {
            Rule::MaxLength(_) if !holds(rule, value) => Some(rule),
            Rule::Ref(schema) | Rule::Shared(schema) => search(schema.0, value),
            _ => None,
        })
    }
    if value.is_long_string() {
        search(rules, value)
    } else {
        None
    }
}

pub(super) fn holds(rule: &Rule, value: Node<'_>) -> bool {
    let order = |limit| value.compare(limit);
    let length = || value.as_str().map(|text| text.chars().count() as u64);
    // A character takes one to four bytes, which mostly settles a length without counting.
    let bytes = || {
        (value.kind() == STRING)
            .then(|| value.plain_bytes())
            .flatten()
            .map(|text| text.len() as u64)
    };
    let items = || (value.kind() == ARRAY).then(|| value.items().count() as u64);
    let members = || (value.kind() == OBJECT).then(|| value.members().count() as u64);
    match *rule {
        Rule::Is(kinds) => value.is(kinds),
        Rule::Strings(allowed) => value.as_str().is_some_and(|text| allowed.contains(&&*text)),
        Rule::Values(allowed) => allowed.iter().any(|json| value.equals(json)),
        Rule::Minimum(limit) => order(limit).is_none_or(|order| order.is_ge()),
        Rule::ExclusiveMinimum(limit) => order(limit).is_none_or(|order| order.is_gt()),
        Rule::Maximum(limit) => order(limit).is_none_or(|order| order.is_le()),
        Rule::ExclusiveMaximum(limit) => order(limit).is_none_or(|order| order.is_lt()),
        Rule::MultipleOf(digits, exponent) => {
            value.kind() != NUMBER || is_multiple(value.raw(), digits, exponent)
        }
        Rule::MinLength(limit) => {
            bytes().is_some_and(|bytes| bytes.div_ceil(4) >= limit)
                || length().is_none_or(|length| length >= limit)
        }
        Rule::MaxLength(limit) => {
            bytes().is_some_and(|bytes| bytes <= limit)
                || length().is_none_or(|length| length <= limit)
        }
        Rule::Matches(pattern) => matches(pattern, value),
        Rule::Items(first, rest) => {
            item_rules(first, rest, value).all(|(item, rules)| accepts(rules, item))
        }
        Rule::MinItems(limit) => items().is_none_or(|count| count >= limit),
        Rule::MaxItems(limit) => items().is_none_or(|count| count <= limit),
        Rule::UniqueItems => value.kind() != ARRAY || first_repeat(value).is_none(),
        Rule::Members(named, patterns, rest) => members_hold(named, patterns, rest, value),
        Rule::Requires(key) => value.kind() != OBJECT || value.get(key).is_some(),
        Rule::PropertyNames(rules) => value.members().all(|(key, _)| accepts(rules, key)),
        Rule::MinProperties(limit) => members().is_none_or(|count| count >= limit),
        Rule::MaxProperties(limit) => members().is_none_or(|count| count <= limit),
        Rule::Dependent(key, rules) => value.get(key).is_none() || accepts(rules, value),
        Rule::Ref(schema) => accepts(schema.0, value),
        Rule::Shared(schema) => value.remember(std::ptr::from_ref(schema).addr(), || {
            accepts(schema.0, value)
        }),
        Rule::AnyOf(tag, branches) => matching(tag, branches, value).next().is_some(),
        Rule::OneOf(tag, branches) => matching(tag, branches, value).take(2).count() == 1,
        Rule::Full(schema, pointer) => schema.fault(pointer, value).is_none(),
        Rule::Has(form) => value.kind() != STRING || (form.fits)(&value.text()),
        Rule::Aliases(aliases) => aliases.iter().all(|(alias, _)| value.get(alias).is_none()),
        Rule::Numeral => value.as_number().is_none(),
        Rule::Claims(_) | Rule::Sources(_) => true,
    }
}

#[inline(never)]
fn matches(pattern: &Pattern, value: Node<'_>) -> bool {
    value.kind() != STRING || pattern.is_match(&value.text())
}

/// Keys mostly come in the declared order, and then each needs only one comparison.
fn members_hold(
    named: &[Member],
    patterns: &[(&Pattern, Rules)],
    rest: Rules,
    object: Node<'_>,
) -> bool {
    if object.kind() != OBJECT {
        return true;
    }
    let mut members = object.members();
    let mut unseen = named;
    loop {
        let left = members.clone();
        let Some((key, value)) = members.next() else {
            return !unseen.iter().any(Member::is_required);
        };
        match unseen.split_first() {
            Some((member, later)) if patterns.is_empty() && key.says(member.name()) => {
                if !accepts(member.rules(), value) {
                    return false;
                }
                unseen = later;
            }
            _ => return hold_in_any_order(named, named.len() - unseen.len(), patterns, rest, left),
        }
    }
}

/// The verdict on the `members` that are left, once the first `seen` of the named ones have passed.
#[inline(never)]
fn hold_in_any_order(
    named: &[Member],
    seen: usize,
    patterns: &[(&Pattern, Rules)],
    rest: Rules,
    members: Members<'_>,
) -> bool {
    // Repeated keys are refused before any check, so counting the required ones is enough.
    let mut missing = named[seen..]
        .iter()
        .filter(|member| member.is_required())
        .count();
    let mut expected = seen;
    for (key, value) in members {
        // The member after the last hit is still the likeliest.
        let position = match named.get(expected) {
            Some(member) if key.says(member.name()) => Some(expected),
            _ => named.iter().position(|member| key.says(member.name())),
        };
        if let Some(at) = position {
            expected = at + 1;
            missing = missing.saturating_sub(usize::from(named[at].is_required()));
            if !accepts(named[at].rules(), value) {
                return false;
            }
            if patterns.is_empty() {
                continue;
            }
        }
        if !unnamed_rules(patterns, rest, key, position.is_some())
            .all(|rules| accepts(rules, value))
        {
            return false;
        }
    }
    missing == 0
}

/// The rules that a member gets from the patterns, or from `rest` when nothing else covers it.
pub(super) fn unnamed_rules(
    patterns: &[(&Pattern, Rules)],
    rest: Rules,
    key: Node<'_>,
    is_named: bool,
) -> impl Iterator<Item = Rules> {
    let mut by_pattern = patterns
        .iter()
        .filter(move |(pattern, _)| pattern.is_match(&key.text()))
        .map(|(_, rules)| *rules)
        .peekable();
    let uncovered = !is_named && by_pattern.peek().is_none();
    by_pattern.chain(uncovered.then_some(rest))
}

/// All the rules of a member. `own` is its entry among the named ones.
pub(super) fn member_rules(
    own: Option<&Member>,
    patterns: &[(&Pattern, Rules)],
    rest: Rules,
    key: Node<'_>,
) -> impl Iterator<Item = Rules> {
    let unnamed = unnamed_rules(patterns, rest, key, own.is_some());
    own.map(Member::rules).into_iter().chain(unnamed)
}

/// Each item of an array, with its rules.
pub(super) fn item_rules<'a>(
    first: &'a [Rules],
    rest: Rules,
    value: Node<'a>,
) -> impl Iterator<Item = (Node<'a>, Rules)> {
    let count = if value.kind() == ARRAY { usize::MAX } else { 0 };
    value
        .items()
        .take(count)
        .zip(first.iter().copied().chain(std::iter::repeat(rest)))
}

/// The branches that the value's kind and tag leave open.
pub(super) fn candidates<'a>(
    tag: Option<&str>,
    branches: &'a [Branch],
    value: Node<'a>,
) -> impl Iterator<Item = &'a Branch> + use<'a> {
    let sent = tag.and_then(|key| value.get(key));
    branches.iter().filter(move |Branch(kinds, tag, _)| {
        value.is(*kinds)
            && (value.kind() != OBJECT
                || tag.is_none_or(|json| sent.is_some_and(|sent| sent.equals(json))))
    })
}

pub(super) fn matching<'a>(
    tag: Option<&str>,
    branches: &'a [Branch],
    value: Node<'a>,
) -> impl Iterator<Item = &'a Branch> + use<'a> {
    candidates(tag, branches, value).filter(move |branch| accepts(branch.2, value))
}

#[cfg(feature = "testing")]
impl Rule {
    /// What this rule asks of the member with this name.
    pub(crate) fn for_member(&self, name: &str) -> Vec<Rules> {
        let Self::Members(named, patterns, rest) = self else {
            return Vec::new();
        };
        let own = named
            .iter()
            .find(|member| member.name() == name)
            .map(Member::rules);
        let by_pattern = patterns
            .iter()
            .filter(|(pattern, _)| pattern.is_match(name))
            .map(|(_, rules)| *rules);
        let found: Vec<_> = own.into_iter().chain(by_pattern).collect();
        if found.is_empty() { vec![rest] } else { found }
    }
}
