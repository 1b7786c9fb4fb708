//! From a request to its method.

use super::client::{Client, VERSION_KEY, lacks};
use super::error::{Blame, METHOD_NOT_FOUND, RpcError};
use super::jsonrpc::Request;
use super::methods::{self, Eras, Method};
use super::peer::Peer;
use super::reply::{OwnedResponder, Responder};
use crate::json::Object;
use crate::support::future::BoxFuture;
use crate::{Context, Server};

/// How a request went.
pub(crate) enum Routed {
    /// Its reply has been appended.
    Done,
    /// The same, and this is the client from now on.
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

/// Gives the way to the client, if the transport has one. Most requests never ask.
pub(crate) type Connect<'a> = &'a mut dyn FnMut() -> Option<Peer>;

/// All that a method is given.
pub(super) struct Exchange<'a> {
    pub server: &'a Server,
    pub client: Client,
    pub request: &'a Request<'a>,
    pub cx: Context,
    pub connect: Connect<'a>,
    pub out: &'a mut String,
}

impl<'a> Exchange<'a> {
    #[inline]
    pub fn reply(&self) -> Responder<'a> {
        Responder {
            server: self.server,
            client: self.client,
            id: self.request.id.raw(),
        }
    }

    /// Answers at once, with a result of these members.
    pub fn answer(self, members: impl FnOnce(&mut Object<'_>)) -> Result<Routed, RpcError> {
        self.reply().write(self.out, members);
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
        let reply = Box::pin(work(self.reply().for_later()));
        Ok(Routed::Later(Pending {
            reply,
            context: self.cx,
            is_read_only,
        }))
    }
}

/// A request's method and client.
#[derive(Clone, Copy)]
pub(crate) struct Dispatch {
    pub method: &'static Method,
    pub client: Client,
}

impl Dispatch {
    /// `client` is what the transport knows, which the request's `_meta` overrides.
    #[inline]
    pub fn find(server: &Server, request: &Request<'_>, client: Client) -> Result<Self, RpcError> {
        let client = match request.meta {
            Some(meta) => client.described_by(meta)?,
            None if client.is_modern() => return Err(lacks(VERSION_KEY)),
            None => client,
        };
        match methods::named(server, request.method) {
            Some(method) if method.eras.has(client.version) => Ok(Self { method, client }),
            Some(Method {
                eras: Eras::Modern, ..
            }) => Err(lacks(VERSION_KEY)),
            _ => Err(no_such_method(request, client)),
        }
    }

    /// Runs the method, with a context of the request's own. A reply that is ready goes to `out`.
    #[inline]
    pub fn run(
        self,
        server: &Server,
        request: &Request<'_>,
        mut cx: Context,
        connect: Connect<'_>,
        out: &mut String,
    ) -> Result<Routed, RpcError> {
        cx.capabilities = self.client.capabilities;
        if let Some(meta) = request.meta {
            cx.set_meta(meta.raw());
        }
        (self.method.run)(Exchange {
            server,
            client: self.client,
            request,
            cx,
            connect,
            out,
        })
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
