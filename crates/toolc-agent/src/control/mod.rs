//! The control protocol between the host and Claude Code.

pub(crate) mod bridge;
pub(crate) mod driver;
pub(crate) mod link;
