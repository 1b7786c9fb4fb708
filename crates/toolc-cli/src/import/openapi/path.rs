//! An operation's path, as its router spells it, to a route's.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use toolc_build::__private::model::Place;
use toolc_build::__private::{Entry, Node};

use super::arguments::Arguments;
use super::description::Located;
use super::is_set;
use super::parameters::{add, name_of};
use super::schema::Schemas;

const NOT_IN_A_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'\\').add(b'{').add(b'}');

/// The path with the arguments' names in it, and the placements of those that have a style.
pub fn path(
    written: &str,
    declared: &[Located],
    arguments: &mut Arguments,
    schemas: &mut Schemas<'_>,
) -> (String, Vec<Entry>) {
    let declared = Vec::from_iter(
        declared
            .iter()
            .filter(|each| each.node.str("in") == Some("path")),
    );
    let find = |name: &str| declared.iter().copied().find(|each| name_of(each) == name);
    let literal = |text| utf8_percent_encode(text, NOT_IN_A_PATH).to_string();
    // Some descriptions tell two operations apart by a fragment.
    let written = with_braces(written.split('#').next().unwrap_or_default(), &|name| {
        find(name).is_some()
    });
    let mut rest = &*written;
    let mut path = if rest.starts_with('/') { "" } else { "/" }.to_owned();
    let mut placed: Vec<Entry> = Vec::new();
    while let Some((before, inside, after)) = placeholder(rest) {
        // As in `{id:[0-9]+}` and `{parent=racks/*}`.
        let (marked, shape) = inside
            .split_once([':', '='])
            .filter(|_| find(inside).is_none())
            .unwrap_or((inside, ""));
        let name = marked.trim_matches(['+', '*']);
        let undeclared = Located {
            file: 0,
            node: Node::object([("name", name.into()), ("type", "string".into())]),
        };
        let parameter = find(name).or(find(marked)).unwrap_or(&undeclared);
        let entry = match placed
            .iter()
            .position(|entry| *entry.key == *name_of(parameter))
        {
            Some(at) => &placed[at],
            None => placed.push_mut(add(parameter, Place::Path, arguments, schemas)),
        };
        let argument = entry
            .node
            .as_str()
            .or(entry.node.str("field"))
            .unwrap_or(&entry.key);
        let pattern = parameter
            .node
            .get("schema")
            .unwrap_or(&parameter.node)
            .str("pattern");
        let has_segments = name != marked
            || matches!(shape, "path" | ".*" | ".+" | "**")
            || [shape].into_iter().chain(pattern).any(demands_slash)
            || ["x-multi-segment", "allowReserved"]
                .iter()
                .any(|key| is_set(&parameter.node, key));
        path += &format!(
            "{}{{{}{argument}}}",
            literal(before),
            if has_segments { "+" } else { "" }
        );
        rest = after;
    }
    for name in declared
        .iter()
        .map(|each| name_of(each))
        .filter(|name| placed.iter().all(|entry| *entry.key != **name))
    {
        schemas.remark(format!(
            "left out `{name}`, for which the path has no place"
        ));
    }
    placed.retain(|entry| entry.node.is_map());
    (path + &literal(rest), placed)
}

/// Rewrites `:id` and `<int:id>`, where `id` is declared.
fn with_braces(path: &str, is_declared: &dyn Fn(&str) -> bool) -> String {
    let step = |step: &str| {
        if let Some(rest) = step.strip_prefix(':') {
            let (name, after) = rest.split_at(
                rest.find(|c: char| !c.is_alphanumeric() && c != '_')
                    .unwrap_or(rest.len()),
            );
            return is_declared(name)
                .then(|| format!("{{{name}}}{}", after.trim_start_matches('?')));
        }
        let inside = step.strip_prefix('<')?.strip_suffix('>')?;
        let (converter, name) = inside.split_once(':').unwrap_or(("", inside));
        is_declared(name).then(|| format!("{{{name}:{converter}}}"))
    };
    Vec::from_iter(
        path.split('/')
            .map(|each| step(each).unwrap_or_else(|| each.to_owned())),
    )
    .join("/")
}

/// What is before, inside and after the first pair of braces. A pattern inside may have braces too.
fn placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('{')?;
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    Some((before, &rest[..end], &rest[end + 1..]))
}

/// Whether a pattern has a `/` outside of any class, and so names a resource as `racks/a` does.
fn demands_slash(pattern: &str) -> bool {
    let outside = pattern.split('[').enumerate().map(|(at, part)| {
        part.split_once(']')
            .filter(|_| at > 0)
            .map_or(part, |split| split.1)
    });
    outside.collect::<String>().contains('/')
}
