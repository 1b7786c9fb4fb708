//! The parameters of an operation, and its path.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use toolc_build::__private::model::{Encoding, Place, Style, is_reserved_header, is_token};
use toolc_build::__private::{Entry, Node};

use super::arguments::{Arguments, described, placement};
use super::description::{Description, Located, Version};
use super::operations::Operation;
use super::schema::{Schemas, Side};
use super::tidy::has_type;
use super::{is_set, some};

const NOT_IN_A_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'\\').add(b'{').add(b'}');

/// Its own, and those of its path that it does not replace.
pub fn declared(
    operation: &Operation,
    description: &Description<'_>,
) -> Result<Vec<Located>, String> {
    let identity = |parameter: &Located| ["name", "in"].map(|key| parameter.node.get(key).cloned());
    let mut all: Vec<Located> = Vec::new();
    for holder in [&operation.item, &operation.own] {
        for parameter in holder.node.items_of("parameters") {
            let parameter = description.follow(holder.with(parameter))?;
            let is_other = |media: &Entry| Encoding::of(&media.key) != Encoding::Form;
            if parameter.node.str("in") == Some("querystring")
                && parameter.node.entries_of("content").iter().any(is_other)
            {
                return Err("its whole query is one value, and no form".to_owned());
            }
            all.retain(|known| identity(known) != identity(&parameter));
            all.push(parameter);
        }
    }
    Ok(all)
}

pub fn name_of(parameter: &Located) -> &str {
    parameter
        .node
        .get("name")
        .and_then(Node::as_text)
        .unwrap_or_default()
}

/// Whether HTTP itself sets the header, or no request can have it.
pub fn is_not_for_arguments(header: &str) -> bool {
    is_reserved_header(header) || header.eq_ignore_ascii_case("accept") || !is_token(header)
}

pub fn schema_of(parameter: &Located, schemas: &mut Schemas<'_>) -> Node {
    let content = parameter
        .node
        .entries_of("content")
        .first()
        .and_then(|media| media.node.get("schema"));
    // Swagger 2.0 puts the keywords on the parameter itself.
    let own = parameter.node.without(&["required", "description"]);
    let schema = schemas.convert(
        &parameter.with(parameter.node.get("schema").or(content).unwrap_or(&own)),
        Side::Request,
    );
    described(schema, &parameter.node)
}

/// The style, where it is not the usual one for its place.
pub fn settings(parameter: &Node, place: Place, version: Version) -> Node {
    let usual = place.default_style();
    let (style, explodes) = if version == Version::Swagger2 {
        match parameter.str("collectionFormat") {
            _ if !has_type(parameter, "array") => (usual, None),
            Some("multi") => (usual, None),
            Some("ssv") => (Style::SpaceDelimited, None),
            Some("tsv") => (Style::TabDelimited, None),
            Some("pipes") => (Style::PipeDelimited, None),
            _ => (usual, Some(false)),
        }
    } else {
        let is_json = parameter
            .entries_of("content")
            .iter()
            .any(|media| media.key.contains("json"));
        let named = Style::ALL.iter().find(|(style, name)| {
            parameter.str("style") == Some(name)
                && place.styles().contains(style)
                && *style != Style::File
        });
        let style = if is_json {
            Style::Json
        } else {
            named.map_or(usual, |named| named.0)
        };
        let explodes = parameter.get("explode").and_then(Node::as_bool);
        (
            style,
            explodes.filter(|_| !matches!(style, Style::DeepObject | Style::Json)),
        )
    };
    let name = Style::ALL
        .iter()
        .find(|known| known.0 == style && style != usual);
    some([
        ("style", name.map(|known| known.1.into())),
        (
            "explode",
            explodes
                .filter(|explodes| *explodes != style.explodes_by_default())
                .map(Node::from),
        ),
        (
            "allowReserved",
            (place != Place::Path && is_set(parameter, "allowReserved")).then(|| true.into()),
        ),
    ])
}

pub fn add(
    parameter: &Located,
    place: Place,
    arguments: &mut Arguments,
    schemas: &mut Schemas<'_>,
) -> Entry {
    let name = name_of(parameter);
    let schema = schema_of(parameter, schemas);
    let is_required = place == Place::Path || is_set(&parameter.node, "required");
    let argument = arguments.add(name, place, schema, is_required);
    placement(
        name,
        &argument,
        &settings(&parameter.node, place, schemas.description.version),
    )
}

/// The path with the arguments' names in it, and the placements of those that have a style.
pub fn path(
    written: &str,
    declared: &[Located],
    arguments: &mut Arguments,
    schemas: &mut Schemas<'_>,
) -> (String, Vec<Entry>) {
    let literal = |text| utf8_percent_encode(text, NOT_IN_A_PATH).to_string();
    // Some descriptions tell two operations apart by a fragment.
    let mut rest = written.split('#').next().unwrap_or_default();
    let mut path = if rest.starts_with('/') { "" } else { "/" }.to_owned();
    let mut placed: Vec<Entry> = Vec::new();
    while let Some((before, (inside, after))) = rest
        .split_once('{')
        .and_then(|(before, after)| Some((before, after.split_once('}')?)))
    {
        let name = inside.trim_matches(['+', '*']);
        let own = declared.iter().find(|each| {
            each.node.str("in") == Some("path") && [name, inside].contains(&name_of(each))
        });
        let undeclared = Located {
            file: 0,
            node: Node::object([("name", name.into()), ("type", "string".into())]),
        };
        let parameter = own.unwrap_or(&undeclared);
        let known = placed
            .iter()
            .position(|entry| *entry.key == *name_of(parameter));
        let entry = match known {
            Some(at) => &placed[at],
            None => placed.push_mut(add(parameter, Place::Path, arguments, schemas)),
        };
        let argument = entry
            .node
            .as_str()
            .or(entry.node.str("field"))
            .unwrap_or(&entry.key);
        let has_segments = name != inside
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
    placed.retain(|entry| entry.node.is_map());
    (path + &literal(rest), placed)
}
