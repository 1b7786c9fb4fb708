//! The requests of one connection that have no reply yet: running, or waiting for room.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::Version;
use super::outbox::Batch;
use crate::json::{Node, quoted};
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

pub(super) struct Flight {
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
    pub batch: Batch,
}

#[derive(Default)]
pub(super) struct Flights {
    running: HashMap<Key, Flight>,
    running_bytes: usize,
    waiting: VecDeque<Waiting>,
    waiting_bytes: usize,
}

impl Flights {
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

    pub fn is_running(&self, id: Node<'_>) -> bool {
        !self.running.is_empty() && self.running.contains_key(&key(id))
    }

    pub fn get(&mut self, key: &str) -> Option<&mut Flight> {
        self.running.get_mut(key)
    }

    pub fn running(&mut self) -> impl Iterator<Item = (&Key, &mut Flight)> {
        self.running.iter_mut()
    }

    pub fn begin(&mut self, key: Key, flight: Flight) {
        self.running_bytes += flight.size;
        self.running.insert(key, flight);
    }

    pub fn end(&mut self, key: &str) -> Option<Flight> {
        self.running.remove(key).inspect(|flight| self.running_bytes -= flight.size)
    }

    pub fn wait(&mut self, request: Waiting) {
        self.waiting_bytes += request.text.len();
        self.waiting.push_back(request);
    }

    /// Takes the waiting request with this id, or else the oldest.
    pub fn take_waiting(&mut self, key: Option<&str>) -> Option<Waiting> {
        let position = self.waiting.iter().position(|request| key.is_none_or(|key| *request.key == *key))?;
        self.waiting.remove(position).inspect(|request| self.waiting_bytes -= request.text.len())
    }
}
