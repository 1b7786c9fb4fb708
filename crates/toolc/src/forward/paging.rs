//! Asks an API for one page, and finds the position of the next in its reply.
//!
//! A position sets only paging parameters. The host, the path and all else come from the route.

use std::borrow::Cow;

use reqwest::Url;

use super::UpstreamReply;
use super::request::ApiRequest;
use super::secrets::REDACTED;
use super::style::{Pairs, escape, join_pairs};
use super::tables::{Paging, Place, Route, Way};
use crate::json::kinds::ARRAY;
use crate::json::{DEEPEST, Decoded, Document, Node, Object, quoted};
use crate::support::seal::digest;

const CURSOR: &str = "cursor";
const TOTAL_HEADERS: [&str; 2] = ["header:x-total-count", "header:x-total"];

/// The request for one page.
pub(super) struct PageRequest {
    paging: &'static Paging,
    /// Blank for the first page. For a link it is the pairs that differ from the first page's, and for
    /// a token its JSON. Otherwise it is how many pages and items came before, and a mark of the last page.
    position: String,
    /// The query of the first page.
    first_query: Pairs,
}

impl PageRequest {
    pub fn new(
        route: &'static Route,
        paging: &'static Paging,
        arguments: Node<'_>,
    ) -> Decoded<(Self, ApiRequest)> {
        let position = arguments
            .get(CURSOR)
            .and_then(Node::as_str)
            .unwrap_or_default();
        let mut page = Self {
            paging,
            position: position.into_owned(),
            first_query: Vec::new(),
        };
        let (pages, items, _) = page.counts();
        let value = match paging.way {
            Way::Link(_) => None,
            Way::Token(_) => Some(page.position.clone()).filter(|token| !token.is_empty()),
            Way::Number(first) => Some(first.saturating_add(pages).to_string()),
            Way::Offset => Some(items.to_string()),
        };
        let text = arguments.with_member(CURSOR, value.as_deref());
        let document = Document::parse(&text, DEEPEST).map_err(|_| arguments.unfit())?;
        let mut request = ApiRequest::from_route(route, document.root())?;
        if let Way::Link(_) = paging.way {
            page.first_query.clone_from(&request.query);
            let pairs = page
                .position
                .split('&')
                .filter_map(|pair| pair.split_once('='));
            request
                .query
                .retain(|(name, _)| pairs.clone().all(|pair| pair.0 != name));
            request
                .query
                .extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        Ok((page, request))
    }

    fn counts(&self) -> (u64, u64, &str) {
        let mut words = self.position.split(' ');
        let mut count = || {
            words
                .next()
                .and_then(|word| word.parse().ok())
                .unwrap_or_default()
        };
        (count(), count(), words.next().unwrap_or_default())
    }

    /// The reply as `{items, next_cursor, total}`, or what is wrong with it.
    pub fn read(
        &self,
        route: &Route,
        reply: &UpstreamReply,
        body: Node<'_>,
    ) -> Result<String, String> {
        let find = |at: &str| {
            let found = match at.strip_prefix("header:") {
                Some(name) => {
                    let lines = reply
                        .headers
                        .iter()
                        .filter(|(own, _)| own.eq_ignore_ascii_case(name));
                    Some(
                        quoted(&Vec::from_iter(lines.map(|(_, line)| line.trim())).join(", "))
                            .into(),
                    )
                }
                None => body.select(at),
            };
            found.filter(|json| !matches!(&**json, "null" | "\"\""))
        };
        let list = find(self.paging.items);
        // An API may leave an empty list out. A list under another key means that the manifest names the wrong one.
        let has_other_list = body.is(ARRAY)
            || body
                .members()
                .any(|(_, value)| value.is(ARRAY) && value.size() > 1);
        let list = list
            .or((!has_other_list).then_some("[]".into()))
            .filter(|list| list.starts_with('['));
        let list = list.ok_or_else(|| match self.paging.items {
            "" => "it is no list, so the tool's `page` needs `items`".to_owned(),
            path => format!("it has no list at `{path}`"),
        })?;
        let places = self
            .paging
            .total
            .as_ref()
            .map_or(&TOTAL_HEADERS[..], std::slice::from_ref);
        let total = places
            .iter()
            .find_map(|at| find(at)?.trim_matches('"').parse::<u64>().ok());
        // An absent flag says nothing: an API may leave out a false one, or the manifest may have misspelt it.
        let more = self
            .paging
            .more
            .and_then(find)
            .map(|flag| matches!(flag.trim_matches('"'), "true" | "1"));
        let next = match self.paging.way {
            _ if more == Some(false) => None,
            Way::Link(at) => next_link(at, find(at))
                .map(|link| self.link_position(route, &link))
                .transpose()?,
            Way::Token(at) => find(at)
                .map(Cow::into_owned)
                .filter(|token| token != "false"),
            Way::Number(_) | Way::Offset => {
                self.next_count(&list, total.filter(|_| more.is_none()))?
            }
        };
        match &next {
            Some(next) if *next == self.position => {
                return Err("its next page is the same page".to_owned());
            }
            None if more == Some(true) => {
                return Err("it says that there is more, and gives no way to get it".to_owned());
            }
            None if more.is_none() => self.check_is_last(body, &list, total)?,
            _ => {}
        }
        Ok(Object::text(|page| {
            page.json("items", &list);
            page.optional("next_cursor", next.as_deref());
            if let Some(total) = total {
                page.integer("total", total);
            }
        }))
    }

    /// Checks that a page with no next link or token is really the last. A wrong path in the manifest looks the same,
    /// so this fails on a similar key elsewhere in the body, or on a total that shows more items.
    fn check_is_last(&self, body: Node<'_>, list: &str, total: Option<u64>) -> Result<(), String> {
        let (Way::Link(at) | Way::Token(at)) = self.paging.way else {
            return Ok(());
        };
        let letters = |key: &str| key.replace(['_', '-'], "").to_lowercase();
        let wanted = letters(at.rsplit('.').next().unwrap_or(at));
        let mut members = body
            .members()
            .chain(body.members().flat_map(|(_, inner)| inner.members()));
        let is_alike = |(key, value): &(Node<'_>, Node<'_>)| {
            letters(&key.text()) == wanted && value.as_str().is_some_and(|text| !text.is_empty())
        };
        if let Some((key, _)) = members.find(is_alike).filter(|_| !at.contains(['[', ':'])) {
            return Err(format!(
                "it has nothing at `{at}`, and has a `{}`",
                key.text()
            ));
        }
        let count =
            || Document::parse_own(list).map_or(0, |list| list.root().items().count() as u64);
        match total.filter(|total| {
            self.paging.total.is_some() && self.position.is_empty() && *total > count()
        }) {
            Some(total) => Err(format!(
                "it has {} of {total} items, and nothing at `{at}` to get the rest by",
                count()
            )),
            None => Ok(()),
        }
    }

    /// With no total, only an empty page shows the end: a short one may be the API's own limit.
    fn next_count(&self, list: &str, total: Option<u64>) -> Result<Option<String>, String> {
        let count = Document::parse_own(list).map_or(0, |list| list.root().items().count());
        let (pages, before, last_mark) = self.counts();
        let mark: String = digest(&[list.as_bytes()]).chars().take(6).collect();
        if count > 0 && mark == last_mark {
            return Err("it is the same page again, so either the list has ended, or the API is not paged as the tool's `page` says".to_owned());
        }
        let seen = before + count as u64;
        Ok((count > 0 && total.is_none_or(|total| seen < total))
            .then(|| format!("{} {seen} {mark}", pages + 1)))
    }

    fn link_position(&self, route: &Route, link: &str) -> Result<String, String> {
        // Only its query counts, so any base serves.
        let link = Url::parse("http://api/")
            .and_then(|base| base.join(link))
            .map_err(|_| "its link to the next page is no URL")?;
        let pairs = link
            .query_pairs()
            .filter(|(name, value)| !route.is_set_by_server(name) && !value.contains(REDACTED));
        let pairs: Pairs = pairs
            .map(|(name, value)| (escape(&name), escape(&value)))
            .collect();
        let values_in = |pairs: &Pairs, name: &str| {
            Vec::from_iter(
                pairs
                    .iter()
                    .filter(|pair| pair.0 == name)
                    .map(|pair| pair.1.clone()),
            )
        };
        let differs = |(name, _): &&(String, String)| {
            values_in(&pairs, name) != values_in(&self.first_query, name)
        };
        let changed: Pairs = pairs.iter().filter(differs).cloned().collect();
        if changed.is_empty() {
            return Err(
                "its link to the next page changes no query parameter that a cursor may set"
                    .to_owned(),
            );
        }
        Ok(join_pairs(&changed, "&"))
    }
}

impl Route {
    /// Whether a query key is fixed, bound, or the upstream's own.
    fn is_set_by_server(&self, key: &str) -> bool {
        let key = key.to_ascii_lowercase();
        let is_it = |name: &str| {
            key.strip_prefix(&name.to_ascii_lowercase())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        let is_bound = |field: &str| {
            self.tool
                .bindings
                .is_some_and(|bindings| bindings.1.iter().any(|binding| binding.field == field))
        };
        let mut own = self
            .parameters
            .iter()
            .filter(|how| how.place == Place::Query && (how.is_fixed || is_bound(how.source)));
        own.any(|how| is_it(how.name)) || self.upstream.query.iter().any(|(name, _)| is_it(name))
    }
}

/// The next page's URL, from a JSON string. In a `Link` header, it is the link with `rel=next` (RFC 8288).
fn next_link(at: &str, json: Option<Cow<'_, str>>) -> Option<String> {
    let text: String = serde_json::from_str(&json?).ok()?;
    if !at.eq_ignore_ascii_case("header:link") {
        return Some(text);
    }
    let is_next = |parameter: &str| {
        parameter.split_once('=').is_some_and(|(name, relations)| {
            name.trim().eq_ignore_ascii_case("rel")
                && relations
                    .split(['"', ' ', ','])
                    .any(|relation| relation.eq_ignore_ascii_case("next"))
        })
    };
    let mut links = text.split('<').filter_map(|link| link.split_once('>'));
    links
        .find(|(_, parameters)| parameters.split(';').any(is_next))
        .map(|(url, _)| url.to_owned())
}
