//! How far a call has come.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::mpsc;

use crate::support::future::run_until;

/// A report that arrives together with its result makes the TypeScript client raise an error. So
/// each is held this long, and one that is still unsent when the result is ready is dropped.
const HOLD: Duration = Duration::from_millis(1);
const MOST_HELD: usize = 256;

/// A progress report: `Progress::new(3.0).of(10.0).message("Indexing")`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// How much is done.
    pub done: f64,
    /// How much there is in all, if that is known.
    pub total: Option<f64>,
    /// What is going on.
    pub message: Option<String>,
}

impl Progress {
    /// A report that this much is done.
    pub fn new(done: f64) -> Self {
        Self {
            done,
            total: None,
            message: None,
        }
    }

    /// Sets the total.
    #[must_use]
    pub fn of(self, total: f64) -> Self {
        Self {
            total: total.is_finite().then_some(total),
            ..self
        }
    }

    /// Sets the message.
    #[must_use]
    pub fn message(self, message: impl Into<String>) -> Self {
        Self {
            message: Some(message.into()),
            ..self
        }
    }
}

/// The reports of one call, on their way to its client.
pub(crate) struct ProgressQueue(mpsc::Receiver<Progress>);

impl ProgressQueue {
    /// A queue, and the function that fills it.
    pub fn new() -> (Self, impl Fn(Progress) + Send + Sync + 'static) {
        let (sender, held) = mpsc::channel(MOST_HELD);
        (Self(held), move |report| drop(sender.try_send(report)))
    }

    /// Sends the reports until `work` ends.
    pub async fn send_during<T, F: Future>(
        mut self,
        work: impl Future<Output = T>,
        send: impl Fn(Progress) -> F,
    ) -> T {
        let send_all = async move {
            let mut reports = Vec::new();
            while self.0.recv_many(&mut reports, MOST_HELD).await > 0 {
                tokio::time::sleep(HOLD).await;
                for report in reports.drain(..) {
                    send(report).await;
                }
            }
        };
        let mut work = pin!(work);
        match run_until(send_all, &mut work).await {
            Some(output) => output,
            None => work.await,
        }
    }
}
