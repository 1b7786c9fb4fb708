//! From a request to its method.

use super::client::{Client, VERSION_KEY, lacks};
use super::error::RpcError;
use super::exchange::{Eras, Exchange, Link, Method, Routed, no_such_method};
use super::jsonrpc::Request;
use super::methods;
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
        (method.run)(Exchange {
            server,
            client,
            method: method.name,
            request,
            cx,
            link,
            out,
        })
    }
}
