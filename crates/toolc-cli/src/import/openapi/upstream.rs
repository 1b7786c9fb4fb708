//! A description's servers and security schemes as `upstream`.
//!
//! Its text enters a setting only with `$` doubled. Every variable is optional, so that a server
//! starts at once, and serves what needs no credentials.

use std::collections::BTreeSet;

use toolc_build::__private::model::{Place, is_token};
use toolc_build::__private::{Entry, Node, join_uri};

use super::description::{Description, Version};
use super::operations::Operation;
use super::{fresh, some};

pub struct Upstream {
    pub node: Node,
    /// The variables that it names, for `settings`.
    pub settings: Vec<Entry>,
    /// What the user has to supply.
    pub advice: Vec<String>,
    url: Option<String>,
    /// Where the description came from.
    source: Option<String>,
    is_chosen: bool,
    schemes: Vec<Entry>,
    /// The security schemes that the settings supply credentials for.
    met: Vec<Entry>,
}

fn literal(text: &str) -> String {
    text.replace('$', "$$")
}

impl Upstream {
    pub fn new(
        description: &Description<'_>,
        operations: &[Operation],
        chosen: Option<&str>,
        prefix: &str,
    ) -> Self {
        let root = description.root();
        let written = if description.version == Version::Swagger2 {
            swagger_url(&root, description.url)
        } else {
            server_url(&root).unwrap_or_default()
        };
        let url = chosen
            .map(str::to_owned)
            .or_else(|| absolute(&written, description.url));
        let declared = root
            .target("#/components/securitySchemes")
            .or(root.get("securityDefinitions"));
        let resolved = |entry: &Entry| {
            Some(
                entry.with(
                    description
                        .follow(description.top().with(&entry.node))
                        .ok()?
                        .node,
                ),
            )
        };
        let schemes: Vec<_> = declared
            .map_or(&[][..], Node::entries)
            .iter()
            .filter_map(resolved)
            .collect();
        let mut settings = Settings {
            prefix,
            ..Settings::default()
        };
        let mut met = Vec::new();
        for scheme in needed(&root, operations, &schemes) {
            if settings.add(&scheme.node, &scopes(&root, operations, &scheme.key)) {
                met.push(scheme.clone());
            }
        }
        if settings.variables.is_empty() {
            settings.authorization("Bearer ");
        }
        let mut advice = vec![format!(
            "Credentials are sent from {}, if set.",
            settings.variables.join(", ")
        )];
        if url.is_none() {
            let end = if written.starts_with('/') {
                written.trim_end_matches('/')
            } else {
                ""
            };
            advice.push(format!("The description names no host. Run the server with `--upstream https://HOST{end}`, or add `url` under `upstream`."));
        }
        let listed = |entries: Vec<Entry>| (!entries.is_empty()).then(|| Node::map(entries));
        let node = some([
            (
                "url",
                url.as_deref().map(|url| literal(url).as_str().into()),
            ),
            ("headers", listed(settings.headers)),
            ("query", listed(settings.query)),
            ("basic", settings.basic),
            ("oauth", settings.oauth),
        ]);
        Self {
            node,
            settings: settings.declared,
            advice,
            url,
            source: description.url.map(str::to_owned),
            is_chosen: chosen.is_some(),
            schemes,
            met,
        }
    }

    /// Whether a parameter is one of the API's keys, which no model may see or set. A required parameter that no
    /// setting supplies is an ordinary argument, though it has a key's name.
    pub fn is_credential(&self, place: Place, name: &str, is_required: bool) -> bool {
        let schemes = if is_required {
            &self.met
        } else {
            &self.schemes
        };
        schemes.iter().any(|scheme| {
            scheme.node.str("in") == Some(place.noun())
                && scheme
                    .node
                    .str("name")
                    .is_some_and(|own| own.eq_ignore_ascii_case(name))
        })
    }

    /// The name of a scheme that the operation needs and that no setting meets.
    pub fn lacking<'a>(&self, root: &'a Node, operation: &'a Operation) -> Option<&'a str> {
        let unmet = |alternative: &'a Node| {
            let mut names = alternative.entries().iter().map(|entry| &*entry.key);
            names.find(|name| self.met.iter().all(|scheme| *scheme.key != **name))
        };
        let all: Option<Vec<_>> = alternatives(root, operation).iter().map(unmet).collect();
        all?.first().copied()
    }

    /// A URL that the user chose holds for every operation.
    pub fn own_url(&self, operation: &Operation) -> Result<Option<String>, String> {
        let written = server_url(&operation.own.node).or_else(|| server_url(&operation.item.node));
        let Some(written) = written.filter(|_| !self.is_chosen) else {
            return Ok(None);
        };
        let base = self
            .source
            .as_deref()
            .or(self.url.as_deref().filter(|_| written.starts_with('/')));
        let url = absolute(&written, base).ok_or_else(|| {
            format!("its own server {written:?} is no whole URL, so it goes to that of `upstream`")
        })?;
        Ok(Some(url).filter(|url| Some(url) != self.url.as_ref()))
    }
}

/// The base URL of a Swagger 2.0 description. With no `schemes`, it has the scheme that the description came by.
fn swagger_url(root: &Node, source: Option<&str>) -> String {
    let schemes = root.items_of("schemes");
    let is_plain = match schemes {
        [] => source.is_some_and(|source| source.starts_with("http://")),
        _ => !schemes.contains(&"https".into()),
    };
    let origin = root
        .str("host")
        .map(|host| format!("http{}://{host}", if is_plain { "" } else { "s" }));
    origin.unwrap_or_default() + root.str("basePath").unwrap_or_default()
}

fn server_url(holder: &Node) -> Option<String> {
    let server = holder.items_of("servers").first()?;
    let filled = server.entries_of("variables").iter().fold(
        server.str("url")?.to_owned(),
        |url, variable| {
            let default = variable.node.get("default").and_then(Node::as_text);
            default.map_or(url.clone(), |default| {
                url.replace(&format!("{{{}}}", variable.key), default)
            })
        },
    );
    Some(filled)
}

/// A relative URL starts from `base`. One such as `api.example.com/v1` has only lost its scheme, which is not guessed.
fn absolute(written: &str, base: Option<&str>) -> Option<String> {
    let is_host = written
        .split('/')
        .next()
        .is_some_and(|step| step.trim_matches('.').contains('.'));
    let base = base
        .filter(|_| !is_host)
        .and_then(|base| base.split('?').next()?.split_once("://"));
    let whole = base.map_or(written.to_owned(), |(scheme, rest)| {
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let host = authority.rsplit('@').next().unwrap_or_default();
        join_uri(
            &format!("{scheme}://{host}/{path}"),
            if written.is_empty() { "/" } else { written },
        )
    });
    let is_usable = crate::import::is_url(&whole)
        && !whole.contains(|c: char| !c.is_ascii_graphic() || "{}?#@".contains(c));
    is_usable.then(|| whole.trim_end_matches('/').to_owned())
}

/// How much a security scheme is preferred; lower is better. A key in the query ends up in other people's logs.
fn rank(scheme: &Node) -> usize {
    let is_basic = scheme.str("type") == Some("basic")
        || scheme
            .str("scheme")
            .is_some_and(|name| name.eq_ignore_ascii_case("basic"));
    match (scheme.str("type"), scheme.str("in")) {
        _ if is_basic => 3,
        (Some("http" | "oauth2" | "openIdConnect"), _) => 1,
        (_, Some("header"))
            if scheme
                .str("name")
                .is_some_and(|name| name.eq_ignore_ascii_case("authorization")) =>
        {
            0
        }
        (_, Some("header")) => 2,
        (_, Some("query" | "cookie")) => 4,
        _ => 9,
    }
}

/// An operation's security requirements. Any one will do, and each needs all of its schemes.
fn alternatives<'a>(root: &'a Node, operation: &'a Operation) -> &'a [Node] {
    let listed = operation.own.node.get("security").or(root.get("security"));
    listed.map_or(&[], Node::items)
}

/// The schemes of the best alternative of each operation.
fn needed<'a>(root: &Node, operations: &[Operation], schemes: &'a [Entry]) -> Vec<&'a Entry> {
    let rank = |scheme: &&Entry| rank(&scheme.node);
    let named = |alternative: &Node| -> Vec<_> {
        let is_named = |scheme: &&Entry| alternative.get(&scheme.key).is_some();
        schemes.iter().filter(is_named).collect()
    };
    let mut needed: Vec<&Entry> = Vec::new();
    for operation in operations {
        let all = alternatives(root, operation).iter().map(named);
        let best = all
            .filter(|schemes| !schemes.is_empty())
            .min_by_key(|schemes| schemes.iter().map(rank).max());
        for scheme in best.unwrap_or_default() {
            if needed.iter().all(|known| known.key != scheme.key) {
                needed.push(scheme);
            }
        }
    }
    if needed.is_empty() {
        needed.extend(schemes.iter().min_by_key(rank));
    }
    needed.sort_by_key(rank);
    needed
}

/// All the scopes that the operations ask of a scheme.
fn scopes(root: &Node, operations: &[Operation], scheme: &str) -> BTreeSet<String> {
    let asked = operations.iter().filter_map(|operation| {
        let mut all = alternatives(root, operation).iter();
        all.find_map(|alternative| alternative.get(scheme))
    });
    asked
        .flat_map(Node::items)
        .filter_map(Node::as_str)
        .map(literal)
        .collect()
}

#[derive(Default)]
struct Settings<'a> {
    prefix: &'a str,
    variables: Vec<String>,
    declared: Vec<Entry>,
    /// The rank of the scheme that has the `Authorization` header.
    authorization: Option<usize>,
    headers: Vec<Entry>,
    query: Vec<Entry>,
    basic: Option<Node>,
    oauth: Option<Node>,
}

impl Settings<'_> {
    fn variable(&mut self, before: &str, role: &str) -> Node {
        let name = fresh(&format!("{}_{role}", self.prefix), |name| {
            self.variables.iter().all(|known| known != name)
        });
        let setting = format!("{}${{{name}?}}", literal(before));
        let words = role.to_lowercase().replace('_', " ").replace("api ", "");
        let description = format!("The {words} that the API is called with.");
        self.declared.push(Entry::new(
            &name,
            some([
                ("type", Some("str?".into())),
                ("description", Some(description.as_str().into())),
                ("secret", (role != "CLIENT_ID").then(|| true.into())),
            ]),
        ));
        self.variables.push(name);
        setting.as_str().into()
    }

    fn authorization(&mut self, before: &str) {
        let value = self.variable(before, "TOKEN");
        self.headers.push(Entry::new("Authorization", value));
    }

    /// Says whether the settings now meet the scheme.
    fn add(&mut self, scheme: &Node, scopes: &BTreeSet<String>) -> bool {
        let name = scheme.str("name").unwrap_or_default();
        let rank = rank(scheme);
        if matches!(rank, 0 | 1 | 3) {
            // `Authorization` holds one value.
            // A token may serve two schemes, but a token and a password cannot share it.
            if let Some(first) = self.authorization {
                return (first == 3) == (rank == 3);
            }
            self.authorization = Some(rank);
        }
        let flow = scheme
            .target("#/flows/clientCredentials")
            .or((scheme.str("flow") == Some("application")).then_some(scheme));
        match (
            rank,
            scheme.str("in"),
            flow.and_then(|flow| flow.str("tokenUrl")),
        ) {
            (0, ..) => {
                // The prefix before such a key, such as `Token`, is only ever given in the scheme's description.
                let prose = scheme
                    .str("description")
                    .unwrap_or_default()
                    .to_lowercase()
                    .replace(['\'', '`'], "\"");
                let words = [
                    ("bearer", "Bearer "),
                    ("\"token\"", "token "),
                    ("\"token ", "token "),
                    ("\"bot ", "Bot "),
                ];
                self.authorization(
                    words
                        .iter()
                        .find(|(sign, _)| prose.contains(sign))
                        .map_or("", |(_, word)| word),
                );
            }
            (1, _, Some(url)) => {
                let id = self.variable("", "CLIENT_ID");
                let secret = self.variable("", "CLIENT_SECRET");
                let listed = Node::list(scopes.iter().map(|scope| scope.as_str().into()));
                self.oauth = Some(some([
                    ("tokenUrl", Some(literal(url).as_str().into())),
                    ("clientId", Some(id)),
                    ("clientSecret", Some(secret)),
                    ("scopes", (!scopes.is_empty()).then_some(listed)),
                ]));
            }
            (1, ..) => {
                let own = scheme
                    .str("scheme")
                    .filter(|own| is_token(own) && !own.eq_ignore_ascii_case("bearer"));
                self.authorization(&format!("{} ", own.unwrap_or("Bearer")));
            }
            (3, ..) => {
                let user = self.variable("", "USER");
                self.basic = Some(Node::object([
                    ("user", user),
                    ("password", self.variable("", "PASSWORD")),
                ]));
            }
            (_, Some("query"), _) => {
                if self.query.iter().all(|known| *known.key != *name) {
                    let value = self.variable("", "API_KEY");
                    self.query.push(Entry::new(name, value));
                }
            }
            (_, Some(place @ ("header" | "cookie")), _) if is_token(name) => {
                let (header, before) = if place == "cookie" {
                    ("Cookie", format!("{name}="))
                } else {
                    (name, String::new())
                };
                let is_same = |known: &&Entry| known.key.eq_ignore_ascii_case(header);
                if let Some(known) = self.headers.iter().find(is_same) {
                    return known
                        .node
                        .as_str()
                        .is_some_and(|value| value.starts_with(&literal(&before)));
                }
                let value = self.variable(&before, "API_KEY");
                self.headers.push(Entry::new(header, value));
            }
            _ => return false,
        }
        true
    }
}
