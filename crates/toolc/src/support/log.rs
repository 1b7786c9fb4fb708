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
    error(format_args!("[{id}] {cause}"));
    #[cfg(feature = "testing")]
    {
        const MOST_CAUSES: usize = 1024;
        let mut causes = lock(&CAUSES);
        causes.truncate(MOST_CAUSES);
        causes.push_front((id.clone(), cause.to_string()));
    }
    id
}

/// The latest masked errors, by id.
#[cfg(feature = "testing")]
static CAUSES: Mutex<std::collections::VecDeque<(String, String)>> =
    Mutex::new(std::collections::VecDeque::new());

/// What was logged under the id that this text names.
#[cfg(feature = "testing")]
pub(crate) fn cause_of(text: &str) -> Option<String> {
    lock(&CAUSES)
        .iter()
        .find(|(id, _)| text.contains(id))
        .map(|(_, cause)| cause.clone())
}
