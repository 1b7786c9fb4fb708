//! Tells work that outlives its request that the server is stopping, and by when.

use std::sync::Mutex;

use tokio::sync::Notify;
use tokio::time::Instant;

use super::notice::Notice;
use crate::Server;
use crate::support::lock;

/// Whether a server is stopping, and by when. Its clones share this.
#[derive(Default)]
pub(crate) struct Shutdown {
    /// The end of the grace period, while one is running.
    deadline: Mutex<Option<Instant>>,
    on_begin: Notify,
}

/// Dropping it ends the grace period. A program may serve again afterwards.
pub(crate) struct GracePeriod<'a>(&'a Shutdown);

impl Shutdown {
    /// Waits until the server is stopping, and gives the end of its grace period.
    pub async fn begun(&self) -> Instant {
        loop {
            let notified = self.on_begin.notified();
            if let Some(deadline) = *lock(&self.deadline) {
                return deadline;
            }
            notified.await;
        }
    }
}

impl Server {
    /// Ends the subscriptions, and tells the tasks.
    pub(crate) fn begin_shutdown(&self) -> GracePeriod<'_> {
        let shutdown = self.shutdown();
        *lock(&shutdown.deadline) = Some(Instant::now() + self.get_limits().grace);
        shutdown.on_begin.notify_waiters();
        self.hub().tell_here(Notice::Closing);
        GracePeriod(shutdown)
    }
}

impl Drop for GracePeriod<'_> {
    fn drop(&mut self) {
        *lock(&self.0.deadline) = None;
    }
}
