//! What a method says to the client before its reply, and the answers that it waits for.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::jsonrpc::Key;
use crate::json::{Object, escape_line_ends};
use crate::questions::answerer::Answerer;
use crate::questions::unanswered::{GONE, Unanswered, Wait};
use crate::support::seal::random_id;
use crate::support::shares::Owner;
use crate::{Question, QuestionKind};

/// A message for the client, and the request that it belongs to.
pub(crate) struct Outgoing {
    pub request: Key,
    pub text: String,
    pub if_behind: IfBehind,
}

/// What becomes of a message when the client is behind with its reading.
#[derive(Clone, Copy)]
pub(crate) enum IfBehind {
    Drop,
    /// The message is kept for later, and an equal message that follows is dropped.
    Hold,
    Send,
}

/// The client of one request. Its transport holds the other end of the channel.
#[derive(Clone)]
pub(crate) struct Peer {
    pub request: Key,
    pub sender: mpsc::Sender<Outgoing>,
    pub unanswered: Arc<Unanswered>,
    /// Tells this client from the others that share `unanswered`.
    pub session: String,
    pub caller: Owner,
}

impl Peer {
    /// Notifications are advisory, so they are dropped when they back up.
    pub fn notify(&self, method: &str, params: impl FnOnce(&mut Object<'_>)) {
        if let Ok(room) = self.sender.try_reserve() {
            room.send(self.outgoing(message(None, method, &Object::text(params)), IfBehind::Drop));
        }
    }

    /// Sends a notification, and waits for room in place of dropping it. The sender must bound its own backlog.
    pub async fn notify_in_turn(&self, method: &str, params: &str) {
        let notice = self.outgoing(message(None, method, params), IfBehind::Hold);
        let _ = self.sender.send(notice).await;
    }

    /// Before 2026-07-28, a question is a request of the server's, while the call waits.
    pub fn into_answerer(self) -> Answerer {
        Answerer(Arc::new(move |question: Question| {
            let peer = self.clone();
            Box::pin(async move {
                let mut params = question.params;
                if question.kind == QuestionKind::Url {
                    let id = random_id().unwrap_or_default();
                    Object::extend(&mut params, |more| more.string("elicitationId", &id));
                }
                peer.request(question.kind.method(), &params).await
            })
        }))
    }

    /// The client's result as JSON text, or why there is none. Dropping this withdraws the request.
    async fn request(&self, method: &str, params: &str) -> Result<String, String> {
        struct Withdraw<'a>(&'a Peer, &'a str);

        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                let Self(peer, id) = *self;
                if peer
                    .unanswered
                    .take(&format!("{}{id}", peer.session))
                    .is_some()
                {
                    peer.notify("notifications/cancelled", |params| {
                        params.string("requestId", id)
                    });
                }
            }
        }

        let id = random_id().ok_or(GONE)?;
        let (waiter, answer) = oneshot::channel();
        let wait = Wait::new(
            format!("{}{}", self.session, self.request),
            self.caller,
            waiter,
        );
        self.unanswered.add(format!("{}{id}", self.session), wait)?;
        let _withdraw = Withdraw(self, &id);
        self.sender
            .send(self.outgoing(message(Some(&id), method, params), IfBehind::Send))
            .await
            .map_err(|_| GONE)?;
        answer.await.map_err(|_| GONE)?
    }

    fn outgoing(&self, text: String, if_behind: IfBehind) -> Outgoing {
        Outgoing {
            request: self.request.clone(),
            text,
            if_behind,
        }
    }
}

/// A request, or with no id a notification. `params` is JSON text.
pub(crate) fn message(id: Option<&str>, method: &str, params: &str) -> String {
    let mut text = Object::text(|message| {
        message.string("jsonrpc", "2.0");
        message.optional("id", id);
        message.string("method", method);
        message.json("params", params);
    });
    escape_line_ends(&mut text, 0);
    text
}
