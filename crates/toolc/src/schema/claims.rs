//! Finds strings in an output that break their `format`. The standard lets them pass, and some clients do not.

use super::check::member_rules;
use super::select::{applying, of_item};
use super::{Rule, Rules, Schema};
use crate::json::Node;
use crate::json::kinds::{ARRAY, STRING};

impl Schema {
    /// The path of the first string that breaks its `format`, and the name of that format.
    pub(crate) fn false_claim(&self, root: Node<'_>) -> Option<(String, &'static str)> {
        let (token, format) = search(&[self.0], root)?;
        Some((root.path_to(token), format))
    }
}

fn search(schemas: &[Rules], value: Node<'_>) -> Option<(u32, &'static str)> {
    if schemas.is_empty() {
        return None;
    }
    let rules = applying(schemas, value);
    if value.is(STRING) {
        let broken = rules.iter().find_map(|rule| match rule {
            Rule::Claims(format) if !format.is_match(&value.text()) => Some(format.source),
            _ => None,
        })?;
        // If a union allows other strings, the value may belong to another branch, so it is not reported.
        let is_sure = !schemas.iter().any(|rules| offers_other_strings(rules));
        return is_sure.then_some((value.index, broken));
    }
    if value.is(ARRAY) {
        let mut items = value.items().enumerate();
        return items.find_map(|(position, item)| search(&of_item(&rules, position), item));
    }
    value.members().find_map(|(key, member)| {
        let mut inner = Vec::new();
        for rule in &rules {
            if let Rule::Members(named, patterns, rest) = rule {
                let own = named.iter().find(|member| key.says(member.name()));
                inner.extend(member_rules(own, patterns, rest, key));
            }
        }
        search(&inner, member)
    })
}

fn offers_other_strings(rules: Rules) -> bool {
    rules.iter().any(|rule| match rule {
        Rule::AnyOf(_, branches) | Rule::OneOf(_, branches) => {
            branches
                .iter()
                .filter(|branch| branch.0 & STRING != 0)
                .count()
                > 1
        }
        Rule::Ref(schema) | Rule::Shared(schema) => offers_other_strings(schema.0),
        _ => false,
    })
}
