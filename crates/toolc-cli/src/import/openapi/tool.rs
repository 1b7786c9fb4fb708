//! One operation as a tool.

use toolc_build::__private::model::{CURSOR, Place, Route};
use toolc_build::__private::{Entry, Node};

use super::arguments::{Arguments, is_plain};
use super::bind::Binds;
use super::description::Located;
use super::operations::{Operation, tool_name};
use super::parameters::{self, is_not_for_arguments, name_of};
use super::responses::Responses;
use super::schema::{Schemas, Side};
use super::tidy::has_type;
use super::upstream::Upstream;
use super::{Options, body, is_set, paging, path, some};

/// Claude Code cuts a description at 4,096 UTF-16 units.
const LONGEST_DESCRIPTION: usize = 4000;
const PLACES: &[&str] = &[
    "path",
    "query",
    "querystring",
    "header",
    "cookie",
    "body",
    "formData",
];

pub fn tool(
    operation: &Operation,
    schemas: &mut Schemas<'_>,
    upstream: &Upstream,
    binds: &Binds,
    options: &Options,
) -> Result<Node, String> {
    let mut arguments = Arguments::default();
    let mut responses = Responses::of(operation, schemas.description);
    let mut declared = parameters::declared(operation, schemas.description)?;
    let may_page = operation.method == "GET" && !options.no_paging;
    let paged = may_page.then(|| paging::find(schemas.description, &declared, &responses));
    let paged = paged.unwrap_or(Ok(None)).unwrap_or_else(|why| {
        schemas.remark(format!("left paging to the model, since {why}"));
        None
    });
    if let Some(paged) = &paged {
        schemas.remark(&paged.remark);
        declared.retain(|each| {
            each.node.str("in") != Some("query")
                || !paged.taken.iter().any(|name| name == name_of(each))
        });
        responses.headers.retain(|name| {
            paged
                .page
                .entries()
                .iter()
                .all(|entry| entry.node.as_str() != Some(&format!("header:{name}")))
        });
        arguments.reserved = Some(CURSOR);
    }
    let http = http(
        operation,
        &declared,
        &mut arguments,
        schemas,
        upstream,
        &responses,
    )?;
    let group = operation
        .tags()
        .map(tool_name)
        .find(|group| !group.is_empty());
    let head = some([
        ("description", Some(description(operation).as_str().into())),
        ("group", group.as_deref().map(Node::from)),
        ("http", Some(http)),
        ("page", paged.as_ref().map(|paged| paged.page.clone())),
    ]);
    let reply = paged
        .as_ref()
        .map(|paged| &paged.list)
        .or(responses.json())
        .filter(|_| options.outputs);
    let output = reply.and_then(|reply| output(reply, paged.is_some(), schemas));
    Ok(Node::map(
        head.entries()
            .iter()
            .cloned()
            .chain(arguments.into_entry(binds, |reason| schemas.loosen(reason.to_owned())))
            .chain(output),
    ))
}

fn description(operation: &Operation) -> String {
    let text = |key| {
        operation
            .own
            .node
            .str(key)
            .or(operation.item.node.str(key))
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    let summary = text("summary")
        .filter(|summary| text("description").is_none_or(|more| !more.starts_with(summary)));
    let deprecated = is_set(&operation.own.node, "deprecated").then_some("Deprecated.");
    let mut paragraphs: Vec<_> = summary.into_iter().chain(text("description")).collect();
    let line = format!("{} {}", operation.method, operation.path);
    if paragraphs.is_empty() {
        paragraphs.push(&line);
    }
    paragraphs.extend(deprecated);
    let whole = paragraphs.join("\n\n");
    let lines: Vec<_> = whole.lines().map(str::trim_end).collect();
    let mut whole = lines.join("\n");
    if whole.len() > LONGEST_DESCRIPTION {
        whole.truncate(whole.floor_char_boundary(LONGEST_DESCRIPTION));
        whole.push('…');
    }
    whole
}

fn http(
    operation: &Operation,
    declared: &[Located],
    arguments: &mut Arguments,
    schemas: &mut Schemas<'_>,
    upstream: &Upstream,
    responses: &Responses,
) -> Result<Node, String> {
    let (path, in_path) = path::path(&operation.path, declared, arguments, schemas);
    for each in declared.iter().filter(|each| {
        !each
            .node
            .str("in")
            .is_some_and(|place| PLACES.contains(&place))
    }) {
        schemas.remark(format!(
            "left out `{}`, which is in no place that a request has",
            name_of(each)
        ));
    }
    let mut placed = |written: &[&str], place| {
        let own = declared.iter().filter(|each| {
            each.node
                .str("in")
                .is_some_and(|own| written.contains(&own))
        });
        let place_one = |each: &Located| {
            let name = name_of(each);
            let why = if name.is_empty() {
                "has no name"
            } else if place == Place::Header && is_not_for_arguments(name) {
                "is a header that toolc sets"
            } else if upstream.is_credential(place, name, is_set(&each.node, "required")) {
                "is a credential"
            } else if path.contains(&format!("?{name}=")) || path.contains(&format!("&{name}=")) {
                "the path already sets"
            } else {
                return Some(parameters::add(each, place, arguments, schemas));
            };
            schemas.remark(format!("left out `{name}`, which {why}"));
            None
        };
        own.filter_map(place_one).collect::<Vec<_>>()
    };
    let mut query = placed(&["query", "querystring"], Place::Query);
    let headers = placed(&["header"], Place::Header);
    let cookies = placed(&["cookie"], Place::Cookie);
    let body = body::body(operation, declared, arguments, schemas)?;
    let prefers_query = Route::prefers_query(&operation.method);
    if prefers_query && body.is_none() {
        query.retain(|entry| !is_plain(entry));
    }
    let is_anonymous = operation
        .own
        .node
        .get("security")
        .and_then(Node::as_list)
        .is_some_and(|ways| ways.iter().all(|way| way.entries().is_empty()));
    if let Some(scheme) = upstream.lacking(&schemas.description.root(), operation) {
        schemas.loosen(format!(
            "it needs the credentials of {scheme:?}, which `upstream` does not send"
        ));
    }
    let url = upstream.own_url(operation).unwrap_or_else(|reason| {
        schemas.loosen(reason);
        None
    });
    let line = Node::from(format!("{} {path}", operation.method).as_str());
    let long = some([
        ("request", Some(line.clone())),
        ("path", placements(in_path)),
        ("query", placements(query)),
        ("headers", placements(headers)),
        ("cookies", placements(cookies)),
        (
            "body",
            body.and_then(|body| short_body(body, !prefers_query && arguments.has_any_in_body())),
        ),
        ("accept", responses.accept().as_deref().map(Node::from)),
        ("replyHeaders", responses.shown_headers()),
        ("url", url.as_deref().map(Node::from)),
        ("credentials", is_anonymous.then(|| false.into())),
    ]);
    Ok(if long.entries().len() == 1 {
        line
    } else {
        long
    })
}

fn placements(entries: Vec<Entry>) -> Option<Node> {
    entries.first()?;
    Some(if entries.iter().all(is_plain) {
        Node::list(entries.into_iter().map(|entry| entry.node))
    } else {
        Node::map(entries)
    })
}

/// The shortest spelling of `body`. `is_implied` says that the tool gets a JSON body even if `body` is left out.
fn short_body(body: Node, is_implied: bool) -> Option<Node> {
    match body.entries() {
        [] => (!is_implied).then(|| "json".into()),
        [only] if &*only.key == "type" => Some(only.node.clone()),
        _ => Some(body),
    }
}

fn output(reply: &Located, is_page: bool, schemas: &mut Schemas<'_>) -> Option<Entry> {
    let schema = schemas.inline(reply, Side::Response);
    // A page has a list, where the API may have null.
    let schema = if is_page {
        schema.with("type", "array")
    } else {
        schema
    };
    let is_typed = schema.str("type") == Some("object") || has_type(&schema, "array");
    is_typed.then(|| Entry::new("output_schema", schema))
}
