//! Finds how a list operation is paged.

use toolc_build::__private::{Node, names};

use super::description::{Description, Located};
use super::parameters::name_of;
use super::responses::Responses;
use super::tidy::has_type;
use super::{is_set, some};

// Names are in snake case.
const NUMBERS: &[&str] = &["page", "page_number", "page_num", "page_no", "page_index"];
const OFFSETS: &[&str] = &["offset", "skip", "start_at", "page_offset"];
const TOKENS: &[&str] = &[
    "page_token",
    "next_token",
    "next_page_token",
    "pagination_token",
    "continuation_token",
    "continue",
    "cursor",
    "page_cursor",
    "start_cursor",
    "next_cursor",
    "after",
    "starting_after",
    "page_after",
    "marker",
    "page",
];
/// Parameters that page backward, which a cursor cannot do.
const BACKWARD: &[&str] = &["before", "ending_before", "page_before"];
const NEXT: &[&str] = &[
    "next",
    "next_page",
    "next_page_url",
    "next_page_uri",
    "next_url",
    "next_link",
    "odata_next_link",
    "next_page_token",
    "next_token",
    "next_cursor",
    "continuation_token",
    "continue",
    "next_marker",
    "end_cursor",
];
const TOTALS: &[&str] = &[
    "total",
    "total_count",
    "total_results",
    "total_items",
    "total_elements",
    "total_size",
    "odata_count",
    "count",
];
const MORE: &[&str] = &["has_more", "has_next", "has_next_page", "more"];
/// An envelope's key that is made only of these words is paging detail, which a page can drop.
const ENVELOPE_WORDS: &[&str] = &[
    "api",
    "continuation",
    "context",
    "count",
    "current",
    "cursor",
    "elements",
    "end",
    "first",
    "has",
    "href",
    "info",
    "items",
    "kind",
    "last",
    "limit",
    "link",
    "links",
    "marker",
    "max",
    "meta",
    "metadata",
    "more",
    "next",
    "num",
    "number",
    "object",
    "odata",
    "offset",
    "page",
    "pages",
    "pagination",
    "paging",
    "per",
    "prev",
    "previous",
    "response",
    "results",
    "self",
    "size",
    "skip",
    "start",
    "token",
    "total",
    "uri",
    "url",
    "version",
];

pub struct Paged {
    /// The tool's `page`.
    pub page: Node,
    /// The schema of the list.
    pub list: Located,
    /// The query parameters that the cursor stands in for.
    pub taken: Vec<String>,
    /// What the user is told.
    pub remark: String,
}

fn snake(name: &str) -> String {
    names::snake(
        name.replace(|c: char| !c.is_ascii_alphanumeric(), " ")
            .trim(),
    )
    .trim_matches('_')
    .to_owned()
}

/// A place in a reply, with its last key in snake case.
struct Spot {
    path: String,
    name: String,
    schema: Node,
}

/// The properties of an object, with those of its `allOf`.
fn properties(description: &Description<'_>, at: &Located, depth: usize) -> Vec<(String, Located)> {
    let Some(at) = description.follow(at.clone()).ok().filter(|_| depth < 3) else {
        return Vec::new();
    };
    let own = at.node.entries_of("properties").iter();
    let own = own.filter_map(|entry| {
        Some((
            entry.key.to_string(),
            description.follow(at.with(&entry.node)).ok()?,
        ))
    });
    let parts = at
        .node
        .items_of("allOf")
        .iter()
        .flat_map(|part| properties(description, &at.with(part), depth + 1));
    own.chain(parts).collect()
}

/// The error says why an operation that takes a paging parameter is left as it is.
pub fn find(
    description: &Description<'_>,
    declared: &[Located],
    responses: &Responses,
) -> Result<Option<Paged>, &'static str> {
    let query = Vec::from_iter(
        declared
            .iter()
            .filter(|each| each.node.str("in") == Some("query")),
    );
    let by_name = Vec::from_iter(query.iter().map(|each| (snake(name_of(each)), *each)));
    let named = |known: &[&str]| {
        known.iter().find_map(|name| {
            let found = by_name.iter().find(|(own, _)| own == name);
            found.map(|(_, parameter)| *parameter)
        })
    };
    let seems_paged = [NUMBERS, OFFSETS, TOKENS]
        .into_iter()
        .any(|known| named(known).is_some());
    let give_up = |why| if seems_paged { Err(why) } else { Ok(None) };
    let Some(body) = responses
        .json()
        .and_then(|schema| description.follow(schema.clone()).ok())
    else {
        return give_up("its reply is not described");
    };
    let fields = properties(description, &body, 0);
    let (lists, others): (Vec<_>, Vec<_>) = fields
        .iter()
        .partition(|(_, schema)| has_type(&schema.node, "array"));
    let is_envelope = others.iter().all(|(key, _)| {
        snake(key)
            .split('_')
            .all(|word| ENVELOPE_WORDS.contains(&word))
    });
    let (items, list) = match &lists[..] {
        _ if has_type(&body.node, "array") => (None, body.clone()),
        [(key, list)] if is_envelope => (Some(&**key), list.clone()),
        _ => return give_up("its reply holds more than a list"),
    };
    let spot = |path: String, key: &str, schema: &Node| Spot {
        path,
        name: snake(key),
        schema: schema.clone(),
    };
    let mut spots = Vec::new();
    for (key, field) in others {
        spots.push(spot(key.clone(), key, &field.node));
        spots.extend(
            properties(description, field, 0)
                .iter()
                .map(|(inner, at)| spot(format!("{key}.{inner}"), inner, &at.node)),
        );
    }
    let headers = responses.headers.iter();
    spots.extend(headers.map(|name| {
        spot(
            format!("header:{name}"),
            name.trim_start_matches(['X', 'x']),
            &Node::default(),
        )
    }));
    let spots_of = |known: &'static [&str]| {
        spots
            .iter()
            .filter(move |spot| known.contains(&&*spot.name))
    };
    let path_of = |spot: &Spot| Node::from(&*spot.path);
    let schema_of = |parameter: &Located| {
        description
            .follow(parameter.get("schema").unwrap_or(parameter.clone()))
            .unwrap_or_default()
            .node
    };
    let is_count = |parameter: &&Located| {
        ["integer", "number"]
            .iter()
            .any(|kind| has_type(&schema_of(parameter), kind))
    };
    let is_url = |spot: &&Spot| {
        let about = spot.schema.str("description").unwrap_or_default();
        spot.schema
            .str("format")
            .is_some_and(|format| format.starts_with("ur"))
            || ["url", "uri", "link"]
                .iter()
                .any(|word| spot.path.to_ascii_lowercase().contains(word))
            || about.contains("URL")
    };
    let link_header = spots_of(&["link"]).find(|spot| spot.path.starts_with("header:"));
    let link = spots_of(NEXT).find(is_url).or(link_header);
    let token = named(TOKENS).filter(|parameter| !is_count(parameter));
    let more = spots_of(MORE).next();
    let has_ids = list.get("items").is_some_and(|item| {
        item.node.get("anyOf").is_some()
            || properties(description, &item, 0)
                .iter()
                .any(|(key, _)| key == "id")
    });
    let after_last = named(&["starting_after"])
        .filter(|_| has_ids && more.is_some())
        .and(items);
    let next = spots_of(NEXT)
        .next()
        .map(path_of)
        .or(after_last.map(|items| Node::from(&*format!("{items}[-1].id"))));
    let name = |parameter: &Located| Node::from(name_of(parameter));
    let (way, how) = if let Some(link) = link {
        (
            Node::object([("link", path_of(link))]),
            format!("paged by the link in `{}`", link.path),
        )
    } else if let Some((token, next)) = token.zip(next) {
        let how = format!(
            "guessed that `{}` takes the token in `{}`",
            name_of(token),
            next.as_str().unwrap_or_default()
        );
        (Node::object([("token", name(token)), ("next", next)]), how)
    } else if let Some(number) = named(NUMBERS).filter(is_count) {
        let schema = schema_of(number);
        let about = number
            .node
            .str("description")
            .unwrap_or_default()
            .to_ascii_lowercase();
        let is_from_zero = schema.get("default").or(schema.get("minimum")) == Some(&0.into())
            || ["zero-based", "0-based"]
                .iter()
                .any(|word| about.contains(word));
        let how = format!(
            "guessed that `{}` counts pages from {}",
            name_of(number),
            u8::from(!is_from_zero)
        );
        (
            some([
                ("number", Some(name(number))),
                ("first", is_from_zero.then(|| 0.into())),
            ]),
            how,
        )
    } else if let Some(offset) = named(OFFSETS).filter(is_count) {
        (
            Node::object([("offset", name(offset))]),
            format!("guessed that `{}` skips items", name_of(offset)),
        )
    } else {
        return give_up("its reply shows no way to the next page");
    };
    let chosen = way.entries().first().and_then(|entry| entry.node.as_str());
    let is_taken = |each: &&&Located| {
        let is_time = schema_of(each)
            .str("format")
            .is_some_and(|format| format.starts_with("date"));
        // Beside a page's number, `after` and `before` are more often times than cursors.
        let known = if named(NUMBERS).is_some_and(|number| is_count(&number)) {
            &[NUMBERS, &["page_token"]][..]
        } else {
            &[TOKENS, OFFSETS, BACKWARD]
        };
        Some(name_of(each)) == chosen
            || !is_time
                && !is_set(&each.node, "required")
                && known
                    .iter()
                    .any(|names| names.contains(&&*snake(name_of(each))))
    };
    let taken: Vec<_> = query
        .iter()
        .filter(is_taken)
        .map(|each| name_of(each).to_owned())
        .collect();
    // Where no link tells of the end, a `count` that is only this page's would end the list early.
    let total = spots_of(TOTALS)
        .find(|spot| !spot.path.starts_with("header:") && (spot.name != "count" || link.is_some()));
    let rest = some([
        ("items", items.map(Node::from)),
        ("total", total.map(path_of)),
        ("more", more.map(path_of)),
    ]);
    let is_short = link
        .zip(link_header)
        .is_some_and(|(link, header)| link.path == header.path)
        && rest.entries().is_empty();
    let quoted = Vec::from_iter(taken.iter().map(|name| format!("`{name}`")));
    Ok(Some(Paged {
        page: if is_short {
            "link".into()
        } else {
            Node::map(way.entries().iter().chain(rest.entries()).cloned())
        },
        list,
        remark: if taken.is_empty() {
            how
        } else {
            format!(
                "{how}, and put toolc's `cursor` in place of the API's {}",
                quoted.join(", ")
            )
        },
        taken,
    }))
}
