//! `toolc setup`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;
use toolc_build::__private::Node;

use crate::cargo::Metadata;
use crate::{Verdict, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print only this client's, with no heading.
    client: Option<Client>,
    /// The server [default: the release build of the project in this folder].
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Vscode,
    Cursor,
}

impl Client {
    fn heading(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code: run",
            Self::ClaudeDesktop => {
                "Claude Desktop: add to claude_desktop_config.json (Settings, Developer, Edit Config)"
            }
            Self::Vscode => "VS Code: add to .vscode/mcp.json",
            Self::Cursor => "Cursor: add to .cursor/mcp.json",
        }
    }

    fn setup(self, name: &str, binary: &str) -> String {
        let command = ("command", Node::from(binary));
        let typed = || Node::object([("type", "stdio".into()), command.clone()]);
        let (section, server) = match self {
            Self::ClaudeCode => return format!("claude mcp add {name} -- {}\n", for_shell(binary)),
            Self::ClaudeDesktop => ("mcpServers", Node::object([command.clone()])),
            Self::Vscode => ("servers", typed()),
            Self::Cursor => ("mcpServers", typed()),
        };
        Node::object([(section, Node::object([(name, server)]))]).pretty() + "\n"
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let binary = match &arguments.binary {
        Some(binary) => std::path::absolute(binary)?,
        None => {
            release_build().context("cannot tell which binary is the server; pass --binary PATH")?
        }
    };
    if !binary.is_file() {
        output::note(format_args!(
            "warning: {} does not exist yet; run `cargo build --release`",
            binary.display()
        ));
    }
    let stem = binary.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let binary = binary.to_str().context("the path is not UTF-8")?;
    let headed =
        |client: &Client| format!("# {}\n{}", client.heading(), client.setup(&name, binary));
    let text = match arguments.client {
        Some(client) => client.setup(&name, binary),
        None => Vec::from_iter(Client::value_variants().iter().map(headed)).join("\n"),
    };
    output::print(&text).map(|()| Verdict::Fine)
}

fn release_build() -> anyhow::Result<PathBuf> {
    let project = Metadata::of(Path::new("."))?;
    let (target, name) = project
        .target_folder()
        .zip(project.binary())
        .context("this folder is not a package with one binary")?;
    Ok(target
        .join("release")
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION))
}

fn for_shell(path: &str) -> String {
    if cfg!(windows) {
        // A path there cannot hold a double quote.
        format!("\"{path}\"")
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}
