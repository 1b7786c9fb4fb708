//! What a transcript's entries add up to.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::Message;
use crate::message::optional_text;

/// A past conversation.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionInfo {
    /// The id to resume it by.
    pub id: String,
    /// The title that it was given, or that Claude Code made.
    pub title: Option<String>,
    /// Its tag.
    pub tag: Option<String>,
    /// The text of its first prompt.
    pub first_prompt: Option<String>,
    /// Where it began.
    pub cwd: Option<String>,
    /// The time of its first entry, in RFC 3339.
    pub created: Option<String>,
    /// The time of its last.
    pub modified: Option<String>,
}

pub(super) fn info(id: &str, entries: &[Value]) -> SessionInfo {
    let values = |key: &'static str| {
        entries
            .iter()
            .filter_map(move |entry| optional_text(&entry[key]))
    };
    let prompt = |entry: &Value| match Message::from_raw(entry.clone()) {
        Message::User(body) => Some(body.text()).filter(|text| !text.is_empty()),
        _ => None,
    };
    SessionInfo {
        id: id.to_owned(),
        title: values("customTitle")
            .next_back()
            .or_else(|| values("aiTitle").next_back()),
        tag: values("tag").next_back().filter(|tag| !tag.is_empty()),
        first_prompt: entries
            .iter()
            .filter(|entry| is_spoken(entry))
            .find_map(prompt),
        cwd: values("cwd").next(),
        created: values("timestamp").next(),
        modified: values("timestamp").next_back(),
    }
}

fn is_spoken(entry: &Value) -> bool {
    (entry["type"] == "user" || entry["type"] == "assistant") && entry["isMeta"] != true
}

/// The entries form a tree, since resuming at a message starts a branch. The conversation is the
/// path to the newest, with the calls that ran beside those on the path, and their results.
pub(crate) fn messages(entries: &[Value]) -> Vec<Message> {
    let by_id: HashMap<_, _> = entries
        .iter()
        .filter_map(|entry| Some((entry["uuid"].as_str()?, entry)))
        .collect();
    let mut path = HashSet::new();
    let mut replies = HashSet::new();
    let mut next = entries.iter().rfind(|entry| is_spoken(entry));
    while let Some(entry) = next.filter(|entry| path.insert(entry["uuid"].as_str())) {
        replies.extend(entry["message"]["id"].as_str());
        next = entry["parentUuid"]
            .as_str()
            .and_then(|parent| by_id.get(parent).copied());
    }
    let is_of_a_reply = |entry: &Value| {
        entry["message"]["id"]
            .as_str()
            .is_some_and(|id| replies.contains(id))
    };
    let is_its_result = |entry: &Value| {
        let parent = entry["parentUuid"]
            .as_str()
            .and_then(|parent| by_id.get(parent));
        entry["message"]["content"][0]["type"] == "tool_result"
            && parent.is_some_and(|call| is_of_a_reply(call))
    };
    let is_kept = |entry: &Value| {
        path.contains(&entry["uuid"].as_str()) || is_of_a_reply(entry) || is_its_result(entry)
    };
    let kept = entries
        .iter()
        .filter(|entry| is_spoken(entry) && is_kept(entry));
    kept.cloned().map(Message::from_raw).collect()
}
