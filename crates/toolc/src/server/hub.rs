//! Carries notices of change to all who listen: in this process, and through the store in others.
//!
//! A notice says only that something changed, so a listener that may have missed some is told
//! that, and treats everything as changed. That is what bounds the memory of a slow one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use tokio::runtime::Handle;
use tokio::sync::broadcast;
use tokio::task::JoinSet;

use super::registry::Overlay;
use crate::support::counter::{Counted, Counter};
use crate::support::seal::random_id;
use crate::support::{lock, log};
use crate::tool::spec::Linked;
use crate::{Store, Tool};

const BACKLOG: usize = 1024;

/// Each is a word, and then what it is about.
pub(crate) mod notices {
    /// The resource at a URI.
    pub const UPDATED: &str = "updated";
    /// The list of `tools`, `resources` or `prompts`.
    pub const LIST: &str = "list";
    /// What a session has subscribed to.
    pub const WATCHLIST: &str = "watchlist";
    pub const TASK: &str = "task";
    pub const MISSED: &str = "missed";
    pub const CLOSING: &str = "closing";
}

/// The clones of a server share one.
#[derive(Default)]
pub(crate) struct Hub {
    local: OnceLock<broadcast::Sender<Arc<str>>>,
    pub store: Mutex<Store>,
    relay: Mutex<JoinSet<()>>,
    /// For a notice from a thread that has no runtime.
    runtime: Mutex<Option<Handle>>,
    /// Tells this process's own notices when they come back.
    origin: OnceLock<String>,
    pub subscriptions: Arc<Counter>,
    pub tools_may_change: AtomicBool,
    pub has_overlay: AtomicBool,
    pub overlay: Mutex<Overlay>,
    /// The optional parts of the runtime that this server uses.
    parts: Mutex<Vec<Linked>>,
}

pub(crate) struct Notices(broadcast::Receiver<Arc<str>>);

impl Notices {
    pub async fn next(&mut self) -> Arc<str> {
        self.0
            .recv()
            .await
            .unwrap_or_else(|_| notices::MISSED.into())
    }
}

/// A notice's word, and what it is about.
pub(crate) fn split(notice: &str) -> (&str, &str) {
    notice.split_once(' ').unwrap_or((notice, ""))
}

fn channel(server: &str) -> String {
    format!("notices:{server}")
}

impl Hub {
    pub fn link(&self, part: Linked) {
        let mut parts = lock(&self.parts);
        if !parts.iter().any(|known| std::ptr::addr_eq(*known, part)) {
            parts.push(part);
        }
    }

    /// Links what these tools need.
    pub fn link_for(&self, tools: &[Tool]) {
        let needed = tools.iter().filter_map(|tool| tool.operation.spec.needs);
        needed.for_each(|part| self.link(part));
    }

    pub fn linked<T: 'static>(&self) -> Option<&'static T> {
        lock(&self.parts)
            .iter()
            .find_map(|part| part.downcast_ref())
    }

    fn origin(&self) -> &str {
        self.origin.get_or_init(|| random_id().unwrap_or_default())
    }

    fn shared_store(&self) -> Option<Store> {
        Some(lock(&self.store).clone()).filter(|store| store.0.is_shared())
    }

    pub fn tools_may_change(&self) -> bool {
        self.tools_may_change.load(Ordering::Relaxed)
    }

    pub fn note_runtime(&self) {
        *lock(&self.runtime) = Handle::try_current().ok();
    }

    pub fn tell_here(&self, notice: &str) {
        if let Some(local) = self.local.get() {
            let _ = local.send(notice.into());
        }
    }

    /// `sending` is held until the other replicas have the notice.
    pub fn tell_all(&self, server: &str, notice: &str, sending: Counted) {
        self.tell_here(notice);
        let runtime = Handle::try_current()
            .ok()
            .or_else(|| lock(&self.runtime).clone());
        let (Some(store), Some(runtime)) = (self.shared_store(), runtime) else {
            return;
        };
        let channel = channel(server);
        let message = format!("{} {notice}", self.origin());
        runtime.spawn(async move {
            if let Err(error) = store.0.publish(&channel, &message).await {
                log::warning_once(format_args!("other replicas missed a change: {error}"));
            }
            drop(sending);
        });
    }

    pub fn listen(&self, server: &str) -> Notices {
        let local = self.local.get_or_init(|| broadcast::channel(BACKLOG).0);
        let heard = Notices(local.subscribe());
        let mut relay = lock(&self.relay);
        if let Some(store) = self.shared_store().filter(|_| relay.is_empty()) {
            let local = local.clone();
            let channel = channel(server);
            let own = self.origin().to_owned();
            relay.spawn(async move {
                let pass_on = |message: Option<&str>| {
                    let (origin, notice) = match message {
                        None => ("", notices::MISSED),
                        // A session may have subscribed elsewhere while this connected.
                        Some("") => ("", notices::WATCHLIST),
                        Some(message) => split(message),
                    };
                    if origin != own {
                        let _ = local.send(notice.into());
                    }
                };
                store.0.listen(&channel, &pass_on).await;
            });
        }
        heard
    }
}
