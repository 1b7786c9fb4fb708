//! What a method says to the client before its reply.

use tokio::sync::mpsc;

use super::jsonrpc::Key;
use crate::json::{Object, escape_line_ends};

/// A message for the client, and the request that it belongs to.
pub(crate) struct Outgoing {
    pub request: Key,
    pub text: String,
}

/// The client of one request. Its transport holds the other end of the channel.
#[derive(Clone)]
pub(crate) struct Peer {
    request: Key,
    sender: mpsc::Sender<Outgoing>,
}

impl Peer {
    pub fn new(request: Key, sender: mpsc::Sender<Outgoing>) -> Self {
        Self { request, sender }
    }

    /// Notifications are advisory, so they are dropped when they back up.
    pub fn notify(&self, method: &str, params: impl FnOnce(&mut Object<'_>)) {
        if let Ok(room) = self.sender.try_reserve() {
            room.send(self.message(method, params));
        }
    }

    fn message(&self, method: &str, params: impl FnOnce(&mut Object<'_>)) -> Outgoing {
        let mut text = Object::text(|message| {
            message.string("jsonrpc", "2.0");
            message.string("method", method);
            message.object("params", params);
        });
        escape_line_ends(&mut text, 0);
        Outgoing {
            request: self.request.clone(),
            text,
        }
    }
}
