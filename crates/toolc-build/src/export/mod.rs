//! Tool definitions for the APIs of models. What one cannot take moves into a description; the
//! server still enforces it.

mod dialect;
mod loose;
mod strict;

use crate::model::{Api, Model, Operation};
use crate::node::{Entry, Node};
use loose::{flat_root, for_openai};
use strict::Provider;

/// The definition, and the reason if a strict mode cannot express it.
pub fn definition(model: &Model, tool: &Operation, api: Api) -> (Node, Option<&'static str>) {
    let published = tool
        .definition
        .get("inputSchema")
        .map(dialect::modern)
        .unwrap_or_default();
    let (schema_key, loose) = match api {
        Api::Gemini => ("parametersJsonSchema", published),
        Api::Anthropic | Api::AnthropicStrict => ("input_schema", flat_root(&published)),
        Api::OpenAi | Api::OpenAiStrict => ("parameters", for_openai(&flat_root(&published))),
    };
    let strict = match api {
        Api::AnthropicStrict => Some(strict::rewrite(model, tool, Provider::Anthropic)),
        Api::OpenAiStrict => Some(strict::rewrite(model, tool, Provider::OpenAi)),
        _ => None,
    };
    let reason = strict.clone().and_then(Result::err);
    let entries = [
        Some(Entry::new("name", tool.name.as_str())),
        tool.description()
            .map(|text| Entry::new("description", text)),
        strict
            .as_ref()
            .map(|schema| Entry::new("strict", schema.is_ok())),
        Some(Entry::new(
            schema_key,
            strict.and_then(Result::ok).unwrap_or(loose),
        )),
        // The API checks examples against the schema, so they are left out in strict mode, which changes the schema.
        (api == Api::Anthropic && !tool.examples.is_empty())
            .then(|| Entry::new("input_examples", Node::list(tool.examples.clone()))),
    ];
    let function = Node::map(entries.into_iter().flatten());
    if schema_key == "parameters" {
        (
            Node::object([("type", "function".into()), ("function", function)]),
            reason,
        )
    } else {
        (function, reason)
    }
}

/// Adds constraints to a schema's description.
fn described(schema: Node, constraints: Vec<Entry>) -> Node {
    if constraints.is_empty() {
        return schema;
    }
    let mut keys = std::collections::HashSet::new();
    let has_repeat = !constraints
        .iter()
        .all(|entry| keys.insert(entry.key.clone()));
    let json = if has_repeat {
        Node::object([(
            "allOf",
            Node::list(constraints.into_iter().map(|entry| Node::map([entry]))),
        )])
    } else {
        Node::map(constraints)
    };
    let text = format!(
        "{} Must also satisfy: {json}",
        schema.str("description").unwrap_or_default()
    );
    schema.with("description", text.trim_start())
}
