//! The MCP servers that a conversation can use.

use std::fmt;

use serde_json::{Value, json};
use toolc::Server;

/// An MCP server for Claude. A [`toolc::Server`] converts to one that runs in-process.
#[derive(Clone)]
#[non_exhaustive]
pub struct McpServer {
    pub(crate) in_process: Option<Server>,
    pub(crate) config: Value,
    pub(crate) is_optional: bool,
}

impl McpServer {
    /// A program that Claude Code starts. It inherits Claude Code's environment, API key included.
    pub fn stdio(
        command: impl Into<String>,
        arguments: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let arguments: Vec<String> = arguments.into_iter().map(Into::into).collect();
        Self {
            in_process: None,
            is_optional: false,
            config: json!({"type": "stdio", "command": command.into(), "args": arguments}),
        }
    }

    /// A Streamable HTTP endpoint.
    pub fn http(url: impl Into<String>) -> Self {
        Self {
            in_process: None,
            is_optional: false,
            config: json!({"type": "http", "url": url.into()}),
        }
    }

    /// An endpoint of the older transport, HTTP with server-sent events.
    pub fn sse(url: impl Into<String>) -> Self {
        let mut server = Self::http(url);
        server.config["type"] = "sse".into();
        server
    }

    /// Lets the conversation begin without this server, if it is slow or fails.
    #[must_use]
    pub fn optional(self) -> Self {
        Self {
            is_optional: true,
            ..self
        }
    }

    /// Sets a variable for a stdio server.
    #[must_use]
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.config["env"][name.into()] = value.into().into();
        self
    }

    /// Sets a header for an HTTP server.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.config["headers"][name.into()] = value.into().into();
        self
    }
}

impl From<Server> for McpServer {
    fn from(server: Server) -> Self {
        Self {
            in_process: Some(server),
            is_optional: false,
            config: json!({"type": "sdk"}),
        }
    }
}

/// Headers and variables are left out, since they hold secrets.
impl fmt::Debug for McpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpServer")
            .field("type", &self.config["type"].as_str())
            .finish_non_exhaustive()
    }
}
