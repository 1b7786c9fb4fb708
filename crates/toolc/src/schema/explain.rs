//! Says why a value was refused, so that a model can mend it in one try.

use super::check::{broken_length, candidates, holds, item_rules, matching, member_rules};
use super::fault::{MOST_FAULTS, render};
use super::phrases::{describe, enumeration, kind_names, one_of, suggestion};
use super::{Branch, Member, Pattern, Rule, Rules};
use crate::json::kinds::OBJECT;
use crate::json::{Fault, Node, first_repeat, quoted};

/// How many untagged unions deep the closest branch is looked for.
const UNION_DEPTH: usize = 3;

pub(super) fn explain(rules: Rules, value: Node<'_>) -> String {
    let mut faults = Faults::default();
    faults.collect(rules, value);
    render(value, &faults.list)
}

#[derive(Default)]
struct Faults {
    list: Vec<Fault>,
    union_depth: usize,
    /// Schemas, and the values explained under them. Two parts of an `allOf` can lead to the same pair.
    explained: Vec<(usize, u32)>,
}

impl Faults {
    fn is_full(&self) -> bool {
        self.list.len() > MOST_FAULTS
    }

    fn push(&mut self, fault: Fault) {
        if !self.list.contains(&fault) {
            self.list.push(fault);
        }
    }

    fn expected(&mut self, value: Node<'_>, what: &str) {
        self.push(Fault::new(
            value,
            format!("expected {what}, got {}", value.excerpt()),
        ));
    }

    fn missing(&mut self, object: Node<'_>, key: &'static str, what: Option<String>) {
        let text = what.map_or("is required".to_owned(), |what| {
            format!("is required; expected {what}")
        });
        self.push(Fault {
            token: object.index,
            missing: Some(key),
            text,
        });
    }

    fn collect(&mut self, rules: Rules, value: Node<'_>) {
        if let Some(rule) = broken_length(rules, value) {
            return self.broken(rule, value);
        }
        for rule in rules {
            if self.is_full() {
                return;
            }
            if let Rule::Is(kinds) = rule
                && !value.is(*kinds)
            {
                // The value has the wrong type, and the other rules would only restate that.
                return match describe(rules) {
                    Some(what) if *kinds != 0 => self.expected(value, &what),
                    _ => self.push(Fault::new(value, "is not allowed")),
                };
            }
            if !holds(rule, value) {
                self.broken(rule, value);
            }
        }
    }

    fn broken(&mut self, rule: &'static Rule, value: Node<'_>) {
        let counted = |bound: &str, limit: u64, noun: &str, count: usize| {
            let plural = if limit == 1 { "" } else { "s" };
            Fault::new(
                value,
                format!("expected at {bound} {limit} {noun}{plural}, got {count}"),
            )
        };
        match *rule {
            Rule::Is(_) | Rule::Numeral | Rule::Claims(_) | Rule::Sources(_) => {}
            Rule::Has(form) => self.expected(value, form.description),
            Rule::Aliases(aliases) => {
                for (key, _) in value.members() {
                    if let Some((_, name)) = aliases.iter().find(|(alias, _)| key.says(alias)) {
                        self.push(Fault::new(
                            key,
                            format!("is another name for {name:?}; give only {name:?}"),
                        ));
                    }
                }
            }
            Rule::Strings(allowed) => {
                let hint = near_name(value, allowed.iter().copied());
                let allowed = one_of(allowed.iter().map(|text| quoted(text)));
                self.push(Fault::new(
                    value,
                    format!("expected {allowed}, got {}{hint}", value.excerpt()),
                ));
            }
            Rule::Values(allowed) => self.not_among(
                value,
                allowed.iter().map(|json| (*json).to_owned()).collect(),
            ),
            Rule::Minimum(limit) => self.expected(value, &format!("at least {limit}")),
            Rule::ExclusiveMinimum(limit) => self.expected(value, &format!("more than {limit}")),
            Rule::Maximum(limit) => self.expected(value, &format!("at most {limit}")),
            Rule::ExclusiveMaximum(limit) => self.expected(value, &format!("less than {limit}")),
            Rule::MultipleOf(digits, exponent) => {
                let step = format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN);
                self.expected(value, &format!("a multiple of {step}"));
            }
            Rule::MinLength(limit) => self.push(counted(
                "least",
                limit,
                "character",
                value.text().chars().count(),
            )),
            Rule::MaxLength(limit) => self.push(counted(
                "most",
                limit,
                "character",
                value.text().chars().count(),
            )),
            Rule::Matches(pattern) => {
                self.expected(value, &format!("a string that matches {}", pattern.source))
            }
            Rule::Items(first, rest) => {
                item_rules(first, rest, value).for_each(|(item, rules)| self.collect(rules, item))
            }
            Rule::MinItems(limit) => {
                self.push(counted("least", limit, "item", value.items().count()))
            }
            Rule::MaxItems(limit) => {
                self.push(counted("most", limit, "item", value.items().count()))
            }
            Rule::UniqueItems => {
                self.push(Fault::new(
                    first_repeat(value).unwrap_or(value),
                    "repeats an earlier item; items must be unique",
                ));
            }
            Rule::Members(named, patterns, rest) => self.members(named, patterns, rest, value),
            Rule::Requires(key) => self.missing(value, key, None),
            Rule::PropertyNames(rules) => {
                let before = self.list.len();
                for (key, _) in value.members() {
                    self.collect(rules, key);
                }
                for fault in self.list[before..].iter_mut() {
                    fault.text.insert_str(0, "as a key, ");
                }
            }
            Rule::MinProperties(limit) => {
                self.push(counted("least", limit, "key", value.members().count()))
            }
            Rule::MaxProperties(limit) => {
                self.push(counted("most", limit, "key", value.members().count()))
            }
            Rule::Dependent(key, rules) => self.noting(
                rules,
                value,
                &format!(" (because {} is given)", quoted(key)),
            ),
            Rule::Ref(schema) | Rule::Shared(schema) => {
                let pair = (std::ptr::from_ref(schema).addr(), value.index);
                if !self.explained.contains(&pair) {
                    self.explained.push(pair);
                    self.collect(schema.0, value);
                }
            }
            Rule::OneOf(tag, branches) if matching(tag, branches, value).next().is_some() => {
                self.push(Fault::new(
                    value,
                    "fits more than one of the allowed forms, and must fit exactly one",
                ));
            }
            Rule::AnyOf(tag, branches) | Rule::OneOf(tag, branches) => {
                self.union(tag, branches, value)
            }
            Rule::Full(schema, pointer) => self.list.extend(schema.fault(pointer, value)),
        }
    }

    fn noting(&mut self, rules: Rules, value: Node<'_>, note: &str) {
        let before = self.list.len();
        self.collect(rules, value);
        for fault in self.list[before..].iter_mut() {
            fault.text.push_str(note);
        }
    }

    fn not_among(&mut self, value: Node<'_>, allowed: Vec<String>) {
        let strings = allowed
            .iter()
            .filter_map(|json| json.strip_prefix('"')?.strip_suffix('"'));
        let hint = near_name(value, strings);
        self.push(Fault::new(
            value,
            format!(
                "expected {}, got {}{hint}",
                one_of(allowed),
                value.excerpt()
            ),
        ));
    }

    fn members(
        &mut self,
        named: &[Member],
        patterns: &[(&Pattern, Rules)],
        rest: Rules,
        object: Node<'_>,
    ) {
        let absent: Vec<_> = named
            .iter()
            .filter(|member| object.get(member.name()).is_none())
            .collect();
        for member in absent.iter().filter(|member| member.is_required()) {
            self.missing(object, member.name(), describe(member.rules()));
        }
        for (key, value) in object.members() {
            if self.is_full() {
                return;
            }
            let member = named.iter().find(|member| key.says(member.name()));
            for rules in member_rules(member, patterns, rest, key) {
                if member.is_some() || !matches!(rules, [Rule::Is(0)]) {
                    self.collect(rules, value);
                    continue;
                } else if self.list.iter().any(|fault| fault.token == key.index) {
                    continue;
                }
                let mut hint = near_name(key, absent.iter().map(|member| member.name()));
                if hint.is_empty() && !named.is_empty() {
                    hint = format!(
                        "; expected {}",
                        one_of(named.iter().map(|member| quoted(member.name())))
                    );
                }
                self.push(Fault::new(key, format!("unknown key{hint}")));
            }
        }
    }

    fn union(&mut self, tag: Option<&'static str>, branches: &'static [Branch], value: Node<'_>) {
        if let Some(values) = branches
            .iter()
            .map(|branch| enumeration(branch.2))
            .collect::<Option<Vec<_>>>()
        {
            return self.not_among(value, values.concat());
        }
        let open: Vec<_> = candidates(tag, branches, value).collect();
        match (open.as_slice(), tag.filter(|_| value.kind() == OBJECT)) {
            ([only], _) => self.collect(only.2, value),
            ([], Some(key)) => {
                let tags = branches
                    .iter()
                    .filter_map(|branch| branch.1.map(str::to_owned));
                match value.get(key) {
                    Some(sent) => self.not_among(sent, tags.collect()),
                    None => self.missing(value, key, Some(one_of(tags))),
                }
            }
            ([], None) => self.expected(
                value,
                &kind_names(branches.iter().fold(0, |kinds, branch| kinds | branch.0)),
            ),
            (several, _) if self.union_depth < UNION_DEPTH => {
                let note = if self.union_depth == 0 {
                    format!(" (in the closest of {} allowed forms)", several.len())
                } else {
                    String::new()
                };
                let attempts = several.iter().map(|branch| {
                    let mut faults = Faults {
                        union_depth: self.union_depth + 1,
                        ..Faults::default()
                    };
                    faults.noting(branch.2, value, &note);
                    faults.list
                });
                let closest = attempts.min_by_key(Vec::len).unwrap_or_default();
                for fault in closest.into_iter() {
                    self.push(fault);
                }
            }
            _ => self.push(Fault::new(value, "fits none of the allowed forms")),
        }
    }
}

fn near_name<'a>(sent: Node<'_>, mut known: impl Iterator<Item = &'a str>) -> String {
    sent.as_str()
        .map(|sent| suggestion(&sent, &mut known))
        .unwrap_or_default()
}
