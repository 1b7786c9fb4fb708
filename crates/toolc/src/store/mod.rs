//! What must outlive a request.

mod memory;
#[cfg(feature = "redis")]
pub(crate) mod redis;

use std::fmt;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "redis")]
use crate::support::rate::Rate;

/// Where a server keeps what must outlive a request, which is used confirmations, tasks and subscriptions.
///
/// The default is the memory of one process. Replicas need one that they share. While a store is
/// down, what needs it is refused, and the rest is served.
#[derive(Clone)]
#[non_exhaustive]
pub struct Store(pub(crate) Arc<dyn Backend>);

pub(crate) type Stored<'a, T> = Pin<Box<dyn Future<Output = io::Result<T>> + Send + 'a>>;

#[cfg(feature = "redis")]
pub(crate) type Listening<'a> = Pin<Box<dyn Future<Output = ()> + Send + 'a>>;
#[cfg(feature = "redis")]
pub(crate) type PassOn<'a> = &'a (dyn Fn(Heard<'_>) + Sync);
type Change<'a> = &'a mut (dyn FnMut(Option<&str>) -> Option<String> + Send);

/// A record may grow by this many bytes even in a store that is full, so that a task can always be
/// renewed, and can say how it ended.
const SLACK: usize = 1024;

/// What comes to a listener of a channel.
#[cfg(feature = "redis")]
pub(crate) enum Heard<'a> {
    /// The listener hears each message from now on, and may have missed earlier ones.
    Connected,
    Message(&'a str),
}

/// A store that has no room gives an error of the kind `StorageFull`.
pub(crate) trait Backend: Send + Sync {
    fn is_shared(&self) -> bool;

    /// The most bytes that it could ever hold, where that is known.
    fn capacity(&self) -> usize {
        usize::MAX
    }

    /// Whether the store would know of any use of a ticket issued at this time since the epoch.
    fn knows_tickets_of(&self, _issued: Duration) -> bool {
        true
    }

    /// Notes a ticket that can be redeemed once within its lifetime.
    fn issue<'a>(&'a self, ticket: &'a str, lifetime: Duration) -> Stored<'a, ()>;

    /// Says whether this is the ticket's first use.
    fn redeem<'a>(&'a self, ticket: &'a str, lifetime: Duration) -> Stored<'a, bool>;

    fn get<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>>;

    /// Replaces a record if it is still `old`, and says whether it was. An empty one is removed.
    /// With no `lifetime`, the record keeps what is left of its own.
    fn swap<'a>(
        &'a self,
        key: &'a str,
        old: Option<&'a str>,
        new: &'a str,
        lifetime: Option<Duration>,
    ) -> Stored<'a, bool>;

    /// Fails if the store answers, and can never work as it is set up. One that is unreachable is only logged.
    #[cfg(feature = "redis")]
    fn check(&self) -> Stored<'_, ()> {
        Box::pin(std::future::ready(Ok(())))
    }

    /// Adds one to each counter. If a counter has reached its rate, none is changed, and this gives that counter's
    /// index and the wait until it resets.
    #[cfg(feature = "redis")]
    fn count<'a>(
        &'a self,
        _counters: &'a [(String, Rate)],
    ) -> Stored<'a, Option<(usize, Duration)>> {
        Box::pin(std::future::ready(Err(io::ErrorKind::Unsupported.into())))
    }

    /// Sends a message to the processes that share the store.
    #[cfg(feature = "redis")]
    fn publish<'a>(&'a self, _channel: &'a str, _message: &'a str) -> Stored<'a, ()> {
        Box::pin(std::future::ready(Ok(())))
    }

    /// Passes on what it hears for ever, and connects again after a failure.
    #[cfg(feature = "redis")]
    fn listen<'a>(&'a self, _channel: &'a str, _pass_on: PassOn<'a>) -> Listening<'a> {
        Box::pin(std::future::pending())
    }
}

impl Store {
    /// A store in this process. Clones share it.
    pub fn memory() -> Self {
        Self(Arc::new(memory::Memory::new()))
    }

    /// A Redis or Valkey at a `redis://` or `rediss://` URL, which may name any node of a cluster.
    /// It connects when it is first needed, and again after a failure.
    ///
    /// # Errors
    ///
    /// If the URL is invalid.
    #[cfg(feature = "redis")]
    pub fn redis(url: &str) -> io::Result<Self> {
        Ok(Self(Arc::new(redis::Redis::new(url)?)))
    }

    /// Replaces a record with what `change` makes of it, unless that is `None`.
    pub(crate) async fn update(
        &self,
        key: &str,
        lifetime: Duration,
        change: Change<'_>,
    ) -> io::Result<()> {
        loop {
            let old = self.0.get(key).await?;
            let Some(new) = change(old.as_deref()) else {
                return Ok(());
            };
            if self
                .0
                .swap(key, old.as_deref(), &new, Some(lifetime))
                .await?
            {
                return Ok(());
            }
        }
    }
}

impl Default for Store {
    fn default() -> Self {
        Self::memory()
    }
}

/// The URL is left out, since it may hold a password.
impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("is_shared", &self.0.is_shared())
            .finish_non_exhaustive()
    }
}
