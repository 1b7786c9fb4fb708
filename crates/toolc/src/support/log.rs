//! Logging that needs no set-up: to `tracing` if a subscriber is listening, else to stderr.

use std::fmt::Arguments;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use tracing::subscriber::NoSubscriber;

pub(crate) fn error(message: Arguments<'_>) {
    tracing::error!("{message}");
    to_stderr("error", message);
}

pub(crate) fn warning(message: Arguments<'_>) {
    tracing::warn!("{message}");
    to_stderr("warning", message);
}

pub(crate) fn grace_ended() {
    warning(format_args!(
        "the grace period ended with work still in flight"
    ));
}

#[cfg(feature = "http")]
pub(crate) fn info(message: Arguments<'_>) {
    tracing::info!("{message}");
    to_stderr("info", message);
}

fn to_stderr(level: &str, message: Arguments<'_>) {
    if tracing::dispatcher::get_default(|dispatch| dispatch.is::<NoSubscriber>()) {
        // A closed stderr must not take the server down.
        let _ = std::io::stderr().write_all(format!("{level}: {message}\n").as_bytes());
    }
}

/// Logs a masked error, and gives the random id that finds it again, across replicas too.
pub fn masked(cause: Arguments<'_>) -> String {
    let id = format!("{:012x}", RandomState::new().hash_one(()) >> 16);
    error(format_args!("[{id}] {cause}"));
    id
}
