//! `toolc setup`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;
use toolc_build::__private::model::Variable;
use toolc_build::__private::{Entry, Node};

use crate::cargo::Metadata;
use crate::manifest::{self, Manifest};
use crate::{Verdict, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print only this client's set-up, with no heading.
    client: Option<Client>,
    /// The server [default: the release build of the project in this folder].
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The address of a server that runs elsewhere, in place of a binary.
    #[arg(long, conflicts_with = "binary")]
    url: Option<String>,
    /// The manifest whose settings the client has to pass on [default: tools.yaml, if there is one].
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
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

    /// A remote server has its own settings, and signs its users in by itself.
    fn remote_setup(self, name: &str, url: &str) -> String {
        let (section, server) = match self {
            Self::ClaudeCode => {
                return format!(
                    "claude mcp add --transport http {name} {}\n",
                    for_shell(url)
                );
            }
            Self::ClaudeDesktop => {
                return format!(
                    "That file takes no URL. Under Settings, Connectors, add a custom connector with {url}\n"
                );
            }
            Self::Vscode => (
                "servers",
                Node::object([("type", "http".into()), ("url", url.into())]),
            ),
            Self::Cursor => ("mcpServers", Node::object([("url", url.into())])),
        };
        Node::object([(section, Node::object([(name, server)]))]).pretty() + "\n"
    }

    /// Each client gets a reference to the value where it has such a thing, so that no secret is printed.
    fn setup(self, name: &str, binary: &str, variables: &[Variable<'_>]) -> String {
        let env = |value: fn(&str) -> String| {
            let entries = variables
                .iter()
                .map(|variable| Entry::new(variable.name, value(variable.name).as_str()));
            (!variables.is_empty()).then(|| Entry::new("env", Node::map(entries)))
        };
        let (section, is_typed, env) = match self {
            Self::ClaudeCode => {
                let flags: String = variables
                    .iter()
                    .map(|variable| format!(" --env {0}=\"${0}\"", variable.name))
                    .collect();
                return format!("claude mcp add {name}{flags} -- {}\n", for_shell(binary));
            }
            Self::ClaudeDesktop => ("mcpServers", false, env(|_| String::new())),
            Self::Vscode => ("servers", true, env(|name| format!("${{input:{name}}}"))),
            Self::Cursor => ("mcpServers", true, env(|name| format!("${{env:{name}}}"))),
        };
        let kind = is_typed.then(|| Entry::new("type", "stdio"));
        let server = Node::map(
            kind.into_iter()
                .chain([Entry::new("command", binary)])
                .chain(env),
        );
        let mut setup = Node::object([(section, Node::object([(name, server)]))]);
        if matches!(self, Self::Vscode) && !variables.is_empty() {
            setup = setup.with("inputs", Node::list(variables.iter().map(prompt)));
        }
        setup.pretty() + "\n"
    }
}

/// What VS Code asks its user for.
fn prompt(variable: &Variable<'_>) -> Node {
    Node::object([
        ("type", "promptString".into()),
        ("id", variable.name.into()),
        (
            "description",
            format!("{} {}", variable.name, variable.description)
                .trim()
                .into(),
        ),
        ("password", variable.is_secret.into()),
    ])
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let beside = || Some(PathBuf::from("tools.yaml")).filter(|path| path.is_file());
    let model = match arguments.manifest.clone().or_else(beside) {
        Some(path) => manifest::model(Manifest { path }.compile(&[])?)?.0,
        None => Default::default(),
    };
    if let Some(url) = &arguments.url {
        let host = host_of(url)?;
        let name = Some(&*model.server.name)
            .filter(|name| !name.is_empty())
            .or(host.split(['.', ':']).next());
        return print_for(arguments.client, |client| {
            client.remote_setup(&as_key(name.unwrap_or_default()), url)
        });
    }
    let mut variables = model.variables();
    variables.retain(|variable| variable.default.is_none());
    let binary = match &arguments.binary {
        Some(binary) if is_windows_path(&binary.to_string_lossy()) => binary.clone(),
        Some(binary) => std::path::absolute(binary)?,
        None => Metadata::of(Path::new("."))
            .and_then(|project| project.release_build())
            .context("cannot tell which binary is the server; pass --binary PATH")?,
    };
    if binary.is_absolute() && !binary.is_file() {
        output::note(format_args!(
            "warning: {} does not exist yet; run `cargo build --release`",
            binary.display()
        ));
    }
    let binary = binary.to_str().context("the path is not UTF-8")?;
    let file = Path::new(binary.rsplit(['/', '\\']).next().unwrap_or_default());
    let name = as_key(&file.file_stem().unwrap_or_default().to_string_lossy());
    print_for(arguments.client, |client| {
        client.setup(&name, binary, &variables)
    })
}

fn print_for(client: Option<Client>, setup: impl Fn(Client) -> String) -> anyhow::Result<Verdict> {
    let headed = |client: &Client| format!("# {}\n{}", client.heading(), setup(*client));
    let text = client.map_or_else(
        || Vec::from_iter(Client::value_variants().iter().map(headed)).join("\n"),
        &setup,
    );
    output::print(&text).map(|()| Verdict::Fine)
}

/// The set-up may be for another machine than this one.
fn is_windows_path(path: &str) -> bool {
    path.starts_with(r"\\")
        || matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

/// The host of an address that is fit to be handed to other people.
pub fn host_of(url: &str) -> anyhow::Result<&str> {
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    rest.filter(|_| !url.contains(['"', ' ']))
        .and_then(|rest| rest.split(['/', '?', '#']).next())
        .filter(|host| !host.is_empty() && !host.contains('@'))
        .context(
            "an address is a URL with no password in it, such as https://tools.example.com/mcp",
        )
}

/// A key that began with a hyphen would be read as a flag.
fn as_key(name: &str) -> String {
    let key = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    match key.trim_start_matches('-') {
        "" => "server".to_owned(),
        key => key.to_owned(),
    }
}

fn for_shell(path: &str) -> String {
    if cfg!(windows) || is_windows_path(path) {
        // A Windows path cannot hold a double quote, so nothing needs escaping.
        format!("\"{path}\"")
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}
