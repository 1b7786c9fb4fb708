//! `toolc import`.

mod fields;
mod live;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use toolc_build::__private::{ANNOTATION_KEYS, Entry, Node, Report, Sources, read_text, yaml as reader};

use crate::Verdict;
use crate::manifest::{Faulty, compile_text};
use crate::output::{self, note};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file of MCP, Anthropic or OpenAI definitions, `-` for standard input, or a server's URL.
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    source: Option<String>,
    /// A stdio server to start and ask.
    #[arg(last = true)]
    command: Vec<String>,
    /// The file to write, which must not exist [default: standard output].
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The server's name [default: its own, or the file's].
    #[arg(long)]
    name: Option<String>,
    /// A header for the URL, such as `Authorization: Bearer TOKEN`. Repeatable.
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let target = arguments.output.as_deref();
    ensure!(
        target.is_none_or(|path| path.symlink_metadata().is_err()),
        "the output file exists, and nothing is overwritten"
    );
    let (label, text) = match &arguments.source {
        Some(source) => (source.as_str(), read(source, &arguments.header)?),
        None => ("server", live::from_command(&arguments.command)?.to_string()),
    };
    let stem = Path::new(label)
        .file_stem()
        .and_then(|stem| stem.to_str())
        .filter(|stem| *stem != "-")
        .unwrap_or("imported");
    let mut manifest = convert(&parse(label, &text)?, stem)?;
    if let Some((name, server)) = arguments.name.as_deref().zip(manifest.get("server")) {
        manifest = manifest.with("server", server.with("name", name));
    }
    let text = yaml::write(&manifest);
    target.map_or_else(|| output::print(&text), |path| output::write(path, &text))?;
    let compilation = compile_text(target.unwrap_or(Path::new("tools.yaml")), &text, &no_other_files);
    compilation.diagnostics.iter().for_each(|diagnostic| note(diagnostic.render(&compilation.sources)));
    Ok(Verdict::findings_if(compilation.has_errors()))
}

/// Definitions from elsewhere must not be able to pull in local files.
pub fn no_other_files(_: &Path) -> std::io::Result<String> {
    Err(std::io::Error::other("imported definitions must be self-contained"))
}

/// The text of a file, of standard input, or of a live server's list.
pub fn read(source: &str, headers: &[String]) -> anyhow::Result<String> {
    match source {
        "-" => std::io::read_to_string(std::io::stdin()).context("cannot read standard input"),
        _ if source.starts_with("http://") || source.starts_with("https://") => {
            Ok(live::from_url(source, headers)?.to_string())
        }
        _ => read_text(Path::new(source)).with_context(|| format!("cannot read {source}")),
    }
}

/// JSON, with its key order and its digits.
fn parse(label: &str, text: &str) -> Result<Node, Faulty> {
    let (mut sources, mut report) = (Sources::default(), Report::default());
    let file = sources.add(Path::new(label), text);
    let root = reader::parse(file, &sources.files[0].text, &mut report).filter(|_| !report.has_errors());
    root.ok_or_else(|| {
        Faulty(report.diagnostics.iter().map(|diagnostic| diagnostic.render(&sources) + "\n").collect())
    })
}

/// A manifest's path and text: the source itself if it is one, or else its import.
pub fn as_manifest(label: &str, text: &str, name: &str) -> anyhow::Result<(PathBuf, String)> {
    let root = parse(label, text)?;
    if definitions(&root).is_none()
        || root.get("server").is_some_and(Node::is_map) && root.get("tools").is_none_or(Node::is_map)
    {
        return Ok((label.into(), text.to_owned()));
    }
    let (path, text) = (PathBuf::from(format!("{label} (imported)")), yaml::write(&convert(&root, name)?));
    crate::manifest::model(compile_text(&path, &text, &no_other_files))?;
    Ok((path, text))
}

fn definitions(root: &Node) -> Option<&[Node]> {
    let holder = root.get("result").unwrap_or(root);
    let list = ["tools", "functions", "functionDeclarations"]
        .iter()
        .find_map(|key| holder.get(key))
        .unwrap_or(holder);
    let is_single = list.str("name").is_some() || list.get("function").is_some();
    list.as_list().or(is_single.then(|| std::slice::from_ref(list)))
}

fn convert(root: &Node, name: &str) -> anyhow::Result<Node> {
    let list = definitions(root)
        .context("expected a tools/list result, or a list of MCP, Anthropic or OpenAI tool definitions")?;
    if root.get("result").unwrap_or(root).str("nextCursor").is_some() {
        note("warning: this is only one page of a list; import from the live server to get them all");
    }
    let info = root.get("serverInfo").cloned().unwrap_or_default();
    let server = [
        ("name", info.str("name").or(Some(name))),
        ("version", info.str("version")),
        ("title", info.str("title")),
        ("instructions", root.str("instructions")),
    ];
    let server = server
        .into_iter()
        .filter_map(|(key, text)| Some(Entry::new(key, text.filter(|text| !text.is_empty())?)));
    let (mut tools, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for (position, definition) in list.iter().enumerate() {
        let body = definition.get("function").unwrap_or(definition);
        match (body.str("name"), definition.str("type")) {
            (_, Some(kind)) if !matches!(kind, "function" | "custom") => {
                note(format_args!("warning: left out the provider's own tool {kind:?}"))
            }
            (Some(name), _) if seen.insert(name) => tools.push(Entry::new(name, tool(name, body))),
            (Some(name), _) => bail!("two tools are named {name:?}"),
            (None, _) => bail!("tool number {} has no name", position + 1),
        }
    }
    Ok(Node::object([("server", Node::map(server)), ("tools", Node::map(tools))]))
}

fn tool(name: &str, definition: &Node) -> Node {
    const INPUTS: [&str; 4] = ["inputSchema", "input_schema", "parameters", "parametersJsonSchema"];
    const COPIED: [&str; 3] = ["icons", "execution", "_meta"];
    let present = |key: &&str| definition.entry(key).filter(|entry| !entry.node.is_null()).cloned();
    let known = |node: &Node, keys: &[&str]| {
        let (kept, unknown): (Vec<_>, _) = node
            .entries()
            .iter()
            .filter(|entry| !entry.node.is_null())
            .cloned()
            .partition(|entry| keys.contains(&&*entry.key));
        unknown.iter().for_each(|entry| {
            note(format_args!(
                "warning: left out {:?} of {name:?}, which a manifest has no place for",
                entry.key
            ))
        });
        Node::map(kept)
    };
    known(
        definition,
        &[
            &["name", "type", "strict", "title", "description", "annotations", "outputSchema"][..],
            &INPUTS,
            &COPIED,
        ]
        .concat(),
    );

    let mut entries: Vec<_> = ["title", "description"].iter().filter_map(present).collect();
    entries.extend(present(&"annotations").map(|entry| entry.with(known(&entry.node, ANNOTATION_KEYS))));
    if let Some(Entry { node, .. }) = INPUTS.iter().find_map(present) {
        // Providers take the root's type for granted.
        let schema =
            if node.is_map() && node.get("type").is_none() { node.with("type", "object") } else { node };
        entries.extend(fields::declare("input", &schema));
    }
    entries.extend(present(&"outputSchema").and_then(|entry| fields::declare("output", &entry.node)));
    entries.extend(COPIED.iter().filter_map(present));
    Node::map(entries)
}
