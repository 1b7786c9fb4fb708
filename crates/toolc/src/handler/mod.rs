//! The public types that a handler is given, and that it gives back.

pub(crate) mod ask;
pub(crate) mod caller;
pub(crate) mod content;
pub(crate) mod context;
pub(crate) mod error;
pub(crate) mod log;
pub(crate) mod outcome;
pub(crate) mod progress;
pub(crate) mod prompt;
pub(crate) mod provider;
pub(crate) mod resource;
pub(crate) mod status;
pub(crate) mod structured;
