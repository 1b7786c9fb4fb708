//! Gives Claude a program's own tools, in-process, by running Claude Code.
//!
//! ```no_run
//! use toolc_agent::{Message, Options, PermissionMode, Rule, query};
//!
//! # async fn example(shop: toolc::Server) -> Result<(), toolc_agent::Error> {
//! let options = Options::new()
//!     .mcp_server("shop", shop)
//!     .no_built_in_tools()
//!     .allowed_tools([Rule::read_only("shop")])
//!     .permission_mode(PermissionMode::DontAsk);
//! let mut messages = query("Where is order A1002?", options);
//! while let Some(message) = messages.next().await {
//!     if let Message::Result(result) = message? {
//!         println!("{}", result.text.unwrap_or_default());
//!     }
//! }
//! # Ok(())
//! # }
//! ```
//!
//! [`query`] asks one question, and a [`Client`] holds a conversation. Both need a tokio
//! runtime, and the `claude` command.

#![warn(missing_docs)]

mod callbacks;
mod client;
mod control;
mod error;
mod message;
mod names;
mod options;
mod process;

pub use callbacks::{Decision, ToolDone};
pub use client::Client;
pub use client::query::{Query, query};
pub use client::response::Response;
pub use error::Error;
pub use message::{
    ContentBlock, Init, Message, MessageBody, ServerStatus, ToolResult, ToolUse, TurnResult, Usage,
};
pub use options::mcp_server::McpServer;
pub use options::rule::Rule;
pub use options::{Options, PermissionMode, SettingSource};
