//! Carries notices of change to all who listen: in this process, and through the relay in others.
//!
//! A listener that may have missed some is told that, and treats everything as changed. That is
//! what bounds the memory of a slow one.

use std::sync::{Arc, Mutex, OnceLock};

use tokio::runtime::Handle;
use tokio::sync::broadcast;

use super::notice::Notice;
use crate::Server;
use crate::support::lock;
use crate::support::shares::Shares;

const BACKLOG: usize = 1024;

/// Passes notices to listeners. The clones of a server share one hub.
#[derive(Default)]
pub(crate) struct Hub {
    local: OnceLock<broadcast::Sender<Notice>>,
    /// The relay to other replicas, if the store is shared.
    #[cfg(feature = "redis")]
    pub(super) relay: Mutex<Option<Arc<super::relay::Relay>>>,
    /// For a notice from a thread that has no runtime.
    runtime: Mutex<Option<Handle>>,
    pub subscriptions: Arc<Shares>,
}

pub(crate) struct Notices(broadcast::Receiver<Notice>);

impl Notices {
    pub async fn next(&mut self) -> Notice {
        self.0.recv().await.unwrap_or(Notice::Missed)
    }
}

impl Hub {
    pub fn note_runtime(&self) {
        *lock(&self.runtime) = Handle::try_current().ok();
    }

    pub fn tell_here(&self, notice: Notice) {
        if let Some(local) = self.local.get() {
            let _ = local.send(notice);
        }
    }

    fn local(&self) -> &broadcast::Sender<Notice> {
        self.local.get_or_init(|| broadcast::channel(BACKLOG).0)
    }

    pub fn listen(&self) -> Notices {
        let heard = Notices(self.local().subscribe());
        #[cfg(feature = "redis")]
        if let Some(relay) = &*lock(&self.relay) {
            relay.listen(self.local());
        }
        heard
    }

    /// Connects the relay before there are listeners. Connecting later would tell them that anything may have changed.
    #[cfg(feature = "redis")]
    pub async fn connect(&self) {
        let mut heard = Notices(self.local().subscribe());
        let relay = lock(&self.relay).clone();
        if relay.is_some_and(|relay| relay.listen(self.local())) {
            let _ = tokio::time::timeout(std::time::Duration::from_secs(1), heard.next()).await;
        }
    }
}

impl Server {
    /// Sends a notice to the listeners on every replica, and does not wait.
    pub(crate) fn tell_all(&self, notice: Notice) {
        #[cfg(feature = "redis")]
        if let Some(relay) = lock(&self.hub().relay).clone()
            && let Some(runtime) = Handle::try_current()
                .ok()
                .or_else(|| lock(&self.hub().runtime).clone())
        {
            runtime.spawn(relay.publish(notice.clone(), self.supervisor().running.enter()));
        }
        self.hub().tell_here(notice);
    }

    /// As `tell_all`, but waits for the notice to be published, so that it reaches other replicas before any later one.
    pub(crate) async fn tell_all_in_order(&self, notice: Notice) {
        self.hub().tell_here(notice.clone());
        #[cfg(feature = "redis")]
        {
            let relay = lock(&self.hub().relay).clone();
            if let Some(relay) = relay {
                relay
                    .publish(notice, self.supervisor().running.enter())
                    .await;
            }
        }
    }
}
