//! Questions that any replica can answer.
//!
//! The asker holds a slot for each. An answer replaces the asker's token there, which can happen only once, and only while the asker lives.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};
use toolc::{Answer, Question, QuestionKind, ToolError};

use super::event::Event;
use crate::Sessions;
use crate::sessions::is_id;
use crate::sessions::lease::{Lease, POLL};
use crate::sessions::record::{OWN_PART, Record};

/// How long an answer waits for the asker to read it.
const ANSWER_LIFETIME: Duration = Duration::from_secs(60);

fn slot(question: &str) -> String {
    format!("question-{question}")
}

/// Stores the question, shows it, and waits for its answer. Dropping this withdraws it.
pub(super) async fn ask(
    sessions: &Sessions,
    session: &str,
    question: &Question,
    show: impl FnOnce(Event),
) -> toolc::Result<Answer> {
    if matches!(
        question.kind(),
        QuestionKind::Sampling | QuestionKind::Roots
    ) {
        return Ok(Answer::Declined);
    }
    let id = uuid::Uuid::new_v4().to_string();
    let (slot, withdrawn) = (slot(&id), || ToolError::new("The question was withdrawn"));
    let lease = Lease::take(sessions, session, &slot, Duration::ZERO)
        .await?
        .ok_or_else(withdrawn)?;
    let event = Event::Question {
        id,
        call_id: question.call_id().map(str::to_owned),
        tool: question.tool().to_owned(),
        arguments: question.arguments(),
        message: question.message().to_owned(),
        schema: question
            .schema()
            .filter(|_| question.kind() == QuestionKind::Form),
        url: question.url(),
    };
    sessions
        .store
        .append(session, &[Record::line(OWN_PART, json!(event))])
        .await?;
    show(event);
    loop {
        tokio::time::sleep(POLL).await;
        match sessions.store.get(session, &slot).await {
            Ok(Some(value)) if value != lease.token() => {
                return read_answer(serde_json::from_str(&value)?).ok_or_else(withdrawn);
            }
            Ok(None) => return Err(withdrawn()),
            // A store that fails may be back before the time for an answer is up.
            Ok(Some(_)) | Err(_) => {}
        }
    }
}

/// An answer has the shape of MCP's, in the store and from a page.
pub(super) fn read_answer(mut answer: Value) -> Option<Answer> {
    match answer["action"].as_str()? {
        "accept" => Some(Answer::Accepted(answer["content"].take())),
        "decline" => Some(Answer::Declined),
        "cancel" => Some(Answer::Cancelled),
        _ => None,
    }
}

/// The asker's token, while the question is open.
async fn asker(sessions: &Sessions, session: &str, question: &str) -> io::Result<Option<String>> {
    match is_id(question) {
        true => Ok(sessions
            .store
            .get(session, &slot(question))
            .await?
            .filter(|value| is_id(value))),
        false => Ok(None),
    }
}

/// Says whether the question was still open.
pub(super) async fn answer(
    sessions: &Sessions,
    session: &str,
    question: &str,
    answer: Answer,
) -> io::Result<bool> {
    let Some(token) = asker(sessions, session, question).await? else {
        return Ok(false);
    };
    let stored = match answer {
        Answer::Accepted(content) => json!({"format": 1, "action": "accept", "content": content}),
        Answer::Declined => json!({"format": 1, "action": "decline"}),
        _ => json!({"format": 1, "action": "cancel"}),
    };
    sessions
        .store
        .swap(
            session,
            &slot(question),
            Some(&token),
            &stored.to_string(),
            ANSWER_LIFETIME,
        )
        .await
}

/// The session's stored questions that still wait for an answer.
pub(super) async fn open(
    sessions: &Sessions,
    session: &str,
    records: &[Record],
) -> io::Result<Vec<Event>> {
    let stored = records.iter().filter(|record| record.part == OWN_PART);
    let mut open = Vec::new();
    for event in stored.filter_map(|record| serde_json::from_value(record.entry.clone()).ok()) {
        if let Event::Question { id, .. } = &event
            && asker(sessions, session, id).await?.is_some()
        {
            open.push(event);
        }
    }
    Ok(open)
}
