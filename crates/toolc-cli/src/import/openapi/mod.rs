//! From an OpenAPI description to a manifest of forwarded tools.
//!
//! The description is someone else's text. It can name no variable of the environment, and reaches
//! only files beside it. What cannot be kept is reported, and never stops the other operations.

mod arguments;
mod bind;
mod body;
mod defaults;
mod description;
mod layout;
mod mend;
mod merge;
mod operations;
mod paging;
mod parameters;
mod path;
mod reach;
mod responses;
mod schema;
mod tidy;
mod tool;
mod uploads;
mod upstream;

use std::collections::{BTreeMap, BTreeSet};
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

/// Claude Code shows a model only the start of a result of more than 50,000 characters.
const BUDGET: i128 = 40_000;
/// An import of more operations than this takes long enough to say what it is doing.
const SLOW: usize = 1500;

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
    /// Write no `page`, and leave the API's own paging parameters to the model.
    #[arg(long)]
    no_paging: bool,
    /// Fill a parameter in for every tool, as in `owner=settings.ORG` or `user=caller.subject`. Repeatable.
    #[arg(long, value_name = "NAME=SOURCE", value_parser = Bind::parse)]
    bind: Vec<Bind>,
}

impl Options {
    /// For a comparison, which needs each parameter and reply as the API has it.
    pub fn for_diff(&self, outputs: bool) -> Self {
        Self {
            no_paging: true,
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
    /// What many tools or types may share, with their names.
    remarks: BTreeMap<String, BTreeSet<String>>,
}

impl Findings {
    fn remark(&mut self, text: impl Into<String>, owner: &str) {
        self.remarks
            .entry(text.into())
            .or_default()
            .insert(owner.to_owned());
    }

    fn remark_lines(&self) -> impl Iterator<Item = String> {
        const MOST_NAMED: usize = 3;
        self.remarks.iter().map(|(text, owners)| {
            let named = Vec::from_iter(owners.iter().take(MOST_NAMED).map(String::as_str));
            let more = owners
                .len()
                .checked_sub(MOST_NAMED + 1)
                .map(|more| format!(" and {} more", more + 1));
            format!("{text}: {}{}", named.join(", "), more.unwrap_or_default())
        })
    }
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
    let progress = |text: &str| {
        if total > SLOW {
            crate::output::note(text);
        }
    };
    progress(&format!("Reading {total} operations…"));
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
        match tool::tool(operation, &mut schemas, &upstream, &binds, options) {
            Ok(tool) => tools.push(Entry::new(&operation.name, tool)),
            Err(reason) => findings.skipped.push((operation.label(), reason)),
        }
    }
    let mut types = schemas.finish(&mut findings);
    reach::keep_within_limits(&mut types, &tools, &mut findings);
    reach::retain_used(&mut types, &tools);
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
        Some(Entry::new("budget", BUDGET)),
        Some(Entry::new(
            "upstream",
            upstream.node.with("sendDefaults", true),
        )),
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
    progress("Checking the manifest…");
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
        .chain(findings.remark_lines())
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
