//! `toolc diff`.

mod changes;
mod gap;
mod members;
mod routes;
mod same;
mod side;
mod subset;
mod unions;

use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail};

use toolc_build::__private::{Node, read_bytes};

use crate::manifest::{self, ReadFile};
use crate::output::{print, render};
use crate::{Verdict, import};
use changes::{Severity, compare};
use side::Side;

#[derive(clap::Args)]
pub struct Arguments {
    /// OLD and NEW: manifests, or files or URLs that `import` reads. NEW is tools.yaml by default.
    #[arg(value_name = "FILE", num_args = 0..=2)]
    files: Vec<String>,
    /// Take OLD from this git revision.
    #[arg(long, value_name = "GIT_REF")]
    against: Option<String>,
    /// A header for the URLs, such as `Authorization: Bearer TOKEN`. Repeatable.
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    #[command(flatten)]
    openapi: import::openapi::Options,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    const DEFAULT: &str = "tools.yaml";
    let from_disk = |label: &str| {
        load(
            label,
            &import::read(label, &arguments.header)?,
            &read_bytes,
            arguments,
        )
    };
    let (mut old, mut new) = match (&arguments.against, &arguments.files[..]) {
        (Some(revision), [] | [_]) => {
            let label = arguments.files.first().map_or(DEFAULT, String::as_str);
            let read = |path: &Path| from_git(revision, path);
            let text = read(Path::new(label))
                .with_context(|| format!("cannot read {label} at {revision}"))?;
            (
                load(label, &String::from_utf8(text)?, &read, arguments)?,
                from_disk(label)?,
            )
        }
        (None, [old, new @ ..]) => (
            from_disk(old)?,
            from_disk(new.first().map_or(DEFAULT, String::as_str))?,
        ),
        _ => bail!("give OLD and NEW, or --against GIT_REF with at most one file"),
    };
    routes::align(&mut old, &mut new);
    let mut changes = compare(&old, &new);
    changes.sort_by_key(|(severity, ..)| *severity);
    let change = |(severity, tool, text): &(Severity, String, String)| {
        let severity = ["breaking", "unknown", "compatible"][*severity as usize];
        Node::object([
            ("severity", severity.into()),
            ("tool", tool.as_str().into()),
            ("text", text.as_str().into()),
        ])
    };
    print(&render!(
        "diff.txt",
        &Node::object([("changes", Node::list(changes.iter().map(change)))])
    )?)?;
    Ok(Verdict::findings_if(
        changes
            .iter()
            .any(|(severity, ..)| *severity != Severity::Compatible),
    ))
}

fn load(
    label: &str,
    text: &str,
    read: ReadFile<'_>,
    arguments: &Arguments,
) -> anyhow::Result<Side> {
    let source = import::as_manifest(label, text, "imported", read, &arguments.openapi)?;
    let (model, _) = manifest::model(source.files.compile(read))?;
    Ok(Side {
        model,
        origin: source.origin,
    })
}

fn from_git(revision: &str, path: &Path) -> io::Result<Vec<u8>> {
    // The file's folder may be gone from the work tree, so git starts from the nearest one that is there.
    let path = std::path::absolute(path)?;
    let folder = path
        .ancestors()
        .skip(1)
        .find(|folder| folder.is_dir())
        .unwrap_or(&path);
    let object = format!(
        "{revision}:./{}",
        path.strip_prefix(folder)
            .unwrap_or(&path)
            .to_string_lossy()
            .replace('\\', "/")
    );
    let output = Command::new("git")
        .arg("-C")
        .arg(folder)
        .args(["cat-file", "blob", "--end-of-options", &object])
        .output()?;
    if !output.status.success() {
        return Err(io::Error::other(
            String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        ));
    }
    Ok(output.stdout)
}
