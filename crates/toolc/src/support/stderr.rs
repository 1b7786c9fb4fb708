//! Standard error, which can never stop the server.
//!
//! A thread does the writing. A caller of [`write`] waits a moment for its line, so that none is lost
//! at exit. Once a write has stuck, no one waits, and lines past a backlog are dropped and counted.

use std::io::Write;
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use tracing::subscriber::NoSubscriber;

use super::lock;

const PATIENCE: Duration = Duration::from_millis(250);
const MOST_BACKLOG: usize = 256 << 10;

struct Backlog {
    text: String,
    lines_queued: u64,
    lines_written: u64,
    lines_dropped: u64,
    is_stuck: bool,
}

static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog {
    text: String::new(),
    lines_queued: 0,
    lines_written: 0,
    lines_dropped: 0,
    is_stuck: false,
});
static CHANGED: Condvar = Condvar::new();

pub(super) fn has_subscriber() -> bool {
    tracing::dispatcher::get_default(|dispatch| !dispatch.is::<NoSubscriber>())
}

pub(crate) fn write(line: &str) {
    await_writer(add(line, MOST_BACKLOG));
}

/// For a line with every call, which must not wait. Call [`flush`] before the exit.
#[cfg(feature = "telemetry")]
pub(crate) fn queue(line: &str) {
    drop(add(line, 32 * MOST_BACKLOG));
}

#[cfg(feature = "telemetry")]
pub(crate) fn flush() {
    await_writer(lock(&BACKLOG));
}

fn add(line: &str, most_backlog: usize) -> MutexGuard<'static, Backlog> {
    static WRITER: Once = Once::new();
    WRITER.call_once(|| {
        let _ = std::thread::Builder::new()
            .name("toolc-log".to_owned())
            .spawn(write_for_ever);
    });
    let mut backlog = lock(&BACKLOG);
    if backlog.text.len() > most_backlog {
        backlog.lines_dropped += 1;
        return backlog;
    }
    if backlog.text.is_empty() {
        CHANGED.notify_all();
    }
    backlog.text.push_str(line);
    backlog.lines_queued += 1;
    backlog
}

fn await_writer(backlog: MutexGuard<'_, Backlog>) {
    let own = backlog.lines_queued;
    let is_awaited = |backlog: &mut Backlog| !backlog.is_stuck && backlog.lines_written < own;
    let waited = CHANGED.wait_timeout_while(backlog, PATIENCE, is_awaited);
    let (mut backlog, wait) = waited.unwrap_or_else(PoisonError::into_inner);
    backlog.is_stuck |= wait.timed_out();
}

fn write_for_ever() {
    loop {
        let waited = CHANGED.wait_while(lock(&BACKLOG), |backlog| backlog.text.is_empty());
        let mut backlog = waited.unwrap_or_else(PoisonError::into_inner);
        let mut text = std::mem::take(&mut backlog.text);
        let dropped = std::mem::take(&mut backlog.lines_dropped);
        let last = backlog.lines_queued;
        drop(backlog);
        let loss = format_args!("dropped {dropped} log lines, because stderr was not read");
        if dropped > 0 && has_subscriber() {
            tracing::warn!("{loss}");
        } else if dropped > 0 {
            text += &format!("warning: {loss}\n");
        }
        let _ = std::io::stderr().write_all(text.as_bytes());
        let mut backlog = lock(&BACKLOG);
        backlog.lines_written = last;
        backlog.is_stuck &= !backlog.text.is_empty();
        CHANGED.notify_all();
    }
}
