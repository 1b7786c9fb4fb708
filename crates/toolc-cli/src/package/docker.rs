//! A Dockerfile that builds the project from its folder.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use toolc_build::__private::{Node, save};

use super::project::Project;
use crate::manifest::Manifest;
use crate::output::render;

const IGNORED: &str = "target\n.git\n.toolc\n**/.env*\n**/*.key\n**/*.pem\n*.mcpb\n";

pub fn write(manifest: &Manifest) -> anyhow::Result<PathBuf> {
    let Project {
        model,
        folder,
        cargo,
        ..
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
    ensure!(
        path.symlink_metadata().is_err(),
        "{} exists, and is not overwritten",
        path.display()
    );
    let text = render!("Dockerfile", &context)?;
    let ignored = (!ignore.exists()).then_some((&*ignore, IGNORED.as_bytes()));
    save([(&*path, text.as_bytes())].into_iter().chain(ignored))?;
    Ok(path)
}
