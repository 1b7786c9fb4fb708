//! The endpoint as a tower service.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use axum_core::response::Response;
use bytes::Bytes;
use http::Request;
use tokio::time::timeout;

use super::HttpOptions;
use super::endpoint::Endpoint;
use crate::Server;
use crate::support::log;

/// A server's MCP endpoint, as a tower service for any request body. See [`Server::http_service`].
#[derive(Clone)]
#[non_exhaustive]
pub struct HttpService(Arc<Endpoint>);

impl HttpService {
    pub(super) fn new(server: &Server, options: HttpOptions) -> Self {
        if let Err(problem) = options.check() {
            log::error(format_args!("{problem}"));
        }
        Self(Arc::new(Endpoint::new(server, options)))
    }

    /// Tries the store and the issuer, and reads the upstream's settings, as `serve_http` does at its start.
    ///
    /// # Errors
    ///
    /// If one of them can never work as it is set up, as with a wrong password. One that is only
    /// unreachable is logged, and is used once it is back.
    pub async fn check(&self) -> std::io::Result<()> {
        super::check_services(&self.0.server, &self.0.options).await
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpService").field(&self.0.options).finish()
    }
}

impl<B> tower_service::Service<Request<B>> for HttpService
where
    B: http_body::Body<Data = Bytes, Error: Into<axum_core::BoxError>> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut std::task::Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let endpoint = Arc::clone(&self.0);
        let (parts, body) = request.into_parts();
        let mut body = axum_core::body::Body::new(body);
        Box::pin(async move {
            let response = endpoint.handle(parts, &mut body).await;
            if !response.status().is_success() && !http_body::Body::is_end_stream(&body) {
                // Dropping a body that is still coming would reset the connection, and lose this response.
                tokio::spawn(timeout(
                    endpoint.limits.stall_timeout,
                    super::upload::discard(body),
                ));
            }
            Ok(response.map(axum_core::body::Body::new))
        })
    }
}
