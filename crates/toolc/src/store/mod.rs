//! What must outlive a request.

mod memory;
#[cfg(feature = "redis")]
mod redis;

use std::fmt;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

/// Where a server keeps what must outlive a request, such as used confirmations.
///
/// The default is the memory of one process. Replicas need one that they share. While a store is
/// down, what needs it is refused, and the rest is served.
#[derive(Clone)]
#[non_exhaustive]
pub struct Store(pub(crate) Arc<dyn Backend>);

pub(crate) type Stored<'a, T> = Pin<Box<dyn Future<Output = io::Result<T>> + Send + 'a>>;

pub(crate) trait Backend: Send + Sync {
    fn is_shared(&self) -> bool;

    /// Notes a ticket that can be redeemed once within its lifetime.
    fn issue<'a>(&'a self, ticket: &'a str, lifetime: Duration) -> Stored<'a, ()>;

    /// Says whether this is the ticket's first use.
    fn redeem<'a>(&'a self, ticket: &'a str, lifetime: Duration) -> Stored<'a, bool>;
}

impl Store {
    /// A store in this process. Clones share it.
    pub fn memory() -> Self {
        Self(Arc::new(memory::Memory::default()))
    }

    /// A Redis or Valkey at a `redis://` or `rediss://` URL. It connects when it is first needed,
    /// and again after a failure.
    ///
    /// # Errors
    ///
    /// If the URL is invalid.
    #[cfg(feature = "redis")]
    pub fn redis(url: &str) -> io::Result<Self> {
        Ok(Self(Arc::new(redis::Redis::new(url)?)))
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
