//! The server, as rmcp's HTTP service calls it. Tickets in the request's extensions go around rmcp.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use axum::http::request::Parts;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::intake::Slots;
use crate::protocol::jsonrpc::UNKNOWN_CURSOR;
use crate::transport::rmcp::{context, to_rmcp_tool};
use crate::{Limits, Server};

/// A call's arguments, and its slots, which it holds until it ends.
#[derive(Clone)]
pub(super) struct CallTicket {
    arguments: Bytes,
    _slots: Arc<Slots>,
}

impl CallTicket {
    pub fn new(arguments: Bytes, slots: Slots) -> Self {
        Self {
            arguments,
            _slots: Arc::new(slots),
        }
    }
}

/// Brings the `tools` member of a `tools/list` result back to the gate.
#[derive(Clone, Default)]
pub(super) struct ListTicket(Arc<OnceLock<String>>);

impl ListTicket {
    pub fn tools(&self) -> Option<&str> {
        self.0.get().map(String::as_str)
    }
}

/// Takes the ticket out, so that a `Context` that a handler keeps does not hold it.
fn take_ticket<T: Send + Sync + 'static>(
    request: &mut RequestContext<RoleServer>,
) -> Result<T, ErrorData> {
    let ticket = request
        .extensions
        .get_mut::<Parts>()
        .and_then(|parts| parts.extensions.remove());
    ticket
        .ok_or_else(|| ErrorData::internal_error("The request did not come through the gate", None))
}

#[derive(Clone)]
pub(super) struct Handler(Arc<Inner>);

struct Inner {
    server: Server,
    /// The tools with an `x-mcp-header`, by name and alias. rmcp needs the schemas of no others.
    header_tools: BTreeMap<&'static str, rmcp::model::Tool>,
}

impl Handler {
    pub fn new(server: &Server) -> Self {
        let tools = server
            .all_tools()
            .iter()
            .filter(|tool| tool.definition().contains("\"x-mcp-header\""));
        let by_name = tools.flat_map(|tool| {
            tool.spec
                .names()
                .filter_map(|name| Some((name, to_rmcp_tool(tool)?)))
        });
        Self(Arc::new(Inner {
            server: server.clone(),
            header_tools: by_name.collect(),
        }))
    }

    pub fn limits(&self) -> &Limits {
        &self.0.server.0.limits
    }

    pub fn has_header_parameters(&self, tool: &str) -> bool {
        self.0.header_tools.contains_key(tool)
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let server = &self.0.server.0;
        let mut config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config.server_info = Implementation::new(&server.name, &server.version);
        config.server_info.title.clone_from(&server.title);
        config.instructions.clone_from(&server.instructions);
        config
    }

    fn get_tool(&self, name: &str) -> Option<rmcp::model::Tool> {
        self.0.header_tools.get(name).cloned()
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        mut request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page
            .and_then(|page| page.cursor)
            .is_some_and(|cursor| !cursor.is_empty())
        {
            return Err(ErrorData::invalid_params(UNKNOWN_CURSOR, None));
        }
        let (ListTicket(listing), mut tools) = (take_ticket(&mut request)?, String::new());
        self.0
            .server
            .write_tools(&context(&request, request.extensions.clone()), &mut tools);
        listing.get_or_init(|| tools);
        // Behind a token or the user's middleware, even an unfiltered list is not for shared caches.
        Ok(ListToolsResult::default()
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        mut request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let ticket: CallTicket = take_ticket(&mut request)?;
        let arguments = String::from_utf8_lossy(&ticket.arguments);
        self.0
            .server
            .rmcp_call_text(&call.name, &arguments, &mut request)
            .await
    }
}
