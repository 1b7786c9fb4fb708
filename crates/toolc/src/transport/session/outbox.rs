//! Replies that are waiting to be written.

use std::collections::HashMap;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::AsyncWrite;

use super::KEPT_BUFFER;

/// With this much unwritten, no new request is begun.
const FULL: usize = 1 << 20;

/// The batch that a request came in, if any.
pub(crate) type Batch = Option<u64>;

#[derive(Default)]
pub(crate) struct Outbox {
    text: String,
    written: usize,
    needs_flush: bool,
    /// For each unfinished batch, how many replies it lacks, and those that it has.
    batches: HashMap<u64, (usize, String)>,
}

impl Outbox {
    pub fn is_full(&self) -> bool {
        self.text.len() - self.written >= FULL
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && !self.needs_flush
    }

    /// The bytes of replies that wait for the rest of their batch.
    pub fn held(&self) -> usize {
        self.batches
            .values()
            .map(|(_, replies)| replies.len())
            .sum()
    }

    pub fn open_batch(&mut self, batch: u64, size: usize) {
        self.batches.insert(batch, (size, String::new()));
    }

    /// Adds the message that `write` appends.
    pub fn send(&mut self, batch: Batch, write: impl FnOnce(&mut String)) {
        match batch.and_then(|batch| self.batches.get_mut(&batch)) {
            Some((_, replies)) => {
                replies.push(if replies.is_empty() { '[' } else { ',' });
                write(replies);
                self.skip(batch);
            }
            None => {
                write(&mut self.text);
                self.text.push('\n');
            }
        }
    }

    /// Notes that a message gets no reply.
    pub fn skip(&mut self, batch: Batch) {
        let Some(batch) = batch else { return };
        let Some((lacking, replies)) = self.batches.get_mut(&batch) else {
            return;
        };
        *lacking -= 1;
        if *lacking == 0 {
            if !replies.is_empty() {
                self.text.extend([replies, "]\n"]);
            }
            self.batches.remove(&batch);
        }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        (self.written, self.needs_flush) = (0, false);
        if self.text.capacity() > KEPT_BUFFER {
            self.text = String::new();
        }
    }

    pub fn poll_write(
        &mut self,
        cx: &mut Context<'_>,
        mut output: Pin<&mut dyn AsyncWrite>,
    ) -> Poll<io::Result<()>> {
        // A slow reader may never let the buffer empty, so drop the written half.
        if self.written > FULL && self.written > self.text.len() / 2 {
            let cut = self.text.floor_char_boundary(self.written);
            self.text.drain(..cut);
            self.written -= cut;
        }
        while self.written < self.text.len() {
            match ready!(
                output
                    .as_mut()
                    .poll_write(cx, &self.text.as_bytes()[self.written..])
            )? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => self.written += count,
            }
        }
        self.clear();
        let flushed = output.poll_flush(cx);
        self.needs_flush = flushed.is_pending();
        flushed
    }
}
