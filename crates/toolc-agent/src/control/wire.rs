//! The lines that are exchanged with Claude Code.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

#[derive(Serialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
pub(crate) enum HostRequest<'a> {
    Initialize(Map<String, Value>),
    Interrupt,
    McpStatus,
    GetContextUsage,
    SetModel {
        model: Option<&'a str>,
    },
    SetPermissionMode {
        mode: &'a str,
    },
    StopTask {
        task_id: &'a str,
    },
    RewindFiles {
        user_message_id: &'a str,
    },
    McpMessage {
        server_name: &'a str,
        message: Value,
    },
    #[serde(rename_all = "camelCase")]
    McpReconnect {
        server_name: &'a str,
    },
    #[serde(rename_all = "camelCase")]
    McpToggle {
        server_name: &'a str,
        enabled: bool,
    },
}

/// Enough of a line to route it. The rest is skipped, so even a line that no `Value` can hold is answered.
#[derive(Deserialize)]
pub(crate) struct Head<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    pub request_id: Option<String>,
    #[serde(borrow)]
    pub request: Option<&'a RawValue>,
}

/// A request for an in-process server. Its message stays text, which the server parses itself.
#[derive(Deserialize)]
pub(crate) struct McpRequest<'a> {
    pub subtype: String,
    pub server_name: String,
    #[serde(borrow)]
    pub message: &'a RawValue,
}
