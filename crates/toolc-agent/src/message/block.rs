//! The pieces of a message.

use serde_json::Value;
use toolc::{FromCall, InvalidValue};

use super::{list, text};
use crate::names::full_name;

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
#[derive(Debug, Clone, Default, PartialEq)]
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
    /// A call of a tool of the server with this key, for a test.
    pub fn new(key: &str, tool: &str, input: Value) -> Self {
        Self::built_in(&full_name(key, tool), input)
    }

    /// A call of a tool by its full name, such as `Bash`.
    pub fn built_in(name: &str, input: Value) -> Self {
        Self {
            id: format!("toolu_{}", uuid::Uuid::new_v4().simple()),
            name: name.to_owned(),
            input,
        }
    }

    pub(crate) fn to_block(&self) -> Value {
        serde_json::json!({"type": "tool_use", "id": self.id, "name": self.name, "input": self.input})
    }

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
    /// The result of this call, for a test: its text, or the text of its error.
    pub fn new(call: &ToolUse, result: Result<&str, &str>) -> Self {
        let (Ok(text) | Err(text)) = result;
        Self {
            tool_use_id: call.id.clone(),
            content: blocks(&text.into()),
            is_error: result.is_err(),
        }
    }

    /// The text blocks, joined by newlines.
    pub fn text(&self) -> String {
        joined_text(&self.content)
    }
}

pub(crate) fn blocks(content: &Value) -> Vec<ContentBlock> {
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

pub(crate) fn joined_text(content: &[ContentBlock]) -> String {
    let texts = content.iter().filter_map(|block| match block {
        ContentBlock::Text { text } => Some(text.as_str()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}
