//! Logging that needs no set-up: to `tracing` if a subscriber is listening, else to stderr.

use std::collections::BTreeSet;
use std::fmt::Arguments;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

use tracing::subscriber::NoSubscriber;

use super::{lock, stderr};

/// Clients choose the text of some warnings, so only this many different ones are logged.
const MOST_REMEMBERED: usize = 1024;

pub(crate) fn error(message: Arguments<'_>) {
    tracing::error!("{message}");
    to_stderr("error", message);
}

pub(crate) fn warning(message: Arguments<'_>) {
    tracing::warn!("{message}");
    to_stderr("warning", message);
}

/// A warning that a client could cause with every call.
pub(crate) fn warning_once(message: Arguments<'_>) {
    static LOGGED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut logged = lock(&LOGGED);
    if logged.len() < MOST_REMEMBERED && logged.insert(message.to_string()) {
        drop(logged);
        warning(message);
    }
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
        stderr::write(&format!("{level}: {message}\n"));
    }
}

/// Logs a masked error, and gives the random id that finds it again, across replicas too.
pub fn masked(cause: Arguments<'_>) -> String {
    let id = format!("{:012x}", RandomState::new().hash_one(()) >> 16);
    #[cfg(feature = "testing")]
    if super::causes::keep(&id, cause) {
        tracing::error!("[{id}] {cause}");
        return id;
    }
    error(format_args!("[{id}] {cause}"));
    id
}
