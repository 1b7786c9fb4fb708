//! What a running conversation can be asked and told.

use serde_json::Value;

use crate::control::link::ANSWER_TIMEOUT;
use crate::control::wire::HostRequest;
use crate::message::{list, text};
use crate::{Client, Error, PermissionMode, ServerStatus};

/// How full the model's context is.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ContextUsage {
    /// The tokens in use.
    pub tokens: u64,
    /// The most that fit.
    pub limit: u64,
    /// The tokens of each part, such as `Messages`.
    pub categories: Vec<(String, u64)>,
    /// The whole report.
    pub raw: Value,
}

impl Client {
    /// What Claude Code said of itself as it started: its version, commands, models and agents.
    pub fn server_info(&self) -> &Value {
        &self.info
    }

    /// Changes the model for the next request. `None` is the default.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn set_model(&self, model: Option<&str>) -> Result<(), Error> {
        self.link
            .request(&HostRequest::SetModel { model })
            .await
            .map(drop)
    }

    /// Changes what happens to a call that no rule covers.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn set_permission_mode(&self, mode: PermissionMode) -> Result<(), Error> {
        let mode = mode.name();
        self.link
            .request(&HostRequest::SetPermissionMode { mode })
            .await
            .map(drop)
    }

    /// The state of each MCP server.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn server_status(&self) -> Result<Vec<ServerStatus>, Error> {
        let report = self.link.request(&HostRequest::McpStatus).await?;
        Ok(list(&report["mcpServers"], ServerStatus::read))
    }

    /// Connects again to the server with this key. For an in-process server this does nothing.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn reconnect_server(&self, key: &str) -> Result<(), Error> {
        // Claude Code refuses this request for an in-process server.
        if self.in_process.iter().any(|own| own == key) {
            return Ok(());
        }
        self.link
            .request(&HostRequest::McpReconnect { server_name: key })
            .await
            .map(drop)
    }

    /// Gives the model a server's tools, or takes them away.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn toggle_server(&self, key: &str, enabled: bool) -> Result<(), Error> {
        self.link
            .request(&HostRequest::McpToggle {
                server_name: key,
                enabled,
            })
            .await
            .map(drop)
    }

    /// Stops a subagent or a command in the background. [`Message::task`](crate::Message::task) gives its id.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn stop_task(&self, task_id: &str) -> Result<(), Error> {
        self.link
            .request(&HostRequest::StopTask { task_id })
            .await
            .map(drop)
    }

    /// Puts the files that the built-in tools have edited back as they were at the prompt with this id.
    /// It needs [`Options::checkpoint_files`](crate::Options::checkpoint_files).
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn rewind_files(&self, prompt_id: &str) -> Result<(), Error> {
        self.link
            .request(&HostRequest::RewindFiles {
                user_message_id: prompt_id,
            })
            .await
            .map(drop)
    }

    /// How full the model's context is.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn context_usage(&self) -> Result<ContextUsage, Error> {
        let raw = self.link.request(&HostRequest::GetContextUsage).await?;
        let count = |value: &Value| value.as_u64().unwrap_or(0);
        Ok(ContextUsage {
            tokens: count(&raw["totalTokens"]),
            limit: count(&raw["maxTokens"]),
            categories: list(&raw["categories"], |part| {
                (text(&part["name"]), count(&part["tokens"]))
            }),
            raw,
        })
    }

    /// Sends any control request, an object with a `subtype`, and gives the response.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, refuses, or does not answer.
    pub async fn control_request(&self, request: Value) -> Result<Value, Error> {
        self.link.request_within(request, ANSWER_TIMEOUT).await
    }
}
