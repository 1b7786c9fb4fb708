//! The open connections, their timeouts, and their cap.
//!
//! At the cap, a newcomer takes the place of a connection that the server is waiting for. It is
//! refused only if every one is being served.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::net::TcpStream;
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::timeout;

use super::activity::{Activity, Phase, Stage, write_at_once};
use crate::Limits;
use crate::protocol::error::RpcError;
use crate::support::{descriptors, log};

/// How many closed connections may still hold their descriptors, before accepting pauses.
const MOST_CLOSING: usize = 8;

pub(super) struct Connections {
    limits: Limits,
    cap: usize,
    tasks: JoinSet<()>,
    open: HashMap<Id, Connection>,
}

struct Connection {
    activity: Arc<Activity>,
    task: AbortHandle,
    /// The connection's stage when it was last looked at, and since when it has had that stage.
    stage: (Stage, Instant),
    block: (Option<u64>, Instant),
}

impl Connection {
    fn look(&mut self, now: Instant) {
        if self.activity.stage() != self.stage.0 {
            self.stage = (self.activity.stage(), now);
        }
        if self.activity.block() != self.block.0 {
            self.block = (self.activity.block(), now);
            // The wait for its next request begins when its last response is out.
            self.stage.1 = now;
        }
    }

    fn phase(&self) -> Phase {
        self.stage.0.phase()
    }

    fn is_blocked(&self) -> bool {
        self.block.0.is_some()
    }

    /// Since when the server has waited for the client, if it does.
    fn awaited_since(&self) -> Option<Instant> {
        if self.is_blocked() {
            Some(self.block.1)
        } else {
            (self.phase() != Phase::Serving).then_some(self.stage.1)
        }
    }

    fn close(&self, response: Option<String>) -> bool {
        let is_closed = self.activity.close(
            self.stage.0,
            response.filter(|_| self.phase() != Phase::Idle),
        );
        if is_closed {
            self.task.abort();
        }
        is_closed
    }

    /// Closes it if a timeout has passed, and says whether it did.
    fn expire(&self, limits: &Limits, now: Instant) -> bool {
        let waited = now - self.stage.1;
        match self.phase() {
            _ if self.is_blocked() => {
                now - self.block.1 >= limits.stall_timeout && self.close(None)
            }
            Phase::Idle => waited >= limits.idle_timeout && self.close(None),
            Phase::New | Phase::Headers if waited >= limits.header_timeout => {
                let problem = format!(
                    "The headers did not arrive in {:?} (header_timeout)",
                    limits.header_timeout
                );
                self.close(Some(response("408 Request Timeout", &problem)))
            }
            _ => false,
        }
    }
}

/// A response that is written past hyper, which has no request to answer.
fn response(status: &str, text: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\nconnection: close\r\nretry-after: 1\r\ncontent-length: {}\r\n\r\n{text}\n",
        text.len() + 1
    )
}

pub(super) fn cap(limits: &Limits) -> usize {
    limits.connections.min(descriptors::for_clients()).max(1)
}

impl Connections {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            cap: cap(&limits),
            tasks: JoinSet::new(),
            open: HashMap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// Forgets the connections that have ended, and is ready if another may be accepted.
    pub fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while let Poll::Ready(Some(ended)) = self.tasks.poll_join_next_with_id(cx) {
            self.open
                .remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
        }
        if self.tasks.len() < self.cap + MOST_CLOSING {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }

    /// Says whether there is room for a newcomer, and tells it if there is none.
    pub fn make_room(&mut self, newcomer: &TcpStream) -> bool {
        let has_room = self.open.len() < self.cap || self.evict_one();
        if !has_room {
            write_at_once(newcomer, &self.at_the_cap());
        }
        has_room
    }

    pub fn add(
        &mut self,
        activity: Arc<Activity>,
        serve: impl Future<Output = ()> + Send + 'static,
    ) {
        let now = Instant::now();
        let task = self.tasks.spawn(serve);
        self.open.insert(
            task.id(),
            Connection {
                activity,
                task,
                stage: (Stage::default(), now),
                block: (None, now),
            },
        );
    }

    fn at_the_cap(&self) -> String {
        let problem = format!(
            "open connections are at the limit of {} (connections)",
            self.cap
        );
        log::warning_once(format_args!("{problem}"));
        response(
            "503 Service Unavailable",
            &format!("The server is busy: {problem}"),
        )
    }

    /// Closes the connection that has kept the server waiting longest, and says whether there was one.
    pub fn evict_one(&mut self) -> bool {
        self.sweep();
        // Closing an idle connection can lose a request that is on its way, so stalled ones go first.
        let is_stalled = |connection: &Connection| {
            connection.is_blocked() || !matches!(connection.phase(), Phase::Idle | Phase::Serving)
        };
        let spares_idle = self
            .open
            .values()
            .filter(|connection| is_stalled(connection))
            .count()
            * 4
            > self.open.len();
        let candidates = self
            .open
            .iter()
            .filter(|(_, connection)| !spares_idle || is_stalled(connection));
        let waits =
            candidates.filter_map(|(id, connection)| Some((connection.awaited_since()?, *id)));
        let Some((_, id)) = waits.min_by_key(|(since, _)| *since) else {
            return false;
        };
        if self.open[&id].close(Some(self.at_the_cap())) {
            self.open.remove(&id);
            true
        } else {
            self.evict_one()
        }
    }

    pub fn sweep(&mut self) {
        let now = Instant::now();
        self.open.retain(|_, connection| {
            connection.look(now);
            !connection.expire(&self.limits, now)
        });
    }

    /// Closes each connection as soon as it has no request to finish.
    ///
    /// An idle one gets a response too, which answers a request that is on its way.
    pub async fn close_when_done(&mut self) {
        while !self.tasks.is_empty() {
            self.sweep();
            self.open.retain(|_, connection| {
                let has_request = connection.is_blocked() || connection.phase() == Phase::Serving;
                let stopping =
                    || response("503 Service Unavailable", &RpcError::stopping().message);
                has_request
                    || !connection
                        .activity
                        .close(connection.stage.0, Some(stopping()))
            });
            let _ = timeout(Duration::from_millis(10), self.tasks.join_next()).await;
            while self.tasks.try_join_next().is_some() {}
        }
    }
}
