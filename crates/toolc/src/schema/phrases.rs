//! The words of fault messages: what a schema expects, and what a value was likely meant to be.

use super::{Rule, Rules};
use crate::json::kinds::{ARRAY, BOOLEAN, FRACTION, INTEGER, NULL, NUMBER, OBJECT, STRING};
use crate::json::quoted;

const LONGEST_LIST: usize = 160;

/// The values that the rules list, as JSON texts.
pub(super) fn enumeration(rules: Rules) -> Option<Vec<String>> {
    rules.iter().find_map(|rule| match rule {
        Rule::Strings(allowed) => Some(allowed.iter().map(|text| quoted(text)).collect()),
        Rule::Values(allowed) => Some(allowed.iter().map(|json| (*json).to_owned()).collect()),
        Rule::Ref(schema) => enumeration(schema.0),
        _ => None,
    })
}

/// What the rules ask for, in a few words.
pub(super) fn describe(rules: Rules) -> Option<String> {
    let form = || {
        rules.iter().find_map(|rule| match rule {
            Rule::Has(form) => Some(form.description.to_owned()),
            _ => None,
        })
    };
    enumeration(rules).map(one_of).or_else(form).or_else(|| {
        rules.iter().find_map(|rule| match rule {
            Rule::Is(kinds) => Some(kind_names(*kinds)),
            Rule::Ref(schema) | Rule::Shared(schema) => describe(schema.0),
            _ => None,
        })
    })
}

pub(super) fn kind_names(kinds: u8) -> String {
    let number = if kinds & FRACTION == 0 {
        (INTEGER, "an integer")
    } else {
        (NUMBER, "a number")
    };
    let names = [
        (STRING, "a string"),
        number,
        (BOOLEAN, "a boolean"),
        (ARRAY, "an array"),
        (OBJECT, "an object"),
        (NULL, "null"),
    ];
    let names: Vec<_> = names
        .iter()
        .filter(|(kind, _)| kinds & kind != 0)
        .map(|(_, name)| *name)
        .collect();
    if names.is_empty() {
        "nothing".to_owned()
    } else {
        names.join(" or ")
    }
}

pub(super) fn one_of(values: impl IntoIterator<Item = String>) -> String {
    let mut values: Vec<_> = values.into_iter().collect();
    let total = values.len();
    let mut length = 0;
    values.retain(|value| {
        let has_room = length < LONGEST_LIST;
        length += value.len() + 2;
        has_room
    });
    match (total, total - values.len()) {
        (0, _) => "nothing".to_owned(),
        (1, _) => values.concat(),
        (_, 0) => format!("one of {}", values.join(", ")),
        (_, more) => format!("one of {} or {more} more", values.join(", ")),
    }
}

/// As in `; did you mean "name"?`, or nothing if none is near.
pub(crate) fn suggestion(sent: &str, known: &mut dyn Iterator<Item = &str>) -> String {
    if sent.len() > 100 {
        return String::new();
    }
    let sent = sent.to_lowercase();
    known
        .map(|name| (strsim::osa_distance(&sent, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= name.chars().count().div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map_or_else(String::new, |(_, name)| {
            format!("; did you mean {}?", quoted(name))
        })
}
