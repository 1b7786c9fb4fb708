//! Memory that clients share: one budget for request bodies, and one for unread replies.
//!
//! Only bytes that exist are counted, never those that are announced. When the budget is short,
//! a client that has stalled loses its share, so that it cannot hold up one that has not. Bodies
//! that are all half read could wait for each other for ever, so the oldest may overdraw.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::support::lock;

/// How long a client may stall while others need its share.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Budget {
    limit: usize,
    overdraft: usize,
    shares: Mutex<Shares>,
    on_change: Notify,
}

#[derive(Default)]
struct Shares {
    used: usize,
    /// By age, oldest first.
    all: BTreeMap<u64, Share>,
    last_number: u64,
}

struct Share {
    bytes: usize,
    is_complete: bool,
    /// Since when the server has been waiting for this client, if it is.
    awaited_since: Option<Instant>,
    /// Frees the memory.
    evict: Box<dyn FnOnce() + Send>,
}

/// One client's share. Dropping it gives the bytes back.
pub(super) struct Lease {
    budget: Arc<Budget>,
    number: u64,
}

impl Budget {
    pub fn new(limit: usize, overdraft: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            overdraft,
            shares: Mutex::default(),
            on_change: Notify::new(),
        })
    }

    /// A share of no bytes yet.
    pub fn lease(self: &Arc<Self>, evict: impl FnOnce() + Send + 'static) -> Lease {
        let mut shares = lock(&self.shares);
        shares.last_number += 1;
        let number = shares.last_number;
        shares.all.insert(
            number,
            Share {
                bytes: 0,
                is_complete: false,
                awaited_since: None,
                evict: Box::new(evict),
            },
        );
        Lease {
            budget: Arc::clone(self),
            number,
        }
    }
}

impl Shares {
    fn remove(&mut self, number: u64) -> Option<Share> {
        self.all
            .remove(&number)
            .inspect(|share| self.used -= share.bytes)
    }

    /// Evicts the client that has stalled longest, if any has.
    fn evict_one(&mut self) -> Option<()> {
        let awaited = self
            .all
            .iter()
            .filter_map(|(&number, share)| Some((share.awaited_since?, number)));
        let (_, number) = awaited
            .min()
            .filter(|(since, _)| since.elapsed() >= PATIENCE)?;
        (self.remove(number)?.evict)();
        Some(())
    }
}

impl Lease {
    fn change(&self, change: impl FnOnce(&mut Share)) {
        if let Some(share) = lock(&self.budget.shares).all.get_mut(&self.number) {
            change(share);
        }
    }

    /// Notes that the client has moved bytes, and that the server is now waiting for it to move more.
    pub fn await_client(&self) {
        self.change(|share| share.awaited_since = Some(Instant::now()));
    }

    /// Notes that the server is no longer waiting for the client, and whether the share has its final size.
    pub fn settle(&self, is_complete: bool) {
        self.change(|share| {
            share.awaited_since = None;
            share.is_complete = is_complete;
        });
        self.budget.on_change.notify_waiters();
    }

    /// Makes the share at least this large, if there is room now. A lone share always has room.
    pub fn try_grow(&self, bytes: usize) -> bool {
        let budget = &self.budget;
        let mut shares = lock(&budget.shares);
        let Some(share) = shares.all.get_mut(&self.number) else {
            return false;
        };
        let had = share.bytes;
        if bytes <= had {
            return true;
        }
        let awaited_since = share.awaited_since.take();
        let fits =
            |shares: &Shares, limit| shares.used == had || shares.used - had + bytes <= limit;
        while !fits(&shares, budget.limit) && shares.evict_one().is_some() {}
        let oldest = shares.all.iter().find(|(_, share)| !share.is_complete);
        let is_oldest = oldest.is_some_and(|(&number, _)| number == self.number);
        let overdraft = if is_oldest { budget.overdraft } else { 0 };
        if !fits(&shares, budget.limit.saturating_add(overdraft)) {
            return false;
        }
        shares.used += bytes - had;
        if let Some(share) = shares.all.get_mut(&self.number) {
            share.bytes = bytes;
            share.awaited_since = awaited_since;
        }
        true
    }

    /// Waits for room, and says whether it came in time. The wait does not count against the client.
    pub async fn grow(&self, bytes: usize, patience: Duration) -> bool {
        let deadline = Instant::now() + patience;
        loop {
            let changed = self.budget.on_change.notified();
            if self.try_grow(bytes) {
                return true;
            } else if Instant::now() >= deadline {
                return false;
            }
            // Poll now and then, since no event fires when another client begins to count as stalled.
            let _ = timeout_at(deadline.min(Instant::now() + PATIENCE / 4), changed).await;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.budget.shares).remove(self.number);
        self.budget.on_change.notify_waiters();
    }
}
