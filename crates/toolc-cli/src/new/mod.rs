//! `toolc new`.

mod source;

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use toolc_build::__private::model::{Model, Trait};
use toolc_build::__private::{Node, Sources, names, normalize, read_bytes, save};

use crate::manifest::{self, Faulty, Files};
use crate::output::{self, render};
use crate::{Verdict, import, schema, stubs};

const MANIFEST: &str = "tools.yaml";
const EDITOR_HINT: &str = "# yaml-language-server: $schema=tools.schema.json\n";
/// Names that cargo refuses, or that the project's own dependencies have.
const TAKEN: &[&str] = &[
    "toolc",
    "toolc_build",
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
    #[command(flatten)]
    openapi: import::openapi::Options,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let package = package_name(&arguments.folder)?;
    let [runtime, compiler] = source::dependencies(arguments.source.as_deref())?;
    let mut context = Node::object([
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
            files: Files::one(MANIFEST, render!("new/tools.yaml", &context)?),
            notes: Vec::new(),
        },
    };
    source.check_options(&arguments.openapi)?;
    let compilation = source.files.compile(&read_bytes);
    ensure!(!compilation.has_errors(), Faulty(compilation.render()));
    let (model, sources) = manifest::model(compilation)?;
    let handlers = |item: &Trait| {
        let stubs = stubs::stubs(&model, model.methods(item), "tools::")?;
        anyhow::Ok(Node::object([
            ("name", item.name.as_str().into()),
            ("stubs", stubs.as_str().into()),
        ]))
    };
    context = context
        .with(
            "traits",
            Node::list(
                model
                    .handler_traits()
                    .map(handlers)
                    .collect::<Result<Vec<_>, _>>()?,
            ),
        )
        .with("tool_count", Node::count(model.tools().len()))
        .with("features", features(&model));

    let own: [(PathBuf, String); 8] = [
        ("Cargo.toml".into(), render!("new/Cargo.toml", &context)?),
        (".gitignore".into(), "/target\n".to_owned()),
        ("build.rs".into(), render!("new/build.rs", &context)?),
        ("tools.schema.json".into(), schema::text()?),
        (
            "templates/system_prompt.md.j2".into(),
            render!("new/system_prompt.md", &context)?,
        ),
        ("src/lib.rs".into(), render!("new/lib.rs", &context)?),
        ("src/main.rs".into(), render!("new/main.rs", &context)?),
        ("tests/tools.rs".into(), render!("new/test.rs", &context)?),
    ];
    let mut files = Vec::from(own.map(|(path, text)| (path, text.into_bytes())));
    files.extend(manifest_files(&sources)?);
    for (path, _) in &mut files {
        *path = arguments.folder.join(&*path);
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists, and nothing is overwritten",
            path.display()
        );
    }
    save(
        files
            .iter()
            .map(|(path, text)| (path.as_path(), text.as_slice())),
    )?;
    source.notes.iter().for_each(output::note);
    let context = context
        .with("folder", &*arguments.folder.to_string_lossy())
        .with("custom_types", custom_types(&model));
    output::print(&render!("new/done.txt", &context)?).map(|()| Verdict::Fine)
}

/// The features of toolc that the manifest calls for.
fn features(model: &Model) -> Node {
    let has_scopes = model.operations.iter().any(|tool| !tool.scopes.is_empty());
    let needed = model.features().into_iter().map(|(feature, ..)| feature);
    Node::list(needed.chain(has_scopes.then_some("oauth")).map(Node::from))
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

/// The manifest, and the files that it includes or refers to, in the same places beside it.
fn manifest_files(sources: &Sources) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let (main, others) = sources
        .files
        .split_first()
        .context("there is no manifest")?;
    let hint = if main.text.contains("yaml-language-server:") {
        ""
    } else {
        EDITOR_HINT
    };
    let folder = normalize(&main.path.with_file_name(""));
    let mut files = vec![(MANIFEST.into(), format!("{hint}{}", main.text).into_bytes())];
    let texts = others
        .iter()
        .map(|file| Ok((&file.path, file.text.clone().into_bytes())));
    let embedded = sources
        .embedded
        .iter()
        .map(|path| read_bytes(path).map(|bytes| (path, bytes)));
    for file in texts.chain(embedded) {
        let (path, bytes) = file?;
        let relative = path.strip_prefix(&folder).ok().filter(|relative| {
            relative
                .components()
                .all(|step| matches!(step, Component::Normal(_)))
        });
        let relative = relative.filter(|relative| *relative != Path::new(MANIFEST));
        files.push((
            relative
                .with_context(|| {
                    format!("{} cannot be copied to the same place beside {MANIFEST}; move it under the manifest's folder", path.display())
                })?
                .to_owned(),
            bytes,
        ));
    }
    Ok(files)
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
