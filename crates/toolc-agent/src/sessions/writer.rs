//! One conversation's right to add to its stored session. It holds the session's lease for a turn at a time.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use super::Sessions;
use super::lease::{Lease, WRITER};
use super::record::Record;
use crate::Error;

pub(crate) struct Writer {
    sessions: Sessions,
    /// The ids of the messages that Claude Code knows. Any other in the store is from another writer.
    known: HashSet<String>,
    /// The sessions that have had records. If one is empty now, it was deleted, and must not come back.
    stored: HashSet<String>,
    lease: Option<Lease>,
    /// Batches of records, each with its session.
    unsaved: VecDeque<(String, Vec<String>)>,
}

impl Writer {
    pub fn new(sessions: Sessions, restored: &[Record]) -> Self {
        Self {
            sessions,
            known: restored
                .iter()
                .filter_map(Record::message_id)
                .map(str::to_owned)
                .collect(),
            stored: restored
                .iter()
                .filter_map(|record| Some(record.entry["sessionId"].as_str()?.to_owned()))
                .collect(),
            lease: None,
            unsaved: VecDeque::new(),
        }
    }

    pub fn add(&mut self, session: String, records: &[Record]) {
        self.known.extend(
            records
                .iter()
                .filter_map(Record::message_id)
                .map(str::to_owned),
        );
        self.unsaved
            .push_back((session, records.iter().map(Record::to_line).collect()));
    }

    pub fn is_holding(&self) -> bool {
        self.lease.is_some()
    }

    /// Takes the session's lease, unless it has it.
    pub async fn hold(&mut self, session: &str, patience: Duration) -> Result<(), Error> {
        if self
            .lease
            .as_ref()
            .is_some_and(|lease| lease.session() == session)
        {
            return Ok(());
        }
        let lease = Lease::take(&self.sessions, session, WRITER, patience)
            .await
            .map_err(Error::Store)?;
        self.adopt(lease.ok_or(Error::SessionBusy)?)
            .await
            .map_err(|(error, _)| error)
    }

    /// Keeps a lease if no one else has added to its session. Otherwise it gives the lease back.
    pub async fn adopt(&mut self, lease: Lease) -> Result<(), (Error, Lease)> {
        let checked = async {
            let lines = self
                .sessions
                .store
                .load(lease.session())
                .await
                .map_err(Error::Store)?;
            let records = Record::read_all(&lines).map_err(Error::Store)?;
            let is_known = |id| self.known.contains(id);
            let is_deleted = lines.is_empty() && self.stored.contains(lease.session());
            self.stored
                .extend(lines.first().map(|_| lease.session().to_owned()));
            if is_deleted
                || !self.sessions.may_open(&lines)
                || !records.iter().filter_map(Record::message_id).all(is_known)
            {
                return Err(Error::SessionChanged);
            }
            let first = self.sessions.owner_record().filter(|_| lines.is_empty());
            self.unsaved.extend(
                first
                    .iter()
                    .map(|line| (lease.session().to_owned(), vec![line.clone()])),
            );
            self.unsaved.rotate_right(first.iter().len());
            Ok(())
        };
        match checked.await {
            Ok(()) => self.lease = Some(lease),
            Err(error) => return Err((error, lease)),
        }
        Ok(())
    }

    /// A lease that has lapsed is taken anew, which is safe as long as the session has not changed.
    pub async fn save(&mut self, patience: Duration) -> Result<(), Error> {
        while let Some(session) = self.unsaved.front().map(|batch| batch.0.clone()) {
            self.hold(&session, patience).await?;
            if let Some((lease, (_, records))) = self.lease.as_ref().zip(self.unsaved.front()) {
                match lease.append(records).await.map_err(Error::Store)? {
                    true => self
                        .stored
                        .extend(self.unsaved.pop_front().map(|batch| batch.0)),
                    false => self.lease = None,
                }
            }
        }
        Ok(())
    }

    /// Succeeds only if all is saved, and the store says that this is the session's writer right now.
    pub async fn vouch(&mut self, session: &str, patience: Duration) -> Result<(), Error> {
        self.save(patience).await?;
        if let Some(lease) = &self.lease
            && !lease.renew().await.map_err(Error::Store)?
        {
            self.lease = None;
        }
        self.hold(session, patience).await
    }

    pub async fn release(&mut self) {
        if let Some(lease) = self.lease.take() {
            lease.release().await;
        }
    }
}
