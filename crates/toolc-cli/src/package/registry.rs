//! `server.json`, which tells the MCP Registry where a server is. The registry holds no files itself.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use toolc_build::__private::Node;

use super::project::{Project, present, shown_default};
use crate::manifest::Manifest;

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const LONGEST_DESCRIPTION: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifest: Manifest,
    /// Its name there, such as com.example/billing [default: from a GitHub `repository` in Cargo.toml].
    #[arg(long, value_name = "NAMESPACE/NAME")]
    name: Option<String>,
    /// The address at which the server runs.
    #[arg(long)]
    url: Option<String>,
    /// A container image of the server, with its tag.
    #[arg(long, value_name = "REFERENCE")]
    image: Option<String>,
    /// A bundle of the server, whose hash is listed.
    #[arg(long, value_name = "FILE", requires = "mcpb_url")]
    mcpb: Option<PathBuf>,
    /// The address from which that bundle is downloaded.
    #[arg(long, value_name = "URL", requires = "mcpb")]
    mcpb_url: Option<String>,
    /// What to write.
    #[arg(short, long, value_name = "PATH", default_value = "server.json")]
    output: PathBuf,
}

pub fn write(arguments: &Arguments) -> anyhow::Result<PathBuf> {
    let project = Project::of(&arguments.manifest)?;
    let repository = project
        .of_cargo("/repository")
        .filter(|url| url.starts_with("https://github.com/"));
    let on_github = repository.and_then(|url| {
        Some(format!(
            "io.github.{}/{}",
            url.split('/').nth(3)?,
            project.name()
        ))
    });
    let name = arguments
        .name
        .clone()
        .or(on_github)
        .context("pass --name NAMESPACE/NAME, or give Cargo.toml a `repository` on GitHub")?;
    let is_plain = |part: &str, marks: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let is_sound = name
        .split_once('/')
        .is_some_and(|(space, own)| is_plain(space, ".-") && is_plain(own, "._-"));
    ensure!(
        is_sound,
        "`{name}` is no name for the registry; write one such as com.example/billing"
    );
    for url in arguments.url.iter().chain(&arguments.mcpb_url) {
        crate::setup::host_of(url)?;
    }
    let description = project.description();
    ensure!(
        description.chars().count() <= LONGEST_DESCRIPTION,
        "the registry takes a `description` of at most {LONGEST_DESCRIPTION} characters"
    );
    let packages = packages(arguments, &project)?;
    ensure!(
        !packages.is_empty() || arguments.url.is_some(),
        "say where the server is, with --url, --image, or --mcpb and --mcpb-url"
    );
    let (server, remote) = (&project.model.server, |url: &str| {
        Node::object([("type", "streamable-http".into()), ("url", url.into())])
    });
    let entry = present([
        ("$schema", SCHEMA.into()),
        ("name", name.as_str().into()),
        ("title", server.title.as_deref().into()),
        ("description", description.as_str().into()),
        ("version", server.version.as_str().into()),
        ("websiteUrl", project.website().into()),
        ("icons", server.listing.icons.clone().into()),
        (
            "repository",
            repository
                .map(|url| Node::object([("url", url.into()), ("source", "github".into())]))
                .into(),
        ),
        (
            "packages",
            (!packages.is_empty()).then(|| Node::list(packages)).into(),
        ),
        (
            "remotes",
            arguments
                .url
                .as_deref()
                .map(|url| Node::list([remote(url)]))
                .into(),
        ),
    ]);
    crate::output::write(&arguments.output, &(entry.pretty() + "\n"))?;
    Ok(arguments.output.clone())
}

fn packages(arguments: &Arguments, project: &Project) -> anyhow::Result<Vec<Node>> {
    let package = |kind: &str, identifier: &str| {
        Node::object([
            ("registryType", kind.into()),
            ("identifier", identifier.into()),
            ("transport", Node::object([("type", "stdio".into())])),
        ])
    };
    let variables = project.model.variables().into_iter().map(|variable| {
        present([
            ("name", variable.name.into()),
            (
                "description",
                Some(variable.description)
                    .filter(|text| !text.is_empty())
                    .into(),
            ),
            (
                "isRequired",
                (variable.is_required && variable.default.is_none()).into(),
            ),
            ("isSecret", variable.is_secret.into()),
            ("default", shown_default(&variable).as_deref().into()),
        ])
    });
    let image = arguments
        .image
        .as_deref()
        .map(|image| package("oci", image).with("environmentVariables", Node::list(variables)));
    let mut packages = Vec::from_iter(image);
    if let Some((file, url)) = arguments.mcpb.as_ref().zip(arguments.mcpb_url.as_ref()) {
        let bytes =
            std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let hash = crate::output::sha256_hex(&bytes);
        packages.push(package("mcpb", url).with("fileSha256", hash.as_str()));
    }
    Ok(packages)
}
