//! Cuts another system's value down to the fields that a schema declares.

use super::check::{accepts, unnamed_rules};
use super::select::{applying, of_item};
use super::{Member, Rule, Rules, Schema};
use crate::json::kinds::{ARRAY, NULL};
use crate::json::{Node, Object, write_array};

impl Schema {
    /// The value without undeclared keys, and without a null that stands for "absent". It is not checked.
    pub(crate) fn trim(&self, value: Node<'_>) -> String {
        let mut out = String::new();
        trim(&[self.0], value, &mut out);
        out
    }
}

fn trim(schemas: &[Rules], value: Node<'_>, out: &mut String) {
    if !value.is_container() {
        return out.push_str(value.raw());
    }
    let rules = applying(schemas, value);
    if value.is(ARRAY) {
        let items = value.items().enumerate();
        return write_array(out, items, |out, (position, item)| {
            trim(&of_item(&rules, position), item, out)
        });
    }
    Object::write(out, |object| {
        for (key, member) in value.members() {
            if let Some(inner) = kept(&rules, key, member) {
                trim(&inner, member, object.any_key(&key.text()));
            }
        }
    });
}

/// The rules of a member, unless it is dropped.
fn kept(rules: &[&Rule], key: Node<'_>, value: Node<'_>) -> Option<Vec<Rules>> {
    let mut inner = Vec::new();
    let mut is_open = true;
    let mut renamed = None;
    for rule in rules {
        if let Rule::Aliases(aliases) = rule {
            renamed = aliases
                .iter()
                .find(|(alias, _)| key.says(alias))
                .map(|(_, name)| *name);
        }
        let Rule::Members(named, patterns, rest) = rule else {
            continue;
        };
        is_open = false;
        let own = named
            .iter()
            .find(|member| key.says(member.name()) || renamed == Some(member.name()));
        if matches!(own, Some(Member::Optional(_, rules)) if value.is(NULL) && !accepts(rules, value))
        {
            return None;
        }
        inner.extend(own.map(Member::rules));
        // Beside named fields, only a schema that says what the other keys hold keeps them.
        let declares = |rules: &Rules| {
            !matches!(rules, [Rule::Is(0)]) && (named.is_empty() || !rules.is_empty())
        };
        inner.extend(unnamed_rules(patterns, rest, key, own.is_some()).filter(declares));
    }
    (is_open || !inner.is_empty()).then_some(inner)
}
