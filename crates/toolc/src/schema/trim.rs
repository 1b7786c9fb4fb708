//! Cuts another system's value down to the fields that a schema declares.

use std::borrow::Cow;

use super::check::{accepts, unnamed_rules};
use super::select::{applying, of_item};
use super::{Member, Rule, Rules, Schema};
use crate::json::kinds::{ARRAY, NULL};
use crate::json::{Document, Node, Object, quoted, write_array};

/// The headers of the reply that a value came in.
type Headers<'a> = &'a [(String, String)];

impl Schema {
    /// The value without undeclared keys, and without a null that stands for "absent". It is not checked.
    pub(crate) fn trim(&self, value: Node<'_>) -> String {
        self.trim_reply(value, &[])
    }

    pub(crate) fn trim_reply(&self, value: Node<'_>, headers: Headers<'_>) -> String {
        let mut out = String::new();
        trim(&[self.0], value, headers, &mut out);
        out
    }
}

fn trim(schemas: &[Rules], value: Node<'_>, headers: Headers<'_>, out: &mut String) {
    if !value.is_container() {
        return out.push_str(value.raw());
    }
    let rules = applying(schemas, value);
    if value.is(ARRAY) {
        let items = value.items().enumerate();
        return write_array(out, items, |out, (position, item)| {
            trim(&of_item(&rules, position), item, headers, out)
        });
    }
    let sources = rules.iter().flat_map(|rule| match rule {
        Rule::Sources(sources) => *sources,
        _ => &[],
    });
    let moved = sources.clone().next().map(|_| {
        Object::text(|moved| {
            for (position, (field, path)) in sources.clone().enumerate() {
                // Two parts of an `allOf` may have the same field.
                if sources
                    .clone()
                    .take(position)
                    .all(|earlier| earlier.0 != *field)
                {
                    moved.named(
                        field,
                        &source(&rules, field, path, value, headers).unwrap_or("null".into()),
                    );
                }
            }
        })
    });
    let moved = moved
        .as_deref()
        .and_then(|json| Document::parse_own(json).ok());
    let own = value
        .members()
        .filter(|(key, _)| !sources.clone().any(|(field, _)| key.says(field)));
    Object::write(out, |object| {
        for (key, member) in own.chain(moved.iter().flat_map(|moved| moved.root().members())) {
            if let Some(inner) = kept(&rules, key, member) {
                trim(&inner, member, headers, object.any_key(&key.text()));
            }
        }
    });
}

/// What a field's `from` finds, as JSON text. A header is text, unless the field takes no such text.
fn source<'a>(
    rules: &[&Rule],
    field: &str,
    path: &str,
    object: Node<'a>,
    headers: Headers<'a>,
) -> Option<Cow<'a, str>> {
    let Some(name) = path.strip_prefix("header:") else {
        return object.select(path);
    };
    let (_, text) = headers
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(name))?;
    let mut members = rules.iter().flat_map(|rule| match rule {
        Rule::Members(named, ..) => *named,
        _ => &[],
    });
    let wanted = members.find(|member| member.name() == field)?.rules();
    let is_taken =
        |json: &str| Document::parse_own(json).is_ok_and(|value| accepts(wanted, value.root()));
    let as_text = quoted(text);
    Some(if !is_taken(&as_text) && is_taken(text) {
        text.into()
    } else {
        as_text.into()
    })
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
        // In an object with named fields, other keys are kept only if the schema says what they hold.
        let declares = |rules: &Rules| {
            !matches!(rules, [Rule::Is(0)]) && (named.is_empty() || !rules.is_empty())
        };
        inner.extend(unnamed_rules(patterns, rest, key, own.is_some()).filter(declares));
    }
    (is_open || !inner.is_empty()).then_some(inner)
}
