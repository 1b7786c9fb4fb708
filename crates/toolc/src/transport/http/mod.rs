//! Streamable HTTP, on rmcp's service and axum. It keeps no state between requests.

mod envelope;
mod gate;
mod handler;
mod intake;
mod options;

use std::io;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

pub use gate::HttpService;
pub use options::HttpOptions;

use crate::protocol::jsonrpc::RpcError;
use crate::support::future::run_until;
use crate::support::log;
use crate::{Context, Server};

/// A request that rmcp does not get to see: the status, and the JSON-RPC error for the body.
struct Rejection(StatusCode, RpcError);

impl Rejection {
    fn new(status: StatusCode, problem: impl Into<String>) -> Self {
        Self(status, RpcError::invalid(None, problem))
    }
}

impl Server {
    /// The MCP endpoint, for your own axum router: `.route_service("/mcp", server.http_service(options))`.
    ///
    /// What your middleware puts in the request's extensions reaches [`Context::get`]. When
    /// you stop serving, await [`Server::drain`].
    pub fn http_service(&self, options: HttpOptions) -> HttpService {
        HttpService::new(self, options)
    }

    /// Serves `/mcp` and `/health` at `address`, such as `127.0.0.1:8080`, until SIGINT or SIGTERM.
    ///
    /// # Errors
    ///
    /// If the address cannot be bound, or is beyond loopback while `options` has neither a
    /// token nor [`HttpOptions::behind_proxy`].
    pub async fn serve_http(&self, address: &str, mut options: HttpOptions) -> io::Result<()> {
        let cannot_listen = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        };
        let addresses: Vec<_> = tokio::net::lookup_host(address)
            .await
            .map_err(cannot_listen)?
            .collect();
        if !options.is_guarded() && addresses.iter().any(|address| !address.ip().is_loopback()) {
            let advice =
                "set TOOLC_TOKEN, or pass --behind-proxy if something in front checks callers";
            return Err(cannot_listen(io::Error::other(format!(
                "it is beyond loopback and there is no token; {advice}"
            ))));
        }
        let stop_requested = crate::transport::signal::stop_requested()?;
        let listener = TcpListener::bind(addresses.as_slice())
            .await
            .map_err(cannot_listen)?;
        let bound = listener.local_addr()?;
        if !bound.ip().is_unspecified() {
            options = options.allow_host(bound.to_string());
        }
        let router = Router::new()
            .route_service("/mcp", self.http_service(options))
            .route("/health", get("ok\n"));
        log::info(format_args!("listening on http://{bound}/mcp"));

        let stopping = Context::new();
        let (listener, stop) = (
            listener.tap_io(|stream| drop(stream.set_nodelay(true))),
            stopping.clone(),
        );
        let serving = axum::serve(listener, router).with_graceful_shutdown(async move {
            stop_requested.await;
            stop.cancel();
        });
        let finish = async {
            serving.await?;
            self.0.running.idle().await;
            Ok(())
        };
        let grace = async {
            stopping.cancelled().await;
            tokio::time::sleep(self.0.limits.grace).await;
            log::grace_ended();
        };
        run_until(grace, finish).await.unwrap_or(Ok(()))
    }
}
