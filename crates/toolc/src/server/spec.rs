//! A server, as generated code writes it.

use crate::{PromptSet, ResourceSet, Server, ToolSet};

/// A manifest's name and version.
pub struct ServerSpec(pub &'static str, pub &'static str);

impl ServerSpec {
    /// Joins the groups of one manifest, whose names the compiler has found distinct.
    ///
    /// It is not generic, so that the sort is not compiled again in each user's crate.
    pub fn with(self, groups: &[ToolSet]) -> Server {
        let mut tools: Vec<_> = groups.iter().flat_map(|set| &set.0).cloned().collect();
        tools.sort_by_key(|tool| tool.operation.spec.position);
        Server::new(self.0, self.1).change(|inner| inner.registry.add(tools))
    }
}

pub fn with_resources(server: Server, resources: ResourceSet) -> Server {
    server.change(|inner| inner.registry.resources.extend(resources.0))
}

pub fn with_prompts(server: Server, prompts: PromptSet) -> Server {
    server.change(|inner| inner.registry.prompts.extend(prompts.0))
}
