//! MCP, with no I/O.

pub(crate) mod id_scanner;
pub(crate) mod jsonrpc;
pub(crate) mod methods;
