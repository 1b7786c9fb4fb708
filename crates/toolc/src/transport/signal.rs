//! The request to stop, from the operating system.

use std::future::poll_fn;
use std::io;
use std::pin::pin;

use crate::Context;
use crate::support::future::{boxed, run_until};

/// Runs `work`, and cancels `stop` at the first signal. A Ctrl-C after that does not wait for `work`.
pub(crate) async fn stopping_at_signals<T>(
    stop: &Context,
    work: impl Future<Output = io::Result<T>>,
) -> io::Result<T> {
    let mut signals = system::Signals::capture()?;
    let stop = stop.clone();
    // On a task of its own, so that a busy server does not poll for signals with every request.
    let mut watcher = tokio::task::JoinSet::new();
    watcher.spawn(boxed(async move {
        poll_fn(|cx| signals.poll_any(cx)).await;
        stop.cancel();
        poll_fn(|cx| signals.interrupt.poll_recv(cx)).await;
    }));
    let interrupted_again = async {
        watcher.join_next().await;
    };
    run_until(interrupted_again, pin!(work))
        .await
        .unwrap_or_else(|| {
            let problem = "interrupted again, so the outcome of calls in flight is unknown";
            Err(io::Error::new(io::ErrorKind::Interrupted, problem))
        })
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::task::{Context, Poll};

    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub struct Signals {
        pub interrupt: Signal,
        others: Vec<Signal>,
    }

    impl Signals {
        pub fn capture() -> io::Result<Self> {
            let mut others = vec![signal(SignalKind::terminate())?];
            if !ignores_hangup() {
                others.push(signal(SignalKind::hangup())?);
            }
            Ok(Self {
                interrupt: signal(SignalKind::interrupt())?,
                others,
            })
        }

        pub fn poll_any(&mut self, cx: &mut Context<'_>) -> Poll<()> {
            let mut all = self.others.iter_mut().chain([&mut self.interrupt]);
            if all.any(|signal| signal.poll_recv(cx).is_ready()) {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        }
    }

    /// Capturing SIGHUP would undo `nohup`. Where Linux's `/proc` cannot tell, it is left alone.
    fn ignores_hangup() -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let lowest = mask.and_then(|mask| mask.chars().next_back()?.to_digit(16));
        lowest.is_none_or(|bits| bits & 1 == 1)
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::task::{Context, Poll};

    use tokio::signal::windows::{CtrlC, ctrl_c};

    pub struct Signals {
        pub interrupt: CtrlC,
    }

    impl Signals {
        pub fn capture() -> io::Result<Self> {
            Ok(Self {
                interrupt: ctrl_c()?,
            })
        }

        pub fn poll_any(&mut self, cx: &mut Context<'_>) -> Poll<()> {
            self.interrupt.poll_recv(cx).map(|_| ())
        }
    }
}
