//! A manifest's files to its server, types and tools, with schemas still as nodes.

pub mod deprecation;
mod eval;
pub mod expect;
mod operation;
mod paging;
mod prompt;
mod resource;
mod route;
pub mod rust;
mod server;
mod sql;
mod statements;
mod tool;
mod upstream;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::files::normalize;
use crate::loader::Loader;
use crate::model::{Eval, Giver, Kind, Server};
use crate::node::{Entry, Node};
use crate::source::Span;
pub use eval::{EVAL_KEYS, EXPECTED_CALL_KEYS};
use expect::Keys;
pub use operation::{Declared, OperationEntry};
pub use paging::PAGE_KEYS;
pub use prompt::PROMPT_KEYS;
pub use resource::RESOURCE_KEYS;
pub use route::ROUTE_KEYS;
pub use server::SERVER_KEYS;
pub use sql::DATABASE_KEYS;
pub use tool::{ANNOTATION_KEYS, TOOL_KEYS};
pub use upstream::UPSTREAM_KEYS;

pub const TOP_KEYS: &[&str] = &[
    "format",
    "server",
    "include",
    "settings",
    "types",
    "tools",
    "resources",
    "prompts",
    "questions",
    "answers",
    "evals",
];
const FORMAT: i128 = 1;

#[derive(Default)]
pub struct Manifest {
    pub server: Server,
    pub settings: Vec<Entry>,
    pub types: Vec<Entry>,
    pub operations: Vec<OperationEntry>,
    pub evals: Vec<Eval>,
    /// The names under `questions` and `answers`.
    pub requested: Vec<(Giver, String, Span)>,
    /// Whether any file has `questions`, even an empty list.
    has_questions: bool,
}

pub fn read(path: &Path, loader: &mut Loader<'_>) -> Option<Manifest> {
    let root = loader.load(path, None)?;
    if root.is_null() {
        loader
            .report
            .error(root.span, "the manifest is empty")
            .help("start with `server: {name: my_server}` and `tools:`");
        return None;
    }
    let mut reader = Reader {
        loader,
        manifest: Manifest::default(),
        open: vec![normalize(path)],
        done: Vec::new(),
        is_whole: true,
    };
    reader.file(&root);
    let Reader {
        loader,
        mut manifest,
        is_whole,
        ..
    } = reader;
    let types = manifest
        .types
        .iter()
        .map(|entry| (&*entry.key, entry.key_span));
    refuse_repeats("type", types, loader);
    let settings = manifest
        .settings
        .iter()
        .map(|entry| (&*entry.key, entry.key_span));
    refuse_repeats("setting", settings, loader);
    let cases = manifest.evals.iter().map(|case| (&*case.name, case.span));
    refuse_repeats("case", cases, loader);
    manifest
        .operations
        .sort_by_key(|entry| entry.operation.kind);
    for (kind, what) in [
        (Kind::Tool, "tool or alias"),
        (Kind::Resource, "resource"),
        (Kind::Prompt, "prompt"),
    ] {
        let operations = manifest.operations.iter().map(|entry| &entry.operation);
        refuse_repeats(
            what,
            operations
                .filter(|operation| operation.kind == kind)
                .flat_map(|operation| operation.names()),
            loader,
        );
    }
    for entry in &mut manifest.operations {
        entry.operation.timeout_ms = entry.timeout.unwrap_or(manifest.server.timeout_ms);
        // An app's view is a program, which no model reads.
        let is_view = entry
            .operation
            .uri
            .as_ref()
            .is_some_and(|uri| uri.written.starts_with("ui://"));
        let usual = manifest
            .server
            .budget
            .filter(|_| entry.operation.kind != Kind::Prompt && !is_view);
        entry.operation.budget = entry.budget.unwrap_or(usual);
        entry.operation.blocking = entry.blocking.unwrap_or(manifest.server.blocking);
    }
    manifest.server.asks = manifest.has_questions;
    // With a file missing, later passes would only report the names that it holds.
    is_whole.then_some(manifest)
}

fn refuse_repeats<'a>(
    what: &str,
    names: impl Iterator<Item = (&'a str, Span)>,
    loader: &mut Loader<'_>,
) {
    let mut seen = HashMap::new();
    for (name, span) in names {
        if let Some(first) = seen.insert(name, span) {
            let help = format!("the other is at {}", loader.sources.locate(first));
            loader
                .report
                .error(span, format!("a second {what} is named `{name}`"))
                .help(help);
        }
    }
}

struct Reader<'a, 'b> {
    loader: &'a mut Loader<'b>,
    manifest: Manifest,
    /// The chain of includes that led here.
    open: Vec<PathBuf>,
    done: Vec<PathBuf>,
    is_whole: bool,
}

impl Reader<'_, '_> {
    fn file(&mut self, root: &Node) {
        let report = &mut self.loader.report;
        if let Some(format) = root
            .get("format")
            .filter(|format| **format != Node::from(FORMAT))
        {
            report
                .error(
                    format.span,
                    format!("this toolc reads format {FORMAT}, not {format}"),
                )
                .help("upgrade toolc, or remove `format`");
            self.is_whole = false;
            return;
        }
        let known = root
            .entries()
            .iter()
            .filter(|entry| !entry.key.starts_with("x-"))
            .cloned();
        let known = if root.is_map() {
            Node::map(known).at(root.span)
        } else {
            root.clone()
        };
        let keys = Keys::read(&known, "a manifest", TOP_KEYS, report);
        match (keys.get("server"), self.open.len() == 1) {
            (Some(server), true) => self.manifest.server = server::read(server, report),
            (None, true) if root.is_map() => drop(
                report
                    .error(root.span, "the manifest has no `server`")
                    .help("add `server: {name: my_server}`"),
            ),
            (Some(server), false) => drop(
                report
                    .error(server.span, "an included file cannot have `server`")
                    .help("move it to the main manifest"),
            ),
            _ => {}
        }
        for (path, span) in keys.texts("include", report) {
            let path = self.loader.beside(span, &path);
            if let Some(start) = self.open.iter().position(|open| *open == path) {
                let chain: Vec<_> = self.open[start..]
                    .iter()
                    .chain([&path])
                    .map(|path| path.display().to_string())
                    .collect();
                self.loader.report.error(
                    span,
                    format!("`include` forms a cycle: {}", chain.join(" → ")),
                );
            } else if !self.done.contains(&path) {
                let Some(included) = self.loader.load(&path, Some(span)) else {
                    self.is_whole = false;
                    continue;
                };
                self.open.push(path);
                self.file(&included);
                self.done.extend(self.open.pop());
            }
        }
        let report = &mut self.loader.report;
        self.manifest
            .types
            .extend_from_slice(keys.named("types", report));
        for entry in keys.named("settings", report) {
            if !upstream::is_variable_name(&entry.key) {
                report
                    .error(
                        entry.key_span,
                        format!("`{}` cannot name a variable of the environment", entry.key),
                    )
                    .help("use ASCII letters, digits and `_`, as in `DATABASE_URL`");
            }
            self.manifest.settings.push(entry.clone());
        }
        self.manifest.has_questions |= keys.entry("questions").is_some();
        for (giver, key) in [(Giver::Person, "questions"), (Giver::Model, "answers")] {
            let names = keys.texts(key, report).into_iter();
            self.manifest
                .requested
                .extend(names.map(|(name, span)| (giver, name, span)));
        }
        for entry in keys.named("evals", report) {
            self.manifest.evals.push(eval::read(entry, report));
        }
        for entry in keys.named("tools", report) {
            self.manifest
                .operations
                .push(tool::read(entry, self.loader));
        }
        for entry in keys.named("resources", &mut self.loader.report) {
            self.manifest
                .operations
                .push(resource::read(entry, self.loader));
        }
        for entry in keys.named("prompts", &mut self.loader.report) {
            self.manifest
                .operations
                .push(prompt::read(entry, self.loader));
        }
    }
}
