//! Plumbing that knows nothing of MCP.

pub(crate) mod counter;
pub(crate) mod future;
pub(crate) mod log;
