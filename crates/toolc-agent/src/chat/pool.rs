//! Bounds the Claude Code processes, and keeps idle ones for their own conversations.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use toolc::Caller;

use super::event::Event;
use crate::{Client, Error, lock};

/// Where the events of a process's current turn go.
pub(super) type Listener = Arc<Mutex<Option<mpsc::UnboundedSender<Event>>>>;

/// A process, which serves one conversation for one caller all its life.
pub(super) struct Worker {
    pub client: Client,
    pub session: String,
    pub caller: Caller,
    pub listener: Listener,
    pub permit: OwnedSemaphorePermit,
}

impl Worker {
    /// Ends the process in the background. Its permit is released only once it has ended.
    pub fn retire(self) {
        let Self { client, permit, .. } = self;
        tokio::spawn(async move {
            client.close().await;
            drop(permit);
        });
    }
}

pub(super) struct Pool {
    permits: Arc<Semaphore>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The idle workers, the longest idle first, each with a number that identifies this idle period.
    idle: Vec<(u64, Worker)>,
    stays: u64,
    queued: usize,
}

impl Pool {
    pub fn new(processes: usize) -> Arc<Self> {
        Arc::new(Self {
            permits: Arc::new(Semaphore::new(processes.clamp(1, Semaphore::MAX_PERMITS))),
            state: Mutex::default(),
        })
    }

    /// The conversation's idle process. One that was started with other claims or roles is ended instead.
    pub fn take(&self, session: &str, caller: &Caller) -> Option<Worker> {
        let (_, worker) = lock(&self.state)
            .idle
            .extract_if(.., |(_, worker)| worker.session == session)
            .next()?;
        if worker.caller == *caller && !worker.client.has_ended() {
            return Some(worker);
        }
        worker.retire();
        None
    }

    /// Waits for a permit to start a process, in the order of asking.
    /// If none is free, the longest idle process is ended.
    pub async fn admit(&self, patience: Duration) -> Result<OwnedSemaphorePermit, Error> {
        {
            let mut state = lock(&self.state);
            if let Ok(permit) = Arc::clone(&self.permits).try_acquire_owned() {
                return Ok(permit);
            }
            state.queued += 1;
            if !state.idle.is_empty() {
                state.idle.remove(0).1.retire();
            }
        }
        let permit =
            tokio::time::timeout(patience, Arc::clone(&self.permits).acquire_owned()).await;
        lock(&self.state).queued -= 1;
        permit.ok().and_then(Result::ok).ok_or(Error::NoProcess)
    }

    pub fn put_back(self: &Arc<Self>, worker: Worker, warmth: Duration) {
        let mut state = lock(&self.state);
        if state.queued > 0 || warmth.is_zero() {
            return worker.retire();
        }
        state.stays += 1;
        let (stay, pool) = (state.stays, Arc::downgrade(self));
        state.idle.push((stay, worker));
        tokio::spawn(async move {
            tokio::time::sleep(warmth).await;
            if let Some(pool) = pool.upgrade() {
                lock(&pool.state)
                    .idle
                    .extract_if(.., |idle| idle.0 == stay)
                    .for_each(|(_, worker)| worker.retire());
            }
        });
    }
}
