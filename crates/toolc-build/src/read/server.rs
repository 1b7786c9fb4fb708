//! The `server` section.

use super::expect::Keys;
use crate::diagnostic::{Lint, Report, Target};
use crate::model::{Api, Server};
use crate::node::Node;

pub const SERVER_KEYS: &[&str] = &[
    "name",
    "version",
    "title",
    "instructions",
    "timeout",
    "repair",
    "targets",
    "allow",
    "warn",
    "logging",
    "upstream",
    "catalog",
    "exports",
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
        timeout_ms: keys.timeout(report).flatten(),
        repair: keys.flag("repair", report).unwrap_or(true),
        targets: if keys.get("targets").is_some() {
            keys.choices("targets", "target", Target::ALL, report)
        } else {
            vec![Target::ClaudeCode]
        },
        allow: keys.allowed_lints(report),
        warn: keys.choices("warn", "lint", Lint::ALL, report),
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
        logging: keys.flag("logging", report).unwrap_or(false),
    }
}
