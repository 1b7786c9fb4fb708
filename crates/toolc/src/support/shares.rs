//! Divides a limited number of places among callers, so that no one of them can take all.
//!
//! A caller may take another place while it holds fewer than seven times as many as are free. So
//! one caller alone gets seven eighths, and two get less each. A place that comes free goes to the
//! waiting caller who holds the fewest.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use super::lock;

const HELD_FOR_EACH_FREE: usize = 7;

/// A hash of a caller's subject. `None` stands for all who cannot be told apart, who may take every place.
pub(crate) type Owner = Option<u64>;

#[derive(Default)]
pub(crate) struct Shares(Mutex<State>);

#[derive(Default)]
struct State {
    taken: usize,
    held: BTreeMap<u64, usize>,
    /// Each owner's waiters, by their turn.
    queues: BTreeMap<Owner, BTreeMap<u64, oneshot::Sender<()>>>,
    #[cfg(feature = "http")]
    next_turn: u64,
}

/// One place, which is given back when this is dropped.
pub(crate) struct Share {
    shares: Arc<Shares>,
    owner: Owner,
    places: usize,
    /// The turn in the queue, while waiting for a place. Once the turn has left the queue, the place has been granted.
    turn: Option<u64>,
}

impl Shares {
    /// Takes one of `places`, unless they are all taken or the owner has its share.
    #[inline]
    pub fn try_take(self: &Arc<Self>, owner: Owner, places: usize) -> Option<Share> {
        let is_taken = lock(&self.0).try_take(owner, places);
        is_taken.then(|| self.share(owner, places, None))
    }

    /// Waits for a place. Gives `None` at once to a known owner who has `most_waiting` waiters already.
    #[cfg(feature = "http")]
    pub async fn take(
        self: &Arc<Self>,
        owner: Owner,
        places: usize,
        most_waiting: usize,
    ) -> Option<Share> {
        let (grant, granted) = oneshot::channel();
        let mut share = {
            let mut state = lock(&self.0);
            if state.try_take(owner, places) {
                return Some(self.share(owner, places, None));
            }
            state.next_turn += 1;
            let turn = state.next_turn;
            let queue = state.queues.entry(owner).or_default();
            if owner.is_some() && queue.len() >= most_waiting.max(1) {
                return None;
            }
            queue.insert(turn, grant);
            self.share(owner, places, Some(turn))
        };
        granted.await.ok()?;
        share.turn = None;
        Some(share)
    }

    pub fn taken(&self) -> usize {
        lock(&self.0).taken
    }

    fn share(self: &Arc<Self>, owner: Owner, places: usize, turn: Option<u64>) -> Share {
        Share {
            shares: Arc::clone(self),
            owner,
            places,
            turn,
        }
    }
}

impl State {
    fn held_by(&self, owner: Owner) -> usize {
        owner
            .and_then(|owner| self.held.get(&owner).copied())
            .unwrap_or_default()
    }

    fn may_take(&self, owner: Owner, places: usize) -> bool {
        let free = places.saturating_sub(self.taken);
        match self.held_by(owner) {
            0 => free > 0,
            held => free > 1 && held < free.saturating_mul(HELD_FOR_EACH_FREE),
        }
    }

    #[inline]
    fn try_take(&mut self, owner: Owner, places: usize) -> bool {
        if !self.may_take(owner, places) {
            return false;
        }
        self.taken += 1;
        if let Some(owner) = owner {
            *self.held.entry(owner).or_default() += 1;
        }
        true
    }

    fn give_back(&mut self, owner: Owner, places: usize) {
        self.taken -= 1;
        if let Some(owner) = owner
            && let Some(held) = self.held.get_mut(&owner)
        {
            *held -= 1;
            if *held == 0 {
                self.held.remove(&owner);
            }
        }
        while let Some((owner, turn)) = self.next_in_line()
            && self.try_take(owner, places)
        {
            if let Some(grant) = self.leave_queue(owner, turn) {
                let _ = grant.send(());
            }
        }
    }

    /// The oldest waiter of the owner who holds the fewest places. If that waiter may not take a place, no other may.
    fn next_in_line(&self) -> Option<(Owner, u64)> {
        self.queues
            .iter()
            .filter_map(|(owner, queue)| Some((*owner, *queue.keys().next()?)))
            .min_by_key(|(owner, turn)| (self.held_by(*owner), *turn))
    }

    fn leave_queue(&mut self, owner: Owner, turn: u64) -> Option<oneshot::Sender<()>> {
        let queue = self.queues.get_mut(&owner)?;
        let grant = queue.remove(&turn);
        if queue.is_empty() {
            self.queues.remove(&owner);
        }
        grant
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut state = lock(&self.shares.0);
        let was_waiting = self
            .turn
            .is_some_and(|turn| state.leave_queue(self.owner, turn).is_some());
        if !was_waiting {
            state.give_back(self.owner, self.places);
        }
    }
}
