//! Splits input into lines, and holds no more than one message's worth of it.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};

use crate::protocol::id_scanner::IdScanner;
use crate::transport::session::KEPT_BUFFER;

/// The buffer's size until a read fills it. It is small, since zeroing each page delays the first reply.
const FIRST_SIZE: usize = 4 << 10;
const READ_SIZE: usize = 64 << 10;
pub(super) enum Line<'a> {
    Whole(&'a [u8]),
    /// A line past the size limit, which was read and dropped.
    TooLarge(IdScanner),
}

pub(super) struct Lines {
    buffer: Vec<u8>,
    /// The unread bytes are `start..end`. There is no newline before `scanned`.
    start: usize,
    scanned: usize,
    end: usize,
    limit: usize,
    dropping: Option<IdScanner>,
    has_been_full: bool,
    is_closed: bool,
}

impl Lines {
    pub fn new(limit: usize) -> Self {
        Self {
            buffer: vec![0; FIRST_SIZE],
            start: 0,
            scanned: 0,
            end: 0,
            limit,
            dropping: None,
            has_been_full: false,
            is_closed: false,
        }
    }

    /// Whether the input has ended and every line has been taken.
    pub fn is_finished(&self) -> bool {
        self.is_closed && self.start == self.end && self.dropping.is_none()
    }

    pub fn next(&mut self) -> Option<Line<'_>> {
        let newline =
            memchr::memchr(b'\n', &self.buffer[self.scanned..self.end]).map(|at| self.scanned + at);
        let is_whole = newline.is_some() || (self.is_closed && !self.is_finished());
        let line = &self.buffer[self.start..newline.unwrap_or(self.end)];
        self.scanned = newline.map_or(self.end, |at| at + 1);
        if self.dropping.is_some() || line.strip_suffix(b"\r").unwrap_or(line).len() > self.limit {
            self.dropping.get_or_insert_default().feed(line);
            self.start = self.scanned;
            return self.dropping.take_if(|_| is_whole).map(Line::TooLarge);
        }
        is_whole.then(|| {
            self.start = self.scanned;
            Line::Whole(line)
        })
    }

    pub fn poll_fill(
        &mut self,
        cx: &mut Context<'_>,
        input: Pin<&mut dyn AsyncRead>,
    ) -> Poll<io::Result<()>> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.scanned, self.end, self.start) =
                (self.scanned - self.start, self.end - self.start, 0);
        }
        if self.end == 0 && self.buffer.len() > KEPT_BUFFER {
            self.buffer = vec![0; READ_SIZE];
        } else if self.has_been_full && self.buffer.len() - self.end < READ_SIZE / 2 {
            self.buffer.resize(self.end + 4 * READ_SIZE, 0);
        }
        let mut space = ReadBuf::new(&mut self.buffer[self.end..]);
        let result = ready!(input.poll_read(cx, &mut space));
        self.end += space.filled().len();
        self.has_been_full |= space.remaining() == 0;
        self.is_closed = space.filled().is_empty();
        Poll::Ready(result)
    }
}
