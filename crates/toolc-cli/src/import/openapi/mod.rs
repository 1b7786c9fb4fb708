//! From an OpenAPI description to a manifest of forwarded tools.
//!
//! The description is someone else's text. It can name no variable of the environment, and reaches
//! only files beside it. What cannot be kept is reported, and never stops the other operations.

mod arguments;
mod bind;
mod body;
mod description;
mod layout;
mod mend;
mod merge;
mod operations;
mod parameters;
mod schema;
mod tidy;
mod tool;
mod uploads;
mod upstream;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::ensure;
use toolc_build::__private::{Entry, Node, is_invisible};

use super::fresh;
use crate::manifest::{Files, ReadFile};
use bind::{Bind, Binds};
use description::Description;
pub use description::is_description;
use operations::Selection;
use schema::Schemas;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "For an OpenAPI description")]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// The API's base URL [default: the description's first server].
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Declare each tool's `output` from its response, so that replies are trimmed to it.
    #[arg(long)]
    outputs: bool,
    /// Fill a parameter in for every tool, as in `owner=settings.ORG` or `user=caller.subject`. Repeatable.
    #[arg(long, value_name = "NAME=SOURCE", value_parser = Bind::parse)]
    bind: Vec<Bind>,
}

impl Options {
    pub fn with_outputs(&self, outputs: bool) -> Self {
        Self {
            outputs: self.outputs || outputs,
            ..self.clone()
        }
    }

    pub fn is_given(&self) -> bool {
        self.selection.is_given()
            || self.upstream.is_some()
            || self.outputs
            || !self.bind.is_empty()
    }
}

/// Where a manifest goes, and what it is called.
pub struct Target<'a> {
    pub path: &'a Path,
    pub server_name: &'a str,
    /// The start of the variables' names. Only the user chooses it.
    pub variable_prefix: &'a str,
    pub may_split: bool,
}

pub struct Imported {
    pub files: Files,
    /// What was skipped or loosened, and how to run the server.
    pub notes: Vec<String>,
}

/// What could not be kept as it was, by the name of its tool or type.
#[derive(Default)]
struct Findings {
    skipped: Vec<(String, String)>,
    loosened: BTreeSet<(String, String)>,
}

pub fn import(
    label: &str,
    root: Node,
    read: ReadFile<'_>,
    options: &Options,
    target: &Target<'_>,
) -> anyhow::Result<Imported> {
    let description = Description::new(label, root, read)?;
    let mut findings = Findings::default();
    let all = operations::all(&description, &mut findings);
    let chosen = options.selection.choose(all)?;
    ensure!(
        !chosen.is_empty(),
        "the description has no operation under `paths` to import"
    );
    let total = chosen.len() + findings.skipped.len();
    let upstream = upstream::Upstream::new(
        &description,
        &chosen,
        options.upstream.as_deref(),
        target.variable_prefix,
    );
    let mut schemas = Schemas::new(&description);
    let binds = Binds::new(&options.bind);
    let mut tools = Vec::new();
    for operation in &chosen {
        schemas.owner.clone_from(&operation.name);
        match tool::tool(operation, &mut schemas, &upstream, &binds, options.outputs) {
            Ok(tool) => tools.push(Entry::new(&operation.name, tool)),
            Err(reason) => findings.skipped.push((operation.label(), reason)),
        }
    }
    let types = schemas.finish(&mut findings);
    let info = description.root().get("info").cloned().unwrap_or_default();
    let about = |key| {
        Some(Entry::new(
            key,
            info.get(key)?.as_text().filter(|text| !text.is_empty())?,
        ))
    };
    let server = [
        Some(Entry::new("name", target.server_name)),
        about("title"),
        about("version"),
        Some(Entry::new("upstream", upstream.node.clone())),
    ];
    let mut declared = BTreeSet::new();
    let settings = upstream.settings.iter().cloned().chain(binds.settings());
    let documents = layout::split(
        Node::map(server.into_iter().flatten()),
        Node::map(settings.filter(|setting| declared.insert(setting.key.clone()))),
        types,
        tools,
        target,
    );
    let (files, count) = mend::until_sound(documents, &mut findings)?;
    let skipped = findings
        .skipped
        .iter()
        .map(|(name, reason)| format!("skipped {name}: {reason}"));
    let loosened = findings
        .loosened
        .iter()
        .map(|(name, reason)| format!("loosened {name}: {reason}"));
    let summary = format!("Imported {count} of {total} operations.");
    let notes = skipped
        .chain(loosened)
        .chain([summary])
        .chain(binds.notes()?)
        .chain(upstream.advice)
        .chain(layout::advice(count));
    Ok(Imported {
        files,
        notes: notes.map(|note| note.replace(is_invisible, " ")).collect(),
    })
}

/// A map of the entries that are there.
fn some<const N: usize>(entries: [(&str, Option<Node>); N]) -> Node {
    Node::map(
        entries
            .into_iter()
            .filter_map(|(key, node)| Some(Entry::new(key, node?))),
    )
}

fn is_set(node: &Node, key: &str) -> bool {
    node.get(key).and_then(Node::as_bool) == Some(true)
}
