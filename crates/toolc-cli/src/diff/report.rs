//! The lines of a diff, and the file of those that a team accepts.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Context;
use toolc_build::__private::{is_invisible, read_text};

use super::gap::Spot;
use crate::Verdict;
use crate::output::{note, print};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Breaking,
    Unknown,
    Compatible,
}

/// A severity, what has changed, and how.
type Change = (Severity, String, String);

#[derive(Default)]
pub struct Changes {
    all: Vec<Change>,
    /// For a change to a shared type, the tools that have it.
    tools: HashMap<Change, Vec<String>>,
}

impl Changes {
    pub fn add(&mut self, severity: Severity, subject: &str, text: impl Into<String>) {
        self.all.push((severity, subject.to_owned(), text.into()));
    }

    /// A change in a tool's `input` or `output`.
    pub fn add_at(&mut self, severity: Severity, tool: &str, side: &str, spot: &Spot, text: &str) {
        let text = format!("{side}{}: {text}", spot.path);
        let Some(shared) = &spot.shared else {
            return self.add(severity, tool, text);
        };
        let change = (severity, format!("type {shared}"), text);
        let tools = self.tools.entry(change.clone()).or_default();
        self.all.extend(tools.is_empty().then_some(change));
        tools.extend((tools.last().map(String::as_str) != Some(tool)).then(|| tool.to_owned()));
    }

    /// Prints them, the worst first. Those that the file lists do not fail.
    pub fn conclude(mut self, accepted: Option<&Path>) -> anyhow::Result<Verdict> {
        let read = |path: &Path| {
            read_text(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let listed = accepted.map(read).transpose()?.unwrap_or_default();
        let listed = listed.trim_start_matches('\u{feff}').lines().map(str::trim);
        let listed: Vec<_> = listed
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect();
        let accepted: HashSet<_> = listed.iter().copied().collect();
        let mut lines = HashSet::new();
        let mut text = String::new();
        let mut has_findings = false;
        self.all.sort_by_key(|(severity, ..)| *severity);
        for change @ (severity, subject, what) in &self.all {
            let word = ["breaking", "unknown", "compatible"][*severity as usize];
            let tools = self
                .tools
                .get(change)
                .map(|tools| format!(" (in {})", tools.join(", ")));
            let line = format!("{word}: {subject}: {what}{}", tools.unwrap_or_default())
                .replace(is_invisible, " ");
            let is_accepted = accepted.contains(line.trim());
            has_findings |= *severity != Severity::Compatible && !is_accepted;
            if lines.insert(line.trim().to_owned()) {
                text.extend([if is_accepted { "accepted: " } else { "" }, &line, "\n"]);
            }
        }
        print(if text.is_empty() {
            "no changes\n"
        } else {
            &text
        })?;
        for line in listed.into_iter().filter(|line| !lines.contains(*line)) {
            note(format_args!(
                "warning: this is accepted, and is no longer a change: {line}"
            ));
        }
        Ok(Verdict::findings_if(has_findings))
    }
}
