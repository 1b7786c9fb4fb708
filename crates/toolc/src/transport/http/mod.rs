//! Streamable HTTP.
//!
//! A request meets its checks from the cheapest up: the token, `Host` and `Origin`, then the
//! other headers, then its body, and only then a slot, if it is a call. So a request that will be
//! refused reserves nothing, and one that is no call waits for nothing. The status line is held
//! back until the first message exists, because no status can follow an open stream.

mod auth;
mod budget;
mod endpoint;
mod events;
mod handle;
mod headers;
mod listen;
mod metadata;
mod mirror;
#[cfg(feature = "oauth")]
mod oauth;
mod options;
mod origin;
mod post;
mod response;
mod service;
mod session;
mod upload;

use std::io;

pub use auth::Verifier;
#[cfg(feature = "oauth")]
pub use oauth::OAuth;
pub use options::HttpOptions;
pub use service::HttpService;

use super::signal::stopping_at_signals;
use crate::{Context, Server};
use listen::Listener;

/// Refuses an upstream, a store or an issuer that can never work. One that is only unreachable is logged.
async fn check_services(server: &Server, _options: &HttpOptions) -> io::Result<()> {
    super::check_services(server).await?;
    #[cfg(feature = "oauth")]
    if let Some(oauth) = &*_options.oauth {
        oauth.check().await?;
    }
    Ok(())
}

impl Server {
    /// The MCP endpoint, for your own axum router: `.route_service("/mcp", server.http_service(options))`.
    ///
    /// What your middleware puts in the request's extensions reaches [`Context::get`]. When
    /// you are to stop, await [`Server::drain`], which also ends the open subscriptions.
    pub fn http_service(&self, options: HttpOptions) -> HttpService {
        HttpService::new(self, options)
    }

    /// Serves `/mcp` and `/health` at `address`, such as `127.0.0.1:8080`, until a signal.
    ///
    /// SIGINT, SIGTERM and SIGHUP stay captured afterwards. A program that goes on should use
    /// [`Server::serve_http_until`].
    ///
    /// # Errors
    ///
    /// If `options` are invalid, or the address cannot be bound, or is beyond loopback while
    /// `options` neither check tokens nor have [`HttpOptions::behind_proxy`]. Also if a tool has
    /// `scopes` and nothing says who is calling, and as for [`HttpService::check`].
    pub async fn serve_http(&self, address: &str, options: HttpOptions) -> io::Result<()> {
        let listener = Listener::bind(self, address, options).await?;
        let stop = Context::new();
        stopping_at_signals(&stop, listener.serve(&stop)).await
    }

    /// [`Server::serve_http`], until `stop` ends. It captures no signal.
    ///
    /// # Errors
    ///
    /// As for [`Server::serve_http`].
    pub async fn serve_http_until(
        &self,
        address: &str,
        options: HttpOptions,
        stop: impl Future<Output = ()>,
    ) -> io::Result<()> {
        let listener = Listener::bind(self, address, options).await?;
        let stopping = Context::new();
        stopping.cancel_at(stop, listener.serve(&stopping)).await
    }
}
