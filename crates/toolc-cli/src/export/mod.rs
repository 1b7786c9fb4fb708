//! `toolc export`. What a target cannot take moves into a description; the server still enforces it.

mod loose;
mod strict;
mod totals;

use anyhow::ensure;
use toolc_build::__private::model::{Model, Operation};
use toolc_build::__private::{Entry, Lint, Node, Target};

use crate::Verdict;
use crate::manifest::{self, Faulty, Manifest};
use crate::output::{note, print};
use loose::{flat_root, for_openai};
use strict::Provider;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifest: Manifest,
    /// The API to write definitions for.
    #[arg(long, value_enum)]
    target: Api,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Api {
    Mcp,
    Anthropic,
    AnthropicStrict,
    Openai,
    OpenaiStrict,
    Gemini,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let api = arguments.target;
    let mut compilation = arguments.manifest.compile(&[match api {
        Api::Mcp => Target::Mcp,
        Api::Anthropic | Api::AnthropicStrict => Target::Anthropic,
        Api::Openai | Api::OpenaiStrict => Target::OpenAi,
        Api::Gemini => Target::Gemini,
    }])?;
    // The export mends the other findings, or they do not bear on it.
    compilation.diagnostics.retain(|finding| {
        finding.is_error
            && matches!(
                finding.lint,
                None | Some(Lint::ToolName | Lint::TooManyTools)
            )
    });
    ensure!(!compilation.has_errors(), Faulty(compilation.render()));
    let (model, _) = manifest::model(compilation)?;
    let tools = Node::list(
        model
            .tools()
            .iter()
            .map(|tool| definition(&model, tool, api)),
    );
    if api == Api::AnthropicStrict {
        totals::check(tools.items());
    }
    let document = match api {
        Api::Mcp => Node::object([("tools", tools)]),
        Api::Gemini => Node::object([("functionDeclarations", tools)]),
        _ => tools,
    };
    print(&(document.pretty() + "\n")).map(|()| Verdict::Fine)
}

fn definition(model: &Model, tool: &Operation, api: Api) -> Node {
    let published = tool
        .definition
        .get("inputSchema")
        .cloned()
        .unwrap_or_default();
    let (schema_key, loose, provider) = match api {
        Api::Mcp => return tool.definition.clone(),
        Api::Gemini => ("parametersJsonSchema", published, None),
        Api::Anthropic | Api::AnthropicStrict => (
            "input_schema",
            flat_root(&published),
            (api == Api::AnthropicStrict).then_some(Provider::Anthropic),
        ),
        Api::Openai | Api::OpenaiStrict => (
            "parameters",
            for_openai(&flat_root(&published)),
            (api == Api::OpenaiStrict).then_some(Provider::OpenAi),
        ),
    };
    let strict = provider.map(|provider| {
        strict::rewrite(model, tool, provider)
            .inspect_err(|reason| {
                note(format_args!(
                    "warning: {} is exported with `strict: false`, because {reason}",
                    tool.name
                ))
            })
            .ok()
    });
    let entries = [
        Some(Entry::new("name", tool.name.as_str())),
        tool.description()
            .map(|text| Entry::new("description", text)),
        strict
            .as_ref()
            .map(|schema| Entry::new("strict", schema.is_some())),
        Some(Entry::new(schema_key, strict.flatten().unwrap_or(loose))),
    ];
    let function = Node::map(entries.into_iter().flatten());
    if schema_key == "parameters" {
        Node::object([("type", "function".into()), ("function", function)])
    } else {
        function
    }
}

/// Adds constraints to a schema's description.
fn described(schema: Node, constraints: Vec<Entry>) -> Node {
    if constraints.is_empty() {
        return schema;
    }
    let has_repeat = constraints.iter().enumerate().any(|(at, entry)| {
        constraints[..at]
            .iter()
            .any(|earlier| earlier.key == entry.key)
    });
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
