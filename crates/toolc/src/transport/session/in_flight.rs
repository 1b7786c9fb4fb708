//! The requests of one connection that have no reply yet: running, or waiting for room.

use std::collections::{HashMap, HashSet, VecDeque};

use super::outbox::Address;
use crate::json::Node;
use crate::protocol::jsonrpc::{Key, key};
use crate::record::Recording;
use crate::support::meter::Gauged;
use crate::{Context, Limits};

const MOST_WAITING: usize = 4096;

pub(super) struct Begun {
    pub is_read_only: bool,
    pub context: Context,
    pub address: Address,
    /// The room that the request takes, if it is a call. Any other request takes none.
    pub weight: Option<usize>,
    /// Whether the request was cancelled, so that the client must get no reply to it.
    pub is_withdrawn: bool,
    pub recording: Recording,
}

impl Begun {
    /// Cancels the request, and takes the address that its reply would have gone to.
    pub fn withdraw(&mut self) -> Address {
        self.is_withdrawn = true;
        self.context.cancel();
        self.address.take()
    }
}

pub(super) struct Waiting {
    pub key: Key,
    pub text: Box<str>,
    pub is_call: bool,
    pub is_endless: bool,
    pub address: Address,
    pub recording: Recording,
    pub _counted: Option<Gauged>,
}

#[derive(Default)]
pub(super) struct InFlight {
    running: HashMap<Key, Begun>,
    running_calls: usize,
    running_bytes: usize,
    waiting: VecDeque<Waiting>,
    waiting_bytes: usize,
    waiting_keys: HashSet<Key>,
    /// How many of the waiting requests are not calls.
    waiting_others: usize,
}

impl InFlight {
    /// Whether all that is left are reads that no one wants.
    pub fn is_idle(&self) -> bool {
        let is_unwanted = |begun: &Begun| begun.is_withdrawn && begun.is_read_only;
        self.waiting.is_empty() && self.running.values().all(is_unwanted)
    }

    pub fn has_running(&self) -> bool {
        !self.running.is_empty()
    }

    fn is_empty(&self) -> bool {
        self.running.is_empty() && self.waiting.is_empty()
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn can_run(&self, limits: &Limits) -> bool {
        self.running_calls < limits.calls_in_flight && self.running_bytes < limits.bytes_in_flight()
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

    pub fn begin(&mut self, key: Key, begun: Begun) {
        self.running_calls += usize::from(begun.weight.is_some());
        self.running_bytes += begun.weight.unwrap_or(0);
        self.running.insert(key, begun);
    }

    pub fn end(&mut self, key: &str) -> Option<Begun> {
        self.running.remove(key).inspect(|begun| {
            self.running_calls -= usize::from(begun.weight.is_some());
            self.running_bytes -= begun.weight.unwrap_or(0);
        })
    }

    pub fn wait(&mut self, request: Waiting) {
        self.waiting_bytes += request.text.len();
        self.waiting_others += usize::from(!request.is_call);
        self.waiting_keys.insert(request.key.clone());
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
