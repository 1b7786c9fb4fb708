//! What the model was sent.

use serde_json::Value;

use crate::message::block::{blocks, joined_text};
use crate::message::{list, text};
use crate::{ContentBlock, ToolResult};

/// One request to the Messages API. It holds the whole conversation so far.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// Its body.
    pub raw: Value,
    /// Its headers, with names in lower case.
    pub headers: Vec<(String, String)>,
}

impl Request {
    /// The model's name.
    pub fn model(&self) -> &str {
        self.raw["model"].as_str().unwrap_or_default()
    }

    /// The text of the system prompt.
    pub fn system(&self) -> String {
        joined_text(&blocks(&self.raw["system"]))
    }

    /// The full names of the tools on offer.
    pub fn tools(&self) -> Vec<String> {
        list(&self.raw["tools"], |tool| text(&tool["name"]))
    }

    /// The text of every message, with what Claude Code added.
    pub fn text(&self) -> String {
        joined_text(&self.content(0))
    }

    /// The blocks since the model last spoke: a prompt, or results.
    pub fn latest(&self) -> Vec<ContentBlock> {
        let roles = list(&self.raw["messages"], |message| {
            message["role"] == "assistant"
        });
        self.content(
            roles
                .iter()
                .rposition(|is_models| *is_models)
                .map_or(0, |last| last + 1),
        )
    }

    /// Every tool result, in the order of the calls.
    pub fn tool_results(&self) -> Vec<ToolResult> {
        let content = self.content(0);
        let result_of = |id: &str| {
            content.iter().find_map(|block| match block {
                ContentBlock::ToolResult(result) if result.tool_use_id == id => {
                    Some(result.clone())
                }
                _ => None,
            })
        };
        let results = content.iter().filter_map(|block| match block {
            ContentBlock::ToolUse(call) => result_of(&call.id),
            _ => None,
        });
        results.collect()
    }

    fn content(&self, skipped: usize) -> Vec<ContentBlock> {
        let messages = list(&self.raw["messages"], |message| blocks(&message["content"]));
        messages.into_iter().skip(skipped).flatten().collect()
    }
}
