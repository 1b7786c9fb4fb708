//! `database` under `server`, and a tool's `sql`.

use super::expect::{Keys, expect};
use super::{statements, upstream};
use crate::diagnostic::Report;
use crate::loader::Loader;
use crate::model::{Database, PageKey, Source, Sql, Term};
use crate::node::Node;

pub const DATABASE_KEYS: &[&str] = &["url", "connections", "prepare", "set"];
const KEY_KEYS: &[&str] = &["by", "descending", "size"];
/// These would end toolc's own transaction, or outlast it on a pooled connection.
const REFUSED_VERBS: &[&str] = &[
    "begin", "start", "commit", "end", "rollback", "abort", "prepare", "set", "reset", "pragma",
    "attach", "detach", "listen",
];

fn count(keys: &Keys<'_>, key: &str, most: usize, report: &mut Report) -> Option<usize> {
    let node = keys.get(key)?;
    let count = node
        .as_number()
        .and_then(|number| usize::try_from(number.as_i128()?).ok());
    let count = count.filter(|count| (1..=most).contains(count));
    if count.is_none() {
        report.error(
            node.span,
            format!("`{key}` takes a number from 1 to {most}"),
        );
    }
    count
}

pub fn database(node: &Node, report: &mut Report) -> Database {
    let long = Node::object([("url", node.clone())]);
    let keys = Keys::read(
        if node.is_map() { node } else { &long },
        "`database`",
        DATABASE_KEYS,
        report,
    );
    let url = keys
        .get("url")
        .map(|url| upstream::terms("database", url, report))
        .unwrap_or_default();
    if url.is_empty()
        || url
            .iter()
            .any(|term| matches!(term, Term::OptionalVariable(_) | Term::Caller(..)))
    {
        report
            .error(
                node.span,
                "`database` needs one address, which is always there and the same for every caller",
            )
            .help("write `${DATABASE_URL}`, a postgres:// URL, or the path of a SQLite file");
    }
    let set = keys.named("set", report).iter().filter_map(|entry| {
        let source = entry.node.as_str().and_then(Source::parse);
        if source.is_none() {
            report
                .error(
                    entry.node.span,
                    format!("`{}` cannot be set from {}", entry.key, entry.node),
                )
                .help(Source::HELP);
        }
        Some((entry.key.to_string(), source?, entry.node.span))
    });
    Database {
        set: set.collect(),
        url,
        connections: count(&keys, "connections", 1000, report).unwrap_or(10),
        keeps_statements: keys.flag("prepare", report).unwrap_or(false),
    }
}

/// A statement, a `.sql` file, or a list of either.
pub fn sql(keys: &Keys<'_>, loader: &mut Loader<'_>) -> Option<Sql> {
    let entry = keys.entry("sql")?;
    let errors = loader.report.diagnostics.len();
    let mut all = Vec::new();
    for item in entry
        .node
        .as_list()
        .unwrap_or(std::slice::from_ref(&entry.node))
    {
        let text = expect("sql", "text", item, &mut loader.report, Node::as_str)
            .unwrap_or_default()
            .trim();
        let is_file = text.ends_with(".sql") && !text.to_lowercase().contains(" from ");
        let text = if is_file {
            loader.embed_text(text, item.span).unwrap_or_default()
        } else {
            text.to_owned()
        };
        let found = statements::parse(&text).unwrap_or_else(|problem| {
            loader
                .report
                .error(item.span, format!("in this SQL, {problem}"));
            Vec::new()
        });
        for statement in found
            .iter()
            .filter(|statement| REFUSED_VERBS.contains(&&*statement.verb))
        {
            loader
                .report
                .error(item.span, format!("a tool cannot run `{}`", statement.verb))
                .help("its statements are one transaction already, and `set` under `database` makes a setting");
        }
        all.extend(found);
    }
    if all.is_empty() && errors == loader.report.diagnostics.len() {
        loader
            .report
            .error(entry.key_span, "`sql` has no statement");
    }
    Some(Sql {
        span: entry.node.span,
        statements: all,
    })
}

pub fn page_key(node: &Node, report: &mut Report) -> Option<PageKey> {
    let keys = if node.is_map() {
        Keys::read(node, "`page`", KEY_KEYS, report)
    } else {
        Keys(Vec::new())
    };
    let columns = Vec::from_iter(keys.texts("by", report).into_iter().map(|(name, _)| name));
    if columns.is_empty() {
        report
            .error(node.span, "a statement is paged by a key")
            .help("write `page: {by: [id]}`, with columns that together are unique");
        return None;
    }
    Some(PageKey {
        columns,
        is_descending: keys.flag("descending", report).unwrap_or(false),
        size: count(&keys, "size", 100_000, report).unwrap_or(100),
    })
}
