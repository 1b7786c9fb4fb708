//! The answer to a request for permission.

use serde_json::{Value, json};

use crate::{PermissionMode, SettingSource, ToolUse};

/// Whether a call may run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Permission(pub(super) Value);

impl Permission {
    /// Run it.
    pub fn allow() -> Self {
        Self(json!({"behavior": "allow"}))
    }

    /// Do not run it, and tell the model this.
    pub fn deny(message: impl Into<String>) -> Self {
        Self(json!({"behavior": "deny", "message": message.into()}))
    }

    /// Do not run it, and end the turn.
    pub fn deny_and_stop(message: impl Into<String>) -> Self {
        Self::deny(message).with("interrupt", true.into())
    }

    /// If it is allowed, run it with these arguments instead.
    #[must_use]
    pub fn input(self, input: Value) -> Self {
        self.with("updatedInput", input)
    }

    /// If it is allowed, make these changes too, such as the request's `suggestions`.
    #[must_use]
    pub fn from_now_on(self, updates: impl IntoIterator<Item = PermissionUpdate>) -> Self {
        self.with(
            "updatedPermissions",
            updates.into_iter().map(|update| update.0).collect(),
        )
    }

    /// Whether the call runs.
    pub fn is_allowed(&self) -> bool {
        self.0["behavior"] == "allow"
    }

    /// Merges this with an earlier hook's permission. If this allows the call, the earlier edit and updates are kept.
    pub(super) fn after(mut self, earlier: &Self) -> Self {
        if !self.is_allowed() {
            return self;
        }
        if let Some(input) = self.edited_input().or(earlier.edited_input()).cloned() {
            self = self.input(input);
        }
        let updates = [earlier, &self].map(|each| each.0["updatedPermissions"].as_array().cloned());
        match updates {
            [None, _] => self,
            updates => self.with(
                "updatedPermissions",
                updates.into_iter().flatten().flatten().collect(),
            ),
        }
    }

    pub(super) fn edited_input(&self) -> Option<&Value> {
        self.0.get("updatedInput")
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        self.0[key] = value;
        self
    }
}

/// A change to the rules. It lasts for the session, unless it is [saved](PermissionUpdate::saved_in).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PermissionUpdate(Value);

impl PermissionUpdate {
    /// Allows every call of the tool that this call is for.
    pub fn allow_tool(call: &ToolUse) -> Self {
        Self::from_raw(
            &json!({"type": "addRules", "behavior": "allow", "rules": [{"toolName": call.name}]}),
        )
    }

    /// Changes the mode.
    pub fn mode(mode: PermissionMode) -> Self {
        Self::from_raw(&json!({"type": "setMode", "mode": mode.name()}))
    }

    /// Any other change, as Claude Code spells it. Its `destination` is replaced.
    pub fn from_raw(raw: &Value) -> Self {
        let mut members = raw.as_object().cloned().unwrap_or_default();
        members.insert("destination".to_owned(), "session".into());
        Self(members.into())
    }

    /// Writes it to a file of settings too.
    #[must_use]
    pub fn saved_in(mut self, source: SettingSource) -> Self {
        self.0["destination"] = format!("{}Settings", source.name()).into();
        self
    }

    /// The update as Claude Code spells it.
    pub fn raw(&self) -> &Value {
        &self.0
    }
}
