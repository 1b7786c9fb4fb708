//! Questions for the client: what they are, what a call has heard so far, and the two ways to get answers.
//!
//! A handler that asks never waits. It ends its round, and runs again once there are answers. Those
//! come either while the call waits, from an [`answerer`], or with the client's retry of the call,
//! which carries the earlier rounds as [`sealed`] state. Handlers ask through `handler/ask.rs`.

pub(crate) mod answerer;
pub(crate) mod capabilities;
pub(crate) mod dialogue;
pub(crate) mod question;
pub(crate) mod sealed;
pub(crate) mod trust;
pub(crate) mod unanswered;
