//! One entry under `tools`.

use super::expect::{Keys, expect};
use crate::diagnostic::{Report, nearest};
use crate::model::{Operation, Text};
use crate::node::{Entry, Node};
use crate::source::Span;

pub const TOOL_KEYS: &[&str] = &[
    "description",
    "title",
    "annotations",
    "input",
    "inputSchema",
    "output",
    "outputSchema",
    "extends",
    "icons",
    "execution",
    "_meta",
    "group",
    "timeout",
    "blocking",
    "aliases",
    "scopes",
    "confirm",
    "allow",
    "x-rust-name",
];
pub const ANNOTATION_KEYS: &[&str] = &[
    "title",
    "readOnlyHint",
    "destructiveHint",
    "idempotentHint",
    "openWorldHint",
    "maxResultSizeChars",
];

/// An input or output, in the form in which it was written.
pub enum Declared {
    Fields(Node),
    Schema(Node),
}

/// A tool whose schemas are still to be resolved.
pub struct OperationEntry {
    pub operation: Operation,
    pub input: Option<Declared>,
    pub output: Option<Declared>,
    pub extends: Vec<(String, Span)>,
    pub timeout: Option<Option<u64>>,
}

pub fn read(entry: &Entry, report: &mut Report) -> OperationEntry {
    let keys = Keys::read_advising(&entry.node, "a tool", TOOL_KEYS, report, |key| {
        nearest(
            key,
            ANNOTATION_KEYS
                .iter()
                .copied()
                .filter(|key| *key != "title"),
        )
        .map(|_| "this goes under `annotations`")
    });
    if entry.key.is_empty() {
        report.error(entry.key_span, "a tool needs a name");
    }
    let mut meta = map(&keys, "_meta", report);
    let annotations = keys
        .get("annotations")
        .map(|node| annotations(node, &mut meta, report));
    let mut published_text =
        |key| Some(Node::from(keys.text(key, report)?.as_str()).at(keys.get(key)?.span));
    let title = published_text("title");
    let description = published_text("description");
    let published = [
        ("name", Some(Node::from(&*entry.key))),
        ("title", title),
        ("description", description),
        ("annotations", annotations),
        ("icons", icons(&keys, report)),
        ("execution", map(&keys, "execution", report)),
        ("_meta", meta),
    ];
    let operation = Operation {
        name: entry.key.to_string(),
        span: entry.key_span,
        definition: Node::map(
            published
                .into_iter()
                .filter_map(|(key, node)| Some(Entry::new(key, node?))),
        ),
        group: keys.text("group", report),
        blocking: keys.flag("blocking", report).unwrap_or(false),
        aliases: keys.texts("aliases", report),
        scopes: scopes(&keys, report),
        confirm: confirm(&keys, report),
        allow: keys.allowed_lints(report),
        rust_name: keys
            .get("x-rust-name")
            .and_then(|node| super::rust::name(node, report)),
        ..Operation::default()
    };
    let input = declared(&keys, "input", "inputSchema", report);
    let extends = keys.texts("extends", report);
    OperationEntry {
        operation,
        input,
        output: declared(&keys, "output", "outputSchema", report),
        extends,
        timeout: keys.timeout(report),
    }
}

/// A guard that is left blank is an error, since it would guard nothing.
fn guard<'a>(keys: &Keys<'a>, key: &str, example: &str, report: &mut Report) -> Option<&'a Node> {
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

fn scopes(keys: &Keys<'_>, report: &mut Report) -> Vec<String> {
    let mut scopes = Vec::new();
    if guard(keys, "scopes", "[issues:write]", report).is_none() {
        return scopes;
    }
    for (scope, span) in keys.texts("scopes", report) {
        // RFC 6749 allows these, and they can stand in a header.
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

fn confirm(keys: &Keys<'_>, report: &mut Report) -> Option<Text> {
    let node = guard(keys, "confirm", "\"Delete {name}?\"", report)?;
    Some(Text::parse(
        keys.text("confirm", report)?.trim_end(),
        node.span,
        report,
    ))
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

fn map(keys: &Keys<'_>, key: &str, report: &mut Report) -> Option<Node> {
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

fn annotations(node: &Node, meta: &mut Option<Node>, report: &mut Report) -> Node {
    let keys = Keys::read(node, "`annotations`", ANNOTATION_KEYS, report);
    let mut published = Vec::new();
    for &(key, entry) in keys.0.iter().filter(|(_, entry)| !entry.node.is_null()) {
        let value = match key {
            "title" => keys
                .text(key, report)
                .map(|title| Node::from(title.as_str())),
            "maxResultSizeChars" => {
                let size = expect(key, "a positive integer", &entry.node, report, |node| {
                    node.as_number()?.as_i128().filter(|size| *size > 0)
                });
                *meta = size.map(|size| {
                    meta.take()
                        .unwrap_or_default()
                        .with("anthropic/maxResultSizeChars", size)
                });
                None
            }
            _ => keys.flag(key, report).map(Node::from),
        };
        published.extend(value.map(|value| Entry::new(key, value.at(entry.key_span))));
    }
    Node::map(published).at(node.span)
}
