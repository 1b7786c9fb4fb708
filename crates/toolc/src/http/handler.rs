//! The server, as rmcp's HTTP service calls it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::OwnedSemaphorePermit;

use crate::rmcp::{context, extension, to_rmcp_tool};
use crate::{Server, Tool};

/// What the gate and the handler pass each other, around rmcp.
pub(super) struct Ticket {
    /// A call's arguments and its slots. The handler takes them, so a kept `Context` holds neither.
    call: Mutex<(Option<String>, Option<OwnedSemaphorePermit>)>,
    /// The `tools` member of the reply to `tools/list`.
    pub listing: OnceLock<String>,
}

impl Ticket {
    pub fn new(arguments: Option<String>, slots: OwnedSemaphorePermit) -> Self {
        Self { call: Mutex::new((arguments, Some(slots))), listing: OnceLock::new() }
    }
}

pub(super) fn has_header_parameters(tool: &Tool) -> bool {
    tool.definition().contains("\"x-mcp-header\"")
}

#[derive(Clone)]
pub(super) struct Handler(pub Server);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let inner = &self.0.0;
        let mut config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config.server_info = Implementation::new(&inner.name, &inner.version);
        config.server_info.title.clone_from(&inner.title);
        config.instructions.clone_from(&inner.instructions);
        config
    }

    fn get_tool(&self, name: &str) -> Option<rmcp::model::Tool> {
        self.0.tool(name).filter(|tool| has_header_parameters(tool)).and_then(to_rmcp_tool)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params(
                "Invalid params: unknown cursor; the list has one page",
                None,
            ));
        }
        if let Some(ticket) = extension::<Arc<Ticket>>(&request.extensions) {
            let mut tools = String::new();
            self.0.write_tools(&context(&request, request.extensions.clone()), &mut tools);
            let _ = ticket.listing.set(tools);
        }
        // Behind a token or the user's middleware, even an unfiltered list is not for shared caches.
        Ok(ListToolsResult::default().with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let ticket = extension::<Arc<Ticket>>(&request.extensions);
        let taken = ticket
            .map(|ticket| std::mem::take(&mut *ticket.call.lock().unwrap_or_else(PoisonError::into_inner)));
        let (arguments, _slots) = taken.unwrap_or_default();
        self.0.rmcp_call_text(&call.name, arguments.as_deref().unwrap_or("{}"), request).await
    }
}
