//! What a server offers, by name.

use std::collections::BTreeMap;

use crate::{DuplicateTool, Tool};

#[derive(Clone, Default)]
pub(crate) struct Registry {
    tools: Vec<Tool>,
    /// Names and aliases, to places in `tools`.
    index: BTreeMap<&'static str, usize>,
}

impl Registry {
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.index.get(name).map(|&place| &self.tools[place])
    }

    pub fn check_free(&self, tools: &[Tool]) -> Result<(), DuplicateTool> {
        let mut names = tools.iter().flat_map(|tool| tool.operation.spec.names());
        match names.find(|name| self.index.contains_key(name)) {
            Some(name) => Err(DuplicateTool(format!(
                "the server already has a tool named {name}"
            ))),
            None => Ok(()),
        }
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
