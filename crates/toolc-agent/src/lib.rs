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
//! [`query`] asks one question, [`ask`] gets a typed answer, and a [`Client`] holds a conversation.
//! [`Chats`] puts many users' conversations behind a web service.
//! They need a tokio runtime, and the `claude` command.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `axum` | `Chats::router`: the routes that a chat's page needs |
//! | `postgres`, `redis` | `Sessions::postgres` and `Sessions::redis`, so that a conversation can go on in another process |
//! | `testing` | The module `testing`: a scripted model for your own tests, and a check of your own store |

#![warn(missing_docs)]

mod answer;
mod chat;
mod choices;
mod client;
mod control;
mod error;
pub mod hooks;
mod json;
mod message;
mod names;
mod options;
mod process;
mod prompt;
mod rule;
mod sessions;
#[cfg(feature = "testing")]
pub mod testing;

pub use chat::event::Event;
pub use chat::{Chat, Chats, Events};
pub use choices::{Effort, PermissionMode, SettingSource, Thinking};
pub use client::Client;
pub use client::live::ContextUsage;
pub use client::query::{Query, ask, query};
pub use client::response::Response;
pub use control::bridge::ToolProgress;
pub use error::Error;
pub use hooks::simple::{Decision, ToolDone};
pub use message::block::{ContentBlock, ToolResult, ToolUse};
pub use message::event::{Author, Delta, TaskEvent};
pub use message::result::{TurnResult, Usage};
pub use message::{Init, Message, MessageBody, ServerStatus};
pub use options::Options;
pub use options::mcp_server::McpServer;
pub use options::sandbox::Sandbox;
pub use options::subagent::Subagent;
pub use prompt::Prompt;
pub use rule::Rule;
pub use sessions::Sessions;
pub use sessions::store::{SessionStore, SharedSessionStore};
pub use sessions::transcript::SessionInfo;

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
