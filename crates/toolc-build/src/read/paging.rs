//! A tool's `page`.

use super::expect::{Keys, expect};
use super::operation::{Declared, OperationEntry};
use crate::diagnostic::Report;
use crate::model::{CURSOR, PATH_HELP, Paging, Parameter, Place, Way, is_reply_path};
use crate::node::{Entry, Node};
use crate::source::Span;

pub const PAGE_KEYS: &[&str] = &[
    "link", "token", "number", "offset", "next", "in", "first", "items", "total", "more",
];
const WAYS: [&str; 4] = ["link", "token", "number", "offset"];
const PLACES: &[(Place, &str)] = &[
    (Place::Query, "query"),
    (Place::Header, "header"),
    (Place::Body, "body"),
];
const FORMS: &str = "write `page: link`, `page: {token: NAME, next: PATH}`, `page: {number: NAME}` or `page: {offset: NAME}`";
const ABOUT_CURSOR: &str = "The `next_cursor` of the page before, with the same other arguments. Leave it out for the first page.";

/// Reads the key, and adds `cursor` to the tool's input.
pub fn read(node: &Node, tool: &mut OperationEntry, report: &mut Report) {
    if node.as_bool() == Some(false) {
        return;
    }
    let short = |way| Paging {
        span: node.span,
        way,
        parameter: None,
        items: None,
        total: None,
        more: None,
    };
    let paging = match (tool.operation.route.is_some(), node.as_str()) {
        _ if tool.operation.sql.is_some() => {
            super::sql::page_key(node, report).map(|key| short(Way::Key(key)))
        }
        (false, _) if node.as_bool() == Some(true) => Some(short(Way::Handler)),
        (false, _) => {
            report
                .error(node.span, "a tool with a handler makes its own pages")
                .help("write `page: true`, or add `http` or `sql`");
            None
        }
        (true, Some("link")) => Some(short(Way::Link("header:Link".to_owned()))),
        (true, _) if node.is_map() => long_form(node, report),
        (true, _) => {
            report
                .error(node.span, "`page` does not say how the API is paged")
                .help(FORMS);
            None
        }
    };
    if paging.is_some() {
        add_cursor(tool, node.span, report);
        tool.output
            .get_or_insert_with(|| Declared::Fields(Node::from("list[any]").at(node.span)));
    }
    tool.operation.paging = paging;
}

fn long_form(node: &Node, report: &mut Report) -> Option<Paging> {
    let keys = Keys::read(node, "`page`", PAGE_KEYS, report);
    let [key] = WAYS
        .into_iter()
        .filter(|key| keys.get(key).is_some())
        .collect::<Vec<_>>()[..]
    else {
        report
            .error(
                node.span,
                "`page` has exactly one of `link`, `token`, `number` and `offset`",
            )
            .help(FORMS);
        return None;
    };
    for (other, is_useful) in [
        ("next", key == "token"),
        ("first", key == "number"),
        ("in", key != "link"),
    ] {
        if let Some(entry) = keys.entry(other).filter(|_| !is_useful) {
            report.error(
                entry.key_span,
                format!("`{other}` has no meaning beside `{key}`"),
            );
        }
    }
    let first = keys.get("first").and_then(|node| {
        expect("first", "a whole number from 0 up", node, report, |node| {
            u64::try_from(node.as_number()?.as_i128()?).ok()
        })
    });
    let way = match key {
        "link" => Way::Link(path(&keys, "link", report)?),
        "token" if keys.get("next").is_none() => {
            report
                .error(
                    node.span,
                    "`token` needs `next`, which says where the reply has the next token",
                )
                .help(PATH_HELP);
            return None;
        }
        "token" => Way::Token(path(&keys, "next", report)?),
        "number" => Way::Number(first.unwrap_or(1)),
        _ => Way::Offset,
    };
    let place = keys
        .choices("in", "place", PLACES, report)
        .pop()
        .unwrap_or(Place::Query);
    let parameter = keys
        .text(key, report)
        .filter(|_| key != "link")
        .map(|name| Parameter {
            source: CURSOR.to_owned(),
            ..Parameter::new(place, &name, node.span)
        });
    Some(Paging {
        span: node.span,
        way,
        parameter,
        items: path(&keys, "items", report),
        total: path(&keys, "total", report),
        more: path(&keys, "more", report),
    })
}

fn path(keys: &Keys<'_>, key: &str, report: &mut Report) -> Option<String> {
    let text = keys.text(key, report)?;
    if !is_reply_path(&text) {
        report
            .error(
                keys.get(key)?.span,
                format!("`{text}` is no place in a reply"),
            )
            .help(PATH_HELP);
    }
    Some(text)
}

fn add_cursor(tool: &mut OperationEntry, span: Span, report: &mut Report) {
    let mut with_cursor = |fields: &Node, kind: Node| {
        if let Some(own) = fields.entry(CURSOR) {
            report
                .error(own.key_span, "`page` adds the argument `cursor` itself")
                .help("remove this one");
        }
        let entries = [("type", kind), ("description", ABOUT_CURSOR.into())]
            .map(|(key, node)| Entry::new(key, node.at(span)));
        fields.with(CURSOR, Node::map(entries).at(span))
    };
    let no_fields = Node::map([]).at(span);
    tool.input = Some(match tool.input.take() {
        None => Declared::Fields(with_cursor(&no_fields, "str?".into())),
        Some(Declared::Fields(fields)) if fields.is_map() => {
            Declared::Fields(with_cursor(&fields, "str?".into()))
        }
        Some(Declared::Fields(named)) => {
            tool.extends
                .push((named.as_text().unwrap_or_default().to_owned(), named.span));
            Declared::Fields(with_cursor(&no_fields, "str?".into()))
        }
        Some(Declared::Schema(schema)) => {
            let properties = schema.get("properties").unwrap_or(&no_fields);

            Declared::Schema(schema.with("properties", with_cursor(properties, "string".into())))
        }
    });
}
