//! Counts work that is under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Notify;

#[derive(Default)]
pub(crate) struct Counter {
    count: AtomicUsize,
    on_idle: Notify,
}

/// Counts as one until it is dropped.
pub(crate) struct Counted(Arc<Counter>);

impl Counter {
    pub fn enter(self: &Arc<Self>) -> Counted {
        self.count.fetch_add(1, Ordering::SeqCst);
        Counted(Arc::clone(self))
    }

    pub fn count(&self) -> usize {
        self.count.load(Ordering::SeqCst)
    }

    pub async fn idle(&self) {
        let notified = self.on_idle.notified();
        if self.count() > 0 {
            notified.await;
        }
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        if self.0.count.fetch_sub(1, Ordering::SeqCst) == 1 {
            self.0.on_idle.notify_waiters();
        }
    }
}
