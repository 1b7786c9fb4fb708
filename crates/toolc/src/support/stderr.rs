//! Standard error, which can never stop the server.
//!
//! A thread does the writing. A caller waits a moment for its line, so that none is lost at
//! exit. Once a write has stuck, no one waits, and lines past a backlog are dropped and counted.

use std::io::Write;
use std::sync::{Condvar, Mutex, Once, PoisonError};
use std::time::Duration;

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

pub(crate) fn write(line: &str) {
    static WRITER: Once = Once::new();
    WRITER.call_once(|| {
        let _ = std::thread::Builder::new()
            .name("toolc-log".to_owned())
            .spawn(write_for_ever);
    });
    let mut backlog = lock(&BACKLOG);
    if backlog.text.len() > MOST_BACKLOG {
        backlog.lines_dropped += 1;
        return;
    }
    backlog.text.push_str(line);
    backlog.lines_queued += 1;
    CHANGED.notify_all();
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
        if dropped > 0 {
            text += &format!("warning: dropped {dropped} log lines, because stderr was not read\n");
        }
        let _ = std::io::stderr().write_all(text.as_bytes());
        let mut backlog = lock(&BACKLOG);
        backlog.lines_written = last;
        backlog.is_stuck &= !backlog.text.is_empty();
        CHANGED.notify_all();
    }
}
