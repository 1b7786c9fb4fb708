//! Replies that are waiting to be written, or for the rest of their batch.

use std::collections::{HashMap, HashSet};

use super::KEPT_BUFFER;
use crate::json::Array;
use crate::protocol::peer::Outgoing;

/// With this much unwritten, no new request is begun.
const FULL: usize = 1 << 20;

/// The group that a message belongs to. With none, its reply is a line of its own.
pub(super) type Address = Option<u64>;

/// Takes what comes of one message: its reply, or `None` if it has none.
pub(crate) type Recipient = Box<dyn FnOnce(Option<&str>) + Send>;

pub(crate) type OnMessage = Box<dyn FnMut(&str) + Send>;

/// A message whose reply is more than a line: a batch, one with a recipient, or both.
#[derive(Default)]
struct Group {
    lacking: usize,
    batch: Option<Array>,
    recipient: Option<Recipient>,
}

#[derive(Default)]
pub(crate) struct Outbox {
    text: String,
    written: usize,
    groups: HashMap<u64, Group>,
    last_group: u64,
    /// Notices of change that wait for room, each once.
    postponed: Vec<Outgoing>,
    postponed_texts: HashSet<String>,
    /// Takes the messages that would otherwise be lines.
    pub listener: Option<OnMessage>,
}

impl Outbox {
    pub fn unwritten(&self) -> &[u8] {
        &self.text.as_bytes()[self.written..]
    }

    pub fn is_full(&self) -> bool {
        self.text.len() - self.written >= FULL
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Notes that this many more bytes are written.
    pub fn consume(&mut self, count: usize) {
        self.written += count;
        if self.written == self.text.len() {
            self.clear();
        } else if self.written > FULL && self.written > self.text.len() / 2 {
            // A slow reader may never let the buffer empty, so drop the written half.
            let cut = self.text.floor_char_boundary(self.written);
            self.text.drain(..cut);
            self.written -= cut;
        }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.written = 0;
        if self.text.capacity() > KEPT_BUFFER {
            self.text = String::new();
        }
    }

    /// The bytes of replies that wait for the rest of their batch.
    pub(super) fn held(&self) -> usize {
        let batches = self
            .groups
            .values()
            .filter_map(|group| group.batch.as_ref());
        batches.map(Array::size).sum()
    }

    fn group(&mut self, address: Address) -> (Address, &mut Group) {
        self.last_group += 1;
        let number = address.unwrap_or(self.last_group);
        (Some(number), self.groups.entry(number).or_default())
    }

    pub(super) fn open_for(&mut self, recipient: Recipient) -> Address {
        let (address, group) = self.group(None);
        group.lacking = 1;
        group.recipient = Some(recipient);
        address
    }

    /// Notes that the message at `address` is a batch of this size.
    pub(super) fn open_batch(&mut self, address: Address, size: usize) -> Address {
        let (address, group) = self.group(address);
        group.lacking = size;
        group.batch = Some(Array::default());
        address
    }

    /// Lets `write` append a reply, or nothing if it has none yet.
    #[inline]
    pub(super) fn write<T>(&mut self, address: Address, write: impl FnOnce(&mut String) -> T) -> T {
        let start = self.text.len();
        let result = write(&mut self.text);
        if self.text.len() > start {
            match address {
                None => self.text.push('\n'),
                Some(number) => {
                    let reply = self.text.split_off(start);
                    self.settle(number, Some(reply));
                }
            }
        }
        result
    }

    /// Adds a message that is no reply.
    pub(super) fn announce(&mut self, message: &str) {
        match &mut self.listener {
            Some(listener) => listener(message),
            None => self.text.extend([message, "\n"]),
        }
    }

    pub(super) fn postpone(&mut self, notice: Outgoing) {
        if self.postponed_texts.insert(notice.text.clone()) {
            self.postponed.push(notice);
        }
    }

    #[inline]
    pub(super) fn has_room_for_postponed(&self) -> bool {
        !self.postponed.is_empty() && !self.is_full()
    }

    pub(super) fn take_postponed(&mut self) -> Vec<Outgoing> {
        self.postponed_texts.clear();
        std::mem::take(&mut self.postponed)
    }

    /// Notes that a message gets no reply.
    pub(super) fn skip(&mut self, address: Address) {
        if let Some(number) = address {
            self.settle(number, None);
        }
    }

    /// Ends a withdrawn request with no reply. A recipient of a single request must get something, so it gets `notice`.
    pub(super) fn withdraw(&mut self, address: Address, notice: impl FnOnce() -> String) {
        let group = address.and_then(|number| self.groups.get(&number));
        if let Some(number) = address {
            let is_single = group.is_some_and(|group| group.batch.is_none());
            self.settle(number, is_single.then(notice));
        }
    }

    fn settle(&mut self, number: u64, mut reply: Option<String>) {
        let Some(mut group) = self.groups.remove(&number) else {
            return;
        };
        if let Some(batch) = &mut group.batch
            && let Some(reply) = reply.take()
        {
            batch.push(|out| out.push_str(&reply));
        }
        group.lacking -= 1;
        if group.lacking > 0 {
            self.groups.insert(number, group);
            return;
        }
        match (group.recipient, group.batch.map_or(reply, Array::finish)) {
            (Some(recipient), reply) => recipient(reply.as_deref()),
            (None, Some(reply)) => self.text.extend([&reply, "\n"]),
            (None, None) => {}
        }
    }
}
