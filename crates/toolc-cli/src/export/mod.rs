//! `toolc export`.

mod totals;

use anyhow::ensure;
use toolc_build::__private::model::{self, Model, Operation};
use toolc_build::__private::{Lint, Node, Target, export};

use crate::Verdict;
use crate::manifest::{self, Faulty, Manifest};
use crate::output::{note, print};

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
            .filter(|tool| api == Api::Mcp || !tool.is_hidden_from_models())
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
    let api = match api {
        Api::Mcp => return tool.definition.clone(),
        Api::Anthropic => model::Api::Anthropic,
        Api::AnthropicStrict => model::Api::AnthropicStrict,
        Api::Openai => model::Api::OpenAi,
        Api::OpenaiStrict => model::Api::OpenAiStrict,
        Api::Gemini => model::Api::Gemini,
    };
    let (definition, reason) = export::definition(model, tool, api);
    if let Some(reason) = reason {
        note(format_args!(
            "warning: {} is exported with `strict: false`, because {reason}",
            tool.name
        ));
    }
    definition
}
