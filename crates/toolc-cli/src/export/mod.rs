//! `toolc export`. What a target cannot take moves into a description; the server still enforces it.

mod strict;

use anyhow::ensure;
use toolc_build::__private::model::{Model, Tool};
use toolc_build::__private::{Entry, Lint, Node, Target, keywords};

use crate::Verdict;
use crate::manifest::{self, Faulty, Manifest};
use crate::output::{note, print};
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
        finding.is_error && matches!(finding.lint, None | Some(Lint::ToolName | Lint::TooManyTools))
    });
    ensure!(!compilation.has_errors(), Faulty(compilation.render()));
    let (model, _) = manifest::model(compilation)?;
    let tools = Node::list(model.tools.iter().map(|tool| definition(&model, tool, api)));
    if api == Api::AnthropicStrict {
        strict::check_anthropic_totals(tools.items());
    }
    let document = match api {
        Api::Mcp => Node::object([("tools", tools)]),
        Api::Gemini => Node::object([("functionDeclarations", tools)]),
        _ => tools,
    };
    print(&(document.pretty() + "\n")).map(|()| Verdict::Fine)
}

fn definition(model: &Model, tool: &Tool, api: Api) -> Node {
    let published = tool.definition.get("inputSchema").cloned().unwrap_or_default();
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
        tool.description().map(|text| Entry::new("description", text)),
        strict.as_ref().map(|schema| Entry::new("strict", schema.is_some())),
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
    let has_repeat = constraints
        .iter()
        .enumerate()
        .any(|(at, entry)| constraints[..at].iter().any(|earlier| earlier.key == entry.key));
    let json = if has_repeat {
        Node::object([("allOf", Node::list(constraints.into_iter().map(|entry| Node::map([entry]))))])
    } else {
        Node::map(constraints)
    };
    let text = format!("{} Must also satisfy: {json}", schema.str("description").unwrap_or_default());
    schema.with("description", text.trim_start())
}

/// Replaces `anyOf`, `oneOf` and `allOf` at the root with the properties of their branches.
fn flat_root(root: &Node) -> Node {
    const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];
    let moved: Vec<_> = COMBINATORS.iter().filter_map(|key| root.entry(key)).cloned().collect();
    if moved.is_empty() {
        return root.clone();
    }
    let own = root.get("properties").cloned().unwrap_or_default();
    let (mut alternatives, mut required) = (Vec::<(Entry, Vec<Node>)>::new(), Vec::new());
    // Each schema, and whether it always applies.
    let (mut queue, mut next) = (vec![(root, true)], 0);
    while let Some(&(schema, is_certain)) = queue.get(next).filter(|_| next < 10_000) {
        for property in schema
            .get("properties")
            .map_or(&[][..], Node::entries)
            .iter()
            .filter(|property| own.get(&property.key).is_none())
        {
            match alternatives.iter_mut().find(|(known, _)| known.key == property.key) {
                Some((_, schemas)) => {
                    schemas.extend((!schemas.contains(&property.node)).then(|| property.node.clone()))
                }
                None => alternatives.push((property.clone(), vec![property.node.clone()])),
            }
        }
        for name in schema.get("required").filter(|_| is_certain).map_or(&[][..], Node::items) {
            required.extend((!required.contains(name)).then(|| name.clone()));
        }
        let target = schema.str("$ref").and_then(|target| {
            target.strip_prefix("#/")?.split('/').try_fold(root, |node, step| node.get(step))
        });
        queue.extend(target.map(|target| (target, is_certain)));
        for key in COMBINATORS {
            queue.extend(
                schema
                    .get(key)
                    .map_or(&[][..], Node::items)
                    .iter()
                    .map(|branch| (branch, is_certain && key == "allOf")),
            );
        }
        next += 1;
    }
    let merged = alternatives.into_iter().map(|(entry, schemas)| {
        if schemas.len() == 1 { entry } else { entry.with(Node::object([("anyOf", Node::list(schemas))])) }
    });
    let flat =
        root.without(&COMBINATORS).with("properties", Node::map(own.entries().iter().cloned().chain(merged)));
    described(if required.is_empty() { flat } else { flat.with("required", Node::list(required)) }, moved)
}

fn has_look_around(pattern: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| pattern.contains(opening))
}

fn for_openai(schema: &Node) -> Node {
    if !schema.is_map() {
        return schema.clone();
    }
    let entries = schema.entries().iter().map(|entry| {
        entry.with(keywords::map_subschemas(&entry.key, &entry.node, |_, inner| for_openai(inner)))
    });
    let (moved, kept): (Vec<_>, Vec<_>) = entries
        .partition(|entry| &*entry.key == "pattern" && entry.node.as_str().is_some_and(has_look_around));
    let schema = described(Node::map(kept), moved);
    let is_object = schema
        .get("type")
        .is_some_and(|kind| kind.items().iter().chain([kind]).any(|name| name.as_str() == Some("object")));
    if is_object && schema.get("properties").is_none() {
        schema.with("properties", Node::map([]))
    } else {
        schema
    }
}
