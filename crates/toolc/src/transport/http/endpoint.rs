//! One request, from its headers to its response.

use std::sync::Arc;

use http::header;
use http::request::Parts;
use http::{Method, StatusCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::auth::{Gate, METADATA_PATH};
use super::budget::Budget;
use super::headers::{Accepts, Headers};
use super::origin::{self, Origin};
use super::post::{Attempt, Post, Shortage};
use super::response::{self, Response};
use super::session::{Cancellable, HttpSession, LogLevels, Sessions};
use super::upload::{self, Upload};
use super::{HttpOptions, events};
use crate::protocol::error::RpcError;
use crate::protocol::listen::{self, Subscription};
use crate::protocol::peer::{Peer, Unanswered};
use crate::protocol::watchlist::Watchlist;
use crate::support::future::run_until;
use crate::version::Version;
use crate::{Caller, Context, Limits, Server};

pub(super) struct Endpoint {
    pub server: Server,
    pub limits: Limits,
    pub options: HttpOptions,
    origins: Vec<Origin>,
    free_slots: Arc<Semaphore>,
    pub requests: Arc<Budget>,
    pub replies: Arc<Budget>,
    pub gate: Gate,
    pub sessions: Sessions,
    pub log_levels: LogLevels,
    /// The values that every call gets.
    host: Context,
    pub unanswered: Arc<Unanswered>,
    pub cancellable: Cancellable,
    /// Cancelled when the grace period begins.
    pub stopping: Context,
    /// Cancelled when it ends with calls in flight.
    pub abandoning: Context,
}

/// What the headers of a request that passed say of it.
pub(super) struct Negotiated {
    pub accepts: Accepts,
    /// The revision of `MCP-Protocol-Version`, or `None` for one that is not known.
    pub version: Option<Version>,
    pub session: Option<Box<HttpSession>>,
}

impl Endpoint {
    pub fn new(server: &Server, options: HttpOptions) -> Self {
        let limits = *server.get_limits();
        server.prepare();
        Self {
            gate: Gate::new(server, &options),
            sessions: Sessions::of(server),
            log_levels: LogLevels::default(),
            host: options
                .context
                .clone()
                .0
                .unwrap_or_default()
                .serving(server),
            // A call keeps its slot while it asks, and silent people must not take them all.
            unanswered: Unanswered::new(limits.calls_in_flight.div_ceil(2)),
            cancellable: Cancellable::default(),
            stopping: Context::new(),
            abandoning: Context::new(),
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

    #[inline]
    pub fn free_slot(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.free_slots).try_acquire_owned().ok()
    }

    pub fn no_slot(&self) -> String {
        let limit = self.limits.calls_in_flight;
        format!("calls in flight are at the limit of {limit} (calls_in_flight)")
    }

    pub async fn handle(&self, parts: Parts, body: &mut impl Upload) -> Response {
        let headers = Headers::read(&parts.headers);
        let origin = headers
            .origin
            .map_or(Ok(()), |sent| origin::check_origin(sent, &self.origins));
        let page = headers.origin.filter(|_| origin.is_ok()).cloned();
        let admitted = async {
            let mut cx = self.host.for_new_call();
            // The router's own middleware knows best.
            let mut caller = parts.extensions.get::<Caller>().cloned();
            if self.options.checks_tokens()
                && !origin::is_preflight(&parts)
                && self.metadata(&parts).is_none()
            {
                let verified =
                    Box::pin(self.gate.identify(&self.options, headers.authorization)).await?;
                caller.get_or_insert(verified);
            }
            if let Some(caller) = caller {
                cx = cx.with(caller);
            }
            self.screen(&parts, &headers, origin, &cx)
                .map(|negotiated| (cx, negotiated))
        };
        let mut response = match admitted.await {
            Ok((mut cx, negotiated)) => {
                if let Some(session) = &negotiated.session {
                    cx = cx.with(self.watchlist(session));
                }
                self.post(cx.with(parts), negotiated, body).await
            }
            Err(refusal) => *refusal,
        };
        if let Some(origin) = page {
            origin::share_with(origin, &mut response);
        }
        response
    }

    /// The document that tells a client how to get a token, if that is what the request is for.
    pub fn metadata(&self, parts: &Parts) -> Option<String> {
        let is_asked = parts.method != Method::POST && parts.uri.path().starts_with(METADATA_PATH);
        is_asked
            .then(|| self.options.metadata(&self.server.basic_scopes()))
            .flatten()
    }

    /// Judges a request by its headers. The error is any response that needs no body.
    fn screen(
        &self,
        parts: &Parts,
        headers: &Headers<'_>,
        origin: Result<(), &'static str>,
        cx: &Context,
    ) -> Result<Negotiated, Box<Response>> {
        let refuse = |status, text| Err(Box::new(response::text(status, text)));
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
        } else if origin::is_preflight(parts) {
            Err(Box::new(origin::preflight(&parts.headers)))
        } else if let Some(document) = self.metadata(parts) {
            Err(Box::new(response::json(StatusCode::OK, document)))
        } else if parts.method == Method::GET
            && accepts.events()
            && listen::may_change(&self.server)
            && let Some(session) = self.negotiate(headers, cx)?.session
        {
            Err(Box::new(self.listen(&session)))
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
            self.negotiate(headers, cx)
        }
    }

    fn watchlist(&self, session: &HttpSession) -> Watchlist {
        Watchlist::new(self.server.store_in_use().clone(), &session.name)
    }

    /// The stream on which a session hears of changes, before 2026-07-28.
    fn listen(&self, session: &HttpSession) -> Response {
        let (sender, messages) = tokio::sync::mpsc::channel(1);
        let peer = Peer {
            request: "".into(),
            sender,
            unanswered: Arc::clone(&self.unanswered),
            owner: session.name.clone(),
        };
        let listener = match Subscription::for_session(&self.server, peer, self.watchlist(session))
        {
            Ok(listener) => listener,
            Err(busy) => {
                return response::json(StatusCode::SERVICE_UNAVAILABLE, busy.to_reply(None));
            }
        };
        let open = Context::new();
        let cancels = vec![open.cancel_on_drop()];
        let work = async move {
            run_until(open.cancelled(), listener.run()).await;
            response::empty(StatusCode::OK)
        };
        events::Awaited::spawn(work, Some(messages), cancels).stream_now(self.limits.keep_alive)
    }

    fn negotiate(&self, headers: &Headers<'_>, cx: &Context) -> Result<Negotiated, Box<Response>> {
        let named = headers.version.map(|sent| Version::parse(sent.as_bytes()));
        let uses_sessions =
            self.sessions != Sessions::None && !named.flatten().is_some_and(Version::is_modern);
        let unknown = || {
            Box::new(response::text(
                StatusCode::NOT_FOUND,
                "Not Found: unknown session; initialize again",
            ))
        };
        let open = |id| {
            self.sessions
                .open(&self.server, id, cx)
                .map(Box::new)
                .ok_or_else(unknown)
        };
        let mut session = headers
            .session
            .filter(|_| uses_sessions)
            .map(open)
            .transpose()?;
        if let Some(session) = &mut session {
            self.log_levels.apply(session);
        }
        // The header came with the revision after 2025-03-26.
        let unnamed = session
            .as_ref()
            .map_or(Version::V2025_03_26, |session| session.client.version);
        Ok(Negotiated {
            accepts: headers.accepts(),
            version: named.unwrap_or(Some(unnamed)),
            session,
        })
    }

    async fn post(&self, cx: Context, negotiated: Negotiated, body: &mut impl Upload) -> Response {
        let (body, lease) = match upload::receive(body, &self.requests, &self.limits).await {
            Ok(received) => received,
            Err(refusal) => return *refusal,
        };
        let takes_json = negotiated.accepts.json();
        let mut post = Post::new(self, cx, negotiated, lease);
        let response = match post.attempt(&body) {
            Attempt::Respond(response) => response,
            // Boxed, because waiting makes a future large, and most requests never wait.
            step => Box::pin(self.wait(post, body, step)).await,
        };
        if takes_json {
            response
        } else {
            events::as_stream(response)
        }
    }

    async fn wait(&self, mut post: Post<'_>, body: bytes::Bytes, mut step: Attempt) -> Response {
        let awaited = loop {
            match step {
                Attempt::Respond(response) => return response,
                Attempt::Await(awaited) => break awaited,
                Attempt::NoRoom(shortage) => {
                    let id = shortage.id.as_deref();
                    match run_until(
                        self.stopping.cancelled(),
                        self.make_room(&mut post, &shortage),
                    )
                    .await
                    {
                        Some(Ok(())) => {}
                        Some(Err(why)) => return response::busy(id, &why),
                        None => return response::unavailable(id, &RpcError::stopping()),
                    }
                }
            }
            step = post.attempt(&body);
        };
        let accepts = post.negotiated.accepts;
        drop((post, body));
        if accepts.events() {
            awaited.reply_or_stream(self.limits.keep_alive).await
        } else {
            awaited.reply().await
        }
    }

    async fn make_room(&self, post: &mut Post<'_>, shortage: &Shortage) -> Result<(), String> {
        let queue_timeout = self.limits.queue_timeout;
        if let Some(lease) = &post.reservation.lease
            && !lease.grow(shortage.weight, queue_timeout).await
        {
            return Err(upload::no_room(&self.limits));
        }
        let slot = Arc::clone(&self.free_slots).acquire_owned();
        let Ok(Ok(slot)) = timeout(queue_timeout, slot).await else {
            return Err(format!("{} after {queue_timeout:?}", self.no_slot()));
        };
        post.reservation.slot = Some(slot);
        Ok(())
    }
}
