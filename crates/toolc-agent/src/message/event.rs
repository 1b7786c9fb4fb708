//! Typed views of messages that have no variant of their own.

use super::result::turn_result;
use super::{optional_text, text};
use crate::{Message, TurnResult};

/// A piece of the model's reply, as it is written. See [`Options::stream_deltas`](crate::Options::stream_deltas).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta {
    /// More text.
    Text(String),
    /// More reasoning.
    Thinking(String),
    /// A call begins.
    #[non_exhaustive]
    ToolStart {
        /// The id of the call.
        id: String,
        /// The tool's full name.
        name: String,
    },
    /// More JSON text of the arguments of the call that began last.
    ToolInput(String),
}

/// The subagent that a message belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Author {
    /// The call that started it.
    pub tool_use_id: String,
    /// Its name in the options.
    pub name: Option<String>,
    /// The id of this run of it.
    pub id: Option<String>,
}

/// News of a subagent, or of a command in the background.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskEvent {
    /// The id that [`Client::stop_task`](crate::Client::stop_task) takes.
    pub id: String,
    /// `started`, `running`, or how it ended: `completed`, `failed` or `stopped`.
    pub status: String,
    /// What it is doing, or its report.
    pub text: String,
    /// The call that started it.
    pub tool_use_id: Option<String>,
}

impl Message {
    /// The piece of a streamed reply, if this message is one.
    pub fn delta(&self) -> Option<Delta> {
        let event = self.raw().get("event")?;
        let part = event.get("delta").or(event.get("content_block"))?;
        Some(match part["type"].as_str()? {
            "text_delta" => Delta::Text(text(&part["text"])),
            "thinking_delta" => Delta::Thinking(text(&part["thinking"])),
            "input_json_delta" => Delta::ToolInput(text(&part["partial_json"])),
            "tool_use" | "server_tool_use" => Delta::ToolStart {
                id: text(&part["id"]),
                name: text(&part["name"]),
            },
            _ => return None,
        })
    }

    /// The subagent whose message this is, or `None` for the main agent.
    pub fn subagent(&self) -> Option<Author> {
        let raw = self.raw();
        Some(Author {
            tool_use_id: optional_text(&raw["parent_tool_use_id"])?,
            name: optional_text(&raw["subagent_type"]),
            id: optional_text(&raw["agent_id"]),
        })
    }

    /// The news of a task, if this message is such news.
    pub fn task(&self) -> Option<TaskEvent> {
        let raw = self.raw();
        let (status, about) = match raw["subtype"].as_str()? {
            "task_started" => ("started", "description"),
            "task_progress" => ("running", "description"),
            "task_notification" => (raw["status"].as_str()?, "summary"),
            _ => return None,
        };
        Some(TaskEvent {
            id: text(&raw["task_id"]),
            status: status.to_owned(),
            text: text(&raw[about]),
            tool_use_id: optional_text(&raw["tool_use_id"]),
        })
    }

    /// In a [`query`](crate::query), the result of a turn that background work then followed with another.
    pub fn interim_result(&self) -> Option<TurnResult> {
        match self {
            Self::Other(raw) if raw["type"] == "result" => Some(turn_result(raw.clone())),
            _ => None,
        }
    }
}
