//! The handle that changes a running server, and announces what has changed.

use std::sync::atomic::Ordering;

use super::notice::Notice;
use crate::support::lock;
use crate::{Context, DuplicateTool, Server, ToolSet};

/// Announces changes to subscribers on every replica. Get it from [`Server::changes`] or [`Context::changes`].
///
/// No method waits, and each may be called from any thread.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Changes(pub(crate) Option<Server>);

impl Context {
    /// The handle of the server that is calling. Where there is none, as in a handler's own test, it does nothing.
    pub fn changes(&self) -> &Changes {
        self.get().unwrap_or(&Changes(None))
    }

    /// The same context, for calls of this server.
    pub(crate) fn serving(mut self, server: &Server) -> Self {
        let links = self.links_mut();
        links.server = Some(Changes(Some(server.clone())));
        links.has_checkbox = server.policy().has_checkbox;
        let wider = self
            .caller()
            .and_then(|caller| server.with_implied_scopes(caller));
        wider.into_iter().fold(self, Self::with)
    }

    /// The server that is calling.
    pub(crate) fn server(&self) -> Option<&Server> {
        self.changes().0.as_ref()
    }
}

impl Changes {
    /// Says that the resource at this URI has changed.
    pub fn resource_updated(&self, uri: &str) {
        self.tell(Notice::Updated(uri.into()));
    }

    /// Says that resources have come or gone.
    pub fn resources_changed(&self) {
        self.tell(Notice::List("resources".into()));
    }

    /// Says that the list of prompts has changed, as it does when a guard changes its mind.
    pub fn prompts_changed(&self) {
        self.tell(Notice::List("prompts".into()));
    }

    /// Says that the list of tools has changed. Adding and removing tools does this by itself.
    ///
    /// Clients hear it only if [`Server::changes`] was called before serving.
    pub fn tools_changed(&self) {
        self.tell(Notice::List("tools".into()));
    }

    /// Adds tools to this process. Other replicas have to add their own.
    ///
    /// # Errors
    ///
    /// If one of their names or aliases is taken.
    pub fn add_tools(&self, tools: ToolSet) -> Result<(), DuplicateTool> {
        let Some(server) = &self.0 else { return Ok(()) };
        server.parts().link_for(&tools.0);
        lock(&server.live_tools().overlay).add(server.registry(), tools.0)?;
        self.note_overlay(server);
        Ok(())
    }

    /// Removes a tool and its aliases from this process, and says whether it was there. Its calls in flight finish.
    pub fn remove_tool(&self, name: &str) -> bool {
        let Some(server) = &self.0 else { return false };
        let was_there = lock(&server.live_tools().overlay).remove(server.registry(), name);
        if was_there {
            self.note_overlay(server);
        }
        was_there
    }

    fn note_overlay(&self, server: &Server) {
        server
            .live_tools()
            .has_overlay
            .store(true, Ordering::Release);
        self.tools_changed();
    }

    fn tell(&self, notice: Notice) {
        if let Some(server) = &self.0 {
            server.tell_all(notice);
        }
    }
}
