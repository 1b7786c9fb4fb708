//! The keys `x-rust-name`, `x-rust-type` and `x-rust-derive`.

use super::expect::{Keys, expect};
use crate::diagnostic::Report;
use crate::model::Derive;
use crate::names::UNUSABLE;
use crate::node::{Entry, Node};
use crate::source::Span;

pub fn name(node: &Node, report: &mut Report) -> Option<String> {
    let name = expect("x-rust-name", "text", node, report, Node::as_str)?;
    let name = name.strip_prefix("r#").unwrap_or(name);
    let is_sound = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_sound || UNUSABLE.contains(&name) {
        report
            .error(node.span, format!("`{name}` cannot be a Rust name"))
            .help("use `snake_case` for a field or a method, `PascalCase` for a type");
        return None;
    }
    Some(name.to_owned())
}

pub fn type_path(node: &Node, report: &mut Report) -> Option<String> {
    const LONGEST: usize = 200;
    let text = expect("x-rust-type", "text", node, report, Node::as_str)?;
    // No braces, quotes or `!`, so that a type cannot hold code.
    let is_plain = text.len() <= LONGEST
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_:<>, ()[];".contains(c));
    if !is_plain || syn::parse_str::<syn::TypePath>(text).is_err() {
        report
            .error(
                node.span,
                format!("`{text}` is not the path of a Rust type"),
            )
            .help("write one such as `uuid::Uuid` or `crate::Money`");
        return None;
    }
    Some(text.trim().to_owned())
}

fn listed(entry: &Entry) -> impl Iterator<Item = &Node> {
    entry
        .node
        .as_list()
        .unwrap_or(std::slice::from_ref(&entry.node))
        .iter()
}

fn as_path(node: &Node) -> Option<&str> {
    node.as_str().filter(|text| text.contains("::"))
}

pub fn derive_paths(entry: &Entry, report: &mut Report) -> Vec<(String, Span)> {
    let paths = listed(entry).filter_map(|node| {
        let path = as_path(node)?;
        let is_sound = path
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_:".contains(c))
            && syn::parse_str::<syn::Path>(path).is_ok();
        if !is_sound {
            report
                .error(node.span, format!("`{path}` is not the path of a derive"))
                .help("write one such as `sqlx::FromRow`");
        }
        is_sound.then(|| (path.to_owned(), node.span))
    });
    paths.collect()
}

pub fn derives(entry: &Entry, report: &mut Report) -> Vec<(Derive, Span)> {
    let own = entry.with(Node::list(
        listed(entry)
            .filter(|node| as_path(node).is_none() && !node.is_null())
            .cloned(),
    ));
    let keys = Keys(vec![("x-rust-derive", &own)]);
    let derives = keys.choices("x-rust-derive", "derive", Derive::ALL, report);
    derives
        .into_iter()
        .map(|derive| (derive, entry.node.span))
        .collect()
}
