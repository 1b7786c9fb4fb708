//! What Claude Code says. Reading is lenient, and `raw` keeps whatever has no field here.

pub(crate) mod block;
pub(crate) mod event;
pub(crate) mod result;

use serde_json::{Value, json};

use block::{ContentBlock, ToolResult, ToolUse, blocks, joined_text};
use result::{TurnResult, turn_result};

/// One message of a conversation.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Message {
    /// The system message that opens each turn.
    Init(Init),
    /// Text, thinking and tool calls from the model.
    Assistant(MessageBody),
    /// Tool results, or text that was sent to the model.
    User(MessageBody),
    /// The end of a turn.
    Result(TurnResult),
    /// Any other message, as it came. [`Message::delta`] and [`Message::task`] read some of them.
    Other(Value),
}

/// What the model has to work with.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Init {
    /// The id to resume this conversation by.
    pub session_id: String,
    /// The model's name.
    pub model: String,
    /// The full names of the tools.
    pub tools: Vec<String>,
    /// Each MCP server's state.
    pub mcp_servers: Vec<ServerStatus>,
    /// The whole message.
    pub raw: Value,
}

/// The state of an MCP server.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerStatus {
    /// Its key in the options.
    pub key: String,
    /// Such as `connected`, `pending` or `failed`.
    pub status: String,
    /// Why it failed.
    pub error: Option<String>,
    /// Its tools' own names. Only [`Client::server_status`](crate::Client::server_status) gives them.
    pub tools: Vec<String>,
}

impl ServerStatus {
    pub(crate) fn read(server: &Value) -> Self {
        Self {
            key: text(&server["name"]),
            status: text(&server["status"]),
            error: optional_text(&server["error"]),
            tools: list(&server["tools"], |tool| text(&tool["name"])),
        }
    }
}

/// The content of an assistant or user message.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MessageBody {
    /// The blocks, in order.
    pub content: Vec<ContentBlock>,
    /// The whole message.
    pub raw: Value,
}

impl MessageBody {
    /// The text blocks, joined by newlines.
    pub fn text(&self) -> String {
        joined_text(&self.content)
    }
}

pub(crate) fn optional_text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(crate) fn list<T>(value: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    value.as_array().into_iter().flatten().map(read).collect()
}

impl Message {
    /// The whole message as it came, whatever its kind.
    pub fn raw(&self) -> &Value {
        match self {
            Self::Init(Init { raw, .. })
            | Self::Assistant(MessageBody { raw, .. })
            | Self::User(MessageBody { raw, .. })
            | Self::Result(TurnResult { raw, .. })
            | Self::Other(raw) => raw,
        }
    }

    /// Its id, which [`Options::resume_at`](crate::Options::resume_at) takes.
    pub fn id(&self) -> Option<&str> {
        self.raw()["uuid"].as_str()
    }

    /// A message with the model's text and calls, for a test.
    pub fn assistant(text: &str, calls: &[ToolUse]) -> Self {
        let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
        let content: Vec<_> = text
            .into_iter()
            .chain(calls.iter().map(ToolUse::to_block))
            .collect();
        Self::from_raw(
            json!({"type": "assistant", "message": {"role": "assistant", "content": content}}),
        )
    }

    /// The message that carries a tool's result, for a test.
    pub fn tool_result(result: &ToolResult) -> Self {
        let block = json!({"type": "tool_result", "tool_use_id": result.tool_use_id, "content": result.text(), "is_error": result.is_error});
        Self::from_raw(json!({"type": "user", "message": {"role": "user", "content": [block]}}))
    }

    /// The result of a turn that ended well with this text, for a test.
    pub fn success(text: &str) -> Self {
        Self::from_raw(
            json!({"type": "result", "subtype": "success", "is_error": false, "result": text}),
        )
    }

    /// Reads a message as Claude Code writes it.
    pub fn from_raw(raw: Value) -> Self {
        match (raw["type"].as_str(), raw["subtype"].as_str()) {
            (Some("system"), Some("init")) => Self::Init(Init {
                session_id: text(&raw["session_id"]),
                model: text(&raw["model"]),
                tools: list(&raw["tools"], text),
                mcp_servers: list(&raw["mcp_servers"], ServerStatus::read),
                raw,
            }),
            (Some("assistant"), _) => Self::Assistant(MessageBody {
                content: blocks(&raw["message"]["content"]),
                raw,
            }),
            (Some("user"), _) => Self::User(MessageBody {
                content: blocks(&raw["message"]["content"]),
                raw,
            }),
            (Some("result"), _) => Self::Result(turn_result(raw)),
            _ => Self::Other(raw),
        }
    }
}
