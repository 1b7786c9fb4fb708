//! A connection within the process: messages in, and messages out, with no bytes in between.

use std::future::poll_fn;
use std::task::Poll;

use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::session::{Recipient, Session};
use crate::protocol::error::RpcError;
use crate::protocol::id_scanner::IdScanner;
use crate::protocol::jsonrpc::Unreadable;
use crate::{Context, Limits, Server};

/// Serves one client on a task. Dropping it cancels the calls in flight; writes still run to their end.
pub struct Local {
    inbox: mpsc::UnboundedSender<(String, Recipient)>,
    _task: JoinSet<()>,
}

impl Local {
    /// Every call gets the values of `cx`. `unprompted` gets each message that is not a reply.
    pub fn new(
        server: &Server,
        cx: &Context,
        unprompted: impl FnMut(&str) + Send + 'static,
    ) -> Self {
        let (inbox, messages) = mpsc::unbounded_channel();
        let mut task = JoinSet::new();
        let mut session = Session::new(server, cx.clone());
        session.outbox.listener = Some(Box::new(unprompted));
        task.spawn(serve(session, *server.get_limits(), cx.clone(), messages));
        Self { inbox, _task: task }
    }

    /// Sends a message. `reply` gets its reply, or `None` if it is no request.
    ///
    /// A request that is cancelled is answered at once, with error -32800.
    pub fn send(&self, message: String, reply: impl FnOnce(Option<&str>) + Send + 'static) {
        // The task ends only with the runtime, and then no one is left to hear.
        let _ = self.inbox.send((message, Box::new(reply)));
    }
}

async fn serve(
    mut session: Session,
    limits: Limits,
    host: Context,
    mut messages: mpsc::UnboundedReceiver<(String, Recipient)>,
) {
    poll_fn(|cx| {
        loop {
            session.advance(cx);
            match messages.poll_recv(cx) {
                Poll::Ready(Some((message, recipient))) => {
                    // Calls that find no room are refused: the message is in memory already,
                    // so reading cannot be put off.
                    session.is_shedding = true;
                    session.receive(admissible(&message, &limits, &host), Some(recipient));
                }
                Poll::Ready(None) => return Poll::Ready(()),

                Poll::Pending => return Poll::Pending,
            }
        }
    })
    .await;
}

fn admissible<'a>(
    message: &'a str,
    limits: &Limits,
    host: &Context,
) -> Result<&'a [u8], Unreadable> {
    let error = if message.len() > limits.message_size {
        RpcError::too_large(limits)
    } else if host.is_cancelled() {
        RpcError::internal("The server has stopped")
    } else {
        return Ok(message.as_bytes());
    };
    let mut scanner = IdScanner::default();
    scanner.feed(message.as_bytes());
    Err(Unreadable::new(scanner.id(), error))
}
