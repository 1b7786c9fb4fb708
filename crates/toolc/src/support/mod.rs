//! Plumbing that knows nothing of MCP.

#[cfg(feature = "testing")]
pub(crate) mod causes;
pub(crate) mod counter;
#[cfg(any(feature = "forward", feature = "http"))]
pub(crate) mod descriptors;
pub(crate) mod future;
pub(crate) mod log;
pub(crate) mod meter;
pub(crate) mod rate;
pub(crate) mod seal;
pub(crate) mod shares;
pub(crate) mod stderr;
pub(crate) mod trace;
pub(crate) mod uri;
#[cfg(any(feature = "forward", feature = "oauth"))]
pub(crate) mod web;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here is held across a user's code, so a poisoned one is still sound.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether an error is an untrusted certificate, which no retry mends. rustls's error arrives only as text.
#[cfg(any(feature = "oauth", feature = "redis"))]
pub(crate) fn is_untrusted_certificate(error: &str) -> bool {
    error.contains("invalid peer certificate")
}
