//! The questions and answers of one call, over all of its rounds.

use super::question::{Answer, Question, QuestionKind};
use crate::json::Document;

#[derive(Clone)]
pub(crate) struct Answered {
    pub key: String,
    /// The digest of its question. An answer that came unasked has none, and confirms nothing.
    pub question: Option<String>,
    /// The client's result as JSON text, or why there is none.
    pub result: Result<String, String>,
}

#[derive(Default)]
pub(crate) struct Dialogue {
    pub records: Vec<Answered>,
    /// What this round has asked in vain.
    pub open: Vec<Question>,
    /// The capabilities that a question needed, and the client lacks.
    pub lacking: u8,
    /// Whether an earlier round held a confirmation.
    pub has_confirmation: bool,
}

impl Dialogue {
    pub fn record(&mut self, record: Answered) {
        self.records.retain(|earlier| earlier.key != record.key);
        self.records.push(record);
    }

    pub(super) fn find(&self, question: &Question) -> Option<Result<String, String>> {
        let record = self
            .records
            .iter()
            .find(|record| record.key == question.key)?;
        let is_its_own = match &record.question {
            Some(digest) => *digest == question.digest(),
            None => question.kind != QuestionKind::Confirmation,
        };
        let is_sound = record
            .result
            .as_ref()
            .map_or(true, |json| is_result_for(question.kind, json));
        (is_its_own && is_sound).then(|| record.result.clone())
    }
}

/// Whether a client's result has the shape that MCP gives it.
pub(crate) fn is_result_for(kind: QuestionKind, json: &str) -> bool {
    Document::parse_own(json).is_ok_and(|result| match kind {
        QuestionKind::Sampling => result.root().get("content").is_some(),
        QuestionKind::Roots => result.root().get("roots").is_some(),
        _ => Answer::read(result.root()).is_some(),
    })
}
