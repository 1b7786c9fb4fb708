//! The ways that a client reaches a server.

#[cfg(feature = "http")]
pub(crate) mod http;
#[cfg(any(feature = "http", feature = "rmcp"))]
mod rmcp;
mod session;
pub(crate) mod signal;
mod stdio;
mod stream;
