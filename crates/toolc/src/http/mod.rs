//! Streamable HTTP, on rmcp's service and axum. It keeps no state between requests.

mod gate;
mod handler;
mod options;

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::routing::{MethodRouter, any, get};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use gate::Gate;
pub use options::HttpOptions;

use crate::call::unless;
use crate::{Context, Server, log};

impl Server {
    /// The MCP endpoint, for your own axum router: `.route("/mcp", server.http_route(options))`.
    ///
    /// What your middleware puts in the request's extensions reaches [`Context::get`]. When
    /// you stop serving, await [`Server::drain`].
    pub fn http_route<S: Clone + Send + Sync + 'static>(&self, options: HttpOptions) -> MethodRouter<S> {
        let gate = Arc::new(Gate::new(self, options));
        any(move |request: axum::extract::Request| async move { gate.handle(request).await })
    }

    /// Serves `/mcp` and `/health` at `address`, such as `127.0.0.1:8080`, until SIGINT or SIGTERM.
    ///
    /// # Errors
    ///
    /// If the address cannot be bound, or is beyond loopback while `options` has neither a
    /// token nor [`HttpOptions::behind_proxy`].
    pub async fn serve_http(&self, address: &str, mut options: HttpOptions) -> io::Result<()> {
        let cannot_listen =
            |error: io::Error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"));
        let addresses: Vec<_> = tokio::net::lookup_host(address).await.map_err(cannot_listen)?.collect();
        if !options.is_guarded() && addresses.iter().any(|address| !address.ip().is_loopback()) {
            let advice = "set TOOLC_TOKEN, or pass --behind-proxy if something in front checks callers";
            return Err(cannot_listen(io::Error::other(format!(
                "it is beyond loopback and there is no token; {advice}"
            ))));
        }
        let stop_requested = crate::signal::stop_requested()?;
        let listener = TcpListener::bind(addresses.as_slice()).await.map_err(cannot_listen)?;
        let bound = listener.local_addr()?;
        if !bound.ip().is_unspecified() {
            options = options.allow_host(bound.to_string());
        }
        let router = Router::new().route("/mcp", self.http_route(options)).route("/health", get("ok\n"));
        log::info(format_args!("listening on http://{bound}/mcp"));

        let stopping = Context::new();
        let (listener, stop) = (listener.tap_io(|stream| drop(stream.set_nodelay(true))), stopping.clone());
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
            log::warning(format_args!("the grace period ended with work still in flight"));
        };
        unless(grace, finish).await.unwrap_or(Ok(()))
    }
}
