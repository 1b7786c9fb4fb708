//! The end of a turn.

use serde_json::Value;

use super::block::tool_use;
use super::{list, text};
use crate::ToolUse;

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
    /// Claude Code's estimate of the whole session's cost so far, in US dollars. See [`TurnResult::turn_cost_usd`].
    pub cost_usd: Option<f64>,
    /// The tokens that this turn used.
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

impl TurnResult {
    /// The estimated cost since the result before, in US dollars.
    pub fn turn_cost_usd(&self) -> Option<f64> {
        let models = self.raw["model_usage_since_last_result"].as_object()?;
        Some(
            models
                .values()
                .filter_map(|model| model["costUSD"].as_f64())
                .fold(0.0, |sum, cost| sum + cost),
        )
    }

    /// The ids of the prompts that it answers. Claude Code takes prompts that wait together as one turn.
    pub fn prompt_ids(&self) -> Vec<String> {
        list(&self.raw["user_message_uuids"], text)
    }

    /// What Claude Code says went wrong.
    pub fn errors(&self) -> Vec<String> {
        list(&self.raw["errors"], text)
    }

    /// The call that a hook deferred. Resuming the session puts it to the hooks again.
    pub fn deferred(&self) -> Option<ToolUse> {
        let call = self
            .raw
            .get("deferred_tool_use")
            .filter(|call| call.is_object())?;
        Some(ToolUse {
            id: text(&call["id"]),
            name: text(&call["name"]),
            input: call["input"].clone(),
        })
    }
}

pub(super) fn turn_result(raw: Value) -> TurnResult {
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
