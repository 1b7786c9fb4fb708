//! `toolc diff`.

mod access;
mod changes;
mod drift;
mod gap;
mod members;
mod notes;
mod report;
mod routes;
mod same;
mod schemas;
mod side;
mod subset;
mod unions;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use toolc_build::__private::read_bytes;

use crate::import::Origin;
use crate::manifest::{self, ReadFile};
use crate::{Verdict, git, import};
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
    /// A file of the lines that may pass, as this prints them.
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    #[command(flatten)]
    openapi: import::openapi::Options,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    const DEFAULT: &str = "tools.yaml";
    let text_of = |label: &str| import::read(label, &arguments.header);
    // If the manifest declares outputs, the description is imported with its outputs too, so that they can be compared.
    let has_outputs = |side: &Side| {
        side.origin == Origin::Manifest
            && side.model.tools().iter().any(|tool| tool.output.is_some())
    };
    let beside = |other: Option<&Side>| arguments.openapi.for_diff(other.is_some_and(has_outputs));
    let (old, new) = match (&arguments.against, &arguments.files[..]) {
        (Some(revision), [] | [_]) => {
            let label = arguments.files.first().map_or(DEFAULT, String::as_str);
            let read = |path: &Path| git::read(revision, path);
            let text = read(Path::new(label))
                .with_context(|| format!("cannot read {label} at {revision}"))?;
            (
                load(label, &String::from_utf8(text)?, &read, &arguments.openapi)?,
                load(label, &text_of(label)?, &read_bytes, &beside(None))?,
            )
        }
        (None, [old, new @ ..]) => {
            let new = new.first().map_or(DEFAULT, String::as_str);
            let text = text_of(old)?;
            let mut before = load(old, &text, &read_bytes, &beside(None))?;
            let after = load(new, &text_of(new)?, &read_bytes, &beside(Some(&before)))?;
            if before.origin == Origin::Description && has_outputs(&after) {
                before = load(old, &text, &read_bytes, &beside(Some(&after)))?;
            }
            (before, after)
        }
        _ => bail!("give OLD and NEW, or --against GIT_REF with at most one file"),
    };
    let changes = match (old.origin, new.origin) {
        (Origin::Manifest, Origin::Description) => drift::compare(&old, &new),
        (Origin::Description, Origin::Manifest) => drift::compare(&new, &old),
        _ => changes::compare(&old, &new),
    };
    changes.conclude(arguments.accept.as_deref())
}

fn load(
    label: &str,
    text: &str,
    read: ReadFile<'_>,
    options: &import::openapi::Options,
) -> anyhow::Result<Side> {
    let source = import::as_manifest(label, text, "imported", read, options)?;
    let (model, _) = manifest::model(source.files.compile(read))?;
    Ok(Side::new(model, source.origin))
}
