//! What a hook is told.

use serde_json::Value;

use super::PermissionUpdate;
use crate::ToolUse;
use crate::message::block::tool_use;
use crate::message::{list, optional_text, text};

pub(super) mod sealed {
    pub trait Sealed {}
}

/// One of the ten events. A test starts from `default()`, and sets the fields that it needs.
pub trait Event: sealed::Sealed + Send + Sized + 'static {
    /// Claude Code's name for it.
    const NAME: &str;

    /// Reads it as Claude Code writes it.
    fn from_raw(raw: Value) -> Self;
}

/// Where an event comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The session's id.
    pub session_id: Option<String>,
    /// The name of the subagent, unless it is the main agent.
    pub subagent: Option<String>,
    /// The id of this run of the subagent.
    pub subagent_id: Option<String>,
}

macro_rules! events {
    ($($(#[$about:meta])* $name:ident |$raw:ident| { $($(#[$doc:meta])* $field:ident: $ty:ty = $read:expr,)* })*) => {$(
        $(#[$about])*
        #[derive(Debug, Clone, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $ty,)*
            /// The session, and the subagent.
            pub origin: Origin,
            /// The whole event.
            pub raw: Value,
        }

        impl sealed::Sealed for $name {}

        impl Event for $name {
            const NAME: &str = stringify!($name);

            fn from_raw($raw: Value) -> Self {
                let origin = Origin {
                    session_id: optional_text(&$raw["session_id"]),
                    subagent: optional_text(&$raw["agent_type"]),
                    subagent_id: optional_text(&$raw["agent_id"]),
                };
                Self { $($field: $read,)* origin, raw: $raw }
            }
        }
    )*};
}

events! {
    /// A tool is about to run, allowed or not. A matcher is its name.
    PreToolUse |raw| {
        /// The call.
        call: ToolUse = tool_use(&raw, "tool_input"),
    }

    /// A tool has run, and the model has not yet seen its output. A matcher is its name.
    PostToolUse |raw| {
        /// The call.
        call: ToolUse = tool_use(&raw, "tool_input"),
        /// Its output. Each built-in tool has a shape of its own.
        output: Value = raw["tool_response"].clone(),
    }

    /// A tool has failed. Claude Code lets no hook change the error. A matcher is its name.
    PostToolUseFailure |raw| {
        /// The call.
        call: ToolUse = tool_use(&raw, "tool_input"),
        /// What the model is told.
        error: String = text(&raw["error"]),
        /// Whether it was interrupted.
        is_interrupt: bool = raw["is_interrupt"] == true,
    }

    /// No rule covers a call, so someone would be asked. A matcher is the tool's name.
    PermissionRequest |raw| {
        /// The call.
        call: ToolUse = tool_use(&raw, if raw.get("input").is_some() { "input" } else { "tool_input" }),
        /// Changes that would let such calls run from now on.
        suggestions: Vec<PermissionUpdate> = list(&raw["permission_suggestions"], PermissionUpdate::from_raw),
        /// Why Claude Code asks.
        reason: Option<String> = optional_text(&raw["decision_reason"]),
    }

    /// A prompt is about to reach the model.
    UserPromptSubmit |raw| {
        /// Its text.
        prompt: String = text(&raw["prompt"]),
    }

    /// The agent is about to end its turn. Blocking makes it go on.
    Stop |raw| {
        /// What it said last.
        last_message: Option<String> = optional_text(&raw["last_assistant_message"]),
        /// Whether a hook has already made it go on.
        was_blocked: bool = raw["stop_hook_active"] == true,
    }

    /// A subagent begins. A matcher is its name.
    SubagentStart |raw| {
    }

    /// A subagent is about to end. Blocking makes it go on. A matcher is its name.
    SubagentStop |raw| {
        /// What it said last.
        last_message: Option<String> = optional_text(&raw["last_assistant_message"]),
        /// Whether a hook has already made it go on.
        was_blocked: bool = raw["stop_hook_active"] == true,
    }

    /// The conversation is about to be summarized. A matcher is the trigger.
    PreCompact |raw| {
        /// `manual` or `auto`.
        trigger: String = text(&raw["trigger"]),
        /// What `/compact` was told.
        instructions: Option<String> = optional_text(&raw["custom_instructions"]),
    }

    /// Claude Code would notify a person. A matcher is the kind.
    Notification |raw| {
        /// Such as `permission_prompt`.
        kind: String = text(&raw["notification_type"]),
        /// The text.
        message: String = text(&raw["message"]),
    }
}

/// The key of an event that its matchers are compared with.
pub(crate) fn subject_key(event: &str) -> Option<&'static str> {
    match event {
        UserPromptSubmit::NAME | Stop::NAME => None,
        SubagentStart::NAME | SubagentStop::NAME => Some("agent_type"),
        PreCompact::NAME => Some("trigger"),
        Notification::NAME => Some("notification_type"),
        _ => Some("tool_name"),
    }
}

impl From<ToolUse> for PreToolUse {
    fn from(call: ToolUse) -> Self {
        Self {
            call,
            ..Self::default()
        }
    }
}

impl From<ToolUse> for PermissionRequest {
    fn from(call: ToolUse) -> Self {
        Self {
            call,
            ..Self::default()
        }
    }
}
