//! The requests of one connection that have no reply yet: running, or waiting for room.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::outbox::Batch;
use crate::json::{Node, quoted};
use crate::version::Version;
use crate::{Context, Limits};

const MOST_WAITING: usize = 4096;

/// A request id in one spelling, however the client escaped it.
pub(super) type Key = Arc<str>;

pub(super) fn key(id: Node<'_>) -> Key {
    match id.as_str() {
        Some(text) if id.is_complex() => quoted(&text).into(),
        _ => id.raw().into(),
    }
}

pub(super) struct Begun {
    /// Tells this call from an earlier one with the same id.
    pub serial: u64,
    pub tool: String,
    pub is_read_only: bool,
    pub context: Context,
    pub version: Version,
    pub batch: Batch,
    pub size: usize,
    /// Whether the client withdrew it, and so must hear no more of it.
    pub is_withdrawn: bool,
}

pub(super) struct Waiting {
    pub key: Key,
    pub text: Box<str>,
    pub is_call: bool,
    pub batch: Batch,
}

#[derive(Default)]
pub(super) struct InFlight {
    running: HashMap<Key, Begun>,
    running_bytes: usize,
    waiting: VecDeque<Waiting>,
    waiting_bytes: usize,
    waiting_keys: HashSet<Key>,
    /// How many of the waiting requests are not calls.
    waiting_others: usize,
}

impl InFlight {
    pub fn is_empty(&self) -> bool {
        self.running.is_empty() && self.waiting.is_empty()
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn can_run(&self, limits: &Limits) -> bool {
        self.running.len() < limits.calls_in_flight && self.running_bytes < limits.bytes_in_flight()
    }

    pub fn can_wait(&self, limits: &Limits) -> bool {
        self.waiting.len() < MOST_WAITING && self.waiting_bytes < limits.bytes_in_flight() / 4
    }

    #[inline]
    pub fn has(&self, id: Node<'_>) -> bool {
        !self.is_empty() && {
            let key = key(id);
            self.running.contains_key(&key) || self.waiting_keys.contains(&key)
        }
    }

    pub fn get(&mut self, key: &str) -> Option<&mut Begun> {
        self.running.get_mut(key)
    }

    pub fn running(&mut self) -> impl Iterator<Item = (&Key, &mut Begun)> {
        self.running.iter_mut()
    }

    pub fn begin(&mut self, key: Key, flight: Begun) {
        self.running_bytes += flight.size;
        self.running.insert(key, flight);
    }

    pub fn end(&mut self, key: &str) -> Option<Begun> {
        self.running
            .remove(key)
            .inspect(|flight| self.running_bytes -= flight.size)
    }

    pub fn wait(&mut self, request: Waiting) {
        self.waiting_bytes += request.text.len();
        self.waiting_others += usize::from(!request.is_call);
        self.waiting_keys.insert(Arc::clone(&request.key));
        self.waiting.push_back(request);
    }

    /// Takes the oldest waiting request that can begin. Only calls need a slot.
    pub fn take_ready(&mut self, limits: &Limits) -> Option<Waiting> {
        let can_run = self.can_run(limits);
        if can_run || self.waiting_others > 0 {
            self.take_waiting(|request| can_run || !request.is_call)
        } else {
            None
        }
    }

    pub fn take_waiting(&mut self, is_wanted: impl Fn(&Waiting) -> bool) -> Option<Waiting> {
        let request = self
            .waiting
            .remove(self.waiting.iter().position(is_wanted)?)?;
        self.waiting_bytes -= request.text.len();
        self.waiting_others -= usize::from(!request.is_call);
        self.waiting_keys.remove(&request.key);
        Some(request)
    }
}
