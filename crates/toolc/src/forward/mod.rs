//! Tools that call an HTTP API.
//!
//! A route is a static table, and one forwarder runs them all. It builds the request from
//! arguments that have passed the checks, before any confirmation, and sends it after.

mod body;
mod capacity;
mod connection;
mod credentials;
mod decode;
mod effect;
mod environment;
mod failure;
mod handle;
mod outbound;
mod paging;
mod reply;
mod request;
mod result;
mod secrets;
mod send;
mod style;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod tables;
mod token;

use std::io;
use std::sync::Arc;

pub use credentials::Credentials;
pub use handle::{Upstream, UpstreamRequest, upstream};
pub use reply::UpstreamReply;

use crate::json::Node;
use crate::tool::dispatch::{Handlers, Job, Started, with_built_in};
use crate::{Context, Server, ToolSet};
use connection::ApiClient;
use paging::PageRequest;
use request::ApiRequest;
use tables::Route;

impl Server {
    /// Sends every forwarded call to this base URL, as `--upstream` does.
    #[must_use]
    pub fn upstream_url(self, url: impl Into<String>) -> Self {
        self.change(|inner| {
            inner.upstream.url = Some(url.into());
            inner.upstream.connections = Arc::default();
        })
    }

    /// Reads the variables that `upstream` names, and checks its URL. It sends nothing.
    ///
    /// Serving stdio or HTTP does this first, and so does an agent.
    ///
    /// # Errors
    ///
    /// If a variable is not set, the URL or a header is not valid, or `https` finds no root certificates.
    pub fn check_upstream(&self) -> io::Result<()> {
        let linked = self.registry().all().filter_map(|item| item.spec.upstream);
        for spec in linked.filter_map(|spec| spec.downcast_ref()) {
            ApiClient::of(self, spec)
                .map_err(|problem| io::Error::new(io::ErrorKind::InvalidInput, problem))?;
        }
        Ok(())
    }
}

/// Whether no request to this tool's API can be sent without a caller.
#[cfg(feature = "http")]
pub(crate) fn needs_caller(tool: &crate::tool::spec::ToolSpec) -> bool {
    use tables::{Api, Grant, Term};
    let api = tool.upstream.and_then(|api| api.downcast_ref::<Api>());
    api.is_some_and(|api| {
        let mut terms = api
            .headers
            .iter()
            .chain(api.query)
            .flat_map(|(_, value)| *value);
        !matches!(api.grant, Grant::ClientCredentials)
            || terms.any(|term| matches!(term, Term::Caller(_, false)))
    })
}

struct Forwarder(&'static [&'static Route]);

impl Handlers for Forwarder {
    fn start(&self, index: usize, arguments: Node<'_>, cx: Context) -> Started {
        let route = self.0[index];
        let (page, request) = match route.paging {
            Some(paging) => PageRequest::new(route, paging, arguments)
                .map(|(page, request)| (Some(page), request))?,
            None => (None, ApiRequest::from_route(route, arguments)?),
        };
        Ok(Job::Async(Box::pin(async move {
            let reply = send::send(route.upstream, request, &cx).await?;
            reply.into_result(route, page.as_ref(), &cx)
        })))
    }
}

/// Adds forwarded tools to those that have handlers.
#[doc(hidden)]
pub fn with_routes(tools: ToolSet, routes: &'static [&'static Route]) -> ToolSet {
    let specs = Vec::from_iter(routes.iter().map(|route| route.tool));
    with_built_in(tools, &specs, Forwarder(routes))
}
