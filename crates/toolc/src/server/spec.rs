//! A server, as generated code writes it.

use crate::{Server, ToolSet};

/// A manifest's name and version.
pub struct ServerSpec(pub &'static str, pub &'static str);

impl ServerSpec {
    /// Joins the groups of one manifest, whose names the compiler has found distinct.
    ///
    /// It is not generic, so that the sort is not compiled again in each user's crate.
    pub fn with(self, groups: &[ToolSet]) -> Server {
        let mut tools: Vec<_> = groups.iter().flat_map(|set| &set.0).cloned().collect();
        tools.sort_by_key(|tool| tool.operation.spec.position);
        let server = Server::new(self.0, self.1);
        server.parts().link_for(&tools);
        server.change(|inner| inner.registry.add(tools))
    }
}
