//! One entry under `tools`.

use super::expect::{Keys, expect};
use super::operation::{OperationEntry, common, definition, guard, map};
use super::{deprecation, paging, route, sql};
use crate::diagnostic::{Report, nearest};
use crate::loader::Loader;
use crate::model::{Kind, Task, Text};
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
    "rate",
    "budget",
    "page",
    "errors",
    "blocking",
    "aliases",
    "scopes",
    "roles",
    "confirm",
    "task",
    "http",
    "sql",
    "pinned",
    "deprecated",
    "examples",
    "x-rust-flat",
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

pub fn read(entry: &Entry, loader: &mut Loader<'_>) -> OperationEntry {
    let keys = Keys::read_advising(
        &entry.node,
        "a tool",
        TOOL_KEYS,
        &mut loader.report,
        |key| {
            nearest(
                key,
                ANNOTATION_KEYS
                    .iter()
                    .copied()
                    .filter(|key| *key != "title"),
            )
            .map(|_| "this goes under `annotations`")
        },
    );
    let sql = sql::sql(&keys, loader);
    let report = &mut loader.report;
    if let Some(other) = keys
        .entry("http")
        .or(keys.entry("blocking"))
        .filter(|_| sql.is_some())
    {
        report.error(
            other.key_span,
            format!("a tool with `sql` has no `{}`", other.key),
        );
    }
    let mut read = common(Kind::Tool, entry, &keys, report);
    let mut meta = map(&keys, "_meta", report);
    let annotations = keys
        .get("annotations")
        .map(|node| annotations(node, &mut meta, report));
    let route = keys
        .entry("http")
        .and_then(|entry| route::read(&entry.node, report));
    let implied = route
        .as_ref()
        .map_or(&[][..], |route| route::hints(&route.method));
    let annotations = with_hints(annotations, implied);
    if let Some(entry) = keys.entry("blocking").filter(|_| route.is_some()) {
        report
            .error(entry.key_span, "a tool with `http` has no handler to block")
            .help("remove `blocking`");
    }
    let own = [
        ("annotations", annotations),
        ("execution", map(&keys, "execution", report)),
        ("_meta", meta),
    ];
    let tool = &mut read.operation;
    tool.definition = definition(entry, &keys, own, report);
    tool.deprecated = keys
        .get("deprecated")
        .and_then(|node| deprecation::read(node, report));
    if let Some(advice) = &tool.deprecated {
        tool.definition = with_notice(&tool.definition, advice);
    }
    let examples = keys.get("examples").and_then(|node| {
        expect(
            "examples",
            "a list of arguments",
            node,
            report,
            Node::as_list,
        )
    });
    tool.examples = examples.unwrap_or_default().to_vec();
    tool.route = route;
    tool.sql = sql;
    tool.rate = keys.rate(report);
    tool.is_pinned = keys.flag("pinned", report).unwrap_or(false);
    tool.aliases = keys.texts("aliases", report);
    tool.confirm = confirm(&keys, report);
    tool.task = keys.get("task").and_then(|node| {
        expect(
            "task",
            "`optional` or `required`",
            node,
            report,
            |node| match node.as_str()? {
                "optional" => Some(Task::Optional),
                "required" => Some(Task::Required),
                _ => None,
            },
        )
    });
    tool.errors = errors(&keys, report);
    if let Some(node) = keys.get("page") {
        paging::read(node, &mut read, report);
    }
    read
}

fn errors(keys: &Keys<'_>, report: &mut Report) -> Vec<(String, Span, Text)> {
    let worded = keys.named("errors", report).iter().filter_map(|entry| {
        let text = expect(&entry.key, "text", &entry.node, report, |node| {
            node.as_str().filter(|text| !text.trim().is_empty())
        })?;
        Some((
            entry.key.to_string(),
            entry.key_span,
            Text::parse(text.trim_end(), entry.node.span, report),
        ))
    });
    worded.collect()
}

fn with_notice(definition: &Node, advice: &str) -> Node {
    let description = deprecation::description(advice, definition.get("description"));
    let mut entries = definition.without(&["description"]).entries().to_vec();
    let place = 1 + usize::from(definition.get("title").is_some());
    entries.insert(place, Entry::new("description", description));
    Node::map(entries)
}

/// Adds the implied hints to a tool's own, unless the tool sets `readOnlyHint` or `destructiveHint` itself.
fn with_hints(own: Option<Node>, implied: &[(&str, bool)]) -> Option<Node> {
    let says = |key| own.as_ref().is_some_and(|own| own.get(key).is_some());
    if says("readOnlyHint") || says("destructiveHint") {
        return own;
    }
    let missing: Vec<_> = implied.iter().filter(|(key, _)| !says(key)).collect();
    missing.into_iter().fold(own, |own, &(key, value)| {
        Some(own.unwrap_or_default().with(key, value))
    })
}

fn confirm(keys: &Keys<'_>, report: &mut Report) -> Option<Text> {
    let node = guard(keys, "confirm", "\"Delete {name}?\"", report)?;
    Some(Text::parse(
        keys.text("confirm", report)?.trim_end(),
        node.span,
        report,
    ))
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
