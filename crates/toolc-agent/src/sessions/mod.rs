//! Past conversations: listing, reading and keeping them.

mod files;
pub(crate) mod lease;
mod local_slots;
pub(crate) mod mirror;
#[cfg(feature = "postgres")]
mod postgres;
pub(crate) mod record;
#[cfg(feature = "redis")]
mod redis;
pub(crate) mod store;
pub(crate) mod transcript;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use serde_json::{Value, json};

use crate::Message;
use files::Files;
use lease::WRITER;
use local_slots::LocalSlots;
use record::{OWN_PART, Record};
use store::{AnyStore, Memory};
use transcript::SessionInfo;

const SUBAGENT: &str = "agent-";

/// A place where conversations are kept. Clones share it.
///
/// Claude Code always keeps its own sessions on disk. [`Options::session_store`](crate::Options::session_store) copies
/// them to another store as they go.
#[derive(Clone)]
#[non_exhaustive]
pub struct Sessions {
    pub(crate) store: Arc<dyn AnyStore>,
    owner: Option<Arc<str>>,
}

/// A stored session, written out for Claude Code to resume.
pub(crate) struct Restored {
    pub id: String,
    pub path: PathBuf,
    pub records: Vec<Record>,
}

impl Restored {
    pub fn cost_usd(&self) -> f64 {
        let costs = self
            .records
            .iter()
            .filter_map(|record| record.entry["totalCostUSD"].as_f64());
        costs.fold(0.0, f64::max)
    }
}

/// An id becomes a file's name, so nothing else may pass for one.
pub(crate) fn is_id(text: &str) -> bool {
    text.len() == uuid::fmt::Hyphenated::LENGTH && uuid::Uuid::try_parse(text).is_ok()
}

impl Sessions {
    /// Sessions in a store of your own, for one process. Make one and clone it: only its clones take turns at writing a
    /// session, and can answer each other's questions. For replicas, use [`Sessions::shared`].
    pub fn new(store: impl crate::SessionStore) -> Self {
        Self::shared(LocalSlots::new(store))
    }

    /// Sessions in a store of your own, for any number of processes.
    pub fn shared(store: impl crate::SharedSessionStore) -> Self {
        Self {
            store: Arc::new(store),
            owner: None,
        }
    }

    /// The same place, as one user sees it. A session that begins here is that user's, and no other session is found here.
    #[must_use]
    pub fn owned_by(&self, owner: &str) -> Self {
        Self {
            store: Arc::clone(&self.store),
            owner: Some(owner.into()),
        }
    }

    /// The first record of each session of this owner's.
    pub(crate) fn owner_record(&self) -> Option<String> {
        Some(Record::line(
            OWN_PART,
            json!({"type": "owner", "owner": self.owner.as_deref()?}),
        ))
    }

    /// Whether a session with these records is this owner's, or could become so.
    pub(crate) fn may_open(&self, lines: &[String]) -> bool {
        let names =
            |owner: &str, record: Record| record.part == OWN_PART && record.entry["owner"] == owner;
        let first = self.owner.as_deref().zip(lines.first());
        first
            .is_none_or(|(owner, line)| Record::read(line).is_ok_and(|record| names(owner, record)))
    }

    /// Sessions in this process's memory.
    pub fn memory() -> Self {
        Self::new(Memory::default())
    }

    /// Claude Code's own sessions for this working directory, under `CLAUDE_CONFIG_DIR` or `~/.claude`.
    pub fn local(cwd: impl AsRef<Path>) -> Self {
        let usual = || std::env::home_dir().unwrap_or_default().join(".claude");
        Self::local_in(
            std::env::var_os("CLAUDE_CONFIG_DIR").map_or_else(usual, PathBuf::from),
            cwd,
        )
    }

    /// As `local`, under another configuration folder.
    pub fn local_in(config: impl AsRef<Path>, cwd: impl AsRef<Path>) -> Self {
        Self::new(Files::of_project(config.as_ref(), cwd.as_ref()))
    }

    /// The ids of the sessions, newest first. [`Sessions::info`] says more of each.
    /// Under [`Sessions::owned_by`] this reads every session, so for many users keep their ids in a table of your own.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn list(&self) -> io::Result<Vec<String>> {
        let mut ids = Vec::new();
        for id in self.store.list().await? {
            if self.owner.is_none() || !self.lines(&id).await?.is_empty() {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    /// The title, first prompt and times of a session.
    ///
    /// # Errors
    ///
    /// If the store fails, or has no such session.
    pub async fn info(&self, id: &str) -> io::Result<SessionInfo> {
        Ok(transcript::info(
            id,
            &entries(self.existing(id).await?, str::is_empty),
        ))
    }

    /// A session's user and assistant messages, back to its last summary.
    ///
    /// # Errors
    ///
    /// If the store fails, or has no such session.
    pub async fn messages(&self, id: &str) -> io::Result<Vec<Message>> {
        Ok(transcript::messages(&entries(
            self.existing(id).await?,
            str::is_empty,
        )))
    }

    /// The ids of the subagents that a session ran.
    ///
    /// # Errors
    ///
    /// If the store fails, or has no such session.
    pub async fn subagents(&self, id: &str) -> io::Result<Vec<String>> {
        let records = self.existing(id).await?;
        let ids: std::collections::BTreeSet<_> = records
            .iter()
            .filter_map(|record| subagent_of(&record.part))
            .collect();
        Ok(ids.into_iter().map(str::to_owned).collect())
    }

    /// The messages of one subagent of a session.
    ///
    /// # Errors
    ///
    /// If the store fails, or has no such session.
    pub async fn subagent_messages(&self, id: &str, subagent_id: &str) -> io::Result<Vec<Message>> {
        Ok(transcript::messages(&entries(
            self.existing(id).await?,
            |part| subagent_of(part) == Some(subagent_id),
        )))
    }

    /// Gives a session a title.
    ///
    /// # Errors
    ///
    /// If the store fails, or has no such session.
    pub async fn rename(&self, id: &str, title: &str) -> io::Result<()> {
        self.existing(id).await?;
        self.note(
            id,
            json!({"type": "custom-title", "customTitle": title, "sessionId": id}),
        )
        .await
    }

    /// Gives a session a tag, or takes it away.
    ///
    /// # Errors
    ///
    /// If the store fails, or has no such session.
    pub async fn tag(&self, id: &str, tag: Option<&str>) -> io::Result<()> {
        self.existing(id).await?;
        self.note(
            id,
            json!({"type": "tag", "tag": tag.unwrap_or_default(), "sessionId": id}),
        )
        .await
    }

    /// Forgets a session, if it is there.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn delete(&self, id: &str) -> io::Result<()> {
        if !is_id(id) || self.owner.is_some() && self.lines(id).await?.is_empty() {
            return Ok(());
        }
        // A turn that is under way loses its lease, or it would bring a part of the session back.
        const DELETING: &str = "deleting";
        let writer = self.store.get(id, WRITER).await?;
        self.store
            .swap(id, WRITER, writer.as_deref(), DELETING, lease::LIFETIME)
            .await?;
        self.store.delete(id).await?;
        self.store
            .swap(id, WRITER, Some(DELETING), DELETING, Duration::ZERO)
            .await
            .map(drop)
    }

    /// Copies a session to another place, under the same id.
    ///
    /// # Errors
    ///
    /// If the store fails, or has no such session.
    pub async fn copy_to(&self, id: &str, other: &Self) -> io::Result<()> {
        let records = self.existing(id).await?.into_iter();
        if !other.may_open(&other.store.load(id).await?) {
            return Err(io::Error::new(
                io::ErrorKind::AlreadyExists,
                format!("the session {id:?} is another owner's"),
            ));
        }
        let lines = Vec::from_iter(
            other
                .owner_record()
                .into_iter()
                .chain(records.map(|record| record.to_line())),
        );
        other.store.append(id, &lines).await
    }

    async fn note(&self, id: &str, entry: Value) -> io::Result<()> {
        self.store.append(id, &[Record::line("", entry)]).await
    }

    async fn lines(&self, id: &str) -> io::Result<Vec<String>> {
        let lines = if is_id(id) {
            self.store.load(id).await?
        } else {
            Vec::new()
        };
        Ok(if self.may_open(&lines) {
            lines
        } else {
            Vec::new()
        })
    }

    pub(crate) async fn existing(&self, id: &str) -> io::Result<Vec<Record>> {
        let lines = self.lines(id).await?;
        if lines.is_empty() {
            return Err(io::Error::new(
                io::ErrorKind::NotFound,
                format!("there is no session {id:?}"),
            ));
        }
        Record::read_all(&lines)
    }

    /// Writes a session, or else the newest that has a message, to a folder.
    pub(crate) async fn restore(
        &self,
        id: Option<&str>,
        folder: &Path,
    ) -> io::Result<Option<Restored>> {
        let candidates = match id {
            Some(id) => vec![id.to_owned()],
            None => self.list().await?,
        };
        let files = Files(folder.to_owned());
        for id in candidates {
            let lines = self.lines(&id).await?;
            let records = Record::read_all(&lines)?;
            if records.iter().any(|record| record.entry["type"] == "user") {
                crate::SessionStore::append(&files, &id, &lines).await?;
                return Ok(Some(Restored {
                    path: files.path(&id, "", "jsonl"),
                    id,
                    records,
                }));
            }
        }
        Ok(None)
    }
}

pub(crate) fn entries(records: Vec<Record>, is_wanted: impl Fn(&str) -> bool) -> Vec<Value> {
    records
        .into_iter()
        .filter(|record| is_wanted(&record.part))
        .map(|record| record.entry)
        .collect()
}

fn subagent_of(part: &str) -> Option<&str> {
    part.rsplit('/').next()?.strip_prefix(SUBAGENT)
}

impl fmt::Debug for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sessions").finish_non_exhaustive()
    }
}
