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

/// Reads JSON that JavaScript wrote. That may cut a string in the middle of a surrogate pair, and
/// the half that is left becomes U+FFFD.
pub(crate) fn parse(json: &str) -> serde_json::Result<Value> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json)))
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::new();
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, false),
            (Some(0xD800..0xE000), _) => (6, true),
            _ => (1 + usize::from(rest.starts_with("\\\\")), false),
        };
        mended.push_str(if is_lone { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    mended + rest
}
