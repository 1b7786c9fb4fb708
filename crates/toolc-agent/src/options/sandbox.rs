//! Limits on the commands that the model runs.

use serde_json::{Value, json};

use super::strings;

/// Claude Code's sandbox for `Bash`. On Linux it needs bubblewrap and socat.
///
/// Claude Code does not start if it cannot make one, and the model cannot ask to leave it.
/// Each list adds to what earlier calls gave.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Sandbox(pub(super) Value);

impl Default for Sandbox {
    fn default() -> Self {
        Self(json!({"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}))
    }
}

impl Sandbox {
    /// Commands may write only in the working directory, and reach no host unasked.
    pub fn new() -> Self {
        Self::default()
    }

    /// Hosts that commands may reach.
    #[must_use]
    pub fn allow_domains(self, domains: impl IntoIterator<Item: Into<String>>) -> Self {
        self.add("network.allowedDomains", strings(domains))
    }

    /// Hosts that commands may not reach.
    #[must_use]
    pub fn deny_domains(self, domains: impl IntoIterator<Item: Into<String>>) -> Self {
        self.add("network.deniedDomains", strings(domains))
    }

    /// More paths that commands may write.
    #[must_use]
    pub fn allow_write(self, paths: impl IntoIterator<Item: Into<String>>) -> Self {
        self.add("filesystem.allowWrite", strings(paths))
    }

    /// Paths that commands may not write.
    #[must_use]
    pub fn deny_write(self, paths: impl IntoIterator<Item: Into<String>>) -> Self {
        self.add("filesystem.denyWrite", strings(paths))
    }

    /// Paths that commands may not read.
    #[must_use]
    pub fn deny_read(self, paths: impl IntoIterator<Item: Into<String>>) -> Self {
        self.add("filesystem.denyRead", strings(paths))
    }

    /// Commands that run outside the sandbox.
    #[must_use]
    pub fn exclude_commands(self, commands: impl IntoIterator<Item: Into<String>>) -> Self {
        self.add("excludedCommands", strings(commands))
    }

    /// Sets any other key of the `sandbox` settings, by a path such as `network.allowLocalBinding`.
    #[must_use]
    pub fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        *self.place(path) = value.into();
        self
    }

    fn add(mut self, path: &str, more: Vec<String>) -> Self {
        let place = self.place(path);
        let earlier = place.as_array().into_iter().flatten().cloned();
        *place = earlier.chain(more.into_iter().map(Value::from)).collect();
        self
    }

    fn place(&mut self, path: &str) -> &mut Value {
        path.split('.').fold(&mut self.0, |place, key| {
            if !place.is_object() {
                *place = json!({});
            }
            &mut place[key]
        })
    }
}
