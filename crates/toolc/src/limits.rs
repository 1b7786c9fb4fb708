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
    pub(crate) result_size: Option<usize>,
    pub(crate) unread_replies: usize,
    pub(crate) stall_timeout: Duration,
    pub(crate) answer_timeout: Duration,
    pub(crate) page_size: usize,
    pub(crate) subscriptions: usize,
    pub(crate) tasks_per_caller: usize,
    pub(crate) task_lifetime: Duration,
    pub(crate) connections: usize,
    pub(crate) header_size: usize,
    pub(crate) header_timeout: Duration,
    pub(crate) idle_timeout: Duration,
    pub(crate) queue_timeout: Duration,
    pub(crate) keep_alive: Duration,
    pub(crate) upstream_timeout: Duration,
    pub(crate) upstream_reply_size: usize,
    pub(crate) upstream_replies: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_size: 16 << 20,
            nesting: 128,
            calls_in_flight: 256,
            grace: Duration::from_secs(10),
            result_size: None,
            unread_replies: 256 << 20,
            stall_timeout: Duration::from_secs(30),
            answer_timeout: Duration::from_secs(300),
            page_size: usize::MAX,
            subscriptions: 2048,
            tasks_per_caller: 64,
            task_lifetime: Duration::from_secs(3600),
            connections: 4096,
            header_size: 32 << 10,
            header_timeout: Duration::from_secs(10),
            // Longer than the 60 seconds of most proxies, so that the proxy closes an idle connection first.
            idle_timeout: Duration::from_secs(120),
            queue_timeout: Duration::from_secs(10),
            keep_alive: Duration::from_secs(10),
            upstream_timeout: Duration::from_secs(30),
            upstream_reply_size: 8 << 20,
            upstream_replies: 64 << 20,
        }
    }
}

/// The longest of any timeout, so that adding it to the time cannot overflow.
const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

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
        Self {
            grace: grace.min(YEAR),
            ..self
        }
    }

    /// The largest result, in bytes. In place of a larger one, the model is told that the tool did run.
    ///
    /// By default there is no limit, and a result of more than 10 MiB is logged.
    #[must_use]
    pub fn result_size(self, bytes: usize) -> Self {
        Self {
            result_size: Some(bytes),
            ..self
        }
    }

    /// How many bytes of large replies may wait to be read, on one connection or for the HTTP
    /// service. A reply that finds no room becomes an error. The default is 256 MiB.
    #[must_use]
    pub fn unread_replies(self, bytes: usize) -> Self {
        Self {
            unread_replies: bytes,
            ..self
        }
    }

    /// How long a client may stall while it sends a body or reads replies. The default is 30 seconds.
    #[must_use]
    pub fn stall_timeout(self, timeout: Duration) -> Self {
        Self {
            stall_timeout: timeout.min(YEAR),
            ..self
        }
    }

    /// How long a person has to answer a question. The default is 5 minutes.
    #[must_use]
    pub fn answer_timeout(self, timeout: Duration) -> Self {
        Self {
            answer_timeout: timeout.min(YEAR),
            ..self
        }
    }

    /// How many tools, prompts or resources a page lists. Pages grow where there would be more
    /// than 20, which is all that Claude Code reads. By default a list is one page.
    #[must_use]
    pub fn page_size(self, items: usize) -> Self {
        Self {
            page_size: items.max(1),
            ..self
        }
    }

    /// How many clients may listen for changes at once, in this process. The default is 2,048.
    #[must_use]
    pub fn subscriptions(self, subscriptions: usize) -> Self {
        Self {
            subscriptions,
            ..self
        }
    }

    /// How many tasks one caller may have. At the cap, the oldest whose result has been read makes way. The default is 64.
    #[must_use]
    pub fn tasks_per_caller(self, tasks: usize) -> Self {
        Self {
            tasks_per_caller: tasks.max(1),
            ..self
        }
    }

    /// How long a task is kept from its start. One that still runs then is cancelled. The default is an hour.
    #[must_use]
    pub fn task_lifetime(self, lifetime: Duration) -> Self {
        Self {
            task_lifetime: lifetime.clamp(Duration::from_secs(1), YEAR),
            ..self
        }
    }

    /// How many connections `serve_http` keeps open. The default is 4,096, and the most is three
    /// quarters of the process's limit on open files.
    #[must_use]
    pub fn connections(self, connections: usize) -> Self {
        Self {
            connections: connections.max(1),
            ..self
        }
    }

    /// The most bytes of headers in a request to `serve_http`. The default is 32 KiB.
    #[must_use]
    pub fn header_size(self, bytes: usize) -> Self {
        Self {
            header_size: bytes.clamp(1 << 10, 1 << 24),
            ..self
        }
    }

    /// How long `serve_http` waits for the headers of a request. The default is 10 seconds.
    #[must_use]
    pub fn header_timeout(self, timeout: Duration) -> Self {
        Self {
            header_timeout: timeout,
            ..self
        }
    }

    /// How long `serve_http` keeps a connection between requests. The default is 2 minutes.
    #[must_use]
    pub fn idle_timeout(self, timeout: Duration) -> Self {
        Self {
            idle_timeout: timeout,
            ..self
        }
    }

    /// How long an HTTP request waits for room before it gets 503. The default is 10 seconds.
    #[must_use]
    pub fn queue_timeout(self, timeout: Duration) -> Self {
        Self {
            queue_timeout: timeout.min(YEAR),
            ..self
        }
    }

    /// How long an HTTP response may be silent. A slower call becomes an event stream, with a
    /// comment this often. The default is 10 seconds.
    #[must_use]
    pub fn keep_alive(self, interval: Duration) -> Self {
        Self {
            keep_alive: interval.clamp(Duration::from_millis(1), YEAR),
            ..self
        }
    }

    /// How long a whole exchange with the upstream may take, for a tool with no `timeout`. The default is 30 seconds.
    #[must_use]
    pub fn upstream_timeout(self, timeout: Duration) -> Self {
        Self {
            upstream_timeout: timeout.min(YEAR),
            ..self
        }
    }

    /// The largest reply of the upstream, in bytes after decompression. The default is 8 MiB, and the most is 1 GiB.
    #[must_use]
    pub fn upstream_reply_size(self, bytes: usize) -> Self {
        Self {
            upstream_reply_size: bytes.min(1 << 30),
            ..self
        }
    }

    /// How many bytes of one upstream's large replies are read at once. Others wait, within their
    /// timeouts. A reply that does not give its length counts as the largest. The default is 64 MiB.
    #[must_use]
    pub fn upstream_replies(self, bytes: usize) -> Self {
        Self {
            upstream_replies: bytes,
            ..self
        }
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
