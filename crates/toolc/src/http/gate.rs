//! What happens to a request before rmcp sees it: the token, the limits, and the envelope.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::HttpOptions;
use super::handler::{Handler, Ticket};
use crate::call::unless;
use crate::wire::{Message, Refusal, parse_message};
use crate::{Limits, Server};

/// A client that sends its body slowly must not hold a slot for ever.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// rmcp builds a tree of what it is given, at up to 100 times the size.
const MOST_ENVELOPE_VALUES: usize = 20_000;

pub(super) struct Gate {
    server: Server,
    limits: Limits,
    options: HttpOptions,
    slots: Arc<Semaphore>,
    service: StreamableHttpService<Handler, NeverSessionManager>,
}

impl Gate {
    pub fn new(server: &Server, options: HttpOptions) -> Self {
        let (limits, handler) = (server.0.limits, Handler(server.clone()));
        let config = options.to_rmcp().with_max_request_body_bytes(limits.message_size);
        Self {
            server: server.clone(),
            limits,
            options,
            slots: Arc::new(Semaphore::new(limits.calls_in_flight)),
            service: StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config),
        }
    }

    pub async fn handle(&self, request: Request) -> Response {
        let authorization =
            request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        if !self.options.admits(authorization) {
            return (
                StatusCode::UNAUTHORIZED,
                [(header::WWW_AUTHENTICATE, "Bearer")],
                "A bearer token is required\n",
            )
                .into_response();
        }
        if request.method() != Method::POST {
            return self.forward(request).await;
        }
        let (mut parts, body) = request.into_parts();
        let (ticket, body) = match self.admit(body).await {
            Ok((ticket, body)) => (Arc::new(ticket), body),
            Err((status, refusal)) => return Box::pin(self.refuse(parts, status, &refusal)).await,
        };
        parts.extensions.insert(Arc::clone(&ticket));
        let response = self.forward(Request::from_parts(parts, Body::from(body))).await;
        match ticket.listing.get() {
            Some(tools) => Box::pin(with_listing(response, tools)).await,
            None => response,
        }
    }

    /// rmcp's future is large, and the box keeps it from being copied along with this one.
    async fn forward(&self, request: Request) -> Response {
        Box::pin(self.service.handle(request)).await.map(Body::new)
    }

    /// A bad Host or Origin outranks a bad body, and rmcp checks those whatever the method.
    async fn refuse(&self, mut parts: Parts, status: StatusCode, refusal: &Refusal) -> Response {
        parts.method = Method::OPTIONS;
        let verdict = self.forward(Request::from_parts(parts, Body::empty())).await;
        if verdict.status() != StatusCode::METHOD_NOT_ALLOWED {
            return verdict;
        }
        let mut json = String::new();
        refusal.write(&mut json);
        (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
    }

    async fn admit(&self, body: Body) -> Result<(Ticket, Bytes), (StatusCode, Refusal)> {
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let mut slots = self.reserve(announced, 0).await?;
        let deadline = async {
            // Most bodies are there by the next turn, and setting a timer can cost a system call.
            tokio::task::yield_now().await;
            tokio::time::sleep(BODY_TIMEOUT).await;
        };
        let timed_out =
            || (StatusCode::REQUEST_TIMEOUT, Refusal::invalid(None, "The body did not arrive in time"));
        let body = unless(deadline, self.read(body, &mut slots)).await.ok_or_else(timed_out)??;
        let (arguments, envelope) =
            self.split(&body).map_err(|refusal| (StatusCode::BAD_REQUEST, refusal))?;
        Ok((Ticket::new(arguments, slots), envelope))
    }

    /// Waits for the slots that a body of this size takes, beyond those that it holds.
    async fn reserve(
        &self,
        bytes: usize,
        held: usize,
    ) -> Result<OwnedSemaphorePermit, (StatusCode, Refusal)> {
        let Limits { message_size, calls_in_flight, .. } = self.limits;
        if bytes > message_size {
            return Err((StatusCode::PAYLOAD_TOO_LARGE, Refusal::too_large(None, &self.limits)));
        }
        let needed =
            bytes.div_ceil(self.limits.bytes_in_flight() / calls_in_flight).clamp(1, calls_in_flight);
        let slots = Arc::clone(&self.slots).acquire_many_owned(needed.saturating_sub(held) as u32).await;
        slots.map_err(|closed| (StatusCode::SERVICE_UNAVAILABLE, Refusal::invalid(None, closed.to_string())))
    }

    /// A body of unknown length takes slots as it arrives, so a stalled one holds few.
    async fn read(
        &self,
        mut body: Body,
        slots: &mut OwnedSemaphorePermit,
    ) -> Result<Bytes, (StatusCode, Refusal)> {
        let mut bytes = Vec::new();
        while let Some(frame) = std::future::poll_fn(|cx| std::pin::Pin::new(&mut body).poll_frame(cx)).await
        {
            let frame = frame
                .map_err(|_| (StatusCode::BAD_REQUEST, Refusal::invalid(None, "The body was cut short")))?;
            let Some(data) = frame.data_ref() else { continue };
            slots.merge(self.reserve(bytes.len() + data.len(), slots.num_permits()).await?);
            // Polling once more would wait a turn for the connection's task, only to learn this.
            if bytes.is_empty() && body.size_hint().upper() == Some(0) {
                return Ok(data.clone());
            }
            bytes.extend_from_slice(data);
        }
        Ok(bytes.into())
    }

    /// Takes a call's arguments out of its envelope, so that they reach the checks digit for digit.
    fn split(&self, body: &Bytes) -> Result<(Option<String>, Bytes), Refusal> {
        let document = parse_message(Vec::new(), body, &self.limits)?;
        let root = document.root();
        let call = match Message::read(root)? {
            Some(message) if message.id.is_some() && message.method.says("tools/call") => {
                {
                    // rmcp refuses a null here, which every other transport takes for none.
                    Some((message.call()?.0, message.arguments))
                }
            }
            _ => None,
        };
        let (mut values, mut envelope) = (root.size(), body.clone());
        if let Some((name, Some(arguments))) = call {
            let (text, span) = (root.source(), arguments.span());
            // rmcp compares top-level and nested scalars with the `Mcp-Param` headers.
            if !self.server.tool(&name.text()).is_some_and(super::handler::has_header_parameters) {
                values -= arguments.size();
                envelope = [&text[..span.start], "{}", &text[span.end..]].concat().into();
            }
        }
        if values > MOST_ENVELOPE_VALUES {
            let id = root.get("id").filter(|id| !id.is_container()).map(|id| id.raw());
            return Err(Refusal::invalid(
                id,
                format!("The message holds more than the limit of {MOST_ENVELOPE_VALUES} values"),
            ));
        }
        Ok((call.and_then(|(_, arguments)| arguments).map(|arguments| arguments.raw().to_owned()), envelope))
    }
}

/// Puts the definitions into rmcp's empty list as written: its own types would sort their keys.
async fn with_listing(response: Response, tools: &str) -> Response {
    let (mut parts, body) = response.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(parts, String::from_utf8_lossy(&body).replacen(r#""tools":[]"#, tools, 1).into())
}
