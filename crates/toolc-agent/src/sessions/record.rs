//! One entry of a transcript, as a store holds it.

use std::collections::HashSet;
use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u32 = 1;

/// The part that holds toolc's own entries, such as the owner and questions. Claude Code does not read it.
pub(crate) const OWN_PART: &str = "toolc";

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    format: u32,
    /// Empty for the main transcript, or a path such as `subagents/agent-1`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub part: String,
    /// A line of Claude Code's.
    #[serde(default)]
    pub entry: Value,
}

impl Record {
    pub fn new(part: &str, entry: Value) -> Self {
        Self {
            format: FORMAT,
            part: part.to_owned(),
            entry,
        }
    }

    pub fn to_line(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub fn line(part: &str, entry: Value) -> String {
        Self::new(part, entry).to_line()
    }

    /// The ids of the calls that it makes.
    pub fn call_ids(&self) -> impl Iterator<Item = String> {
        let blocks = self.entry["message"]["content"]
            .as_array()
            .into_iter()
            .flatten();
        blocks.filter_map(|block| Some(block["id"].as_str()?.to_owned()))
    }

    /// The id of the entry's message. Entries that are only notes, such as a title, have none.
    pub fn message_id(&self) -> Option<&str> {
        self.entry["uuid"].as_str()
    }

    pub fn read(line: &str) -> io::Result<Self> {
        let record: Self = serde_json::from_str(line)?;
        let is_plain =
            |step: &str| !step.is_empty() && step.chars().all(crate::names::is_name_character);
        if record.format != FORMAT {
            return Err(io::Error::other(format!(
                "a session is stored in format {}; upgrade toolc-agent",
                record.format
            )));
        }
        // The part becomes a file's path, so it may hold only plain names.
        if !record.part.is_empty() && !record.part.split('/').all(is_plain) {
            return Err(io::Error::other(format!(
                "{:?} cannot be a part of a session",
                record.part
            )));
        }
        Ok(record)
    }

    /// Reads records and drops repeated messages, since a write that was tried twice may have been stored twice.
    pub fn read_all(lines: &[String]) -> io::Result<Vec<Self>> {
        let mut seen = HashSet::new();
        let mut records = Vec::new();
        for line in lines {
            let record = Self::read(line)?;
            if record.entry.get("uuid").is_none() || seen.insert(line) {
                records.push(record);
            }
        }
        Ok(records)
    }
}
