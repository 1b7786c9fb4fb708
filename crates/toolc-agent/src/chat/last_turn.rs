//! How a conversation's latest turn ended, so that a reloaded page still sees a failure.
//!
//! A turn begins by storing that it was interrupted, which stays true if its replica dies, and ends by replacing that
//! note. A replica that wakes late finds a later turn's note there, and so changes nothing.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sessions::lease::Lease;
use crate::{Error, Sessions};

/// Held until the turn's end is stored, which is later than the writer's lease is.
pub(super) const UNDER_WAY: &str = "turn";
const SLOT: &str = "last-turn";
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Begun {
    lease: Lease,
    note: String,
}

/// Waits for the turn before to end.
pub(super) async fn begin(
    sessions: &Sessions,
    session: &str,
    patience: Duration,
) -> Result<Begun, Error> {
    let begin = async {
        let Some(lease) = Lease::take(sessions, session, UNDER_WAY, patience).await? else {
            return Ok(None);
        };
        let note =
            json!({"format": 1, "turn": lease.token(), "error": "The reply was interrupted."})
                .to_string();
        loop {
            let before = sessions.store.get(session, SLOT).await?;
            if sessions
                .store
                .swap(session, SLOT, before.as_deref(), &note, LIFETIME)
                .await?
            {
                return Ok(Some(Begun { lease, note }));
            }
        }
    };
    begin.await.map_err(Error::Store)?.ok_or(Error::SessionBusy)
}

impl Begun {
    pub async fn end(self, sessions: &Sessions, error: Option<&str>) {
        let ended = json!({"format": 1, "error": error}).to_string();
        // If the store is what failed, the first note stands.
        let _ = sessions
            .store
            .swap(
                self.lease.session(),
                SLOT,
                Some(&self.note),
                &ended,
                LIFETIME,
            )
            .await;
        self.lease.release().await;
    }
}

pub(super) async fn error(sessions: &Sessions, session: &str) -> io::Result<Option<String>> {
    let stored = sessions.store.get(session, SLOT).await?.unwrap_or_default();
    let ended: Value = serde_json::from_str(&stored).unwrap_or_default();
    Ok(ended["error"].as_str().map(str::to_owned))
}
