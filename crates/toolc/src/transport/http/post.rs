//! Takes the body of a POST to the protocol core. Nothing here waits.
//!
//! A parsed message cannot cross an `await`, so a call that finds no room is parsed again later.

use std::sync::Arc;

use http::StatusCode;
use http::request::Parts;
use tokio::sync::mpsc;

use super::budget::Lease;
use super::endpoint::{Endpoint, Negotiated};
use super::events::Awaited;
use super::mirror;
use super::response::{self, Response};
use super::session::{self, Listed};
use crate::handler::context::CancelOnDrop;
use crate::json::kinds::ARRAY;
use crate::json::{Array, Node};
use crate::protocol::client::Client;
use crate::protocol::error::{Blame, RpcError};
use crate::protocol::exchange::{Link, Pending, Routed};
use crate::protocol::jsonrpc::{self, Key, Message, Request, Unreadable, key};
use crate::protocol::peer::{Outgoing, Peer};
use crate::protocol::router::{Dispatch, note_request};
use crate::record::{Note, Recording};
use crate::support::future::run_until;
use crate::support::shares::{Owner, Share};
use crate::transport::SMALL;
use crate::version::Version;
use crate::{Caller, Context, Outcome};

const MOST_QUEUED_MESSAGES: usize = 256;

pub(super) enum Attempt {
    Respond(Response),
    Await(Box<Awaited>),
    /// Nothing has run.
    NoRoom(Shortage),
}

/// The room that a request needs.
pub(super) struct Shortage {
    pub id: Option<String>,
    pub weight: usize,
}

/// What a request holds until it ends.
#[derive(Default)]
pub(super) struct Reservation {
    pub lease: Option<Lease>,
    pub slot: Option<Share>,
    listed: Vec<Listed>,
}

pub(super) struct Post<'a> {
    endpoint: &'a Endpoint,
    /// The request's context, which holds its `Parts`.
    cx: Context,
    pub caller: Owner,
    recording: &'a Recording,
    pub negotiated: Negotiated,
    pub reservation: Reservation,
    /// The client of an `initialize`, if it is to get a session.
    agreed: Option<Client>,
    channel: Option<(mpsc::Sender<Outgoing>, mpsc::Receiver<Outgoing>)>,
}

impl<'a> Post<'a> {
    pub fn new(
        endpoint: &'a Endpoint,
        cx: Context,
        negotiated: Negotiated,
        lease: Option<Lease>,
        recording: &'a Recording,
    ) -> Self {
        Self {
            recording,
            endpoint,
            caller: cx.caller().and_then(Caller::as_owner),
            cx,
            negotiated,
            reservation: Reservation {
                lease,
                ..Reservation::default()
            },
            channel: None,
            agreed: None,
        }
    }

    pub fn attempt(&mut self, body: &[u8]) -> Attempt {
        let limits = &self.endpoint.limits;
        let document = match jsonrpc::parse(Vec::with_capacity(32), body, limits) {
            Ok(document) => document,
            Err(Unreadable { id, error }) => {
                return Attempt::Respond(response::error(id.as_deref(), &error));
            }
        };
        let root = document.root();
        if root.is(ARRAY)
            && self
                .client()
                .is_some_and(|client| client.takes_batch(root, limits))
        {
            return self.batch(root);
        }
        Attempt::Respond(match Message::read(root) {
            Ok(Message::Request(ref request)) => match self.request(request, root) {
                Ok(step) => return step,
                Err(error) => self.refuse(request, &error),
            },
            Ok(_) if self.client().is_none() => response::error(None, &self.unknown_version()),
            Ok(message) if self.take_in(&message) => response::empty(StatusCode::ACCEPTED),
            Ok(_) => response::error(
                None,
                &RpcError::invalid_request(
                    "no request awaits this response; behind a proxy, route by Mcp-Session-Id",
                ),
            ),
            Err(Unreadable { id, error }) => response::error(id.as_deref(), &error),
        })
    }

    /// Acts on a message that is no request, and says whether it was in order.
    fn take_in(&self, message: &Message<'_>) -> bool {
        match (message, &self.negotiated.session) {
            (Message::Response(response), session) => session.as_ref().is_some_and(|session| {
                self.endpoint
                    .unanswered
                    .deliver(&session.name, response.id, response.result)
            }),
            (Message::Cancel(id), Some(session)) => {
                self.endpoint.cancellable.cancel(session, &key(*id));
                true
            }
            _ => true,
        }
    }

    fn refuse(&self, request: &Request<'_>, error: &RpcError) -> Response {
        let response = response::error(Some(request.id.raw()), error);
        let Blame::Scope { needed, is_known } = &error.blame else {
            return response;
        };
        let gate = &self.endpoint.gate;
        let scopes = gate.step_up(&self.endpoint.server, self.cx.caller(), needed);
        gate.challenge(response, is_known.then_some("insufficient_scope"), &scopes)
    }

    fn client(&self) -> Option<Client> {
        // A question needs a stream to go out on.
        let session = self
            .negotiated
            .session
            .as_ref()
            .filter(|_| self.negotiated.accepts.events());
        let version = self.negotiated.version?;
        Some(session.map_or(Client::remote(version), |session| Client {
            version,
            ..session.client
        }))
    }

    fn headers(&self) -> Option<&http::HeaderMap> {
        self.cx.get::<Parts>().map(|parts| &parts.headers)
    }

    fn unknown_version(&self) -> RpcError {
        let sent = self
            .headers()
            .and_then(|headers| headers.get(super::headers::VERSION));
        let sent = String::from_utf8_lossy(sent.map_or(&[], |sent| sent.as_bytes()));
        RpcError::unsupported_version(&crate::json::quoted(&sent))
    }

    fn route(&self, request: &Request<'_>) -> Result<Dispatch, RpcError> {
        let names_version = match request.meta.and_then(|_| self.headers()) {
            Some(headers) => mirror::version(headers, request)?.is_some(),
            None => false,
        };
        // The version header applies only to the requests that follow `initialize`.
        let client = if names_version || request.method.says("initialize") {
            Client::remote(Version::DEFAULT)
        } else {
            self.client().ok_or_else(|| self.unknown_version())?
        };
        let route = Dispatch::find(&self.endpoint.server, request, client)?;
        if route.client.is_modern()
            && let Some(headers) = self.headers()
        {
            mirror::check(&self.endpoint.server, headers, request, route, &self.cx)?;
        }
        Ok(route)
    }

    /// Takes the room for one call, or says what is lacking.
    fn take_room(&mut self, root: Node<'_>, id: Option<Node<'_>>) -> Option<Shortage> {
        let endpoint = self.endpoint;
        let weight = root.weight(endpoint.limits.message_size);
        if weight > SMALL {
            self.reservation
                .lease
                .get_or_insert_with(|| endpoint.requests.lease(|| {}));
        }
        let lease = self.reservation.lease.as_ref();
        if self.reservation.slot.is_none() && lease.is_none_or(|lease| lease.try_grow(weight)) {
            self.reservation.slot = endpoint.free_slot(self.caller);
        }
        if let Some(lease) = lease {
            lease.settle(self.reservation.slot.is_some());
        }
        self.reservation.slot.is_none().then(|| Shortage {
            id: id.map(|id| id.raw().to_owned()),
            weight,
        })
    }

    fn run(
        &mut self,
        route: Dispatch,
        request: &Request<'_>,
        cx: Context,
        recording: &Recording,
        out: &mut String,
    ) -> Result<Option<Pending>, RpcError> {
        if let Some(session) = &self.negotiated.session
            && self.endpoint.cancellable.has(session, &key(request.id))
        {
            return Err(RpcError::id_in_use());
        }
        let watchlist = self
            .negotiated
            .session
            .as_ref()
            .map(|session| self.endpoint.watchlist(session));
        let mut connect = || {
            self.negotiated.accepts.events().then(|| {
                let (sender, _) = self
                    .channel
                    .get_or_insert_with(|| mpsc::channel(MOST_QUEUED_MESSAGES));
                let session = self
                    .negotiated
                    .session
                    .as_ref()
                    .map(|session| session.name.clone());
                Peer {
                    request: key(request.id),
                    sender: sender.clone(),
                    unanswered: Arc::clone(&self.endpoint.unanswered),
                    session: session.unwrap_or_default(),
                    caller: self.caller,
                }
            })
        };
        Ok(
            match route.run(
                &self.endpoint.server,
                request,
                cx,
                Link {
                    peer: &mut connect,
                    watchlist: watchlist.as_ref(),
                    recording,
                },
                out,
            )? {
                Routed::Done => None,
                Routed::Agreed(client) => {
                    match &self.negotiated.session {
                        _ if route.method.name == "initialize" => self.agreed = Some(client),
                        Some(session) => self.endpoint.log_levels.set(session, client.log_level),
                        None => {}
                    }
                    None
                }
                Routed::Later(pending) => {
                    if let Some(session) = &self.negotiated.session {
                        self.reservation.listed.push(self.endpoint.cancellable.add(
                            session,
                            &key(request.id),
                            &pending.context,
                        ));
                    }
                    Some(until_abandoned(
                        pending,
                        self.endpoint.abandoning.clone(),
                        recording.clone(),
                    ))
                }
            },
        )
    }

    fn request(&mut self, request: &Request<'_>, root: Node<'_>) -> Result<Attempt, RpcError> {
        note_request(self.recording, &self.endpoint.server, request);
        let route = self.route(request)?;
        if route.method.takes_a_slot
            && let Some(shortage) = self.take_room(root, Some(request.id))
        {
            return Ok(Attempt::NoRoom(shortage));
        }
        let mut reply = String::with_capacity(256);
        let Some(pending) =
            self.run(route, request, self.cx.clone(), self.recording, &mut reply)?
        else {
            let no_room = || RpcError::no_room_for_reply(&self.endpoint.limits);
            let mut response =
                response::result(reply, &self.endpoint.replies).ok_or_else(no_room)?;
            if let Some(id) = self.agreed.and_then(|client| {
                self.endpoint
                    .sessions
                    .mint(&self.endpoint.server, client, &self.cx)
            }) {
                response.headers_mut().insert(session::HEADER, id);
            }
            return Ok(Attempt::Respond(response));
        };
        let cancels = vec![pending.context.cancel_on_drop()];
        Ok(self.spawn(
            Some(key(request.id)),
            async { pending.reply.await.map(Some) },
            cancels,
        ))
    }

    fn batch(&mut self, root: Node<'_>) -> Attempt {
        let messages: Vec<_> = root.items().map(Message::read).collect();
        let is_call = |message: &Result<_, _>| match message {
            Ok(Message::Request(request)) => self
                .route(request)
                .is_ok_and(|route| route.method.takes_a_slot),
            _ => false,
        };
        // A batch waits for one slot only. Gathering more would hold up every call behind it.
        if messages.iter().any(is_call)
            && let Some(shortage) = self.take_room(root, None)
        {
            return Attempt::NoRoom(shortage);
        }
        let mut replies = Array::default();
        let mut later = Vec::new();
        let mut cancels = Vec::new();
        for message in messages {
            let mut reply = String::new();
            let recording = self.endpoint.server.begin_record(&self.cx);
            if let Some(trace) = self.recording.trace() {
                recording.note(|| Note::Trace(trace));
            }
            let held = replies.size();
            let mut refuse = |id: Option<&str>, error: &RpcError| {
                recording.refuse(error);
                replies.push(|out| error.write(id, out));
            };
            match message {
                Ok(Message::Request(request)) => {
                    match self.member(&request, held, &recording, &mut reply) {
                        Ok(Some(pending)) => {
                            cancels.push(pending.context.cancel_on_drop());
                            let slot = self.reservation.slot.take();
                            let reply = async move {
                                let _slot = slot;
                                pending.reply.await
                            };
                            later.push((key(request.id), tokio::spawn(reply)));
                        }
                        Ok(None) => {}
                        Err(error) => refuse(Some(request.id.raw()), &error),
                    }
                }
                Ok(message) => {
                    self.take_in(&message);
                }
                Err(Unreadable { id, error }) => refuse(id.as_deref(), &error),
            }
            if !reply.is_empty() {
                replies.push(|out| out.push_str(&reply));
            }
        }
        self.reservation.slot = None;
        let joined = async move {
            for (id, task) in later {
                let reply = task
                    .await
                    .unwrap_or_else(|lost| Err(RpcError::internal(lost.to_string())));
                let reply = reply.unwrap_or_else(|error| error.to_reply(Some(&id)));
                replies.push(|out| out.push_str(&reply));
            }
            Ok(replies.finish())
        };
        self.spawn(None, joined, cancels)
    }

    /// Runs one request of a batch that holds `held` bytes of replies so far.
    fn member(
        &mut self,
        request: &Request<'_>,
        held: usize,
        recording: &Recording,
        out: &mut String,
    ) -> Result<Option<Pending>, RpcError> {
        note_request(recording, &self.endpoint.server, request);
        let route = self.route(request)?;
        if held > self.endpoint.limits.message_size {
            return Err(RpcError::busy(Outcome::busy().text()));
        }
        if route.method.takes_a_slot && self.reservation.slot.is_none() {
            let no_slot = || response::not_run(&self.endpoint.no_slot());
            self.reservation.slot = Some(self.endpoint.free_slot(self.caller).ok_or_else(no_slot)?);
        }
        self.run(route, request, self.cx.for_new_call(), recording, out)
    }

    /// The task itself counts the reply against `unread_replies`, since a client that does not read may never fetch it.
    fn spawn(
        &mut self,
        id: Option<Key>,
        reply: impl Future<Output = Result<Option<String>, RpcError>> + Send + 'static,
        cancels: Vec<CancelOnDrop>,
    ) -> Attempt {
        let reservation = std::mem::take(&mut self.reservation);
        let budget = Arc::clone(&self.endpoint.replies);
        let limits = self.endpoint.limits;
        let work = async move {
            let _reservation = reservation;
            let response = reply.await.and_then(|reply| match reply {
                Some(reply) => response::result(reply, &budget)
                    .ok_or_else(|| RpcError::no_room_for_reply(&limits)),
                None => Ok(response::empty(StatusCode::ACCEPTED)),
            });
            response.unwrap_or_else(|error| response::error(id.as_deref(), &error))
        };
        let messages = self.channel.take().map(|(_, messages)| messages);
        Attempt::Await(Box::new(Awaited::spawn(work, messages, cancels)))
    }
}

/// Answers a request that outlasts the grace period. Its handler is cancelled, and left to end by itself.
fn until_abandoned(mut pending: Pending, abandoning: Context, recording: Recording) -> Pending {
    let (mut reply, cx) = (pending.reply, pending.context.clone());
    pending.reply = Box::pin(async move {
        if let Some(reply) = run_until(abandoning.cancelled(), &mut reply).await {
            return reply;
        }
        recording.refuse(&RpcError::abandoned());
        cx.cancel();
        tokio::spawn(reply);
        Err(RpcError::abandoned())
    });
    pending
}
