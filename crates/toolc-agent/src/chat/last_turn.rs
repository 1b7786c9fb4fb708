//! How a conversation's latest turn ended, so that a reloaded page still sees a failure.
//!
//! A turn puts a mark of its own in a slot while it holds the writer's lease, and an error can replace only that mark.
//! So a replica that wakes late cannot report on a later turn.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Sessions;

const SLOT: &str = "last-turn";
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Forgets how the turn before ended.
pub(super) async fn begin(sessions: &Sessions, session: &str, mark: &str) -> io::Result<bool> {
    let before = sessions.store.get(session, SLOT).await?;
    sessions
        .store
        .swap(session, SLOT, before.as_deref(), mark, LIFETIME)
        .await
}

pub(super) async fn fail(
    sessions: &Sessions,
    session: &str,
    mark: &str,
    error: &str,
) -> io::Result<bool> {
    let failure = json!({"format": 1, "error": error}).to_string();
    sessions
        .store
        .swap(session, SLOT, Some(mark), &failure, LIFETIME)
        .await
}

pub(super) async fn error(sessions: &Sessions, session: &str) -> io::Result<Option<String>> {
    let stored = sessions.store.get(session, SLOT).await?.unwrap_or_default();
    let failure: Value = serde_json::from_str(&stored).unwrap_or_default();
    Ok(failure["error"].as_str().map(str::to_owned))
}
