//! `toolc check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolc_build::__private::model::{Model, Operation};
use toolc_build::__private::{
    Compilation, Diagnostic, Node, Sources, Target, normalize, read_text, render_templates,
};

use crate::manifest::Manifest;
use crate::output::{print, render};
use crate::{Verdict, similar, tokens};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifest: Manifest,
    /// Lint for this client instead of the manifest's targets. Repeatable.
    #[arg(long, value_delimiter = ',', value_parser = target_parser())]
    target: Vec<Target>,
    /// Fail on warnings too: those of the first release's lints, and those that `warn` names.
    #[arg(long)]
    deny_warnings: bool,
    /// `github` gives workflow annotations.
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Fail if all the tools together are estimated at more tokens.
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Render the templates in this folder [default: the one that build.rs names].
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Github,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|(_, name)| *name)).try_map(|name| {
        Target::ALL
            .iter()
            .find(|(_, known)| *known == name)
            .map(|(target, _)| *target)
            .ok_or("unknown target")
    })
}

/// The bytes and estimated tokens of what a model is sent: the name, the description and the input schema.
fn size(tool: &Operation) -> (usize, usize) {
    let json = tool
        .definition
        .without(&[
            "title",
            "outputSchema",
            "annotations",
            "icons",
            "execution",
            "_meta",
        ])
        .to_string();
    (json.len(), tokens::estimate(&json))
}

/// The tools that no case calls, where there are cases.
fn uncalled(model: &Model) -> Vec<&str> {
    let calls = model.evals.iter().flat_map(|case| &case.calls);
    let called: HashSet<_> = calls.map(|call| &*call.tool).collect();
    let is_uncalled = |tool: &&Operation| {
        !model.evals.is_empty()
            && !tool.is_hidden_from_models()
            && tool.names().all(|name| !called.contains(name.0))
    };
    model
        .tools()
        .iter()
        .filter(is_uncalled)
        .map(|tool| &*tool.name)
        .collect()
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let mut compilation = arguments.manifest.compile(&arguments.target)?;
    compilation
        .diagnostics
        .extend(compilation.model.iter().flat_map(similar::warnings));
    let mut sizes: Vec<_> = compilation
        .model
        .iter()
        .flat_map(|model| model.tools())
        .map(|tool| (tool.name.clone(), size(tool)))
        .collect();
    sizes.sort_by_key(|(_, (_, tokens))| std::cmp::Reverse(*tokens));
    let (bytes, tokens) = sizes.iter().fold((0, 0), |(bytes, tokens), (_, size)| {
        (bytes + size.0, tokens + size.1)
    });
    if let Some(budget) = arguments.max_tokens.filter(|budget| tokens > *budget) {
        let message = format!("the tools take about {tokens} tokens, and the budget is {budget}");
        let help = Some("shorten the largest, or split the server".to_owned());
        compilation.diagnostics.push(Diagnostic {
            span: None,
            message,
            help,
            is_error: true,
            lint: None,
        });
    }
    let templates = arguments
        .templates
        .clone()
        .or_else(|| templates_of(&arguments.manifest.path));
    if let Some((model, folder)) = compilation.model.as_ref().zip(templates)
        && let Err(error) = render_templates(model, &folder)
    {
        let message = error.trim_start_matches("error: ");
        let (message, help) = message
            .split_once('\n')
            .map_or((message, None), |(first, rest)| {
                (first, Some(rest.to_owned()))
            });
        compilation.diagnostics.push(Diagnostic {
            span: None,
            message: message.to_owned(),
            help,
            is_error: true,
            lint: None,
        });
    }

    let Compilation {
        diagnostics,
        sources,
        ..
    } = &compilation;
    let errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error)
        .count();
    let tool = |(name, (bytes, tokens)): &(String, (usize, usize))| {
        Node::object([
            ("name", name.as_str().into()),
            ("bytes", Node::count(*bytes)),
            ("tokens", Node::count(*tokens)),
        ])
    };
    let report = Node::object([
        ("errors", Node::count(errors)),
        ("warnings", Node::count(diagnostics.len() - errors)),
        (
            "diagnostics",
            Node::list(diagnostics.iter().map(|each| diagnostic(each, sources))),
        ),
        ("tools", Node::list(sizes.iter().map(tool))),
        ("bytes", Node::count(bytes)),
        ("tokens", Node::count(tokens)),
        (
            "uncalled",
            Node::list(compilation.model.iter().flat_map(uncalled).map(Node::from)),
        ),
    ]);
    print(&match arguments.format {
        Format::Human => compilation.render() + &render!("check.txt", &report)?,
        Format::Json => report.pretty() + "\n",
        Format::Github => render!("check.github", &report)?,
    })?;
    Ok(Verdict::findings_if(
        errors > 0 || arguments.deny_warnings && compilation.has_deniable_warnings(),
    ))
}

/// The folder of templates that a manifest's build script renders with it.
fn templates_of(manifest: &Path) -> Option<PathBuf> {
    let scripts = ["build.rs", "generated/build.rs"].map(|path| manifest.with_file_name(path));
    let path = scripts.iter().find(|path| path.is_file())?;
    let script = read_text(path).ok()?;
    let code: String = script
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let name = format!("{}\"", manifest.file_name()?.to_str()?);
    let statement = code
        .split(';')
        .find(|statement| statement.contains(&name))?;
    let (folder, _) = statement.split_once(".templates(\"")?.1.split_once('"')?;
    Some(normalize(&path.with_file_name(folder)))
}

fn diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Node {
    let position = diagnostic.span.map(|span| sources.position(span));
    Node::object([
        (
            "severity",
            if diagnostic.is_error {
                "error"
            } else {
                "warning"
            }
            .into(),
        ),
        ("lint", diagnostic.lint.map(|lint| lint.name()).into()),
        ("message", diagnostic.message.as_str().into()),
        ("help", diagnostic.help.as_deref().into()),
        (
            "file",
            diagnostic
                .span
                .map(|span| sources.file(span).path.to_string_lossy())
                .as_deref()
                .into(),
        ),
        ("line", position.map(|(line, _)| Node::count(line)).into()),
        (
            "column",
            position.map(|(_, column)| Node::count(column)).into(),
        ),
    ])
}
