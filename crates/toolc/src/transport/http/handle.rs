//! One request, from its headers to its response.

use std::sync::Arc;

use http::request::Parts;
use http::{Method, StatusCode, header};
use tokio::time::timeout;

use super::endpoint::{Endpoint, Negotiated};
use super::headers::Headers;
use super::post::{Attempt, Post, Shortage};
use super::response::{self, Response};
use super::session::{HttpSession, Sessions};
use super::upload::{self, Upload};
use super::{events, origin};
use crate::protocol::error::RpcError;
use crate::protocol::peer::Peer;
use crate::protocol::subscription::{self, Subscription};
use crate::record::{Note, Recording, Refusal};
use crate::support::future::run_until;
use crate::support::meter::Gauge;
use crate::support::trace::TraceContext;
use crate::version::Version;
use crate::{Caller, Context};

/// What the headers of a request lead to.
enum Screened {
    /// A refusal, or a response that needs no body: a preflight, the metadata, or a stream of notices.
    Answered(Box<Response>),
    Post(Negotiated),
}

impl Endpoint {
    pub async fn handle(&self, parts: Parts, body: &mut impl Upload) -> Response {
        let headers = Headers::read(&parts.headers);
        let origin = headers
            .origin
            .map_or(Ok(()), |sent| origin::check_origin(sent, &self.origins));
        let page = headers.origin.filter(|_| origin.is_ok()).cloned();
        let recording = self.server.begin_record(&self.host);
        if recording.is_on()
            && let Some(trace) = TraceContext::read(|key| parts.headers.get(key)?.to_str().ok())
        {
            recording.note(|| Note::Trace(trace));
        }
        let mut response = match self.identify(&parts, &headers).await {
            Err(refusal) => *refusal,
            Ok(cx) => {
                recording.note(|| Note::Caller(&cx));
                match self.screen(&parts, &headers, origin, &cx) {
                    Screened::Answered(response) => *response,
                    Screened::Post(negotiated) => {
                        self.post(cx.with(parts), negotiated, body, &recording)
                            .await
                    }
                }
            }
        };
        if let Some(refusal) = response.extensions_mut().remove::<Refusal>() {
            recording.refuse(refusal);
        }
        if let Some(origin) = page {
            origin::share_with(origin, &mut response);
        }
        response
    }

    /// A context for the request, with its caller.
    async fn identify(
        &self,
        parts: &Parts,
        headers: &Headers<'_>,
    ) -> Result<Context, Box<Response>> {
        // A caller that the router's own middleware has put in the request comes first.
        let mut caller = parts.extensions.get::<Caller>().cloned();
        if self.options.checks_tokens()
            && !origin::is_preflight(parts)
            && self.metadata(parts).is_none()
        {
            let verified =
                Box::pin(self.gate.identify(&self.options, headers.authorization)).await?;
            caller.get_or_insert(verified);
        }
        Ok(caller
            .map(|caller| self.server.with_implied_scopes(&caller).unwrap_or(caller))
            .into_iter()
            .fold(self.host.for_new_call(), Context::with))
    }

    /// Judges a request by its headers.
    fn screen(
        &self,
        parts: &Parts,
        headers: &Headers<'_>,
        origin: Result<(), &'static str>,
        cx: &Context,
    ) -> Screened {
        let accepts = headers.accepts();
        let refuse = response::refusal;
        // A 405 has no record, since it is the normal way for a client to learn that there is no stream to open.
        let not_allowed = || {
            response::with(
                response::text(StatusCode::METHOD_NOT_ALLOWED, "Method Not Allowed"),
                header::ALLOW,
                "POST",
            )
        };
        let response = if let Some(refusal) =
            origin::check_host(headers.host, &parts.uri, &self.options.hosts)
        {
            refusal
        } else if let Err(problem) = origin {
            refuse(StatusCode::FORBIDDEN, problem)
        } else if headers.has_repeat {
            refuse(
                StatusCode::BAD_REQUEST,
                "Bad Request: a header is given twice",
            )
        } else if origin::is_preflight(parts) {
            origin::preflight(&parts.headers)
        } else if let Some(document) = self.metadata(parts) {
            response::json(StatusCode::OK, document)
        } else if parts.method == Method::GET
            && accepts.events()
            && subscription::may_change(&self.server)
        {
            match self.negotiate(headers, cx) {
                Ok(negotiated) => negotiated
                    .session
                    .map_or_else(not_allowed, |session| self.listen(&session, cx)),
                Err(refusal) => *refusal,
            }
        } else if parts.method != Method::POST {
            not_allowed()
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
            return self
                .negotiate(headers, cx)
                .map_or_else(Screened::Answered, Screened::Post);
        };
        Screened::Answered(Box::new(response))
    }

    /// The stream on which a session hears of changes, before 2026-07-28.
    fn listen(&self, session: &HttpSession, cx: &Context) -> Response {
        let (sender, messages) = tokio::sync::mpsc::channel(1);
        let peer = Peer {
            request: "".into(),
            sender,
            unanswered: Arc::clone(&self.unanswered),
            session: session.name.clone(),
            caller: cx.caller().and_then(Caller::as_owner),
        };
        let listener = match Subscription::for_session(&self.server, peer, self.watchlist(session))
        {
            Ok(listener) => listener,
            Err(busy) => {
                return response::error_as(StatusCode::SERVICE_UNAVAILABLE, None, &busy);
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
            Box::new(response::refusal(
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
        // `MCP-Protocol-Version` came after 2025-03-26, so a request with no header and no session is of that revision.
        let unnamed = session
            .as_ref()
            .map_or(Version::V2025_03_26, |session| session.client.version);
        Ok(Negotiated {
            accepts: headers.accepts(),
            version: named.unwrap_or(Some(unnamed)),
            session,
        })
    }

    async fn post(
        &self,
        cx: Context,
        negotiated: Negotiated,
        body: &mut impl Upload,
        recording: &Recording,
    ) -> Response {
        let (body, lease) = match upload::receive(body, &self.requests, &self.limits).await {
            Ok(received) => received,
            Err(refusal) => return *refusal,
        };
        let takes_json = negotiated.accepts.json();
        let mut post = Post::new(self, cx, negotiated, lease, recording);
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
        let _waiting = Gauge::CallsWaiting.enter();
        let queue_timeout = self.limits.queue_timeout;
        if let Some(lease) = &post.reservation.lease
            && !lease.grow(shortage.weight, queue_timeout).await
        {
            return Err(upload::no_room(&self.limits));
        }
        // A call that waits holds its connection, so one caller's queue must leave connections for others.
        let most_waiting = self.limits.connections / 2;
        let slot = self
            .slots
            .take(post.caller, self.limits.calls_in_flight, most_waiting);
        let slot = timeout(queue_timeout, slot)
            .await
            .map_err(|_| format!("{} after {queue_timeout:?}", self.no_slot()))?;
        let too_many = || {
            format!(
                "{}, and {most_waiting} more of this caller's wait",
                self.no_slot()
            )
        };
        post.reservation.slot = Some(slot.ok_or_else(too_many)?);
        Ok(())
    }
}
