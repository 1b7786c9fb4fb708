//! The questions and answers of one call, over all of its rounds.

use super::question::{Answer, Question, QuestionKind};
use crate::json::Document;

/// A handler that words its question anew each time, or a client that never answers, would otherwise go on for ever.
pub(crate) const MOST_ROUNDS: usize = 20;

/// What came of one question.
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
    pub answers: Vec<Answered>,
    /// The questions of this round that have no answer. The end of the round takes them.
    pub open: Vec<Question>,
    /// The capabilities that a question needed, and the client lacks.
    pub lacking: u8,
    /// Whether an earlier round's state could be used only once. If so, every later state is single-use too.
    pub is_single_use: bool,
    /// How many times the client has been given a state.
    pub rounds: usize,
}

impl Dialogue {
    pub fn add(&mut self, answered: Answered) {
        self.answers.retain(|earlier| earlier.key != answered.key);
        self.answers.push(answered);
    }

    pub fn find(&self, question: &Question) -> Option<Result<String, String>> {
        let record = self
            .answers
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
