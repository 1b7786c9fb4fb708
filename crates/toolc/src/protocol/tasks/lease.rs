//! Who runs a task, and how others learn that it is gone.
//!
//! The owner changes the record's heartbeat every second. A replica that is polled watches that,
//! and fails the task once it has stood still for six seconds in which the store worked. So an
//! outage fails nothing, and no two clocks are compared. No one runs a task again, since it may have
//! done any part of its work.

use std::collections::BTreeSet;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::record::TaskRecord;
use super::stored::Task;
use crate::support::seal::random_id;
use crate::support::{lock, log};
use crate::{Context, Server};

pub(super) const RENEWAL: Duration = Duration::from_secs(1);
const MISSED_RENEWALS: usize = 6;

/// The owner's hold on its task.
pub(super) struct Lease {
    pub task: Task,
    /// The end of the task's lifetime.
    end: Instant,
    /// The record as it was last stored, in case the store loses it.
    last: Mutex<TaskRecord>,
}

impl Lease {
    /// Stores a task for its whole lifetime, unless its caller is at the cap.
    pub async fn of_new_task(
        server: &Server,
        record: TaskRecord,
        cx: &Context,
    ) -> io::Result<Option<Self>> {
        let Some(task) = Task::create(server, &record, cx).await? else {
            return Ok(None);
        };
        let lease = Self {
            task,
            end: Instant::now() + server.get_limits().task_lifetime,
            last: Mutex::new(record),
        };
        if let Err(error) = lease.change(&TaskRecord::renew).await {
            // The renewal may still reach the store, where the task would count against the cap.
            // So the task is removed.
            tokio::spawn(async move {
                while lease.task.forget().await.is_err() && Instant::now() < lease.end {
                    sleep(RENEWAL).await;
                }
            });
            return Err(error);
        }
        Ok(Some(lease))
    }

    pub fn last(&self) -> TaskRecord {
        lock(&self.last).clone()
    }

    /// Changes the task unless it is over, and gives it as it then is. `None` if it has expired or been removed.
    pub async fn change(
        &self,
        change: &(dyn Fn(&mut TaskRecord) + Sync),
    ) -> io::Result<Option<TaskRecord>> {
        loop {
            if Instant::now() >= self.end {
                return Ok(None);
            }
            let old = self.task.get_text().await?;
            let record = match &old {
                Some(text) => TaskRecord::parse(text),
                None => self
                    .task
                    .server
                    .store_in_use()
                    .0
                    .is_shared()
                    .then(|| self.last()),
            };
            let Some(mut record) = record else {
                return Ok(None);
            };
            if !record.is_over() {
                change(&mut record);
            }
            let new = record.to_text();
            let left = self.end.saturating_duration_since(Instant::now());
            if old.as_ref() == Some(&new)
                || self.task.swap(old.as_deref(), &new, Some(left)).await?
            {
                if old.is_none() {
                    log::warning(format_args!(
                        "the store had lost a task of {}, which was written again",
                        record.tool()
                    ));
                }
                *lock(&self.last) = record.clone();
                return Ok(Some(record));
            }
        }
    }
}

/// Loads a task's record. A shared store may have lost it, so this gives `None` only after the owner has had time to
/// write it again. A store that takes no writes meanwhile gives an error.
pub(super) async fn load(task: &Task) -> io::Result<Option<TaskRecord>> {
    let can_be_lost = task.server.store_in_use().0.is_shared();
    let mut text = task.get_text().await?;
    for _ in 0..2 * MISSED_RENEWALS {
        if text.is_some() || !can_be_lost {
            break;
        }
        let probe = format!("probe:{}", random_id().unwrap_or_default());
        task.server
            .store_in_use()
            .0
            .swap(&probe, None, "1", Some(RENEWAL))
            .await?;
        sleep(RENEWAL / 2).await;
        text = task.get_text().await?;
    }
    Ok(text.and_then(|text| TaskRecord::parse(&text)))
}

/// The ids of the tasks whose heartbeats this process is watching.
static WATCHED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Watches a running task in the background, until its heartbeat moves or its owner counts as gone.
pub(super) fn watch(task: &Task, record: &TaskRecord) {
    struct Watching(Task);

    impl Drop for Watching {
        fn drop(&mut self) {
            lock(&WATCHED).remove(&self.0.id);
        }
    }

    // A store in memory cannot outlive a task's owner.
    if task.server.store_in_use().0.is_shared() && lock(&WATCHED).insert(task.id.clone()) {
        let watching = Watching(task.clone());
        let heartbeat = record.heartbeat();
        tokio::spawn(async move { fail_if_silent(&watching.0, heartbeat).await });
    }
}

/// Fails the task if its heartbeat stands still for `MISSED_RENEWALS` renewals. It gives up at any sign that the store
/// kept the owner from renewing, and the next poll starts anew.
async fn fail_if_silent(task: &Task, heartbeat: u64) -> Option<()> {
    for missed in 1..=MISSED_RENEWALS {
        sleep(RENEWAL).await;
        let asked = Instant::now();
        let old = task.get_text().await.ok()??;
        let mut record = TaskRecord::parse(&old)?;
        if record.is_over() || record.heartbeat() != heartbeat || asked.elapsed() > RENEWAL / 2 {
            return None;
        }
        if missed == MISSED_RENEWALS {
            record.fail("The process that ran the task is gone or cut off, so its outcome is unknown. It will not run again.");
        }
        // Before the last round, the swap changes nothing, and only shows that the store takes writes.
        let is_written = task.swap(Some(&old), &record.to_text(), None).await.ok()?;
        (is_written && asked.elapsed() <= RENEWAL).then_some(())?;
    }
    Some(())
}
