//! What a method is, what it is given, and how it answers.

use super::client::Client;
use super::error::{Blame, METHOD_NOT_FOUND, RpcError};
use super::jsonrpc::Request;
use super::peer::Peer;
use super::responder::{OwnedResponder, Responder};
use super::watchlist::Watchlist;
use crate::json::Object;
use crate::record::Recording;
use crate::support::future::BoxFuture;
use crate::version::Version;
use crate::{Context, Server};

pub(crate) struct Method {
    pub name: &'static str,
    pub(super) eras: Eras,
    /// Whether it may run a handler or use the store, and so counts as a call in flight.
    pub takes_a_slot: bool,
    /// The parameter that says what it acts on, which HTTP repeats in a header.
    pub named_by: Option<&'static str>,
    /// Whether it names a tool, a resource or a prompt, so that each request has a record. Others have one only for an error.
    pub(super) is_recorded: bool,
    pub(super) run: Run,
}

pub(super) type Run = fn(Exchange<'_>) -> Result<Routed, RpcError>;

/// The revisions that have a method. Modern is 2026-07-28, and legacy is all before it.
#[derive(Clone, Copy)]
pub(super) enum Eras {
    Legacy,
    Modern,
    /// As `Modern`, but an earlier client may mean another method by the name.
    ModernExtension,
    Both,
}

impl Eras {
    pub fn has(self, version: Version) -> bool {
        match self {
            Self::Legacy => !version.is_modern(),
            Self::Modern | Self::ModernExtension => version.is_modern(),
            Self::Both => true,
        }
    }
}

impl Method {
    pub(super) const fn new(name: &'static str, eras: Eras, run: Run) -> Self {
        Self {
            name,
            eras,
            takes_a_slot: false,
            named_by: None,
            is_recorded: false,
            run,
        }
    }

    pub(super) const fn taking_a_slot(self) -> Self {
        Self {
            takes_a_slot: true,
            ..self
        }
    }

    pub(super) const fn recorded(self) -> Self {
        Self {
            is_recorded: true,
            ..self
        }
    }

    /// A method that acts on what this parameter names. It takes a slot.
    pub(super) const fn acting_on(self, parameter: &'static str) -> Self {
        Self {
            named_by: Some(parameter),
            ..self.taking_a_slot()
        }
    }
}

/// How a request went.
pub(crate) enum Routed {
    /// Its reply has been appended.
    Done,
    /// Its reply has been appended, and the transport must remember this of the client.
    Agreed(Client),
    Later(Pending),
}

/// A request that has to wait.
pub(crate) struct Pending {
    /// This must be spawned, so that no transport can drop a write halfway.
    pub reply: BoxFuture<Result<String, RpcError>>,
    /// Cancelling this cancels the request.
    pub context: Context,
    /// Whether its only effect is its reply.
    pub is_read_only: bool,
}

/// What a transport has of a request, beside its message.
pub(crate) struct Link<'a> {
    /// Gives the way to send the client messages before the reply, if there is one.
    pub peer: &'a mut dyn FnMut() -> Option<Peer>,
    /// What the client's session has subscribed to, if it has a session.
    pub watchlist: Option<&'a Watchlist>,
    pub recording: &'a Recording,
}

/// All that a method is given.
pub(super) struct Exchange<'a> {
    pub server: &'a Server,
    pub client: Client,
    pub method: &'static str,
    pub request: &'a Request<'a>,
    pub cx: Context,
    pub link: Link<'a>,
    pub out: &'a mut String,
}

impl<'a> Exchange<'a> {
    #[inline]
    pub fn responder(&self) -> Responder<'a> {
        Responder {
            server: self.server,
            client: self.client,
            id: self.request.id.raw(),
        }
    }

    /// Answers at once, with a result of these members.
    pub fn answer(self, members: impl FnOnce(&mut Object<'_>)) -> Result<Routed, RpcError> {
        self.responder().write(self.out, members);
        Ok(Routed::Done)
    }

    /// Answers with the reply that `work` gives, on a task.
    pub fn answer_later<F>(
        self,
        is_read_only: bool,
        work: impl FnOnce(OwnedResponder) -> F,
    ) -> Result<Routed, RpcError>
    where
        F: Future<Output = Result<String, RpcError>> + Send + 'static,
    {
        let reply = Box::pin(work(self.responder().for_later()));
        Ok(Routed::Later(Pending {
            reply,
            context: self.cx,
            is_read_only,
        }))
    }
}

pub(super) fn no_such_method(request: &Request<'_>, client: Client) -> RpcError {
    let message = format!("Method not found: {}", request.method.excerpt());
    let blame = if client.is_modern() {
        Blame::NoMethod
    } else {
        Blame::Answer
    };
    RpcError::new(METHOD_NOT_FOUND, message).blaming(blame)
}
