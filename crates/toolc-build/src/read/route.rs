//! A tool's `http`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::expect::{Keys, expect};
use super::upstream::check_base_url;
use crate::diagnostic::Report;
use crate::model::{Parameter, Piece, Place, RequestBody, Route, Style, Text, is_token};
use crate::node::{Entry, Node};
use crate::source::Span;

pub const ROUTE_KEYS: &[&str] = &[
    "request",
    "path",
    "query",
    "headers",
    "cookies",
    "body",
    "accept",
    "url",
    "credentials",
    "sendDefaults",
    "replyHeaders",
];
const PARAMETER_KEYS: &[&str] = &[
    "field",
    "value",
    "style",
    "explode",
    "allowReserved",
    "allowEmpty",
    "filename",
    "type",
];
const BODY_KEYS: &[&str] = &["type", "field", "fields", "style", "required"];
const EXAMPLE: &str = "write a method and a path, as in `GET /issues/{id}`";

pub fn read(node: &Node, report: &mut Report) -> Option<Route> {
    if !node.is_map() {
        return request_line(node, report);
    }
    let keys = Keys::read(node, "`http`", ROUTE_KEYS, report);
    let Some(line) = keys.get("request") else {
        report
            .error(node.span, "`http` has no `request`")
            .help(EXAMPLE);
        return None;
    };
    let mut route = request_line(line, report)?;
    for (key, place) in [
        ("path", Place::Path),
        ("query", Place::Query),
        ("headers", Place::Header),
        ("cookies", Place::Cookie),
    ] {
        route.parameters.extend(parameters(
            &keys,
            key,
            &|name, span| Parameter::new(place, name, span),
            report,
        ));
    }
    fill_in_fixed(&mut route, report);
    route.body = keys
        .get("body")
        .map(|node| body(node, &mut route.parameters, report));
    route.accept = header_text(&keys, "accept", report);
    route.url = keys.text("url", report);
    if let Some((url, node)) = route.url.as_ref().zip(keys.get("url")) {
        check_base_url(url, node, report);
    }
    route.has_credentials = keys.flag("credentials", report).unwrap_or(true);
    route.sends_defaults = keys.flag("sendDefaults", report);
    for (name, span) in keys.texts("replyHeaders", report) {
        if !is_token(&name) {
            report.error(span, format!("`{name}` cannot name a header"));
        }
        route.reply_headers.push(name);
    }
    Some(route)
}

/// A fixed `value` under `path` becomes a part of the path's text.
fn fill_in_fixed(route: &mut Route, report: &mut Report) {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    for fixed in route
        .parameters
        .extract_if(.., |each| each.place == Place::Path && each.is_fixed)
    {
        let steps = Vec::from_iter(
            fixed
                .source
                .split('/')
                .map(|step| utf8_percent_encode(step, ESCAPED).to_string()),
        );
        let filled = route
            .path
            .written
            .replace(&format!("{{+{}}}", fixed.name), &steps.join("/"))
            .replace(&format!("{{{}}}", fixed.name), &steps.join("%2F"));
        if filled == route.path.written {
            report.error(
                fixed.span,
                format!("`{{{}}}` is not in the path", fixed.name),
            );
        } else if steps.iter().any(|step| matches!(&**step, "" | "." | "..")) {
            report.error(fixed.span, "a path has no `.`, `..` or nothing as a step");
        }
        route.path = Text::parse(&filled, route.path.span, report);
    }
}

/// The hints that a method gives. A tool's own replace them.
pub fn hints(method: &str) -> &'static [(&'static str, bool)] {
    match method {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => &[("readOnlyHint", true)],
        "PUT" | "DELETE" => &[("destructiveHint", true), ("idempotentHint", true)],
        _ => &[],
    }
}

fn request_line(node: &Node, report: &mut Report) -> Option<Route> {
    let line = node.as_str().and_then(|line| line.trim().split_once(' '));
    let line = line.map(|(method, target)| (method, target.trim()));
    let Some((method, target)) =
        line.filter(|(method, target)| is_token(method) && target.starts_with('/'))
    else {
        let is_whole_url = node.as_str().is_some_and(|line| line.contains("://"));
        report
            .error(node.span, "this is no request")
            .help(if is_whole_url {
                "give only the path here, and the rest as `upstream` under `server`"
            } else {
                EXAMPLE
            });
        return None;
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    if target.contains(|c: char| c.is_whitespace() || c.is_control() || "#\\".contains(c)) {
        report
            .error(node.span, "a path has no space, `#` or `\\`")
            .help("write it as `%20`, `%23` or `%5C`");
    }
    if percent_decode_str(path)
        .decode_utf8_lossy()
        .split('/')
        .any(|step| matches!(step, "." | ".."))
    {
        report.error(node.span, "a path has no `.` or `..` as a step");
    }
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    Some(Route {
        method: method.to_ascii_uppercase(),
        path: Text::parse(path, node.span, report),
        parameters: pairs
            .map(|pair| query_pair(pair, node.span, report))
            .collect(),
        body: None,
        rest: None,
        url: None,
        accept: None,
        has_credentials: true,
        sends_defaults: None,
        reply_headers: Vec::new(),
    })
}

fn query_pair(pair: &str, span: Span, report: &mut Report) -> Parameter {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    let mut parameter = Parameter::new(Place::Query, &decoded(name), span);
    let value = Text::parse(value, span, report);
    match (&value.pieces[..], name.contains('{')) {
        ([Piece::Field(field)], false) => parameter.source.clone_from(field),
        ([] | [Piece::Literal(_)], false) => {
            parameter.source = decoded(value.before_fields());
            parameter.is_fixed = true;
        }
        _ => {
            parameter.is_fixed = true;
            report
                .error(span, format!("`{pair}` is neither fixed nor one field"))
                .help("write `name={field}` or `name=text`");
        }
    }
    parameter
}

type Start<'a> = &'a dyn Fn(&str, Span) -> Parameter;

/// A list of fields, or a map from names on the wire to a field or to more.
fn parameters(keys: &Keys<'_>, key: &str, start: Start<'_>, report: &mut Report) -> Vec<Parameter> {
    match keys.get(key).filter(|node| node.is_map()) {
        Some(map) => map
            .entries()
            .iter()
            .map(|entry| parameter(entry, start, report))
            .collect(),
        None => keys
            .texts(key, report)
            .iter()
            .map(|(name, span)| start(name, *span))
            .collect(),
    }
}

fn parameter(entry: &Entry, start: Start<'_>, report: &mut Report) -> Parameter {
    let mut parameter = start(&entry.key, entry.key_span);
    if let Some(field) = entry.node.as_text() {
        parameter.source = field.to_owned();
        return parameter;
    }
    let keys = Keys::read(&entry.node, "a parameter", PARAMETER_KEYS, report);
    if let Some(field) = keys.text("field", report) {
        parameter.source = field;
    }
    if let Some(value) = header_text(&keys, "value", report) {
        if keys.get("field").is_some() {
            report.error(
                entry.key_span,
                "a parameter has `field` or `value`, not both",
            );
        }
        parameter.source = value;
        parameter.is_fixed = true;
    }
    parameter.style = style(&keys, parameter.place, report).unwrap_or(parameter.style);
    parameter.explodes = keys
        .flag("explode", report)
        .unwrap_or(parameter.style.explodes_by_default());
    parameter.allows_reserved = keys.flag("allowReserved", report).unwrap_or(false);
    parameter.allows_empty = keys.flag("allowEmpty", report).unwrap_or(false);
    if parameter.allows_empty && parameter.place != Place::Path {
        report.error(
            entry.key_span,
            "`allowEmpty` is for the path; any other value may be empty already",
        );
    }
    parameter.filename = keys.text("filename", report);
    parameter.media_type = media_type(&keys, report);
    parameter
}

fn style(keys: &Keys<'_>, place: Place, report: &mut Report) -> Option<Style> {
    let allowed = Style::ALL
        .iter()
        .filter(|(style, _)| place.styles().contains(style));
    let what = format!("{} style", place.noun());
    keys.choices(
        "style",
        &what,
        &allowed.copied().collect::<Vec<_>>(),
        report,
    )
    .pop()
}

fn header_text(keys: &Keys<'_>, key: &str, report: &mut Report) -> Option<String> {
    let text = expect(key, "one line of text", keys.get(key)?, report, |node| {
        let flag = node
            .as_bool()
            .map(|flag| if flag { "true" } else { "false" });
        node.as_text()
            .or(flag)
            .filter(|text| !text.contains(char::is_control))
    });
    text.map(str::to_owned)
}

fn media_type(keys: &Keys<'_>, report: &mut Report) -> Option<String> {
    let written = header_text(keys, "type", report)?;
    let whole = match &*written {
        "json" => "application/json",
        "form" => "application/x-www-form-urlencoded",
        "multipart" => "multipart/form-data",
        "text" => "text/plain; charset=utf-8",
        "binary" => "application/octet-stream",
        other => other,
    };
    let essence = whole
        .split(';')
        .next()
        .and_then(|essence| essence.trim().split_once('/'));
    if !essence.is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype)) {
        report.error(keys.get("type")?.span, format!("`{written}` is no media type"))
            .help("write `json`, `form`, `multipart`, `text`, `binary`, or a type such as `image/png`");
    }
    Some(whole.to_owned())
}

/// A map of keys, or only its `type`.
fn body(node: &Node, members: &mut Vec<Parameter>, report: &mut Report) -> RequestBody {
    let long = Node::object([("type", node.clone())]);
    let keys = Keys::read(
        if node.as_str().is_some() { &long } else { node },
        "`body`",
        BODY_KEYS,
        report,
    );
    let mut body = RequestBody::default();
    body.media_type = media_type(&keys, report).unwrap_or(body.media_type);
    body.is_required = keys.flag("required", report).unwrap_or(true);
    body.style = style(&keys, Place::Body, report).unwrap_or(body.style);
    members.extend(parameters(
        &keys,
        "fields",
        &|name, span| body.member(name, span),
        report,
    ));
    body.whole = keys
        .text("field", report)
        .zip(keys.get("field"))
        .map(|(field, node)| body.member(&field, node.span));
    if let (Some(_), Some(second)) = (keys.get("field"), keys.get("fields")) {
        report
            .error(second.span, "a body has `field` or `fields`, not both")
            .help("`field` is the whole body");
    }
    body
}
