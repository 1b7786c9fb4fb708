//! The values of the short forms: `can_use_tool`, `before_tool` and `after_tool`.

use serde_json::Value;

use super::{Permission, PreToolUse, Reply};
use crate::ToolUse;

/// A verdict on a call.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Decision {
    /// Run it.
    Allow,
    /// Run it with these arguments instead.
    Edit(Value),
    /// Do not run it, and tell the model this.
    Deny(String),
}

/// A call that ran.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolDone {
    /// The call.
    pub call: ToolUse,
    /// The tool's response, or the text of its error.
    pub result: Result<Value, String>,
}

impl ToolDone {
    /// A finished call, for a test.
    pub fn new(call: ToolUse, result: Result<Value, String>) -> Self {
        Self { call, result }
    }
}

impl Decision {
    pub(crate) fn into_permission(self) -> Permission {
        match self {
            Self::Allow => Permission::allow(),
            Self::Edit(input) => Permission::allow().input(input),
            Self::Deny(message) => Permission::deny(message),
        }
    }

    pub(crate) fn into_reply(self) -> Reply<PreToolUse> {
        match self {
            Self::Allow => Reply::pass(),
            Self::Edit(input) => Reply::pass().input(input),
            Self::Deny(reason) => Reply::block(reason),
        }
    }
}
