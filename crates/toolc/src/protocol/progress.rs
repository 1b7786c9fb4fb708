//! Passes a handler's progress and log messages to the client, as notifications.

use super::exchange::Exchange;
use super::peer::Peer;
use crate::Context;
use crate::handler::progress::ProgressQueue;
use crate::json::Node;
use crate::json::kinds::{INTEGER, STRING};
use crate::support::future::BoxFuture;

pub(super) struct Reports {
    token: Box<str>,
    queue: ProgressQueue,
}

impl Reports {
    /// Takes the progress of `cx`, if the request's `_meta` asks for it.
    pub fn asked_by(meta: Node<'_>, cx: &mut Context) -> Option<Self> {
        let token = meta
            .get("progressToken")
            .filter(|token| token.is(STRING | INTEGER))?;
        Some(Self {
            token: token.raw().into(),
            queue: cx.queue_progress(),
        })
    }

    /// Sends the reports until `work` ends.
    pub fn during<T: Send + 'static>(self, work: BoxFuture<T>, peer: Peer) -> BoxFuture<T> {
        let Self { token, queue } = self;
        Box::pin(queue.send_during(work, move |report| {
            peer.notify("notifications/progress", |params| {
                params.json("progressToken", &token);
                params.float("progress", report.done);
                params.float("total", report.total.unwrap_or(f64::NAN));
                params.optional("message", report.message.as_deref());
            });
            std::future::ready(())
        }))
    }
}

/// The code that a server with `logging: true` links. The function says whether the client wants log messages.
pub(crate) struct Logging(pub(super) fn(&mut Exchange<'_>, &mut Context) -> bool);

pub(crate) static LOGGING: Logging = Logging(forward_logs);

fn forward_logs(exchange: &mut Exchange<'_>, cx: &mut Context) -> bool {
    let Some(least) = exchange.client.log_level else {
        return false;
    };
    let Some(peer) = (exchange.link.peer)() else {
        return false;
    };
    *cx = cx.clone().on_log(move |level, data| {
        if level >= least {
            peer.notify("notifications/message", |params| {
                params.string("level", level.as_str());
                params.json("data", &data.to_string());
            });
        }
    });
    true
}
