//! The parameters of an operation.

use toolc_build::__private::model::{Encoding, Place, Style, is_reserved_header, is_token};
use toolc_build::__private::{Entry, Node};

use super::arguments::{Arguments, described, placement};
use super::description::{Description, Located, Version};
use super::operations::Operation;
use super::schema::{Schemas, Side};
use super::tidy::has_type;
use super::{is_set, some};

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
                && !matches!(style, Style::File | Style::Base64)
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
