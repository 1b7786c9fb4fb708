//! Values as the text of a URL, a header or a form. Each item is escaped before any are joined.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::tables::{Parameter, Place, Style};
use crate::json::kinds::{ARRAY, NULL, OBJECT};
use crate::json::{Fault, Node, Number, Object, Unfit, write_array};

use crate::support::web::ALL_BUT_UNRESERVED;
pub(super) use crate::support::web::escape;
/// What `allowReserved` still escapes. `&`, `#` and `+` stay in the set, since they would change the query.
const NOT_RESERVED: &AsciiSet = &ALL_BUT_UNRESERVED
    .remove(b':')
    .remove(b'/')
    .remove(b'?')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b'=')
    .remove(b'[')
    .remove(b']')
    .remove(b';');
/// What RFC 6265 keeps out of a cookie's value, and the `%` that escapes it.
const NOT_IN_A_COOKIE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b',')
    .add(b';')
    .add(b'\\')
    .add(b'%');

pub(super) type Escape = fn(&str) -> String;
/// Names and values, escaped.
pub(super) type Pairs = Vec<(String, String)>;

/// Refuses a value that cannot be sent where it goes.
pub(super) fn refusal(value: Node<'_>, problem: &str) -> Unfit {
    Unfit(Box::new(Fault::new(value, problem)))
}

/// As RFC 6570's reserved expansion, which leaves an escape such as `%2F` as it is.
fn escape_unless_reserved(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut out = utf8_percent_encode(pieces.next().unwrap_or_default(), NOT_RESERVED).to_string();
    for piece in pieces {
        let is_escape = piece
            .as_bytes()
            .get(..2)
            .is_some_and(|two| two.iter().all(u8::is_ascii_hexdigit));
        out.push_str(if is_escape { "%" } else { "%25" });
        out.extend(utf8_percent_encode(piece, NOT_RESERVED));
    }
    out
}

fn escape_in_cookie(text: &str) -> String {
    utf8_percent_encode(text, NOT_IN_A_COOKIE).to_string()
}

/// Whether a value is left out of a request: null always is,
/// and by RFC 6570 so is an empty list or map that is not sent as JSON.
pub(super) fn is_undefined(how: &Parameter, value: Node<'_>) -> bool {
    value.is(NULL) || how.style != Style::Json && value.is_container() && value.size() == 1
}

/// A string's text, or any other value's JSON.
pub(super) fn text(value: Node<'_>) -> Cow<'_, str> {
    value.as_str().unwrap_or_else(|| json(value).into())
}

/// The value as it was sent, but for `2.0`, which many servers refuse as an integer.
pub(super) fn json(value: Node<'_>) -> String {
    let mut out = String::new();
    write_json(value, &mut out);
    out
}

fn write_json(value: Node<'_>, out: &mut String) {
    if value.is(OBJECT) {
        return Object::write(out, |object| {
            value
                .members()
                .for_each(|(key, inner)| write_json(inner, object.any_key(&key.text())));
        });
    }
    if value.is(ARRAY) {
        return write_array(out, value.items(), |out, item| write_json(item, out));
    }
    match value.as_number() {
        Some(Number::Int(whole)) if whole.unsigned_abs() <= u64::MAX.into() => {
            out.push_str(itoa::Buffer::new().format(whole));
        }
        _ => out.push_str(value.raw()),
    }
}

/// An array's items, an object's keys and values, or the one value. `between` joins a key to its value.
fn items(value: Node<'_>, between: &str, escape: Escape) -> Vec<String> {
    let escaped = |value| escape(&text(value));
    if value.is(OBJECT) {
        let members = value.members().filter(|(_, value)| !value.is(NULL));
        members
            .map(|(key, value)| escaped(key) + between + &escaped(value))
            .collect()
    } else if value.is(ARRAY) {
        value
            .items()
            .filter(|item| !item.is(NULL))
            .map(escaped)
            .collect()
    } else {
        vec![escaped(value)]
    }
}

/// For a path or a header.
pub(super) fn joined(how: &Parameter, value: Node<'_>, escape: Escape) -> String {
    let items = items(value, if how.explodes { "=" } else { "," }, escape);
    let name = how.name;
    match (how.style, how.explodes) {
        (Style::Json, _) => escape(&json(value)),
        (Style::Label, true) => format!(".{}", items.join(".")),
        (Style::Label, false) => format!(".{}", items.join(",")),
        (Style::Matrix, true) if value.is(OBJECT) => format!(";{}", items.join(";")),
        (Style::Matrix, true) => items.iter().map(|item| format!(";{name}={item}")).collect(),
        (Style::Matrix, false) => format!(";{name}={}", items.join(",")),
        (style, _) => items.join(&delimiter(style, escape)),
    }
}

fn delimiter(style: Style, escape: Escape) -> String {
    match style {
        Style::SpaceDelimited => escape(" "),
        Style::PipeDelimited => escape("|"),
        Style::TabDelimited => escape("\t"),
        _ => ",".to_owned(),
    }
}

/// For a query, a cookie or a form.
pub(super) fn add_pairs(
    how: &Parameter,
    name: &str,
    value: Node<'_>,
    escape: Escape,
    pairs: &mut Pairs,
) {
    if is_undefined(how, value) {
        return;
    }
    let escape = if how.style == Style::Cookie {
        str::to_owned
    } else {
        escape
    };
    let escape_value = match how.place {
        _ if how.style == Style::Cookie => escape,
        Place::Cookie => escape_in_cookie,
        _ if how.allows_reserved => escape_unless_reserved,
        _ => escape,
    };
    match how.style {
        Style::Json => pairs.push((escape(name), escape_value(&json(value)))),
        Style::DeepObject if value.is(OBJECT) => {
            for (key, inner) in value.members() {
                add_pairs(
                    how,
                    &format!("{name}[{}]", key.text()),
                    inner,
                    escape,
                    pairs,
                );
            }
        }
        Style::DeepObject if value.is(ARRAY) => {
            for (position, inner) in value.items().enumerate() {
                add_pairs(how, &format!("{name}[{position}]"), inner, escape, pairs);
            }
        }
        _ if how.explodes && value.is(OBJECT) => {
            for (key, inner) in value.members() {
                let values = if inner.is(OBJECT) {
                    vec![escape_value(&json(inner))]
                } else {
                    items(inner, "", escape_value)
                };
                let values = values.into_iter().filter(|_| !inner.is(NULL));
                pairs.extend(values.map(|text| (escape(&key.text()), text)));
            }
        }
        _ if how.explodes => {
            pairs.extend(
                items(value, "", escape_value)
                    .into_iter()
                    .map(|item| (escape(name), item)),
            );
        }
        style => {
            let escape_item = if value.is_container() && how.place != Place::Cookie {
                escape
            } else {
                escape_value
            };
            let joined = items(value, &delimiter(style, escape), escape_item);
            pairs.push((escape(name), joined.join(&delimiter(style, escape))));
        }
    }
}

pub(super) fn join_pairs(pairs: &Pairs, between: &str) -> String {
    let written: Vec<_> = pairs
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    written.join(between)
}
