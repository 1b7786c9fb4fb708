//! One request, from its headers to its response.

use std::sync::Arc;

use http::header::{self, HeaderValue};
use http::request::Parts;
use http::{Method, StatusCode};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::budget::Budget;
use super::headers::{Accepts, Headers};
use super::origin::{self, Origin};
use super::post::{Lack, Post, Step};
use super::response::{self, Response};
use super::upload::{self, Upload};
use super::{HttpOptions, events};
use crate::version::Version;
use crate::{Context, Limits, Server};

pub(super) struct Endpoint {
    pub server: Server,
    pub limits: Limits,
    pub options: HttpOptions,
    origins: Vec<Origin>,
    pub free_slots: Arc<Semaphore>,
    pub requests: Arc<Budget>,
    pub replies: Arc<Budget>,
}

/// What the headers of a request that passed say of it.
#[derive(Clone, Copy)]
pub(super) struct Wishes {
    pub accepts: Accepts,
    /// The revision of `MCP-Protocol-Version`, or `None` for one that is not known.
    pub version: Option<Version>,
}

impl Endpoint {
    pub fn new(server: &Server, options: HttpOptions) -> Self {
        let limits = *server.get_limits();
        Self {
            server: server.clone(),
            limits,
            origins: options
                .origins
                .iter()
                .filter_map(|origin| Origin::parse_allowed(origin))
                .collect(),
            options,
            free_slots: Arc::new(Semaphore::new(limits.calls_in_flight)),
            requests: Budget::new(limits.bytes_in_flight(), limits.message_size),
            replies: Budget::new(limits.unread_replies, 0),
        }
    }

    /// Whether a call could begin now.
    pub fn has_room(&self) -> bool {
        self.free_slots.available_permits() > 0
    }

    pub async fn handle(&self, parts: Parts, body: &mut impl Upload) -> Response {
        let mut page = None;
        let mut response = match self.screen(&parts, &mut page) {
            Ok(wishes) => self.post(Context::new().with(parts), wishes, body).await,
            Err(refusal) => *refusal,
        };
        if let Some(origin) = page {
            origin::share_with(origin, &mut response);
        }
        response
    }

    /// Judges a request by its headers. `page` is set to its origin, if that is allowed.
    fn screen(
        &self,
        parts: &Parts,
        page: &mut Option<HeaderValue>,
    ) -> Result<Wishes, Box<Response>> {
        let refuse = |status, text| Err(Box::new(response::text(status, text)));
        let headers = Headers::read(&parts.headers);
        let origin = headers
            .origin
            .map_or(Ok(()), |sent| origin::check_origin(sent, &self.origins));
        *page = headers.origin.filter(|_| origin.is_ok()).cloned();
        let is_preflight = origin::is_preflight(parts);
        if !is_preflight && !self.options.admits(headers.authorization) {
            let refusal = response::text(StatusCode::UNAUTHORIZED, "A bearer token is required\n");
            return Err(Box::new(response::with(
                refusal,
                header::WWW_AUTHENTICATE,
                "Bearer",
            )));
        }
        if let Some(refusal) = origin::check_host(headers.host, &parts.uri, &self.options.hosts) {
            return Err(Box::new(refusal));
        }
        let accepts = headers.accepts();
        if let Err(problem) = origin {
            refuse(StatusCode::FORBIDDEN, problem)
        } else if headers.has_repeat {
            refuse(
                StatusCode::BAD_REQUEST,
                "Bad Request: a header is given twice",
            )
        } else if is_preflight {
            Err(Box::new(origin::preflight(&parts.headers)))
        } else if parts.method != Method::POST {
            let refusal = response::text(StatusCode::METHOD_NOT_ALLOWED, "Method Not Allowed");
            Err(Box::new(response::with(refusal, header::ALLOW, "POST")))
        } else if !accepts.json() && !accepts.events() {
            refuse(
                StatusCode::NOT_ACCEPTABLE,
                "Not Acceptable: Client must accept application/json or text/event-stream",
            )
        } else if !headers.is_json() {
            refuse(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "Unsupported Media Type: Content-Type must be application/json",
            )
        } else {
            // The header came with the revision after this one.
            let version = headers.version.map_or(Some(Version::V2025_03_26), |sent| {
                Version::parse(sent.as_bytes())
            });
            Ok(Wishes { accepts, version })
        }
    }

    async fn post(&self, cx: Context, wishes: Wishes, body: &mut impl Upload) -> Response {
        let (body, lease) = match upload::receive(body, &self.requests, &self.limits).await {
            Ok(received) => received,
            Err(refusal) => return *refusal,
        };
        let mut post = Post::new(self, cx, wishes, lease);
        let response = match post.attempt(&body) {
            Step::Respond(response) => response,
            // Boxed, because waiting makes a future large, and most requests never wait.
            step => Box::pin(self.wait(post, body, step)).await,
        };
        if wishes.accepts.json() {
            response
        } else {
            events::as_stream(response)
        }
    }

    async fn wait(&self, mut post: Post<'_>, body: bytes::Bytes, mut step: Step) -> Response {
        let awaited = loop {
            match step {
                Step::Respond(response) => return response,
                Step::Await(awaited) => break awaited,
                Step::Lack(lack) => {
                    if let Err(why) = self.make_room(&mut post, &lack).await {
                        return response::busy(lack.id.as_deref(), &why);
                    }
                }
            }
            step = post.attempt(&body);
        };
        let accepts = post.wishes.accepts;
        drop((post, body));
        if accepts.events() {
            awaited.reply_or_stream(self.limits.keep_alive).await
        } else {
            awaited.reply().await
        }
    }

    async fn make_room(&self, post: &mut Post<'_>, lack: &Lack) -> Result<(), String> {
        let Limits {
            queue_timeout,
            calls_in_flight,
            ..
        } = self.limits;
        if let Some(lease) = &post.room.lease
            && !lease.grow(lack.weight, queue_timeout).await
        {
            return Err(upload::no_room(&self.limits));
        }
        let slots = Arc::clone(&self.free_slots).acquire_many_owned(lack.slots);
        let Ok(Ok(slots)) = timeout(queue_timeout, slots).await else {
            return Err(format!(
                "calls in flight stayed at the limit of {calls_in_flight} (calls_in_flight) for {queue_timeout:?}"
            ));
        };
        post.room.slots = Some(slots);
        Ok(())
    }
}
