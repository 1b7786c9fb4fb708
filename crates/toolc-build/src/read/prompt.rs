//! One entry under `prompts`.

use super::expect::Keys;
use super::operation::{OperationEntry, common, completed_fields, definition, map};
use crate::loader::Loader;
use crate::model::{Kind, Served, Text};
use crate::node::Entry;

pub const PROMPT_KEYS: &[&str] = &[
    "description",
    "title",
    "input",
    "text",
    "file",
    "icons",
    "_meta",
    "group",
    "scopes",
    "roles",
    "timeout",
    "blocking",
    "allow",
    "x-rust-name",
];

pub fn read(entry: &Entry, loader: &mut Loader<'_>) -> OperationEntry {
    let keys = Keys::read(&entry.node, "a prompt", PROMPT_KEYS, &mut loader.report);
    let report = &mut loader.report;
    let mut read = common(Kind::Prompt, entry, &keys, report);
    completed_fields(&mut read, report);
    let own = [("_meta", map(&keys, "_meta", report))];
    read.operation.definition = definition(entry, &keys, own, report);
    let text = match (keys.get("text"), keys.get("file")) {
        (Some(_), Some(file)) => {
            report.error(file.span, "a prompt has `text` or `file`, not both");
            None
        }
        (Some(node), None) => keys.text("text", report).zip(Some(node.span)),
        (None, Some(node)) => keys
            .text("file", report)
            .and_then(|file| loader.embed_text(&file, node.span))
            .zip(Some(node.span)),
        (None, None) => None,
    };
    if let Some((text, span)) = text {
        read.operation.served = Served::Prompt(Text::parse(&text, span, &mut loader.report));
    }
    read
}
