//! From a route and checked arguments to a request. No value can change its host, shape or headers.

use std::borrow::Cow;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::header::{ACCEPT, COOKIE, HeaderMap, HeaderName, HeaderValue};

use super::body::{self, Member, Payload};
use super::style::{self, Pairs, escape, refusal};
use super::tables::{Parameter, Place, Route, Style};
use crate::json::kinds::NULL;
use crate::json::{Decoded, Document, Node, push_string, write_array};
use crate::tool::text::Part;
use crate::tool::uri::has_dot_segment;

const JSON_FIRST: &str = "application/json, */*;q=0.8";

pub(super) struct ApiRequest {
    pub method: Cow<'static, str>,
    /// Its own base URL, if it has one.
    pub url: Option<&'static str>,
    /// The path, already escaped.
    pub path: String,
    pub query: Pairs,
    pub headers: HeaderMap,
    pub body: Option<Payload>,
    pub has_credentials: bool,
    pub timeout: Option<Duration>,
    pub is_read_only: bool,
    /// What the model is told of a status such as `404` or `4xx`.
    pub errors: Vec<(&'static str, String)>,
}

/// Whether a value would leave its place in a path, here or on a server that decodes it first.
pub(super) fn leaves_its_segment(text: &str) -> bool {
    text.is_empty() || has_dot_segment(text)
}

impl ApiRequest {
    pub fn new(method: Cow<'static, str>, path: String) -> Self {
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static(JSON_FIRST));
        Self {
            is_read_only: is_safe(&method),
            method,
            path,
            headers,
            url: None,
            query: Vec::new(),
            body: None,
            has_credentials: true,
            timeout: None,
            errors: Vec::new(),
        }
    }

    pub fn from_route(route: &'static Route, arguments: Node<'_>) -> Decoded<Self> {
        let mut request = Self {
            url: route.url,
            has_credentials: route.has_credentials,
            timeout: route.tool.timeout,
            is_read_only: route.tool.read_only,
            errors: route.tool.worded_errors(arguments),
            ..Self::new(route.method.into(), path(route, arguments)?)
        };
        if let Some(accept) = route.accept {
            request.set_header(ACCEPT.as_str(), accept, arguments)?;
        }
        // Styles work on JSON values, so what is sent in place of an argument becomes one.
        let mut stand_ins = String::new();
        write_array(&mut stand_ins, route.parameters, |out, how| {
            write_stand_in(how, arguments, out)
        });
        let stand_ins = Document::parse_own(&stand_ins).map_err(|_| arguments.unfit())?;
        let named = route
            .parameters
            .iter()
            .zip(stand_ins.root().items())
            .filter_map(|(how, stand_in)| {
                let value = if stand_in.is(NULL) {
                    arguments.get(how.source)
                } else {
                    Some(stand_in)
                };
                Some(Member {
                    how,
                    name: how.name.into(),
                    value: value?,
                })
            });
        let rest = route.rest.iter().flat_map(|how| {
            let others = arguments
                .members()
                .filter(|(key, _)| !route.takes(&key.text()));
            others.map(move |(key, value)| Member {
                how,
                name: key.text(),
                value,
            })
        });
        let mut cookies = Vec::new();
        let mut members = Vec::new();
        for member in named.chain(rest) {
            let Member {
                how,
                ref name,
                value,
            } = member;
            match how.place {
                Place::Query => route.add_pairs(&member, &mut request.query)?,
                Place::Cookie => route.add_pairs(&member, &mut cookies)?,
                Place::Body if route.reserved_from(how).any(|taken| taken == name) => {
                    return Err(refusal(value, RESERVED));
                }
                Place::Header if !style::is_undefined(how, value) => {
                    request.set_header(name, &style::joined(how, value, str::to_owned), value)?;
                }
                Place::Body => members.push(member),
                Place::Header | Place::Path => {}
            }
        }
        if !cookies.is_empty() {
            request.set_header(
                COOKIE.as_str(),
                &style::join_pairs(&cookies, "; "),
                arguments,
            )?;
        }
        request.body = body::payload(route, &members, arguments)?;
        Ok(request)
    }

    fn set_header(&mut self, name: &str, text: &str, source: Node<'_>) -> Decoded<()> {
        let name = HeaderName::try_from(name).map_err(|_| source.unfit())?;
        let problem = "goes in a header, so it cannot hold a line break or a control character";
        let value = HeaderValue::try_from(text).map_err(|_| refusal(source, problem))?;
        self.headers.insert(name, value);
        Ok(())
    }
}

/// Writes the JSON that is sent in place of an argument: a fixed value, a default or base64. Null means that the
/// argument is sent as it is.
fn write_stand_in(how: &Parameter, arguments: Node<'_>, out: &mut String) {
    let given = || arguments.get(how.source);
    if how.style == Style::Base64 {
        let default = how
            .default
            .filter(|_| given().is_none())
            .and_then(|json| serde_json::from_str::<String>(json).ok());
        let text = if how.is_fixed {
            Some(how.source.into())
        } else {
            given().and_then(Node::as_str)
        };
        if let Some(text) = text.or(default.map(Cow::Owned)) {
            return push_string(out, &STANDARD.encode(&*text));
        }
    }
    if how.is_fixed {
        return push_string(out, how.source);
    }
    out.push_str(how.default.filter(|_| given().is_none()).unwrap_or("null"));
}

/// Whether HTTP says that the method changes nothing.
pub(super) fn is_safe(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS" | "QUERY")
}

const RESERVED: &str = "would be sent under a name that this tool uses for something else";

impl Route {
    /// The names that an argument must not take on the wire, or it could replace a fixed value or skip a field's checks.
    fn reserved_from(&self, how: &Parameter) -> impl Iterator<Item = &'static str> {
        let is_undeclared = self
            .rest
            .iter()
            .any(|rest| std::ptr::eq::<Parameter>(rest, how));
        let others = self
            .parameters
            .iter()
            .filter(move |other| other.place == how.place && !how.is_fixed);
        others
            .filter(move |other| is_undeclared || other.is_fixed && other.name != how.name)
            .map(|other| other.name)
    }

    /// An object's keys may become names of their own.
    fn add_pairs(&self, member: &Member<'_>, pairs: &mut Pairs) -> Decoded<()> {
        let start = pairs.len();
        style::add_pairs(member.how, &member.name, member.value, escape, pairs);
        let ends_early =
            |(name, value): &(String, String)| name.contains([';', '=']) || value.contains(';');
        if member.how.style == Style::Cookie && pairs[start..].iter().any(ends_early) {
            return Err(refusal(
                member.value,
                "goes in a cookie as it is, so it cannot hold a `;`",
            ));
        }
        let mut reserved = self.reserved_from(member.how).map(escape);
        if reserved.any(|taken| pairs[start..].iter().any(|(name, _)| *name == taken)) {
            return Err(refusal(member.value, RESERVED));
        }
        Ok(())
    }

    fn takes(&self, argument: &str) -> bool {
        let is_source = |how: &Parameter| {
            !how.is_fixed && how.source == argument || how.filename == Some(argument)
        };
        let is_in = |part: &Part| matches!(part, Part::Field(name, _) | Part::Segments(name) if *name == argument);
        self.parameters
            .iter()
            .chain(&self.whole_body)
            .any(is_source)
            || self.path.iter().any(is_in)
    }
}

fn path(route: &Route, arguments: Node<'_>) -> Decoded<String> {
    let mut path = String::new();
    let mut last = arguments;
    for part in route.path {
        let (name, default) = match *part {
            Part::Text(text) => {
                path.push_str(text);
                continue;
            }
            Part::Field(name, default) => (name, default),
            Part::Segments(name) => (name, None),
            Part::Query(_) => continue,
        };
        let default = default.and_then(|json| Document::parse_own(json).ok());
        let given = arguments.get(name);
        let may_be_empty = |how: &Parameter| how.allows_empty && how.source == name;
        if given.is_none_or(|value| value.raw() == "\"\"")
            && route.parameters.iter().any(may_be_empty)
        {
            continue;
        }
        last = given.unwrap_or(arguments);
        let value = given.or(default.as_ref().map(Document::root));
        let text = value.and_then(|value| path_value(route, part, name, value));
        path.push_str(&text.ok_or_else(|| refusal(last, MISPLACED))?);
    }
    // Values that are harmless by themselves may still add up to `..`.
    if has_dot_segment(&path) {
        return Err(refusal(last, MISPLACED));
    }
    Ok(path)
}

const MISPLACED: &str =
    "goes in the URL's path, so it cannot be empty, or have `.` or `..` as a step";

fn path_value(route: &Route, part: &Part, name: &'static str, value: Node<'_>) -> Option<String> {
    let plain = Place::Path.field(name);
    if value.is(NULL) || leaves_its_segment(&style::joined(&plain, value, str::to_owned)) {
        return None;
    }
    if matches!(part, Part::Segments(_)) {
        let text = style::text(value);
        let steps = text
            .split('/')
            .map(|step| (!step.is_empty()).then(|| escape(step)));
        return Some(steps.collect::<Option<Vec<_>>>()?.join("/"));
    }
    let own = route
        .parameters
        .iter()
        .find(|how| how.place == Place::Path && how.source == name);
    Some(style::joined(own.unwrap_or(&plain), value, escape))
}
