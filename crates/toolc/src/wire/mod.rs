//! MCP over a byte stream: one JSON-RPC message a line, and tools only.

mod flights;
mod id_scanner;
mod lines;
mod message;
mod methods;
mod outbox;
mod pump;
mod session;
mod stdio;

#[cfg(feature = "http")]
pub(crate) use message::{Message, Refusal, UNKNOWN_CURSOR, parse_message};
