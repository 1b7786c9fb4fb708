//! A task in the store, as any replica reaches it. Its record changes only by compare-and-swap.

use std::io;
use std::time::Duration;

use super::record::{TaskRecord, owner};
use crate::server::notice::Notice;
use crate::support::seal::random_id;
use crate::{Context, Server};

/// A new record lasts only this long until its owner renews it, in case the store takes it after its
/// caller has been told that there is no task.
const UNCLAIMED: Duration = Duration::from_secs(30);
/// The marker that briefly replaces a removed record, so that the task's owner does not take the record for lost.
const FORGOTTEN: &str = "forgotten";
const FORGOTTEN_FOR: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct Task {
    pub server: Server,
    pub id: String,
}

impl Task {
    fn key(&self) -> String {
        format!("task:{}:{}", self.server.name(), self.id)
    }

    pub async fn get_text(&self) -> io::Result<Option<String>> {
        self.server.store_in_use().0.get(&self.key()).await
    }

    pub async fn swap(
        &self,
        old: Option<&str>,
        new: &str,
        lifetime: Option<Duration>,
    ) -> io::Result<bool> {
        self.server
            .store_in_use()
            .0
            .swap(&self.key(), old, new, lifetime)
            .await
    }

    /// Stores a new task, unless its caller is at the cap.
    pub async fn create(
        server: &Server,
        record: &TaskRecord,
        cx: &Context,
    ) -> io::Result<Option<Self>> {
        let id = random_id().ok_or_else(|| io::Error::other("the system gives no random bytes"))?;
        let task = Self {
            server: server.clone(),
            id,
        };
        let lifetime = UNCLAIMED.min(server.get_limits().task_lifetime);
        task.swap(None, &record.to_text(), Some(lifetime)).await?;
        if task.enrol(cx).await? {
            return Ok(Some(task));
        }
        let _ = task.forget().await;
        Ok(None)
    }

    /// Adds it to its caller's tasks. At the cap, the oldest that has been read makes way.
    async fn enrol(&self, cx: &Context) -> io::Result<bool> {
        let store = self.server.store_in_use();
        let limits = self.server.get_limits();
        let key = format!("tasks:{}:{}", self.server.name(), owner(cx));
        let mut gone = Vec::new();
        loop {
            let mut full = None;
            let mut enrol = |listed: Option<&str>| {
                let listed = listed.unwrap_or_default().lines().map(str::to_owned);
                let mut ids: Vec<_> = listed
                    .filter(|id| !gone.contains(id) && *id != self.id)
                    .collect();
                full = (ids.len() >= limits.tasks_per_caller).then(|| ids.clone());
                ids.push(self.id.clone());
                full.is_none().then(|| ids.join("\n"))
            };
            store.update(&key, limits.task_lifetime, &mut enrol).await?;
            let Some(ids) = full else { return Ok(true) };
            let Some(spare) = self.first_spare(ids).await? else {
                return Ok(false);
            };
            spare.forget().await?;
            gone.push(spare.id);
        }
    }

    async fn first_spare(&self, ids: Vec<String>) -> io::Result<Option<Self>> {
        for id in ids {
            let other = Self {
                server: self.server.clone(),
                id,
            };
            let record = other
                .get_text()
                .await?
                .and_then(|text| TaskRecord::parse(&text));
            if record.is_none_or(|record| record.is_read()) {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    pub async fn forget(&self) -> io::Result<()> {
        let mut replace = |old: Option<&str>| old.map(|_| FORGOTTEN.to_owned());
        self.server
            .store_in_use()
            .update(&self.key(), FORGOTTEN_FOR, &mut replace)
            .await
    }

    /// Changes the record if there is one, and says whether there was.
    pub async fn change(
        &self,
        change: &mut (dyn FnMut(&mut TaskRecord) + Send),
    ) -> io::Result<bool> {
        loop {
            let old = self.get_text().await?;
            let Some(mut record) = old.as_deref().and_then(TaskRecord::parse) else {
                return Ok(false);
            };
            change(&mut record);
            let new = record.to_text();
            if old.as_ref() == Some(&new) || self.swap(old.as_deref(), &new, None).await? {
                return Ok(true);
            }
        }
    }

    /// Wakes the process that runs it.
    pub fn announce(&self) {
        self.server.tell_all(Notice::Task(self.id.as_str().into()));
    }
}
