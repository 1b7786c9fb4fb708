//! The parts of the runtime that a server takes on as it needs them.
//!
//! The core reaches each only through a table that the server holds, and only this file names the
//! tables. So the linker leaves them out of a server that has nothing but plain tools.

use std::sync::atomic::Ordering;

use crate::protocol::methods::OFFERS;
use crate::protocol::progress::LOGGING;
use crate::server::registry;
use crate::tool::spec::Linked;
use crate::transport::direct::DIRECT;
use crate::{Changes, DuplicateName, PromptSet, ResourceSet, Server};

#[doc(hidden)]
pub const TASKS: Linked = &crate::protocol::tasks::TASKS;

#[doc(hidden)]
pub const FIT: Linked = &crate::server::fit::FIT;

impl Server {
    /// Adds the resources of a manifest.
    ///
    /// # Errors
    ///
    /// If one of their names or URIs is taken.
    pub fn with_resources(self, resources: ResourceSet) -> Result<Self, DuplicateName> {
        registry::check_distinct(&self.registry().resources, &resources.0)?;
        Ok(with_resources(self, resources))
    }

    /// Adds the prompts of a manifest.
    ///
    /// # Errors
    ///
    /// If one of their names is taken.
    pub fn with_prompts(self, prompts: PromptSet) -> Result<Self, DuplicateName> {
        registry::check_distinct(&self.registry().prompts, &prompts.0)?;
        Ok(with_prompts(self, prompts))
    }

    /// Lets [`Context::log`](crate::Context::log) reach clients, as `logging: true` in the manifest does.
    #[must_use]
    pub fn logging(self) -> Self {
        self.parts().link(&LOGGING);
        self.change(|inner| inner.identity.has_logging = true)
    }

    /// The handle that announces changes, and adds and removes tools.
    ///
    /// Take it before you serve: that is how clients learn that the tools may change. It knows the
    /// tools that the server has by then, so take it after the last `with_tools`.
    pub fn changes(&self) -> Changes {
        self.parts().link(&OFFERS);
        self.live_tools().may_change.store(true, Ordering::Relaxed);
        Changes(Some(self.clone()))
    }
}

#[doc(hidden)]
pub fn with_resources(server: Server, resources: ResourceSet) -> Server {
    with_offers(server).change(|inner| inner.registry.resources.extend(resources.0))
}

#[doc(hidden)]
pub fn with_prompts(server: Server, prompts: PromptSet) -> Server {
    with_offers(server).change(|inner| inner.registry.prompts.extend(prompts.0))
}

fn with_offers(server: Server) -> Server {
    server.parts().link(&OFFERS);
    server.parts().link(&DIRECT);
    server
}
