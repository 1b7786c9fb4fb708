//! The files of a new project.

use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use toolc_build::__private::model::{Model, Trait};
use toolc_build::__private::{Node, Sources, normalize, read_bytes};

use crate::output::render;
use crate::{schema, stubs};

pub const MANIFEST: &str = "tools.yaml";
const EDITOR_HINT: &str = "# yaml-language-server: $schema=tools.schema.json\n";

/// All but the manifest's own files.
pub fn project_files(
    model: &Model,
    context: &Node,
    is_split: bool,
) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = Vec::new();
    let mut add = |path: &str, text: String| files.push((path.into(), text.into_bytes()));
    let mut traits = Vec::new();
    for item in model.handler_traits() {
        let block = impl_block(model, item, context)?;
        if is_split {
            add(
                &format!("src/{}.rs", item.function),
                format!("use crate::{{Handlers, tools}};\n\n{block}"),
            );
        }
        traits.push(Node::object([
            ("module", item.function.as_str().into()),
            ("block", block.as_str().into()),
        ]));
    }
    let context = &context.with("traits", Node::list(traits));
    add("Cargo.toml", render!("new/Cargo.toml", context)?);
    add(".gitignore", "/target\n/*.mcpb\n/*-plugin\n".to_owned());
    add("tools.schema.json", schema::text()?);

    add("src/lib.rs", render!("new/lib.rs", context)?);
    add("src/main.rs", render!("new/main.rs", context)?);
    add("tests/tools.rs", render!("new/test.rs", context)?);
    if is_split {
        add(
            "generated/Cargo.toml",
            render!("new/generated.toml", context)?,
        );
        add("generated/build.rs", render!("new/build.rs", context)?);
        add(
            "generated/src/lib.rs",
            render!("new/generated.rs", context)?,
        );
    } else {
        add("build.rs", render!("new/build.rs", context)?);
    }
    Ok(files)
}

fn impl_block(model: &Model, item: &Trait, context: &Node) -> anyhow::Result<String> {
    let stubs = stubs::stubs(model, model.methods(item), "tools::")?;
    let context = context
        .with("name", item.name.as_str())
        .with("stubs", stubs.as_str());
    render!("new/impl.rs", &context)
}

/// The manifest, and the files that it includes or refers to, in the same places beside it.
pub fn manifest_files(sources: &Sources) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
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
