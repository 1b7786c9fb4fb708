//! What `list` and `call` print for a person at a terminal. Into a pipe they print JSON.

use std::fmt::Write;

use crate::json::kinds::OBJECT;
use crate::json::{Document, Node};
use crate::{Block, Outcome, Progress};

/// A result is other people's text, and must not steer the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ")
}

fn indent(value: Node<'_>, level: usize, out: &mut String) {
    if !value.is_container() || value.size() == 1 {
        return out.push_str(value.raw());
    }
    let (open, close) = if value.is(OBJECT) {
        ('{', '}')
    } else {
        ('[', ']')
    };
    let members = value.members().map(|(key, inner)| (Some(key), inner));
    for (place, (key, inner)) in members
        .chain(value.items().map(|item| (None, item)))
        .enumerate()
    {
        let _ = write!(
            out,
            "{}\n{}",
            if place == 0 { open } else { ',' },
            "  ".repeat(level + 1)
        );
        if let Some(key) = key {
            let _ = write!(out, "{}: ", key.raw());
        }
        indent(inner, level + 1, out);
    }
    let _ = write!(out, "\n{}{close}", "  ".repeat(level));
}

pub(super) fn result(outcome: &Outcome) -> String {
    let mut out = String::from(if outcome.is_error() { "error: " } else { "" });
    for block in outcome.blocks() {
        match block {
            Block::Text { text } => match Document::parse_own(text) {
                Ok(json) => indent(json.root(), 0, &mut out),
                Err(_) => out.push_str(text),
            },
            _ => out.push_str("[a block that is not text; pipe the output to get it]"),
        }
        out.push('\n');
    }
    printable(out.trim_end())
}

fn text_of(object: Node<'_>, key: &str) -> String {
    object
        .get(key)
        .map(|value| value.as_str().unwrap_or(value.raw().into()).into_owned())
        .unwrap_or_default()
}

fn table(rows: &[[String; 3]], out: &mut String) {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or_default()
    };
    let (first, second) = (width(0), width(1));
    for [name, kind, about] in rows {
        let line = format!(
            "  {name:first$}  {kind:second$}  {}",
            about.lines().next().unwrap_or_default()
        );
        let _ = writeln!(out, "{}", line.trim_end());
    }
}

/// `lists` is what `list` prints into a pipe.
pub(super) fn lists(lists: &str) -> Option<String> {
    let (document, mut out) = (Document::parse_own(lists).ok()?, String::new());
    for (heading, list) in document.root().members() {
        let row = |item: Node<'_>| {
            let reads = item
                .get("annotations")
                .and_then(|hints| hints.get("readOnlyHint")?.as_bool())
                == Some(true);
            let kind = match (heading.says("tools"), reads) {
                (true, true) => "reads".to_owned(),
                (true, false) => "writes".to_owned(),
                _ => text_of(item, "uri") + &text_of(item, "uriTemplate"),
            };
            [text_of(item, "name"), kind, text_of(item, "description")]
        };
        let _ = writeln!(
            out,
            "{}:",
            heading
                .text()
                .replace("resourceTemplates", "resource templates")
        );
        table(&Vec::from_iter(list.items().map(row)), &mut out);
    }
    Some(printable(out.trim_end()))
}

/// A tool's description and arguments, from its definition.
pub(super) fn usage(definition: &str) -> Option<String> {
    let document = Document::parse_own(definition).ok()?;
    let (tool, schema) = (document.root(), document.root().get("inputSchema")?);
    let row = |(name, field): (Node<'_>, Node<'_>)| {
        let is_required = schema
            .get("required")
            .is_some_and(|names| names.items().any(|known| known.says(&name.text())));
        let key = ["enum", "format"]
            .into_iter()
            .find(|key| field.get(key).is_some());
        let mut kind = text_of(field, key.unwrap_or("type"));
        kind += if kind.is_empty() { "JSON" } else { "" };
        let _ = match field.get("default") {
            Some(default) => write!(kind, ", {} by default", default.raw()),
            None => write!(kind, "{}", if is_required { ", required" } else { "" }),
        };
        [
            name.text().into_owned(),
            kind,
            text_of(field, "description"),
        ]
    };
    let rows = Vec::from_iter(
        schema
            .get("properties")
            .into_iter()
            .flat_map(Node::members)
            .map(row),
    );
    let operands = if rows.is_empty() {
        ""
    } else {
        " [KEY=VALUE... | JSON]\n\nArguments:"
    };
    let mut out = format!(
        "{}\n\nUsage: call {}{operands}\n",
        text_of(tool, "description"),
        text_of(tool, "name")
    );
    table(&rows, &mut out);
    Some(printable(out.trim()))
}

pub(super) fn progress(report: &Progress) -> String {
    // Rust's own formatting of floats would add to every server's size.
    let number = |value: f64| {
        zmij::Buffer::new()
            .format(value)
            .trim_end_matches(".0")
            .to_owned()
    };
    let total = report
        .total
        .map(|total| format!(" of {}", number(total)))
        .unwrap_or_default();
    printable(&format!(
        "[{}{total}] {}\n",
        number(report.done),
        report.message.as_deref().unwrap_or_default()
    ))
}
