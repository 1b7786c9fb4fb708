//! `toolc new`.

mod files;
mod source;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use toolc_build::__private::model::{Grant, Model, Operation, Term, Upstream};
use toolc_build::__private::{Node, names, normalize, read_bytes};

use crate::cargo::Metadata;
use crate::manifest::{self, Faulty, Files};
use crate::output::{self, render};
use crate::{Verdict, import};
use files::{MANIFEST, manifest_files, project_files};

/// Above this many handlers, the generated code is worth a crate of its own.
const MOST_IN_ONE_CRATE: usize = 100;
/// Names that cargo refuses, or that the project's own dependencies have.
const TAKEN: &[&str] = &[
    "toolc",
    "toolc_build",
    "toolc_sql",
    "tokio",
    "test",
    "std",
    "core",
    "alloc",
    "proc_macro",
    "build",
    "deps",
    "examples",
    "incremental",
    "self",
    "super",
    "crate",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make. The project is named after it.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Start from a manifest, or from anything that `import` reads.
    #[arg(long, value_name = "FILE")]
    from: Option<String>,
    /// Where the toolc crates are [default: where this command was installed from].
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    source: Option<String>,
    /// Give the generated code a crate of its own, for quick rebuilds [default: above 100 handlers].
    #[arg(long)]
    split: bool,
    /// Keep it in one crate with the handlers.
    #[arg(long, conflicts_with = "split")]
    no_split: bool,
    /// Also write a GitHub workflow that tests, checks, builds for three systems and packages.
    #[arg(long)]
    ci: bool,
    /// The engine, for a manifest with `database` [default: what its address shows, or else sqlite].
    #[arg(long, value_parser = ["sqlite", "postgres"])]
    database: Option<String>,
    #[command(flatten)]
    openapi: import::openapi::Options,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let package = package_name(&arguments.folder)?;
    let [runtime, compiler] = source::dependencies(arguments.source.as_deref())?;
    let context = Node::object([
        ("package", package.as_str().into()),
        ("crate", package.replace('-', "_").as_str().into()),
        ("runtime", runtime.as_str().into()),
        ("compiler", compiler.as_str().into()),
        ("is_sample", arguments.from.is_none().into()),
    ]);
    let source = match &arguments.from {
        Some(from) => import::as_manifest(
            from,
            &import::read(from, &[])?,
            &package,
            &read_bytes,
            &arguments.openapi,
        )?,
        None => import::Source {
            origin: import::Origin::Manifest,
            files: Files(vec![
                (MANIFEST.into(), render!("new/tools.yaml", &context)?),
                ("evals.yaml".into(), render!("new/evals.yaml", &context)?),
            ]),
            notes: Vec::new(),
        },
    };
    source.check_options(&arguments.openapi)?;
    let compilation = source.files.compile(&read_bytes);
    ensure!(!compilation.has_errors(), Faulty(compilation.render()));
    let (model, sources) = manifest::model(compilation)?;
    let handlers = model.handler_traits().flat_map(|item| model.methods(item));
    let is_split = arguments.split || !arguments.no_split && handlers.count() > MOST_IN_ONE_CRATE;
    let folder = normalize(&std::path::absolute(&arguments.folder)?);
    let may_join = folder
        .ancestors()
        .skip(1)
        .any(|outer| outer.join("Cargo.toml").is_file());
    ensure!(
        arguments.database.is_none() || model.server.database.is_some(),
        "--database is for a manifest with `database` under `server`; give one with --from"
    );
    let engine = model.server.database.as_ref().map(|database| {
        let is_postgres = matches!(database.url.first(), Some(Term::Literal(start)) if start.starts_with("postgres")) || !database.set.is_empty();
        arguments.database.as_deref().unwrap_or(if is_postgres { "postgres" } else { "sqlite" })
    });
    let context = context
        .with("engine", engine)
        .with("sql", source::beside_runtime(&runtime).as_str())
        .with("features", features(&model))
        .with("is_split", is_split)
        .with("is_member", may_join);
    let mut files = project_files(&model, &context, is_split)?;
    files.extend(manifest_files(&sources)?);
    if arguments.ci {
        let workflow = render!(
            "new/ci.yml",
            &context.with("install", source::install_command(&runtime).as_str())
        )?;
        files.push((".github/workflows/ci.yml".into(), workflow.into_bytes()));
        if runtime.starts_with("path") {
            output::note(
                "warning: the project takes toolc from a path on this machine, which the workflow cannot see; use --source GIT_URL, or edit Cargo.toml and the workflow",
            );
        }
    }
    for (path, _) in &mut files {
        *path = arguments.folder.join(&*path);
    }
    output::write_new(&files)?;
    source.notes.iter().for_each(output::note);
    let workspace = may_join
        .then(|| settle_workspace(&folder, &context))
        .transpose()?;
    let context = context
        .with("workspace", workspace.as_deref())
        .with("tool_count", Node::count(model.tools().len()))
        .with("folder", &*arguments.folder.to_string_lossy())
        .with("custom_types", custom_types(&model));
    output::print(&render!("new/done.txt", &context)?).map(|()| Verdict::Fine)
}

/// Only cargo can say whether a workspace around the project takes it in. If none does, the project
/// becomes its own. Gives a sentence that says which.
fn settle_workspace(folder: &Path, context: &Node) -> anyhow::Result<String> {
    if let Some(root) = Metadata::of(folder)
        .ok()
        .as_ref()
        .and_then(Metadata::outer_workspace)
    {
        return Ok(format!(
            "It is a member of the workspace at {}.",
            root.display()
        ));
    }
    let alone = render!("new/Cargo.toml", &context.with("is_member", false))?;
    output::write(&folder.join("Cargo.toml"), &alone)?;
    Ok("No workspace around it lists it among its `members`, so it stands alone.".to_owned())
}

/// The features of toolc that the manifest calls for.
fn features(model: &Model) -> Node {
    let asks_who = |tool: &Operation| {
        !tool.scopes.is_empty()
            || !tool.roles.is_empty()
            || tool
                .bindings
                .iter()
                .any(|binding| binding.source.is_caller())
    };
    let upstream_asks_who = |upstream: &Upstream| {
        upstream.caller_sources().next().is_some()
            || upstream
                .oauth
                .as_ref()
                .is_some_and(|oauth| oauth.grant != Grant::default())
    };
    let needs_callers = model.operations.iter().any(asks_who)
        || model.server.upstream.iter().any(upstream_asks_who)
        || model
            .server
            .database
            .iter()
            .flat_map(|database| &database.set)
            .any(|(_, source, _)| source.is_caller());
    let needed = model.features().into_iter().map(|(feature, ..)| feature);
    Node::list(
        needed
            .chain(needs_callers.then_some("oauth"))
            .map(Node::from),
    )
}

fn package_name(folder: &Path) -> anyhow::Result<String> {
    let folder = normalize(&std::path::absolute(folder)?);
    let written = folder
        .file_name()
        .context("the project needs a folder of its own")?
        .to_string_lossy();
    let name = written.to_lowercase().replace([' ', '.'], "-");
    let as_crate = name.replace('-', "_");
    let is_sound = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && as_crate
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !as_crate.contains("__");
    ensure!(
        is_sound,
        "`{written}` cannot name a crate: start with a letter, and use ASCII letters, digits and single `-` or `_`"
    );
    ensure!(
        !TAKEN.contains(&&*as_crate) && names::written(&as_crate) == as_crate,
        "`{written}` cannot name a crate: Rust, cargo or toolc uses that name"
    );
    Ok(name)
}

/// The `x-rust-type`s that only the user can supply.
fn custom_types(model: &Model) -> Node {
    let mut found = std::collections::BTreeSet::new();
    for schema in &model.schemas {
        found.extend(schema.rust_type.as_deref().filter(|path| {
            path.contains("::") && !path.starts_with("std::") && !path.starts_with("toolc::")
        }));
    }
    Node::list(found.into_iter().map(Node::from))
}
