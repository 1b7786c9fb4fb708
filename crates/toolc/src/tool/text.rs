//! A manifest's text with `{field}` in it. The compiler has split it, so no value is ever scanned.

use std::fmt::Write;

use crate::json::kinds::{ARRAY, NULL, OBJECT, STRING};
use crate::json::{Document, Node};

/// A value in a question is cut at this many characters.
const LONGEST_QUOTE: usize = 120;

#[derive(PartialEq)]
pub enum Part {
    Text(&'static str),
    /// A field's name, and its default as JSON text.
    Field(&'static str, Option<&'static str>),
    /// In a URI, a field that may hold `/`.
    Segments(&'static str),
    /// At the end of a URI, the fields of `{?a,b}`.
    Query(&'static [&'static str]),
}

/// The text, with what `show` appends for each field. It gets `None` for one that is absent.
pub(crate) fn fill(
    parts: &[Part],
    arguments: Node<'_>,
    show: fn(Option<Node<'_>>, &mut String),
) -> String {
    let mut text = String::new();
    for part in parts {
        match *part {
            Part::Text(literal) => text.push_str(literal),
            Part::Segments(name) => show(arguments.get(name), &mut text),
            Part::Query(names) => {
                let given = names.iter().filter_map(|name| {
                    Some((name, arguments.get(name).filter(|value| !value.is(NULL))?))
                });
                for (position, (name, value)) in given.enumerate() {
                    text.extend([if position == 0 { "?" } else { "&" }, name, "="]);
                    show(Some(value), &mut text);
                }
            }
            Part::Field(name, default) => match (arguments.get(name), default) {
                (None, Some(json)) => show(
                    Document::parse_own(json).ok().as_ref().map(Document::root),
                    &mut text,
                ),
                (value, _) => show(value, &mut text),
            },
        }
    }
    text
}

/// Shows text as it is, and any other value as JSON.
pub(crate) fn plain(value: Option<Node<'_>>, out: &mut String) {
    if let Some(value) = value.filter(|value| !value.is(NULL)) {
        out.push_str(&value.as_str().unwrap_or(value.raw().into()));
    }
}

/// Shows a value so that it cannot pass for the question around it: quoted, on one line, and short.
pub(crate) fn quote(value: Option<Node<'_>>, out: &mut String) {
    match value {
        Some(value) => quote_within(value, out.len() + 4 * LONGEST_QUOTE, out),
        None => out.push_str("(none)"),
    }
}

fn quote_within(value: Node<'_>, end: usize, out: &mut String) {
    if value.is_container() {
        let is_object = value.is(OBJECT);
        out.push(if is_object { '{' } else { '[' });
        for (position, item) in value.items().enumerate() {
            let is_value_of_key = is_object && position % 2 == 1;
            out.push_str(if is_value_of_key {
                ": "
            } else if position > 0 {
                ", "
            } else {
                ""
            });
            if out.len() > end {
                let count = value.items().count() / (1 + usize::from(is_object));
                let _ = write!(out, "… of {count} in all");
                break;
            }
            quote_within(item, end, out);
        }
        return out.push(if value.is(ARRAY) { ']' } else { '}' });
    }
    let whole = value.as_str().unwrap_or(value.raw().into());
    let start: String = whole.chars().take(LONGEST_QUOTE).collect();
    // `Debug` escapes quotes, line ends, and the characters that hide or reorder text.
    let _ = if value.is(STRING) {
        write!(out, "{start:?}")
    } else {
        write!(out, "{start}")
    };
    if start.len() < whole.len() {
        out.push('…');
    }
}
