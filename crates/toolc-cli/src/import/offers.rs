//! A server's resources and prompts, to a manifest. Each gets a handler, since lists hold no contents.

use std::collections::HashSet;

use toolc_build::__private::model::{Piece, Text};
use toolc_build::__private::{Entry, Node, Report};

use super::fresh;
use crate::output::note;

pub fn add(mut manifest: Node, lists: &Node) -> Node {
    let templates: Vec<_> = lists
        .items_of("resourceTemplates")
        .iter()
        .filter_map(template)
        .collect();
    // A template's own resources are data, which `list: true` would give.
    let is_instance = |uri: &str| {
        templates.iter().any(|(_, template)| {
            let pattern = template.str("uri").unwrap_or_default();
            let pattern = Text::parse(pattern, template.span, &mut Report::default());
            !pattern.before_fields().ends_with("//") && fits(&pattern.pieces, uri)
        })
    };
    let fixed = lists.items_of("resources").iter().filter_map(|resource| {
        let uri = resource.str("uri")?;
        if is_instance(uri) {
            note(format_args!(
                "warning: left out {uri:?}, which a template covers"
            ));
            return None;
        }
        Some((
            resource.str("name")?,
            copied(resource, Node::object([("uri", uri.into())])),
        ))
    });
    let resources: Vec<_> = fixed.collect();
    let prompts = lists
        .items_of("prompts")
        .iter()
        .filter_map(prompt)
        .collect();
    for (key, items) in [
        ("resources", [resources, templates].concat()),
        ("prompts", prompts),
    ] {
        if !items.is_empty() {
            manifest = manifest.with(key, named(items));
        }
    }
    manifest
}

/// Only a resource's URI has to be unique, so a name that repeats gets a number.
fn named(items: Vec<(&str, Node)>) -> Node {
    let mut taken = HashSet::new();
    Node::map(
        items.into_iter().map(|(name, item)| {
            Entry::new(&fresh(name, |name| taken.insert(name.to_owned())), item)
        }),
    )
}

/// Each variable ends where the text after it is first found, and only `{+name}` spans segments.
fn fits(pieces: &[Piece], uri: &str) -> bool {
    let takes = |name: &str, value: &str| {
        !value.is_empty() && (name.starts_with('+') || !value.contains('/'))
    };
    match pieces {
        [] => uri.is_empty(),
        [Piece::Field(name), ..] if name.starts_with('?') => uri.is_empty() || uri.starts_with('?'),
        [Piece::Literal(text), rest @ ..] => uri
            .strip_prefix(text)
            .is_some_and(|after| fits(rest, after)),
        [Piece::Field(name), Piece::Literal(text), rest @ ..] => uri
            .split_once(text)
            .is_some_and(|(value, after)| takes(name, value) && fits(rest, after)),
        [Piece::Field(name), ..] => takes(name, uri),
    }
}

fn copied(definition: &Node, start: Node) -> Node {
    let keys = [
        "title",
        "description",
        "mimeType",
        "annotations",
        "icons",
        "_meta",
    ];
    let given = keys
        .iter()
        .filter_map(|key| definition.entry(key))
        .filter(|entry| !entry.node.is_null());
    Node::map(start.entries().iter().chain(given).cloned())
}

fn with_input(item: Node, fields: Vec<Entry>) -> Node {
    if fields.is_empty() {
        item
    } else {
        item.with("input", Node::map(fields))
    }
}

fn template(definition: &Node) -> Option<(&str, Node)> {
    let uri = definition.str("uriTemplate")?;
    let text = Text::parse(uri, definition.span, &mut Report::default());
    let names: Vec<_> = text.variables().collect();
    if !names
        .concat()
        .chars()
        .all(|c| c.is_alphanumeric() || "_-".contains(c))
    {
        note(format_args!(
            "warning: left out {uri:?}: toolc reads only {{name}}, {{+name}} and {{?name}} in a template"
        ));
        return None;
    }
    let in_query = text
        .fields()
        .filter_map(|names| names.strip_prefix('?'))
        .flat_map(|names| names.split(','));
    let kind = |name: &str| {
        if in_query.clone().any(|key| key == name) {
            "str?"
        } else {
            "str"
        }
    };
    let fields = names
        .iter()
        .map(|name| Entry::new(name, kind(name)))
        .collect();
    Some((
        definition.str("name")?,
        with_input(
            copied(definition, Node::object([("uri", uri.into())])),
            fields,
        ),
    ))
}

fn prompt(definition: &Node) -> Option<(&str, Node)> {
    let field = |argument: &Node| {
        let is_required = argument.get("required").and_then(Node::as_bool) == Some(true);
        let kind = Node::from(if is_required { "str" } else { "str?" });
        let field = match argument.str("description") {
            Some(description) => {
                Node::object([("type", kind), ("description", description.into())])
            }
            None => kind,
        };
        Some(Entry::new(argument.str("name")?, field))
    };
    let fields = definition
        .items_of("arguments")
        .iter()
        .filter_map(field)
        .collect();
    Some((
        definition.str("name")?,
        with_input(copied(definition, Node::map([])), fields),
    ))
}
