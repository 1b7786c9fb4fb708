//! Finds strings in an output that break their `format`. The standard lets them pass, and some clients do not.

use super::check::{item_rules, member_rules};
use super::select::gather;
use super::{Rule, Rules, Schema};
use crate::json::Node;
use crate::json::kinds::STRING;

impl Schema {
    /// The path of the first such string, and the format.
    pub(crate) fn false_claim(&self, root: Node<'_>) -> Option<(String, &'static str)> {
        let (token, format) = search(&[self.0], root)?;
        Some((root.path_to(token), format))
    }
}

fn search(schemas: &[Rules], value: Node<'_>) -> Option<(u32, &'static str)> {
    let mut rules = Vec::new();
    schemas
        .iter()
        .for_each(|schema| gather(schema, value, &mut rules));
    rules.into_iter().find_map(|rule| match *rule {
        Rule::Claims(format) => {
            // With a union of strings, which branch holds is not worth finding out.
            let is_false = value.is(STRING)
                && !format.is_match(&value.text())
                && !schemas.iter().any(|rules| offers_other_strings(rules));
            is_false.then_some((value.index, format.source))
        }
        Rule::Items(first, rest) => {
            item_rules(first, rest, value).find_map(|(item, rules)| search(&[rules], item))
        }
        Rule::Members(named, patterns, rest) => value.members().find_map(|(key, member)| {
            let own = named.iter().find(|member| key.says(member.name()));
            let inner = member_rules(own, patterns, rest, key);
            search(&inner.collect::<Vec<_>>(), member)
        }),
        _ => None,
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
