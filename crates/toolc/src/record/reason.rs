//! Why a request failed, in words that hold none of its data.

use super::cut;
use crate::{Outcome, Status};

const LONGEST: usize = 200;

pub(super) fn of_outcome(outcome: &Outcome) -> Option<String> {
    match outcome.status() {
        // A handler words its errors for the model, and may quote any data in them.
        Status::Ok | Status::InputRequired | Status::Cancelled | Status::ToolError => None,
        Status::Hidden => {
            Some("Its roles, a filter or a guard hide it from this caller".to_owned())
        }
        Status::InvalidArguments => Some(invalid_fields(&outcome.text())),
        // The question may be quoted, with arguments in it.
        Status::Unconfirmed => outcome.text().split('"').next().map(first_sentence),
        _ => Some(first_sentence(&outcome.text())),
    }
}

/// The first sentence of a message. The rest is advice for the model, which a record does not need.
pub(super) fn first_sentence(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    let sentence = line.split(". ").next().unwrap_or_default();
    cut(sentence.trim().trim_end_matches('.'), LONGEST)
}

/// Each fault is a line `- path: problem`. The problem quotes the value, and the rest of a path may be a map's key.
fn invalid_fields(message: &str) -> String {
    let faults = message
        .lines()
        .filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
    let mut fields: Vec<_> = faults
        .filter_map(|(path, _)| path.split(['.', '[']).next())
        .filter(|field| !field.is_empty() && !field.contains([' ', '"']))
        .collect();
    fields.dedup();
    match fields.as_slice() {
        [] => "Invalid arguments".to_owned(),
        fields => cut(
            &format!("Invalid arguments: {}", fields.join(", ")),
            LONGEST,
        ),
    }
}
