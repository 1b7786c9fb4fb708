//! Carries MCP messages between the control protocol and an in-process server.

use std::sync::Arc;

use serde_json::value::RawValue;
use toolc::__private::Local;
use toolc::{Context, Server};

use super::link::Link;

/// Claude Code wants an answer to every control request, a notification's too.
const NO_REPLY: &str = r#"{"jsonrpc":"2.0","result":{}}"#;

/// Dropping it cancels the calls in flight. Writes still run to their end.
pub(crate) struct Bridge {
    link: Arc<Link>,
    server: Local,
}

impl Bridge {
    pub fn new(server: &Server, cx: &Context, link: &Arc<Link>) -> Self {
        // Claude Code would show progress to no one.
        Self {
            link: Arc::clone(link),
            server: Local::new(server, cx, |_| {}),
        }
    }

    pub fn forward(&self, request: String, message: &RawValue) {
        let link = Arc::clone(&self.link);
        self.server.send(message.get().to_owned(), move |reply| {
            let response = format!(r#"{{"mcp_response":{}}}"#, reply.unwrap_or(NO_REPLY));
            link.respond(&request, Ok(&response));
        });
    }
}
