//! The control protocol between the host and Claude Code.

pub(crate) mod bridge;
pub(crate) mod driver;
pub(crate) mod inbox;
pub(crate) mod link;
pub(crate) mod wire;
