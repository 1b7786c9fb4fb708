//! `upstream`, under `server`.

use super::expect::{Keys, expect};
use crate::diagnostic::{Lint, Report};
use crate::model::{Grant, OAuth, Place, Setting, Source, Term, Upstream, is_token};
use crate::node::Node;

pub const UPSTREAM_KEYS: &[&str] = &[
    "url",
    "headers",
    "query",
    "basic",
    "oauth",
    "redirects",
    "sendDefaults",
];

const OAUTH_KEYS: &[&str] = &[
    "tokenUrl",
    "clientId",
    "clientSecret",
    "scopes",
    "params",
    "clientAuth",
    "grant",
];
const GRANTS: &[(Grant, &str)] = &[
    (Grant::ClientCredentials, "client-credentials"),
    (Grant::Exchange, "exchange"),
    (Grant::OnBehalfOf, "on-behalf-of"),
];
/// The fields of a token request that toolc writes itself.
const OWN_PARAMS: &[&str] = &[
    "grant_type",
    "client_id",
    "client_secret",
    "scope",
    "subject_token",
    "assertion",
];

pub fn read(node: &Node, report: &mut Report) -> Upstream {
    if node.as_str().is_some() {
        return Upstream {
            url: url(node, report),
            ..Upstream::default()
        };
    }
    let keys = Keys::read(node, "`upstream`", UPSTREAM_KEYS, report);
    let mut not_secret = Vec::new();
    let mut settings = |key, place| -> Vec<_> {
        let entries = keys.named(key, report).iter();
        entries
            .map(|entry| {
                if key == "headers" && !is_token(&entry.key) {
                    report.error(
                        entry.key_span,
                        format!("`{}` cannot name a header", entry.key),
                    );
                }
                let name = entry.key.to_string();
                if !entry.node.is_map() {
                    return (name, terms(&entry.key, &entry.node, report));
                }
                let keys = Keys::read(
                    &entry.node,
                    &format!("`{name}`"),
                    &["value", "secret"],
                    report,
                );
                if keys.flag("secret", report) == Some(false) {
                    not_secret.push((place, name.clone()));
                }
                let value = present(&keys, "value", &entry.node, report);
                (
                    name,
                    value
                        .map(|node| terms("value", node, report))
                        .unwrap_or_default(),
                )
            })
            .collect()
    };
    let headers = settings("headers", Place::Header);
    let query = settings("query", Place::Query);
    let redirects = keys.texts("redirects", report).into_iter();
    let redirects = redirects
        .map(|(text, span)| origin(&Node::from(&*text).at(span), report))
        .collect();
    if let (Some(_), Some(second)) = (keys.get("basic"), keys.get("oauth")) {
        report
            .error(second.span, "`basic` and `oauth` both set `Authorization`")
            .help("remove one of them");
    }
    Upstream {
        url: keys
            .get("url")
            .map(|node| url(node, report))
            .unwrap_or_default(),
        headers,
        query,
        not_secret,
        redirects,
        sends_defaults: keys.flag("sendDefaults", report),
        basic: keys.get("basic").map(|node| {
            let keys = Keys::read(node, "`basic`", &["user", "password"], report);
            let password = keys
                .get("password")
                .map(|node| setting("password", node, report));
            [
                needed(&keys, "user", node, report),
                password.unwrap_or_default(),
            ]
        }),
        oauth: keys.get("oauth").map(|node| oauth(node, report)),
    }
}

fn oauth(node: &Node, report: &mut Report) -> OAuth {
    let keys = Keys::read(node, "`oauth`", OAUTH_KEYS, report);
    let scopes: Vec<_> = keys
        .texts("scopes", report)
        .into_iter()
        .map(|(scope, _)| scope)
        .collect();
    let params = keys.named("params", report).iter().map(|entry| {
        if OWN_PARAMS.contains(&&*entry.key) {
            report
                .error(
                    entry.key_span,
                    format!("toolc sends `{}` itself", entry.key),
                )
                .help("see `grant`, `scopes` and `clientAuth`");
        }
        (
            entry.key.to_string(),
            setting(&entry.key, &entry.node, report),
        )
    });
    let params = params.collect();
    let methods = [(false, "basic"), (true, "post")];
    OAuth {
        client: ["tokenUrl", "clientId", "clientSecret"]
            .map(|key| needed(&keys, key, node, report)),
        scopes: scopes.join(" "),
        params,
        sends_secret_in_body: keys
            .choices("clientAuth", "client authentication", &methods, report)
            .contains(&true),
        grant: keys
            .choices("grant", "grant", GRANTS, report)
            .pop()
            .unwrap_or_default(),
    }
}

fn present<'a>(keys: &Keys<'a>, key: &str, holder: &Node, report: &mut Report) -> Option<&'a Node> {
    if keys.get(key).is_none() {
        report.error(holder.span, format!("this needs `{key}`"));
    }
    keys.get(key)
}

fn needed(keys: &Keys<'_>, key: &str, holder: &Node, report: &mut Report) -> Setting {
    present(keys, key, holder, report)
        .map(|node| setting(key, node, report))
        .unwrap_or_default()
}

fn url(node: &Node, report: &mut Report) -> Setting {
    let setting = setting("url", node, report);
    if let Some(Term::Literal(start)) = setting.first() {
        check_base_url(start, node, report);
    }
    setting
}

fn origin(node: &Node, report: &mut Report) -> Setting {
    let setting = setting("redirects", node, report);
    if let [Term::Literal(text)] = &setting[..] {
        let host = text
            .strip_prefix("https://")
            .or(text.strip_prefix("http://"));
        let host = host.unwrap_or_default().trim_end_matches('/');
        let name = host.strip_prefix("*.").unwrap_or(host);
        if name.is_empty() || name.contains(['/', '?', '#', '@', '*', ' ']) {
            report
                .error(node.span, "`redirects` lists origins: a scheme and a host, with no path")
                .help("write `https://files.example.com`, or `https://*.example.com` for every name below it");
        }
    }
    setting
}

pub fn check_base_url(text: &str, node: &Node, report: &mut Report) {
    if !text.starts_with("http://") && !text.starts_with("https://") {
        report.error(node.span, "a base URL starts with `http://` or `https://`");
    } else if text.contains(['?', '#', '{', ' ']) {
        report
            .error(
                node.span,
                "a base URL has no query, `#`, space or placeholder",
            )
            .help(
                "a key goes under `query`, and a variable of the environment is written `${NAME}`",
            );
    }
}

/// Text that is the same for every caller.
pub fn setting(key: &str, node: &Node, report: &mut Report) -> Setting {
    let terms = terms(key, node, report);
    if terms.iter().any(|term| matches!(term, Term::Caller(..))) {
        report
            .error(
                node.span,
                format!("`{key}` is read once, at start, so it cannot depend on the caller"),
            )
            .help("`${caller.…}` can stand under the upstream's `headers` and `query`");
    }
    terms
}

const CALLER_HELP: &str = "write `${caller.subject}` or `${caller.claims.NAME}`";

/// Splits text at `${NAME}`, `${NAME?}` and `${caller.…}`. `$$` is a dollar sign.
pub fn terms(key: &str, node: &Node, report: &mut Report) -> Setting {
    let mut rest = expect(key, "text", node, report, Node::as_text).unwrap_or_default();
    if rest.contains(char::is_control) {
        report.error(
            node.span,
            format!("`{key}` cannot hold a line break or a control character"),
        );
    }
    let mut terms = Vec::new();
    let mut literal = String::new();
    while let Some((before, after)) = rest.split_once('$') {
        literal.push_str(before);
        if let Some(after) = after.strip_prefix('$') {
            literal.push('$');
            rest = after;
            continue;
        }
        let braced = after
            .strip_prefix('{')
            .and_then(|inside| inside.split_once('}'));
        let Some((term, after)) =
            braced.and_then(|(inside, after)| Some((variable(inside)?, after)))
        else {
            let (message, help) = match after.starts_with("{caller") {
                true => ("this names no value of the caller's", CALLER_HELP),
                false => (
                    "this `$` starts no variable",
                    "write `${NAME}`, `${NAME?}` if it may be unset, or `$$` for a dollar sign",
                ),
            };
            report.error(node.span, message).help(help);
            return terms;
        };
        terms.extend([Term::Literal(std::mem::take(&mut literal)), term]);
        rest = after;
    }
    terms.push(Term::Literal(literal + rest));
    terms.retain(|term| *term != Term::Literal(String::new()));
    let names_caller =
        |text: &str| text.contains("caller.subject") || text.contains("caller.claims.");
    if terms
        .iter()
        .any(|term| matches!(term, Term::Literal(text) if names_caller(text)))
    {
        report
            .warn(
                Lint::LiteralCaller,
                node.span,
                "this is sent as it stands, the same for every caller",
            )
            .help(CALLER_HELP);
    }
    terms
}

fn variable(written: &str) -> Option<Term> {
    let name = written.strip_suffix('?').unwrap_or(written);
    let is_optional = name != written;
    if let Some(source) = Source::parse(name).filter(Source::is_caller) {
        return Some(Term::Caller(source, is_optional));
    }
    let name = name.strip_prefix("settings.").unwrap_or(name);
    let term = if is_optional {
        Term::OptionalVariable
    } else {
        Term::Variable
    };
    is_variable_name(name).then(|| term(name.to_owned()))
}

pub fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
