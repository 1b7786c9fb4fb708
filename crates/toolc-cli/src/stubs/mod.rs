//! `toolc stubs`. It only ever inserts text.

mod file;
mod misfits;
mod scan;

use std::path::PathBuf;

use toolc_build::__private::model::{Method, Model};
use toolc_build::__private::{emit, save};

use crate::manifest::{self, Manifest};
use crate::{Verdict, output};
use file::File;
use misfits::{handles, is_named_after_alias, misfits};
use scan::scan;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifest: Manifest,
    /// The folder or file with your impl blocks [default: src, beside the manifest].
    #[arg(long, value_name = "PATH")]
    src: Option<PathBuf>,
}

/// Handlers that answer `not implemented`, indented for an impl block, with a blank line between them.
pub fn stubs<'a>(
    model: &Model,
    tools: impl Iterator<Item = Method<'a>>,
    prefix: &str,
) -> anyhow::Result<String> {
    let names = emit::Names::new(model, prefix);
    let stubs = tools.map(|tool| {
        emit::signature(
            &names,
            tool,
            r#"Err(toolc::ToolError::new("not implemented"))"#,
        )
    });
    Ok(indented(
        &stubs.collect::<Result<Vec<_>, _>>()?.join("\n"),
        "    ",
    ))
}

fn indented(code: &str, indent: &str) -> String {
    code.lines()
        .map(|line| {
            if line.is_empty() {
                "\n".to_owned()
            } else {
                format!("{indent}{line}\n")
            }
        })
        .collect()
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let (model, _) = manifest::model(arguments.manifest.compile(&[])?)?;
    let root = arguments
        .src
        .clone()
        .unwrap_or_else(|| arguments.manifest.path.with_file_name("src"));
    let (mut files, blocks) = scan(&root, &model)?;
    let Some(first) = blocks.first() else {
        let Some(name) = model.handler_traits().next().map(|item| &item.name) else {
            return output::print("nothing needs a handler\n").map(|()| Verdict::Fine);
        };
        output::note(format_args!(
            "{} has no impl block of {name}; write `impl tools::{name} for YourType {{}}` and run this again",
            root.display()
        ));
        return Ok(Verdict::Findings);
    };
    let mut added = Vec::new();
    for block in &blocks {
        let has = |tool: Method<'_>| {
            block
                .methods()
                .any(|method| handles(method, tool) || is_named_after_alias(method, tool))
        };
        for problem in misfits(block, &model) {
            output::note(format_args!(
                "warning: in {}, {problem}",
                files[block.file].path.display()
            ));
        }
        let missing: Vec<_> = model
            .methods(block.item)
            .filter(|tool| !has(*tool))
            .collect();
        if !missing.is_empty() {
            files[block.file].add_methods(
                &block.syntax,
                &stubs(&model, missing.iter().copied(), &block.prefix)?,
            );
            added.extend(missing.into_iter().map(|tool| (block.file, tool)));
        }
    }
    for item in model
        .handler_traits()
        .filter(|item| blocks.iter().all(|block| block.item.name != item.name))
    {
        let tools = || model.methods(item);
        files[first.file].add_block(
            &first.syntax,
            &format!("{}{}", first.prefix, item.name),
            &stubs(&model, tools(), &first.prefix)?,
        );
        added.extend(tools().map(|tool| (first.file, tool)));
    }
    save(files.iter_mut().filter_map(File::finish))?;
    let lines = added
        .iter()
        .map(|(file, tool)| format!("added {} to {}\n", tool.name, files[*file].path.display()));
    output::print(&if added.is_empty() {
        "every tool has a handler\n".to_owned()
    } else {
        lines.collect()
    })?;
    Ok(Verdict::Fine)
}
