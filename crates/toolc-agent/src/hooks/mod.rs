//! Functions that Claude Code calls at ten points of a conversation.
//!
//! The type of a hook's first parameter chooses its event, and the [`Reply`] that it may give:
//!
//! ```
//! use toolc_agent::hooks::{PostToolUse, Reply, UserPromptSubmit};
//!
//! let options = toolc_agent::Options::new()
//!     .hook(|_: UserPromptSubmit, _cx| async { Ok(Reply::pass().context("It is Friday.")) })
//!     .hook_matching(["Bash"], |event: PostToolUse, _cx| async move {
//!         Ok(event.redact(|text| text.replace("swordfish", "***")))
//!     });
//! ```
//!
//! The hooks of an event run in order, and each sees what those before it changed. If one fails or
//! panics, what it guards is held back: the call is denied, the prompt is blocked, or the output is
//! replaced. For the other events, the failure is only logged.

pub(crate) mod chain;
mod events;
mod permission;
mod reply;
pub(crate) mod simple;

pub use events::{
    Event, Notification, Origin, PermissionRequest, PostToolUse, PostToolUseFailure, PreCompact,
    PreToolUse, Stop, SubagentStart, SubagentStop, UserPromptSubmit,
};
pub use permission::{Permission, PermissionUpdate};
pub use reply::{Blockable, Informable, Reply};
