//! Bounds on what a client can make a server do.

use std::time::Duration;

use crate::json::DEEPEST;

/// A server's limits: `Limits::new().message_size(1 << 20)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    pub(crate) message_size: usize,
    pub(crate) nesting: usize,
    pub(crate) calls_in_flight: usize,
    pub(crate) grace: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_size: 16 << 20,
            nesting: 128,
            calls_in_flight: 256,
            grace: Duration::from_secs(10),
        }
    }
}

impl Limits {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The largest message, in bytes. The default is 16 MiB, and the most is 1 GiB.
    #[must_use]
    pub fn message_size(self, bytes: usize) -> Self {
        Self {
            message_size: bytes.clamp(1, 1 << 30),
            ..self
        }
    }

    /// The deepest nesting of arrays and objects in a message. The default is 128, and the most is 512.
    #[must_use]
    pub fn nesting(self, levels: usize) -> Self {
        Self {
            nesting: levels.clamp(8, DEEPEST),
            ..self
        }
    }

    /// How many calls one connection, or the HTTP service, runs at once. More wait. The default is 256.
    #[must_use]
    pub fn calls_in_flight(self, calls: usize) -> Self {
        Self {
            calls_in_flight: calls.clamp(1, 1 << 20),
            ..self
        }
    }

    /// How long a server that is stopping waits for calls in flight. The default is 10 seconds.
    #[must_use]
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// How many bytes of requests may be in flight, so that large calls cannot multiply.
    pub(crate) fn bytes_in_flight(&self) -> usize {
        self.message_size.saturating_mul(4).max(64 << 20)
    }

    pub(crate) fn too_large(&self) -> String {
        format!(
            "The message is larger than the limit of {} bytes",
            self.message_size
        )
    }
}
