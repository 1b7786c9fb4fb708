//! `toolc import`.

mod convert;
mod fields;
mod idioms;
mod live;
mod offers;
pub mod openapi;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use toolc_build::__private::{Node, names, read_bytes, read_text};

use crate::Verdict;
use crate::manifest::{Files, ReadFile, parse};
use crate::output::{self, note};
use convert::{convert, definitions};

const NOT_A_DESCRIPTION: &str = "these flags are for an OpenAPI description, and this is none";

#[derive(clap::Args)]
pub struct Arguments {
    /// An OpenAPI description, a file of MCP, Anthropic or OpenAI definitions, `-` for standard input, or a URL.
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
    #[command(flatten)]
    openapi: openapi::Options,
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
    let root = parse(label, &text)?;
    let path = target.unwrap_or(Path::new("tools.yaml"));
    let write = |files: &Files| {
        target.map_or_else(
            || output::print(&files.0[0].1),
            |_| output::write_new(&files.0),
        )
    };
    if openapi::is_description(&root) {
        let name = arguments.name.as_deref();
        let target = openapi::Target {
            path,
            server_name: name.unwrap_or(stem.split('.').next().unwrap_or(stem)),
            variable_prefix: &variable_prefix(name.unwrap_or("upstream")),
            may_split: target.is_some(),
        };
        let imported = openapi::import(
            label,
            root,
            beside(label, &read_bytes),
            &arguments.openapi,
            &target,
        )?;
        write(&imported.files)?;
        imported.notes.iter().for_each(note);
        return Ok(Verdict::Fine);
    }
    ensure!(!arguments.openapi.is_given(), NOT_A_DESCRIPTION);
    let mut manifest = convert(&root, stem)?;
    if let Some((name, server)) = arguments.name.as_deref().zip(manifest.get("server")) {
        manifest = manifest.with("server", server.with("name", name));
    }
    let files = Files::one(path, yaml::write(&manifest));
    write(&files)?;
    let compilation = files.compile(&no_other_files);
    for diagnostic in compilation.diagnostics.iter() {
        note(diagnostic.render(&compilation.sources));
    }
    Ok(Verdict::findings_if(compilation.has_errors()))
}

fn variable_prefix(name: &str) -> String {
    names::snake(&name.replace(|c: char| !c.is_ascii_alphanumeric(), " "))
        .trim_end_matches('_')
        .to_uppercase()
}

pub fn is_url(source: &str) -> bool {
    source.starts_with("http://") || source.starts_with("https://")
}

/// How to read the files that a source refers to. Standard input and a URL may refer to none.
fn beside<'a>(source: &str, read: ReadFile<'a>) -> ReadFile<'a> {
    if source == "-" || is_url(source) {
        &no_other_files
    } else {
        read
    }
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
        _ if is_url(source) && names_a_document(source) => live::download(source, headers),
        _ if is_url(source) => Ok(live::from_url(source, headers)?.to_string()),
        _ => read_text(Path::new(source)).with_context(|| format!("cannot read {source}")),
    }
}

/// Whether a URL looks like an OpenAPI description's. Any other URL is taken for an MCP server's.
fn names_a_document(url: &str) -> bool {
    let path = url.split('?').next().unwrap_or(url);
    [
        ".json",
        ".yaml",
        ".yml",
        "/api-docs",
        "/openapi",
        "/schema",
        "/schema/",
    ]
    .iter()
    .any(|end| path.ends_with(end))
}

/// What a manifest was made from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Manifest,
    Definitions,
    /// The lists of a live server, which are all there unless one failed.
    Server {
        lacks_resources: bool,
        lacks_prompts: bool,
    },
    Description,
}

pub struct Source {
    pub origin: Origin,
    pub files: Files,
    pub notes: Vec<String>,
}

/// The source itself if it is a manifest, or else its import.
pub fn as_manifest(
    label: &str,
    text: &str,
    name: &str,
    read: ReadFile<'_>,
    options: &openapi::Options,
) -> anyhow::Result<Source> {
    let root = parse(label, text)?;
    let source = |origin, files| Source {
        origin,
        files,
        notes: Vec::new(),
    };
    if openapi::is_description(&root) {
        let target = openapi::Target {
            path: Path::new("tools.yaml"),
            server_name: name,
            variable_prefix: &variable_prefix(name),
            may_split: true,
        };
        let imported = openapi::import(label, root, beside(label, read), options, &target)?;
        return Ok(Source {
            notes: imported.notes,
            ..source(Origin::Description, imported.files)
        });
    }
    if definitions(&root).is_none()
        || root.get("server").is_some_and(Node::is_map)
            && root.get("tools").is_none_or(Node::is_map)
    {
        return Ok(source(Origin::Manifest, Files::one(label, text)));
    }
    let files = Files::one(
        format!("{label} (imported)"),
        yaml::write(&convert(&root, name)?),
    );
    crate::manifest::model(files.compile(&no_other_files))?;
    let unread = root.get(live::UNREAD).map_or(&[][..], Node::items);
    let lacks = |capability| unread.iter().any(|name| name.as_str() == Some(capability));
    let origin = match root.get("capabilities") {
        Some(_) => Origin::Server {
            lacks_resources: lacks("resources"),
            lacks_prompts: lacks("prompts"),
        },
        None => Origin::Definitions,
    };
    Ok(source(origin, files))
}

impl Source {
    pub fn check_options(&self, options: &openapi::Options) -> anyhow::Result<()> {
        ensure!(
            self.origin == Origin::Description || !options.is_given(),
            NOT_A_DESCRIPTION
        );
        Ok(())
    }
}

/// The name, with a number if it is taken.
fn fresh(name: &str, mut claim: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|count: usize| format!("{name}_{count}"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .find(|name| claim(name))
        .unwrap_or_default()
}
