//! What a server offers, by name.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use crate::tool::Operation;
use crate::tool::spec::Kind;
use crate::{DuplicateName, DuplicateTool, Tool};

#[derive(Clone, Default)]
pub(crate) struct Registry {
    tools: Vec<Tool>,
    /// Names and aliases, to places in `tools`.
    index: BTreeMap<&'static str, usize>,
    /// The resources, and the operations that list and complete them.
    pub resources: Vec<Operation>,
    pub prompts: Vec<Operation>,
}

fn check_free(tools: &[Tool], is_taken: impl Fn(&str) -> bool) -> Result<(), DuplicateTool> {
    let mut names = tools.iter().flat_map(|tool| tool.operation.spec.names());
    match names.find(|name| is_taken(name)) {
        Some(name) => Err(DuplicateTool(format!(
            "the server already has a tool named {name}"
        ))),
        None => Ok(()),
    }
}

impl Registry {
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.index.get(name).map(|&place| &self.tools[place])
    }

    /// Every tool, resource and prompt.
    pub fn all(&self) -> impl Iterator<Item = &Operation> {
        let tools = self.tools.iter().map(|tool| &tool.operation);
        tools
            .chain(offered(&self.resources))
            .chain(offered(&self.prompts))
    }

    pub fn check_free(&self, tools: &[Tool]) -> Result<(), DuplicateTool> {
        check_free(tools, |name| self.index.contains_key(name))
    }

    pub fn add(&mut self, tools: Vec<Tool>) {
        for tool in tools {
            self.index.extend(
                tool.operation
                    .spec
                    .names()
                    .map(|name| (name, self.tools.len())),
            );
            self.tools.push(tool);
        }
    }
}

/// The resources or prompts themselves, without their helpers.
pub(crate) fn offered(operations: &[Operation]) -> impl Iterator<Item = &Operation> {
    operations
        .iter()
        .filter(|operation| matches!(operation.spec.kind, Kind::Resource | Kind::Prompt))
}

pub(crate) fn check_distinct(known: &[Operation], new: &[Operation]) -> Result<(), DuplicateName> {
    let clashes = |new: &&Operation| {
        let has_its_uri =
            |known: &Operation| !new.spec.uri.is_empty() && known.spec.uri == new.spec.uri;
        known
            .iter()
            .any(|known| known.name() == new.name() || has_its_uri(known))
    };
    match new.iter().find(clashes) {
        Some(twin) => Err(DuplicateName(format!(
            "the server already has the name or the URI of {}",
            twin.name()
        ))),
        None => Ok(()),
    }
}

/// The tools that come and go while a server runs. Its clones share them.
#[derive(Default)]
pub(crate) struct LiveTools {
    /// Whether clients have been told that the tools may change.
    pub may_change: AtomicBool,
    /// Whether there is an overlay. A server whose tools never change reads this, and never takes the lock.
    pub has_overlay: AtomicBool,
    pub overlay: Mutex<Overlay>,
}

/// How the tools of a running server differ from those that it was built with.
#[derive(Default)]
pub(crate) struct Overlay {
    added: Vec<Tool>,
    removed: Vec<&'static str>,
}

impl Overlay {
    pub fn has_removed(&self, tool: &Tool) -> bool {
        self.removed.contains(&tool.operation.name())
    }

    pub fn tool<'a>(&'a self, built: &'a Registry, name: &str) -> Option<&'a Tool> {
        let added = self
            .added
            .iter()
            .find(|tool| tool.operation.spec.names().any(|own| own == name));
        added.or_else(|| built.tool(name).filter(|tool| !self.has_removed(tool)))
    }

    pub fn tools(&self, built: &Registry) -> Vec<Tool> {
        let kept = built.tools.iter().filter(|tool| !self.has_removed(tool));
        kept.chain(&self.added).cloned().collect()
    }

    pub fn add(&mut self, built: &Registry, mut tools: Vec<Tool>) -> Result<(), DuplicateTool> {
        check_free(&tools, |name| self.tool(built, name).is_some())?;
        self.added.append(&mut tools);
        Ok(())
    }

    pub fn remove(&mut self, built: &Registry, name: &str) -> bool {
        let Some(name) = self.tool(built, name).map(|tool| tool.operation.name()) else {
            return false;
        };
        self.added.retain(|tool| tool.name() != name);
        if built.tool(name).is_some() && !self.removed.contains(&name) {
            self.removed.push(name);
        }
        true
    }
}
