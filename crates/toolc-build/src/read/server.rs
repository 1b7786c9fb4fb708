//! The `server` section.

use super::expect::{Keys, expect};
use crate::diagnostic::{Lint, Report, Target};
use crate::model::{Api, Derive, Listing, Repair, Server};
use crate::node::{Entry, Node};

pub const SERVER_KEYS: &[&str] = &[
    "name",
    "version",
    "title",
    "instructions",
    "description",
    "websiteUrl",
    "icons",
    "author",
    "license",
    "timeout",
    "rate",
    "budget",
    "impliedScopes",
    "confirmCheckbox",
    "repair",
    "targets",
    "allow",
    "warn",
    "logging",
    "upstream",
    "database",
    "catalog",
    "exports",
    "blocking",
    "ignore_arguments",
    "x-rust-derive",
    "x-rust-flat",
];
const APIS: &[(Api, &str)] = &[
    (Api::Anthropic, "anthropic"),
    (Api::AnthropicStrict, "anthropic-strict"),
    (Api::OpenAi, "openai"),
    (Api::OpenAiStrict, "openai-strict"),
    (Api::Gemini, "gemini"),
];

pub fn read(node: &Node, report: &mut Report) -> Server {
    let keys = Keys::read(node, "`server`", SERVER_KEYS, report);
    if node.is_map()
        && keys
            .get("name")
            .is_none_or(|name| name.as_str() == Some(""))
    {
        report
            .error(node.span, "the server has no `name`")
            .help("add `name: my_server`");
    }
    Server {
        name: keys.text("name", report).unwrap_or_default(),
        span: node.span,
        version: keys
            .text("version", report)
            .unwrap_or_else(|| "1.0.0".to_owned()),
        title: keys.text("title", report),
        instructions: keys.text("instructions", report),
        listing: Listing {
            description: keys.text("description", report),
            website: keys.text("websiteUrl", report),
            icons: keys.get("icons").and_then(|node| {
                expect(
                    "icons",
                    "a list of maps that each have `src`",
                    node,
                    report,
                    icons,
                )
            }),
            author: keys.text("author", report),
            license: keys.text("license", report),
        },
        timeout_ms: keys.timeout(report).flatten(),
        rate: keys.rate(report),
        budget: keys.budget(report).flatten(),
        repair: keys
            .get("repair")
            .and_then(|node| expect("repair", "true, false or `loose`", node, report, repair))
            .unwrap_or_default(),
        ignored_arguments: keys
            .texts("ignore_arguments", report)
            .into_iter()
            .map(|(key, _)| key)
            .collect(),
        blocking: keys.flag("blocking", report).unwrap_or(false),
        derives: keys.choices("x-rust-derive", "derive", Derive::ALL, report),
        is_flat: keys.flag("x-rust-flat", report).unwrap_or(false),
        targets: if keys.get("targets").is_some() {
            keys.choices("targets", "target", Target::ALL, report)
        } else {
            vec![Target::ClaudeCode]
        },
        allow: keys.allowed_lints(report),
        warn: named_lints(&keys.choices("warn", "lint", &Lint::warn_choices(), report)),
        asks: false,
        exports: keys.choices("exports", "export", APIS, report),
        is_searched: keys
            .choices(
                "catalog",
                "catalog",
                &[(false, "list"), (true, "search")],
                report,
            )
            .contains(&true),
        upstream: keys
            .get("upstream")
            .map(|node| super::upstream::read(node, report)),
        database: keys
            .get("database")
            .map(|node| super::sql::database(node, report)),
        logging: keys.flag("logging", report).unwrap_or(false),
        has_checkbox: keys.flag("confirmCheckbox", report).unwrap_or(false),
        implied_scopes: implied_scopes(&keys, report),
    }
}

fn icons(node: &Node) -> Option<Node> {
    node.as_list()?
        .iter()
        .all(|icon| icon.str("src").is_some())
        .then(|| node.clone())
}

fn implied_scopes(keys: &Keys<'_>, report: &mut Report) -> Vec<(String, Vec<String>)> {
    const KEY: &str = "impliedScopes";
    let mut scopes_of =
        |entry: &Entry| super::operation::scopes(&Keys(vec![(KEY, entry)]), KEY, report);
    let listed = keys.get(KEY).map_or(&[][..], Node::entries).iter();
    let implied = listed.filter_map(|entry| {
        let holder = entry.with(Node::from(&*entry.key).at(entry.key_span));
        Some((scopes_of(&holder).pop()?, scopes_of(entry)))
    });
    let implied = implied.collect();
    keys.named(KEY, report);
    implied
}

/// `None` stands for every lint that is on by default.
fn named_lints(chosen: &[Option<Lint>]) -> Vec<Lint> {
    let is_named =
        |lint: &Lint| chosen.contains(&Some(*lint)) || chosen.contains(&None) && !lint.is_opt_in();
    let all = Lint::ALL.iter().map(|(lint, _)| *lint);
    all.filter(is_named).collect()
}

fn repair(node: &Node) -> Option<Repair> {
    match node.as_bool() {
        Some(true) => Some(Repair::Lossless),
        Some(false) => Some(Repair::Off),
        None => (node.as_str()? == "loose").then_some(Repair::Loose),
    }
}
