//! What the model says, and how the API would send it.

use serde_json::{Value, json};

use crate::ToolUse;
use crate::message::text;

/// One reply of the model.
#[derive(Debug, Clone, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Turn {
    blocks: Vec<Value>,
    pub(super) failure: Option<(u16, String)>,
}

impl Turn {
    /// A reply with no blocks yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The API fails with this HTTP status and message.
    pub fn failure(status: u16, message: impl Into<String>) -> Self {
        Self {
            blocks: Vec::new(),
            failure: Some((status, message.into())),
        }
    }

    /// Adds text. It streams a word at a time.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.block(json!({"type": "text", "text": text.into()}))
    }

    /// Adds reasoning.
    pub fn thinking(self, text: impl Into<String>) -> Self {
        self.block(json!({"type": "thinking", "thinking": text.into(), "signature": "scripted"}))
    }

    /// Calls a tool of the server with this key.
    pub fn tool(self, key: &str, tool: &str, input: Value) -> Self {
        self.block(ToolUse::new(key, tool, input).to_block())
    }

    /// Calls a tool by its full name, such as `Bash`.
    pub fn built_in(self, name: &str, input: Value) -> Self {
        self.block(ToolUse::built_in(name, input).to_block())
    }

    /// Hands work to a subagent, and waits for it.
    pub fn subagent(self, name: &str, prompt: &str) -> Self {
        self.agent(name, prompt, false)
    }

    /// Hands work to a subagent, which does it in the background.
    pub fn background_subagent(self, name: &str, prompt: &str) -> Self {
        self.agent(name, prompt, true)
    }

    fn agent(self, name: &str, prompt: &str, is_in_background: bool) -> Self {
        self.built_in("Agent", json!({"subagent_type": name, "description": name, "prompt": prompt, "run_in_background": is_in_background}))
    }

    /// Gives the typed answer that was asked for.
    pub fn answer(self, value: Value) -> Self {
        self.built_in("StructuredOutput", value)
    }

    fn block(mut self, block: Value) -> Self {
        self.blocks.push(block);
        self
    }

    pub(super) fn message(&self, model: &str) -> Value {
        let calls_a_tool = self.blocks.iter().any(|block| block["type"] == "tool_use");
        json!({
            "id": format!("msg_{}", uuid::Uuid::new_v4().simple()),
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": self.blocks,
            "stop_reason": if calls_a_tool { "tool_use" } else { "end_turn" },
            "stop_sequence": null,
            "usage": {"input_tokens": 10, "output_tokens": 5},
        })
    }

    pub(super) fn events(&self, model: &str) -> Vec<Value> {
        let mut message = self.message(model);
        let delta = json!({"stop_reason": message["stop_reason"].take(), "stop_sequence": null});
        message["content"] = json!([]);
        let mut events = vec![json!({"type": "message_start", "message": message})];
        for (index, block) in self.blocks.iter().enumerate() {
            let (key, empty, kind, piece_key, whole) = match block["type"].as_str() {
                Some("text") => (
                    "text",
                    json!(""),
                    "text_delta",
                    "text",
                    text(&block["text"]),
                ),
                Some("thinking") => (
                    "thinking",
                    json!(""),
                    "thinking_delta",
                    "thinking",
                    text(&block["thinking"]),
                ),
                _ => (
                    "input",
                    json!({}),
                    "input_json_delta",
                    "partial_json",
                    block["input"].to_string(),
                ),
            };
            let mut opening = block.clone();
            opening[key] = empty;
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": opening}),
            );
            let pieces = whole
                .split_inclusive(' ')
                .map(|piece| json!({"type": kind, piece_key: piece}));
            let signature = block
                .get("signature")
                .map(|signature| json!({"type": "signature_delta", "signature": signature}));
            events.extend(pieces.chain(signature).map(
                |delta| json!({"type": "content_block_delta", "index": index, "delta": delta}),
            ));
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        events
            .push(json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 5}}));
        events.push(json!({"type": "message_stop"}));
        events
    }
}
