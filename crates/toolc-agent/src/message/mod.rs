//! What Claude Code says. Reading is lenient, and `raw` keeps whatever has no field here.

use serde_json::Value;
use toolc::{FromCall, InvalidValue};

use crate::names::full_name;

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
    /// Any other message, such as a status report or a partial reply, as it came.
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

/// One piece of a message.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ContentBlock {
    /// Plain text.
    #[non_exhaustive]
    Text {
        /// The text.
        text: String,
    },
    /// The model's reasoning.
    #[non_exhaustive]
    Thinking {
        /// The reasoning.
        text: String,
    },
    /// A call of a tool.
    ToolUse(ToolUse),
    /// What the model got back from a call.
    ToolResult(ToolResult),
    /// Any other block, such as an image, as it came.
    Other(Value),
}

/// A call of a tool: in a message, in a permission request, or in a hook.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolUse {
    /// The id that its result refers to.
    pub id: String,
    /// The full name, such as `mcp__shop__get_order`.
    pub name: String,
    /// The arguments, not yet checked.
    pub input: Value,
}

impl ToolUse {
    /// The call as a manifest's generated `ToolCall`, if it is for that server, given by its key.
    ///
    /// The arguments are checked and repaired as the server does, so they are what the handler gets.
    pub fn parse<T: FromCall>(&self, key: &str) -> Option<Result<T, InvalidValue>> {
        let name = T::NAMES
            .iter()
            .find(|name| full_name(key, name) == self.name)?;
        Some(T::from_call(name, &self.input.to_string()))
    }
}

/// The result of a call, as the model sees it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolResult {
    /// The id of the call.
    pub tool_use_id: String,
    /// Its blocks.
    pub content: Vec<ContentBlock>,
    /// Whether the call failed or was denied.
    pub is_error: bool,
}

impl ToolResult {
    /// The text blocks, joined by newlines.
    pub fn text(&self) -> String {
        let texts = self.content.iter().filter_map(|block| {
            if let ContentBlock::Text { text } = block {
                Some(text.as_str())
            } else {
                None
            }
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}

/// How a turn ended.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TurnResult {
    /// `success`, or a reason such as `error_max_turns` or `error_during_execution`.
    pub subtype: String,
    /// Whether the turn was cut short, by a limit or an interrupt.
    pub is_error: bool,
    /// The final answer.
    pub text: Option<String>,
    /// The id to resume this conversation by.
    pub session_id: String,
    /// How many exchanges with the model it took.
    pub turns: u64,
    /// Claude Code's estimate of the cost, in US dollars.
    pub cost_usd: Option<f64>,
    /// The tokens used.
    pub usage: Usage,
    /// The calls that were not permitted.
    pub denials: Vec<ToolUse>,
    /// The whole message.
    pub raw: Value,
}

/// Counts of tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Sent, and not cached.
    pub input_tokens: u64,
    /// Generated.
    pub output_tokens: u64,
    /// Sent, and read from the cache.
    pub cache_read_input_tokens: u64,
    /// Sent, and written to the cache.
    pub cache_creation_input_tokens: u64,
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

    pub(crate) fn read(raw: Value) -> Self {
        match (raw["type"].as_str(), raw["subtype"].as_str()) {
            (Some("system"), Some("init")) => Self::Init(Init {
                session_id: text(&raw["session_id"]),
                model: text(&raw["model"]),
                tools: list(&raw["tools"], text),
                mcp_servers: list(&raw["mcp_servers"], |server| ServerStatus {
                    key: text(&server["name"]),
                    status: text(&server["status"]),
                }),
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

fn blocks(content: &Value) -> Vec<ContentBlock> {
    if content.is_string() {
        return vec![ContentBlock::Text {
            text: text(content),
        }];
    }
    list(content, |block| match block["type"].as_str() {
        Some("text") => ContentBlock::Text {
            text: text(&block["text"]),
        },
        Some("thinking") => ContentBlock::Thinking {
            text: text(&block["thinking"]),
        },
        Some("tool_use") => ContentBlock::ToolUse(ToolUse {
            id: text(&block["id"]),
            name: text(&block["name"]),
            input: block["input"].clone(),
        }),
        Some("tool_result") => ContentBlock::ToolResult(ToolResult {
            tool_use_id: text(&block["tool_use_id"]),
            content: blocks(&block["content"]),
            is_error: block["is_error"] == true,
        }),
        _ => ContentBlock::Other(block.clone()),
    })
}

/// A call as denials, hooks and permission requests spell it.
pub(crate) fn tool_use(source: &Value, input_key: &str) -> ToolUse {
    ToolUse {
        id: text(&source["tool_use_id"]),
        name: text(&source["tool_name"]),
        input: source[input_key].clone(),
    }
}

fn turn_result(raw: Value) -> TurnResult {
    let tokens = |key: &str| raw["usage"][key].as_u64().unwrap_or(0);
    TurnResult {
        subtype: text(&raw["subtype"]),
        is_error: raw["is_error"] == true,
        text: raw["result"].as_str().map(str::to_owned),
        session_id: text(&raw["session_id"]),
        turns: raw["num_turns"].as_u64().unwrap_or(0),
        cost_usd: raw["total_cost_usd"].as_f64(),
        usage: Usage {
            input_tokens: tokens("input_tokens"),
            output_tokens: tokens("output_tokens"),
            cache_read_input_tokens: tokens("cache_read_input_tokens"),
            cache_creation_input_tokens: tokens("cache_creation_input_tokens"),
        },
        denials: list(&raw["permission_denials"], |denial| {
            tool_use(denial, "tool_input")
        }),
        raw,
    }
}
