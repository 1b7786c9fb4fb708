//! What a method says to the client before its reply, and the answers that it waits for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::sync::{mpsc, oneshot};

use super::jsonrpc::{Key, Response};
use crate::json::{Object, escape_line_ends};
use crate::support::lock;
use crate::support::seal::random_id;

pub(crate) const GONE: &str = "The client left without an answer";
pub(crate) const STOPPED: &str = "The server stopped before an answer came";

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
    /// It waits, and stands for any that are the same.
    Hold,
    Send,
}

/// The server's requests that have no response yet.
pub(crate) struct Unanswered {
    /// By their owner and id. Once it is closed, this is the reason.
    waits: Mutex<Result<HashMap<String, Wait>, &'static str>>,
    /// How many there may be of other calls, before the oldest gives way to a new one.
    most: usize,
}

struct Wait {
    /// The owner and the id of the client's request.
    call: String,
    since: Instant,
    /// `None` once it has given way.
    waiter: Option<oneshot::Sender<Result<String, String>>>,
}

impl Wait {
    fn end(&mut self, result: Result<String, String>) {
        if let Some(waiter) = self.waiter.take() {
            let _ = waiter.send(result);
        }
    }
}

impl Unanswered {
    pub fn new(most: usize) -> Arc<Self> {
        Arc::new(Self {
            waits: Mutex::new(Ok(HashMap::new())),
            most,
        })
    }

    fn add(&self, key: String, new: Wait) -> Result<(), &'static str> {
        let mut waits = lock(&self.waits);
        let waits = waits.as_mut().map_err(|reason| *reason)?;
        let is_rival = |wait: &Wait| wait.waiter.is_some() && wait.call != new.call;
        if waits.len() >= self.most
            && waits.values().filter(|wait| is_rival(wait)).count() >= self.most
            && let Some(oldest) = waits
                .values_mut()
                .filter(|wait| is_rival(wait))
                .min_by_key(|wait| wait.since)
        {
            oldest.end(Err(format!(
                "No answer came before open questions reached the limit of {} (half of calls_in_flight)",
                self.most
            )));
        }
        waits.insert(key, new);
        Ok(())
    }

    /// Hands a response to its request, and says whether `owner` has such a request.
    pub fn deliver(&self, owner: &str, response: &Response<'_>) -> bool {
        let id = response.id.and_then(|id| id.as_str());
        let Some(mut wait) = id.and_then(|id| self.take(&format!("{owner}{id}"))) else {
            return false;
        };
        let result = response.result.map(|result| result.raw().to_owned());
        wait.end(result.ok_or_else(|| "The client answered with an error".to_owned()));
        true
    }

    /// Ends every wait, now and from now on.
    pub fn close(&self, reason: &'static str) {
        let open = std::mem::replace(&mut *lock(&self.waits), Err(reason));
        for mut wait in open.into_iter().flat_map(HashMap::into_values) {
            wait.end(Err(reason.to_owned()));
        }
    }

    fn take(&self, key: &str) -> Option<Wait> {
        lock(&self.waits).as_mut().ok()?.remove(key)
    }
}

/// The client of one request. Its transport holds the other end of the channel.
#[derive(Clone)]
pub(crate) struct Peer {
    pub request: Key,
    pub sender: mpsc::Sender<Outgoing>,
    pub unanswered: Arc<Unanswered>,
    /// Tells this client from the others that share `unanswered`.
    pub owner: String,
}

impl Peer {
    /// Notifications are advisory, so they are dropped when they back up.
    pub fn notify(&self, method: &str, params: impl FnOnce(&mut Object<'_>)) {
        if let Ok(room) = self.sender.try_reserve() {
            room.send(self.outgoing(message(None, method, &Object::text(params)), IfBehind::Drop));
        }
    }

    /// Waits for room, for a sender that can bound its own backlog.
    pub async fn notify_in_turn(&self, method: &str, params: &str) {
        let notice = self.outgoing(message(None, method, params), IfBehind::Hold);
        let _ = self.sender.send(notice).await;
    }

    /// The client's result as JSON text, or why there is none. Dropping this withdraws the request.
    pub async fn request(&self, method: &str, params: &str) -> Result<String, String> {
        struct Withdraw<'a>(&'a Peer, &'a str);

        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                let Self(peer, id) = *self;
                if peer
                    .unanswered
                    .take(&format!("{}{id}", peer.owner))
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
        let wait = Wait {
            call: format!("{}{}", self.owner, self.request),
            since: Instant::now(),
            waiter: Some(waiter),
        };
        self.unanswered.add(format!("{}{id}", self.owner), wait)?;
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
