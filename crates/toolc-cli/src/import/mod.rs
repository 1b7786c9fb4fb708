//! `toolc import`.

mod convert;
mod fields;
mod live;
mod offers;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use toolc_build::__private::{Node, Report, Sources, read_text, yaml as reader};

use crate::Verdict;
use crate::manifest::{Faulty, compile_text};
use crate::output::{self, note};
use convert::{convert, definitions};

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
        None => (
            "server",
            live::from_command(&arguments.command)?.to_string(),
        ),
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
    let compilation = compile_text(
        target.unwrap_or(Path::new("tools.yaml")),
        &text,
        &no_other_files,
    );
    for diagnostic in compilation.diagnostics.iter() {
        note(diagnostic.render(&compilation.sources));
    }
    Ok(Verdict::findings_if(compilation.has_errors()))
}

/// Definitions from elsewhere must not be able to pull in local files.
pub fn no_other_files(_: &Path) -> std::io::Result<Vec<u8>> {
    Err(std::io::Error::other(
        "imported definitions must be self-contained",
    ))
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
    let mut sources = Sources::default();
    let mut report = Report::default();
    let file = sources.add(Path::new(label), text);
    let root =
        reader::parse(file, &sources.files[0].text, &mut report).filter(|_| !report.has_errors());
    root.ok_or_else(|| {
        Faulty(
            report
                .diagnostics
                .iter()
                .map(|diagnostic| diagnostic.render(&sources) + "\n")
                .collect(),
        )
    })
}

/// A manifest's path and text: the source itself if it is one, or else its import.
pub fn as_manifest(label: &str, text: &str, name: &str) -> anyhow::Result<(PathBuf, String)> {
    let root = parse(label, text)?;
    if definitions(&root).is_none()
        || root.get("server").is_some_and(Node::is_map)
            && root.get("tools").is_none_or(Node::is_map)
    {
        return Ok((label.into(), text.to_owned()));
    }
    let path = PathBuf::from(format!("{label} (imported)"));
    let text = yaml::write(&convert(&root, name)?);
    crate::manifest::model(compile_text(&path, &text, &no_other_files))?;
    Ok((path, text))
}
