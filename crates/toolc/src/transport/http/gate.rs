//! The endpoint: what happens to a request before rmcp sees it, and to the response after.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;

use super::envelope::{self, Kind};
use super::handler::{CallTicket, Handler, ListTicket};
use super::intake::Intake;
use super::{HttpOptions, Rejection};
use crate::Server;

/// A server's MCP endpoint, as a tower service for any request body. See [`Server::http_service`].
#[derive(Clone)]
#[non_exhaustive]
pub struct HttpService(Arc<Gate>);

struct Gate {
    options: HttpOptions,
    intake: Intake,
    handler: Handler,
    service: StreamableHttpService<Handler, NeverSessionManager>,
}

impl HttpService {
    pub(super) fn new(server: &Server, options: HttpOptions) -> Self {
        let (limits, handler) = (server.0.limits, Handler::new(server));
        let config = options
            .to_rmcp()
            .with_max_request_body_bytes(limits.message_size);
        let for_each_request = handler.clone();
        let service = StreamableHttpService::new(
            move || Ok(for_each_request.clone()),
            Arc::default(),
            config,
        );
        Self(Arc::new(Gate {
            options,
            intake: Intake::new(limits),
            handler,
            service,
        }))
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpService").field(&self.0.options).finish()
    }
}

impl<B> tower_service::Service<Request<B>> for HttpService
where
    B: HttpBody<Data = Bytes, Error: Into<axum::BoxError>> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut std::task::Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        Box::pin(Arc::clone(&self.0).handle(request.map(Body::new)))
    }
}

impl Gate {
    async fn handle(self: Arc<Self>, request: Request) -> Result<Response, Infallible> {
        if !self.options.admits(request.headers()) {
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            return Ok((
                StatusCode::UNAUTHORIZED,
                challenge,
                "A bearer token is required\n",
            )
                .into_response());
        }
        let (mut parts, body) = request.into_parts();
        if parts.method != Method::POST {
            return Ok(self.forward(parts, body).await);
        }
        let received = self.intake.receive(body).await;
        let opened =
            received.and_then(|(body, slots)| Ok((envelope::open(body, &self.handler)?, slots)));
        let ((envelope, kind), slots) = match opened {
            Ok(opened) => opened,
            Err(rejection) => return Ok(self.reject(parts, rejection).await),
        };
        let mut listing = None;
        match kind {
            Kind::Call(arguments) => {
                drop(parts.extensions.insert(CallTicket::new(arguments, slots)))
            }
            Kind::List => drop(
                parts
                    .extensions
                    .insert(listing.insert(ListTicket::default()).clone()),
            ),
            Kind::Other => {}
        }
        let response = self.forward(parts, envelope.into()).await;
        Ok(match listing.as_ref().and_then(ListTicket::tools) {
            Some(tools) => with_listing(response, tools).await,
            None => response,
        })
    }

    async fn forward(&self, parts: Parts, body: Body) -> Response {
        self.service
            .handle(Request::from_parts(parts, body))
            .await
            .map(Body::new)
    }

    /// A bad Host or Origin outranks a bad body, and rmcp checks those whatever the method.
    async fn reject(&self, mut parts: Parts, Rejection(status, refusal): Rejection) -> Response {
        parts.method = Method::OPTIONS;
        let verdict = Box::pin(self.forward(parts, Body::empty())).await;
        if verdict.status() != StatusCode::METHOD_NOT_ALLOWED {
            return verdict;
        }
        let mut json = String::new();
        refusal.write(&mut json);
        (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
    }
}

/// Puts the definitions into rmcp's empty list as written: its own types would sort their keys.
async fn with_listing(response: Response, tools: &str) -> Response {
    let (mut parts, body) = response.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(
        parts,
        String::from_utf8_lossy(&body)
            .replacen(r#""tools":[]"#, tools, 1)
            .into(),
    )
}
