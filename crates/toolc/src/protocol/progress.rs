//! Passes a handler's progress to the client.
//!
//! A report that arrives together with its result makes the TypeScript client raise an error. So
//! each is held for a moment, and one that is still unsent when the result is ready is dropped.

use std::time::Duration;

use tokio::sync::mpsc;

use super::peer::Peer;
use crate::json::Node;
use crate::json::kinds::{INTEGER, STRING};
use crate::support::future::{BoxFuture, run_until};
use crate::{Context, Progress};

const HOLD: Duration = Duration::from_millis(1);
const MOST_HELD: usize = 256;

pub(super) struct Reports {
    token: Box<str>,
    held: mpsc::Receiver<Progress>,
}

impl Reports {
    /// Takes the progress of `cx`, if the request's `_meta` asks for it.
    pub fn asked_by(meta: Node<'_>, cx: &mut Context) -> Option<Self> {
        let token = meta
            .get("progressToken")
            .filter(|token| token.is(STRING | INTEGER))?;
        let (sender, held) = mpsc::channel(MOST_HELD);
        cx.set_progress(move |report| {
            let _ = sender.try_send(report);
        });
        Some(Self {
            token: token.raw().into(),
            held,
        })
    }

    /// Sends the reports until `work` ends.
    pub fn during<T: Send + 'static>(self, work: BoxFuture<T>, peer: Peer) -> BoxFuture<T> {
        Box::pin(async move {
            let mut work = work;
            match run_until(self.send_all(peer), &mut work).await {
                Some(output) => output,
                None => work.await,
            }
        })
    }

    async fn send_all(mut self, peer: Peer) {
        let mut reports = Vec::new();
        while self.held.recv_many(&mut reports, MOST_HELD).await > 0 {
            tokio::time::sleep(HOLD).await;
            for report in reports.drain(..) {
                peer.notify("notifications/progress", |params| {
                    params.json("progressToken", &self.token);
                    params.float("progress", report.done);
                    params.float("total", report.total.unwrap_or(f64::NAN));
                    params.optional("message", report.message.as_deref());
                });
            }
        }
    }
}
