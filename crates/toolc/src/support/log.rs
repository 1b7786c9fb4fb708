//! Logging that needs no set-up: to `tracing` if a subscriber is listening, else to stderr.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::{self, Arguments};
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;
use std::time::{Duration, Instant};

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

/// Logs a warning at most once a minute for each cause. Use it where a client could cause one with every request, and
/// the problem may come back later.
pub(crate) fn warning_now_and_then(event: &str, cause: &'static str) {
    static LOGGED: Mutex<Vec<(&str, Instant)>> = Mutex::new(Vec::new());
    let mut logged = lock(&LOGGED);
    logged.retain(|(_, at)| at.elapsed() < Duration::from_secs(60));
    if logged.iter().all(|(known, _)| *known != cause) {
        logged.push((cause, Instant::now()));
        drop(logged);
        warning(format_args!("{event}: {cause}"));
    }
}

pub(crate) fn grace_ended() {
    warning(format_args!(
        "the grace period ended with work still in flight"
    ));
}

#[cfg(any(feature = "http", feature = "telemetry"))]
pub(crate) fn info(message: Arguments<'_>) {
    tracing::info!("{message}");
    to_stderr("info", message);
}

fn to_stderr(level: &str, message: Arguments<'_>) {
    if !stderr::has_subscriber() {
        stderr::write(&as_one_entry(&format!("{level}: {message}\n")));
    }
}

/// Indents all lines but the first, and escapes other controls, so that a client's text cannot pass for an entry of its own.
pub(crate) fn as_one_entry(text: &str) -> Cow<'_, str> {
    let inner = text.strip_suffix('\n').unwrap_or(text);
    // `fold` does not stop early as `all` does, so the compiler can check many bytes at a time.
    if inner.bytes().fold(true, |is_plain, byte| {
        is_plain & matches!(byte, b' '..=b'~')
    }) {
        return text.into();
    }
    let mut entry = String::new();
    for character in inner.chars() {
        if character == '\n' {
            entry.push_str("\n    ");
        } else if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            // JSON has the same escape, so a line of JSON stays valid.
            entry += &format!("\\u{:04x}", u32::from(character));
        } else {
            entry.push(character);
        }
    }
    (entry + "\n").into()
}

/// What finds the cause of a masked error in the log, across replicas too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ErrorId([u8; 6]);

impl fmt::Display for ErrorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Logs a masked error under a new id.
pub(crate) fn masked(cause: Arguments<'_>) -> ErrorId {
    let [random @ .., _, _] = RandomState::new().hash_one(()).to_le_bytes();
    let id = ErrorId(random);
    #[cfg(feature = "testing")]
    if super::causes::keep(&id.to_string(), cause) {
        tracing::error!("[{id}] {cause}");
        return id;
    }
    error(format_args!("[{id}] {cause}"));
    id
}

/// An error and its causes on one line. Some errors quote their cause, which is then not said again.
pub(crate) fn causes(error: &anyhow::Error) -> String {
    let mut line = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !line.ends_with(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    line
}
