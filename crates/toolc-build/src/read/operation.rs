//! The keys that tools, resources and prompts share.

use super::expect::{Keys, expect};
use crate::diagnostic::Report;
use crate::model::{Helper, Kind, Operation, Role};
use crate::node::{Entry, Node};
use crate::source::Span;

/// An input or output, in the form in which it was written.
pub enum Declared {
    Fields(Node),
    Schema(Node),
}

/// An operation whose schemas are still to be resolved.
pub struct OperationEntry {
    pub operation: Operation,
    pub input: Option<Declared>,
    pub output: Option<Declared>,
    pub extends: Vec<(String, Span)>,
    // These replace the server's defaults.
    pub timeout: Option<Option<u64>>,
    pub budget: Option<Option<u64>>,
    pub blocking: Option<bool>,
    pub is_flat: Option<bool>,
}

/// Reads the keys that every kind has. A key that its kind lacks has been reported, and is absent.
pub fn common(kind: Kind, entry: &Entry, keys: &Keys<'_>, report: &mut Report) -> OperationEntry {
    if entry.key.is_empty() {
        report.error(entry.key_span, format!("a {} needs a name", kind.noun()));
    }
    let operation = Operation {
        kind,
        name: entry.key.to_string(),
        span: entry.key_span,
        group: keys.text("group", report),
        scopes: scopes(keys, "scopes", report),
        roles: roles(keys, report),
        allow: keys.allowed_lints(report),
        rust_name: keys
            .get("x-rust-name")
            .and_then(|node| super::rust::name(node, report)),
        ..Operation::default()
    };
    OperationEntry {
        operation,
        input: declared(keys, "input", "inputSchema", report),
        output: declared(keys, "output", "outputSchema", report),
        extends: keys.texts("extends", report),
        timeout: keys.timeout(report),
        budget: keys.budget(report),
        blocking: keys.flag("blocking", report),
        is_flat: keys.flag("x-rust-flat", report),
    }
}

/// What is published of it: its name, title and description, then `own`, with `icons` after any `annotations`.
pub fn definition<const N: usize>(
    entry: &Entry,
    keys: &Keys<'_>,
    own: [(&str, Option<Node>); N],
    report: &mut Report,
) -> Node {
    let mut text = |key| {
        (
            key,
            keys.text(key, report)
                .zip(keys.get(key))
                .map(|(text, node)| Node::from(&*text).at(node.span)),
        )
    };
    let mut published = vec![
        ("name", Some(Node::from(&*entry.key))),
        text("title"),
        text("description"),
    ];
    published.extend(own);
    let place = published
        .iter()
        .position(|entry| entry.0 == "annotations")
        .map_or(published.len(), |at| at + 1);
    published.insert(place, ("icons", icons(keys, report)));
    Node::map(
        published
            .into_iter()
            .filter_map(|(key, node)| Some(Entry::new(key, node?))),
    )
}

/// Takes `complete` out of the input's own fields, and adds a method for each that has it.
pub fn completed_fields(read: &mut OperationEntry, report: &mut Report) {
    let Some(Declared::Fields(input)) = &mut read.input else {
        return;
    };
    let mut fields = input.entries().to_vec();
    for field in &mut fields {
        let Some(flag) = field.node.get("complete") else {
            continue;
        };
        if expect("complete", "true or false", flag, report, Node::as_bool) == Some(true) {
            read.operation.helpers.push(Helper {
                role: Role::Complete(field.key.to_string()),
                method: String::new(),
            });
        }
        field.node = field.node.without(&["complete"]);
    }
    if input.is_map() {
        *input = Node::map(fields).at(input.span);
    }
}

/// A guard that is left blank is an error, since it would guard nothing.
pub fn guard<'a>(
    keys: &Keys<'a>,
    key: &str,
    example: &str,
    report: &mut Report,
) -> Option<&'a Node> {
    let entry = keys.entry(key)?;
    let is_blank = entry.node.is_null()
        || entry
            .node
            .as_str()
            .is_some_and(|text| text.trim().is_empty());
    if is_blank || entry.node.as_bool().is_some() || entry.node.is_map() {
        report
            .error(
                entry.key_span,
                format!(
                    "`{key}` cannot be {}",
                    if is_blank {
                        "empty"
                    } else {
                        entry.node.describe()
                    }
                ),
            )
            .help(format!("write it as in `{key}: {example}`, or remove it"));
        return None;
    }
    Some(&entry.node)
}

fn roles(keys: &Keys<'_>, report: &mut Report) -> Vec<String> {
    let Some(node) = guard(keys, "roles", "[writers]", report) else {
        return Vec::new();
    };
    let roles: Vec<_> = keys
        .texts("roles", report)
        .into_iter()
        .map(|(role, _)| role)
        .collect();
    if node.as_list().is_some_and(<[_]>::is_empty)
        || roles.iter().any(|role| role.trim().is_empty())
    {
        report
            .error(
                node.span,
                "`roles` names at least one role, and no blank one",
            )
            .help("remove `roles` to let every caller in");
    }
    roles
}

pub fn scopes(keys: &Keys<'_>, key: &str, report: &mut Report) -> Vec<String> {
    let mut scopes = Vec::new();
    if guard(keys, key, "[issues:write]", report).is_none() {
        return scopes;
    }
    for (scope, span) in keys.texts(key, report) {
        // RFC 6749 allows these characters in a scope, and they can stand in a header.
        let is_allowed = |c: char| c.is_ascii_graphic() && !"\"\\".contains(c);
        if scope.is_empty() || !scope.chars().all(is_allowed) {
            report
                .error(span, format!("{scope:?} cannot be a scope"))
                .help("use ASCII with no spaces, quotes or backslashes; list several as `[a, b]`");
        } else if !scopes.contains(&scope) {
            scopes.push(scope);
        }
    }
    scopes
}

fn declared(keys: &Keys<'_>, fields: &str, schema: &str, report: &mut Report) -> Option<Declared> {
    if let (Some(_), Some(second)) = (keys.get(fields), keys.get(schema)) {
        report
            .error(
                second.span,
                format!("a tool has `{fields}` or `{fields}_schema`, not both"),
            )
            .help("remove one of them");
    }
    keys.get(fields)
        .cloned()
        .map(Declared::Fields)
        .or_else(|| keys.get(schema).cloned().map(Declared::Schema))
}

pub fn map(keys: &Keys<'_>, key: &str, report: &mut Report) -> Option<Node> {
    expect(key, "a map", keys.get(key)?, report, |node| {
        node.is_map().then(|| node.clone())
    })
}

fn icons(keys: &Keys<'_>, report: &mut Report) -> Option<Node> {
    let is_sound = |node: &Node| {
        node.as_list()
            .is_some_and(|icons| icons.iter().all(|icon| icon.str("src").is_some()))
    };
    expect(
        "icons",
        "a list of maps that each have `src`",
        keys.get("icons")?,
        report,
        |node| is_sound(node).then(|| node.clone()),
    )
}
