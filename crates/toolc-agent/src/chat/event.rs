//! A conversation as a browser may see it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ContentBlock, Delta, Error, Message};

/// One thing for a page to show. As JSON it has a `type`, such as `tool_call`, beside its fields.
///
/// No event holds the model's reasoning, a subagent's work, a cost, or the cause of a failure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// What the user said.
    #[non_exhaustive]
    Prompt {
        /// Its text.
        text: String,
    },
    /// More of the model's reply. Show it as text, and never as HTML.
    #[non_exhaustive]
    Text {
        /// The piece.
        text: String,
    },
    /// The model calls a tool.
    #[non_exhaustive]
    ToolCall {
        /// The id of the call.
        call_id: String,
        /// The tool's own name, without its server's key.
        tool: String,
        /// As the model wrote them.
        arguments: Value,
    },
    /// A call has ended, and so has any question of that call.
    #[non_exhaustive]
    ToolResult {
        /// The id of the call.
        call_id: String,
        /// What the model was told.
        text: String,
        /// Whether the call failed or was refused.
        is_error: bool,
    },
    /// A tool waits for the user's answer. See [`Chat::answer`](crate::Chat::answer).
    #[non_exhaustive]
    Question {
        /// The id to answer it by.
        id: String,
        /// The id of the call that asks.
        call_id: Option<String>,
        /// The tool that asks.
        tool: String,
        /// The arguments that the tool will run with.
        arguments: Value,
        /// What to show the user.
        message: String,
        /// The fields of a form. A confirmation has none.
        schema: Option<Value>,
        /// The address to open, if that is what is asked.
        url: Option<String>,
    },
    /// The turn is over.
    #[non_exhaustive]
    End {
        /// Why it ended early, in words for the user.
        error: Option<String>,
    },
}

impl Event {
    /// The end of a turn that failed. A cause that is not for a user is logged under an id.
    pub(super) fn failure(error: &Error) -> Self {
        let error = match error {
            Error::SessionBusy => {
                "This conversation is busy with another message. Try again shortly.".to_owned()
            }
            Error::NoProcess => "The service is busy. Try again shortly.".to_owned(),
            Error::BudgetSpent => LIMIT.to_owned(),
            cause => format!(
                "Something went wrong. Error id: {}",
                toolc::__private::log_masked(format_args!("a turn failed: {cause}"))
            ),
        };
        Self::End { error: Some(error) }
    }
}

const LIMIT: &str = "This conversation has reached a limit.";

impl Message {
    /// What a page shows of this message. The model's text comes from the deltas, so it needs [`Options::stream_deltas`](crate::Options::stream_deltas).
    pub fn events(&self) -> Vec<Event> {
        match self {
            _ if self.subagent().is_some() => Vec::new(),
            Self::Assistant(body) | Self::User(body) => {
                body.content.iter().filter_map(of_tool).collect()
            }
            Self::Result(result) => {
                let reason = if result.subtype.starts_with("error_max") {
                    LIMIT
                } else {
                    "The reply was cut short."
                };
                vec![Event::End {
                    error: result.is_error.then(|| reason.to_owned()),
                }]
            }
            _ => match self.delta() {
                Some(Delta::Text(text)) => vec![Event::Text { text }],
                _ => Vec::new(),
            },
        }
    }
}

/// The events of a stored message, which has its text whole. What Claude Code wrote in a speaker's name is left out.
pub(super) fn of_stored(message: &Message) -> Vec<Event> {
    let (Message::Assistant(body) | Message::User(body)) = message else {
        return Vec::new();
    };
    let raw = &body.raw;
    let is_made_up = raw["message"]["model"] == "<synthetic>" || raw["isCompactSummary"] == true;
    let event = |block: &ContentBlock| match (block, message) {
        (ContentBlock::Text { .. }, _) if is_made_up => None,
        (ContentBlock::Text { text }, Message::User(_)) => {
            Some(Event::Prompt { text: text.clone() })
        }
        (ContentBlock::Text { text }, _) => Some(Event::Text { text: text.clone() }),
        _ => of_tool(block),
    };
    body.content.iter().filter_map(event).collect()
}

fn of_tool(block: &ContentBlock) -> Option<Event> {
    match block {
        ContentBlock::ToolUse(call) => Some(Event::ToolCall {
            call_id: call.id.clone(),
            tool: call
                .name
                .strip_prefix("mcp__")
                .and_then(|rest| rest.split_once("__"))
                .map_or(&*call.name, |(_, tool)| tool)
                .to_owned(),
            arguments: call.input.clone(),
        }),
        ContentBlock::ToolResult(result) => Some(Event::ToolResult {
            call_id: result.tool_use_id.clone(),
            // For a result that is too large, Claude Code names the file that it has put it in.
            text: Some(result.text())
                .filter(|text| !text.starts_with("<persisted-output>"))
                .unwrap_or_default(),
            is_error: result.is_error,
        }),
        _ => None,
    }
}
