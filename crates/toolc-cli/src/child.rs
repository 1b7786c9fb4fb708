//! Ending a server that the command started.

use std::process::Child;
use std::time::{Duration, Instant};

/// Gives the process time to exit by itself, and then kills it.
pub fn end(child: &mut Child, grace: Duration) {
    let deadline = Instant::now() + grace;
    while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = child.kill().and_then(|()| child.wait());
}
