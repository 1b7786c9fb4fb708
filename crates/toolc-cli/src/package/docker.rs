//! A Dockerfile that builds the project from its folder.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use toolc_build::__private::{Node, normalize};

use super::project::Project;
use crate::manifest::Manifest;
use crate::output::{render, write_new};

const IGNORED: &str = "target\n.git\n.toolc\n**/.env*\n**/*.key\n**/*.pem\n*.mcpb\n";

pub fn write(manifest: &Manifest) -> anyhow::Result<PathBuf> {
    let Project {
        model,
        folder,
        cargo,
        sources,
    } = Project::of(manifest)?;
    let cargo = cargo?;
    if let Some(root) = cargo.outer_workspace() {
        bail!(
            "the project is in the workspace at {}, and a container's build sees only the project's folder",
            root.display()
        );
    }
    if let Some((name, path)) = cargo.outside_dependency() {
        bail!(
            "the dependency {name} is the path {}, which a container's build cannot see; in Cargo.toml, replace each such `path = \"…\"` with `git = \"URL\"`, or move the crates into the project",
            path.display()
        );
    }
    for source in sources {
        let path = normalize(&std::path::absolute(&source)?);
        let is_key = path
            .extension()
            .is_some_and(|kind| kind == "key" || kind == "pem");
        ensure!(
            path.starts_with(normalize(&folder)) && !is_key,
            "the manifest needs {}, but a container's build sees no key and nothing outside the project's folder",
            source.display()
        );
    }
    ensure!(
        folder.join("Cargo.lock").is_file(),
        "there is no Cargo.lock, so two builds could differ; run `cargo build` first"
    );
    let context = Node::object([
        (
            "binary",
            cargo
                .binary()
                .context("this folder is not a package with one binary")?
                .into(),
        ),
        ("rust", env!("CARGO_PKG_RUST_VERSION").into()),
        (
            "variables",
            Node::list(
                model
                    .variables()
                    .iter()
                    .map(|variable| variable.name.into()),
            ),
        ),
    ]);
    let (path, ignore) = (folder.join("Dockerfile"), folder.join(".dockerignore"));
    let mut files = vec![(&path, render!("Dockerfile", &context)?)];
    files.extend((!ignore.exists()).then(|| (&ignore, IGNORED.to_owned())));
    write_new(&files)?;
    Ok(path)
}
