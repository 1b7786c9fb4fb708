//! MCP, with no I/O. Every transport is a way of feeding this.
//!
//! A transport parses a [`jsonrpc::Message`], finds its [`router::Dispatch`], decides whether there
//! is room for it, and runs it. The method either appends its reply at once, or gives a future
//! for the transport to spawn. What a method says before its reply goes through a [`peer::Peer`].
//!
//! Two things hold for every method. A refusal that has an HTTP status of its own comes before
//! any future, while the status can still be chosen. And nothing is sent for a request after its
//! reply.

mod call;
pub(crate) mod client;
pub(crate) mod error;
pub(crate) mod exchange;
pub(crate) mod id_scanner;
pub(crate) mod jsonrpc;
pub(crate) mod methods;
mod page;
pub(crate) mod peer;
pub(crate) mod progress;
mod responder;
mod retry;
pub(crate) mod router;
pub(crate) mod subscription;
pub(crate) mod tasks;
pub(crate) mod watchlist;
