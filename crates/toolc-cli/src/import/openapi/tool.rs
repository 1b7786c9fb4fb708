//! One operation as a tool.

use toolc_build::__private::model::{Encoding, Place, Route};
use toolc_build::__private::{Entry, Node};

use super::arguments::{Arguments, is_plain};
use super::bind::Binds;
use super::description::Located;
use super::operations::{Operation, tool_name};
use super::parameters::{self, is_not_for_arguments, name_of};
use super::schema::{Schemas, Side};
use super::tidy::has_type;
use super::upstream::Upstream;
use super::{body, is_set, some};

/// Claude Code cuts a description at 4,096 UTF-16 units.
const LONGEST_DESCRIPTION: usize = 4000;

pub fn tool(
    operation: &Operation,
    schemas: &mut Schemas<'_>,
    upstream: &Upstream,
    binds: &Binds,
    has_output: bool,
) -> Result<Node, String> {
    let mut arguments = Arguments::default();
    let responses = responses(operation, schemas);
    let http = http(operation, &mut arguments, schemas, upstream, &responses)?;
    let group = operation
        .tags()
        .map(tool_name)
        .find(|group| !group.is_empty());
    let head = some([
        ("description", Some(description(operation).as_str().into())),
        ("group", group.as_deref().map(Node::from)),
        ("http", Some(http)),
    ]);
    let output = has_output.then(|| output(&responses, schemas)).flatten();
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
    arguments: &mut Arguments,
    schemas: &mut Schemas<'_>,
    upstream: &Upstream,
    responses: &[Response],
) -> Result<Node, String> {
    let declared = parameters::declared(operation, schemas.description)?;
    let (path, in_path) = parameters::path(&operation.path, &declared, arguments, schemas);
    let mut placed = |written: &[&str], place| {
        let own = declared.iter().filter(|each| {
            each.node
                .str("in")
                .is_some_and(|own| written.contains(&own))
        });
        let is_argument = |each: &&Located| {
            let name = name_of(each);
            let is_reserved = place == Place::Header && is_not_for_arguments(name);
            !name.is_empty()
                && !is_reserved
                && !upstream.is_credential(place, name, is_set(&each.node, "required"))
                && !path.contains(&format!("?{name}="))
                && !path.contains(&format!("&{name}="))
        };
        own.filter(is_argument)
            .map(|each| parameters::add(each, place, arguments, schemas))
            .collect::<Vec<_>>()
    };
    let mut query = placed(&["query", "querystring"], Place::Query);
    let headers = placed(&["header"], Place::Header);
    let cookies = placed(&["cookie"], Place::Cookie);
    let body = body::body(operation, &declared, arguments, schemas)?;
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
        ("accept", accept(responses).as_deref().map(Node::from)),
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

/// `is_implied` says that the tool has a JSON body without a word.
fn short_body(body: Node, is_implied: bool) -> Option<Node> {
    match body.entries() {
        [] => (!is_implied).then(|| "json".into()),
        [only] if &*only.key == "type" => Some(only.node.clone()),
        _ => Some(body),
    }
}

/// A media type of a successful response, and its schema.
type Response = (String, Option<Located>);

fn responses(operation: &Operation, schemas: &Schemas<'_>) -> Vec<Response> {
    let description = schemas.description;
    let root = description.root();
    let produced = operation
        .own
        .node
        .get("produces")
        .or(root.get("produces"))
        .map_or(&[][..], Node::items);
    let successes = operation
        .own
        .node
        .entries_of("responses")
        .iter()
        .filter(|entry| entry.key.starts_with('2'));
    let mut all = Vec::new();
    for response in
        successes.filter_map(|entry| description.follow(operation.own.with(&entry.node)).ok())
    {
        let content = response.node.entries_of("content").iter();
        all.extend(content.map(|media| {
            (
                media.key.to_string(),
                response.with(&media.node).get("schema"),
            )
        }));
        all.extend(
            produced
                .iter()
                .filter_map(|media| Some((media.as_str()?.to_owned(), response.get("schema")))),
        );
    }
    all
}

/// JSON is asked for anyway.
fn accept(responses: &[Response]) -> Option<String> {
    let mut media_types = Vec::new();
    for (media_type, _) in responses {
        if media_type.starts_with("application/json") || media_type == "*/*" {
            return None;
        }
        if !media_types.contains(&&**media_type) && media_type.is_ascii() {
            media_types.push(media_type);
        }
    }
    (!media_types.is_empty()).then(|| media_types.join(", "))
}

fn output(responses: &[Response], schemas: &mut Schemas<'_>) -> Option<Entry> {
    let mut declared = responses
        .iter()
        .filter(|(media_type, _)| Encoding::of(media_type) == Encoding::Json)
        .filter_map(|(_, schema)| schema.as_ref());
    let first = declared.next()?;
    // One output cannot describe two different successes.
    declared
        .all(|other| other.node == first.node)
        .then_some(())?;
    let schema = schemas.inline(first, Side::Response);
    let is_typed = schema.str("type") == Some("object") || has_type(&schema, "array");
    is_typed.then(|| Entry::new("output_schema", schema))
}
