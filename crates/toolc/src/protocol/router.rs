//! From a request to its method.

use super::client::{Client, VERSION_KEY, lacks};
use super::error::RpcError;
use super::exchange::{Eras, Exchange, Link, Method, Routed, no_such_method};
use super::jsonrpc::Request;
use super::methods;
use crate::json::Node;
use crate::record::{Note, Recording};
use crate::{Context, Server};

/// A request's method and client. A transport decides between `find` and `run` whether there is room.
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
    pub fn run<'a>(
        self,
        server: &'a Server,
        request: &'a Request<'a>,
        mut cx: Context,
        link: Link<'a>,
        out: &'a mut String,
    ) -> Result<Routed, RpcError> {
        cx.capabilities = self.client.capabilities;
        if let Some(meta) = request.meta {
            cx.set_meta(meta.raw());
        }
        let Self { method, client } = self;
        let recording = link.recording;
        let mut routed = (method.run)(Exchange {
            server,
            client,
            method: method.name,
            request,
            cx,
            link,
            out,
        });
        if recording.is_on() {
            end_record(recording, &mut routed);
        }
        routed
    }
}

/// Begins what the record says of a request. A transport does this first, so that any refusal has the method and the name.
#[inline]
pub(crate) fn note_request(recording: &Recording, server: &Server, request: &Request<'_>) {
    if recording.is_on()
        && let Some(method) = methods::named(server, request.method)
    {
        // Only a recorded method's name is noted: a task's id gives access to its result, so it must never be logged.
        let name = request
            .param(method.named_by.unwrap_or("uri"))
            .filter(|_| method.is_recorded);
        let name = name.and_then(Node::as_str);
        recording.note(|| Note::Request {
            method: method.name,
            is_recorded: method.is_recorded,
            name: name.as_deref(),
            meta: request.meta,
        });
    }
}

/// Ends the record with the reply, unless a call has ended it with its outcome. An error that is
/// ready now goes back to the transport, which records it with its own.
fn end_record(recording: &Recording, routed: &mut Result<Routed, RpcError>) {
    match routed {
        Ok(Routed::Later(pending)) => {
            let recording = recording.clone();
            let reply = std::mem::replace(&mut pending.reply, Box::pin(std::future::pending()));
            pending.reply = Box::pin(async move {
                reply
                    .await
                    .inspect(|_| recording.note(|| Note::Answered))
                    .inspect_err(|error| recording.refuse(error))
            });
        }
        Ok(_) => recording.note(|| Note::Answered),
        Err(_) => {}
    }
}
