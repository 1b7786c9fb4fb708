//! One lasting connection to the protocol core: a byte stream, or a host in the same process.
//!
//! It does no I/O. Messages go in, and replies collect in the outbox. It remembers the client,
//! and decides when each request may begin: a call needs a slot, and nothing begins while the
//! outbox is full. Requests that wait are kept as text, so that a cancel behind them is still read.

mod in_flight;
mod outbox;

use std::sync::Arc;
use std::task::Poll;

use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::json::kinds::ARRAY;
use crate::json::{Node, Token};
use crate::protocol::client::Client;
use crate::protocol::error::RpcError;
use crate::protocol::exchange::{Link, Pending, Routed};
use crate::protocol::jsonrpc::{self, Key, Message, Request, Unreadable, key};
use crate::protocol::methods::Offers;
use crate::protocol::peer::{IfBehind, Outgoing, Peer};
use crate::protocol::router::{Dispatch, note_request};
use crate::protocol::watchlist::Watchlist;
use crate::questions::unanswered::Unanswered;
use crate::record::Recording;
use crate::support::future::boxed;
use crate::support::meter::Gauge;
use crate::transport::SMALL;
use crate::{Context, Limits, Outcome, Server, Store};
use in_flight::{Begun, InFlight, Waiting};
pub(crate) use outbox::Recipient;
use outbox::{Address, Outbox};

/// How many errors are added to a full outbox before reading stops.
const MOST_EXTRA_ERRORS: usize = 1024;
const MOST_QUEUED_MESSAGES: usize = 1024;
/// A buffer that grew past this is given back once it is empty.
pub(crate) const KEPT_BUFFER: usize = 4 << 20;
/// The code that other protocols on JSON-RPC give to a cancelled request.
const CANCELLED: i32 = -32800;

/// The request id of a message that belongs to no request. No real id is empty as JSON text.
const OF_THE_SESSION: &str = "";

type Finished = (Key, Result<String, RpcError>);

pub(crate) struct Session {
    server: Server,
    limits: Limits,
    host: Context,
    watchlist: Watchlist,
    /// What `initialize` agreed on.
    client: Client,
    in_flight: InFlight,
    pub outbox: Outbox,
    on_finish: mpsc::UnboundedSender<Finished>,
    finished: mpsc::UnboundedReceiver<Finished>,
    to_client: mpsc::Sender<Outgoing>,
    outgoing: mpsc::Receiver<Outgoing>,
    unanswered: Arc<Unanswered>,
    /// The task that passes on notices of change, from `initialize` on.
    listener: JoinSet<()>,
    tokens: Vec<Token>,
    extra_errors: usize,
    /// Whether calls that find no room are refused, so that a cancel behind them can be read.
    pub is_shedding: bool,
}

impl Session {
    pub fn new(server: &Server, host: Context) -> Self {
        server.prepare();
        let (on_finish, finished) = mpsc::unbounded_channel();
        let (to_client, outgoing) = mpsc::channel(MOST_QUEUED_MESSAGES);
        Self {
            server: server.clone(),
            limits: *server.get_limits(),
            host: host.for_new_call().serving(server),
            watchlist: Watchlist::new(Store::memory(), "own"),
            listener: JoinSet::new(),
            client: Client::UNKNOWN,
            in_flight: InFlight::default(),
            outbox: Outbox::default(),
            on_finish,
            finished,
            to_client,
            outgoing,
            unanswered: Unanswered::new(usize::MAX),
            tokens: Vec::new(),
            extra_errors: 0,
            is_shedding: false,
        }
    }

    /// Whether nothing is left in flight but reads that no one wants.
    pub fn is_idle(&self) -> bool {
        self.in_flight.is_idle()
    }

    /// Whether there is room for whatever the next message holds.
    pub fn can_receive(&self) -> bool {
        let can_wait = self.in_flight.can_wait(&self.limits);
        if self.outbox.is_full() {
            can_wait && self.extra_errors < MOST_EXTRA_ERRORS
        } else {
            can_wait || self.is_shedding
        }
    }

    /// Takes a message. Its reply goes to `recipient`, or else to the outbox as a line.
    #[inline]
    pub fn receive(&mut self, message: Result<&[u8], Unreadable>, recipient: Option<Recipient>) {
        let address = recipient.and_then(|recipient| self.outbox.open_for(recipient));
        match message {
            Ok(bytes) => self.parse(bytes, address, None),
            Err(unreadable) => self.refuse_unreadable(address, &unreadable),
        }
    }

    /// `waited` is the record of a request whose turn has come.
    fn parse(&mut self, bytes: &[u8], address: Address, waited: Option<&Recording>) {
        let document = match jsonrpc::parse(std::mem::take(&mut self.tokens), bytes, &self.limits) {
            Ok(document) => document,
            Err(unreadable) => return self.refuse_unreadable(address, &unreadable),
        };
        let root = document.root();
        if root.is(ARRAY) && self.client.takes_batch(root, &self.limits) {
            let address = self.outbox.open_batch(address, root.items().count());
            for item in root.items() {
                self.message(item, address, None);
            }
        } else {
            self.message(root, address, waited);
        }
        let tokens = document.into_tokens();
        if size_of_val(tokens.as_slice()) < KEPT_BUFFER {
            self.tokens = tokens;
        }
    }

    fn refuse(&mut self, address: Address, id: Option<&str>, error: &RpcError) {
        self.extra_errors = if self.outbox.is_full() {
            self.extra_errors + 1
        } else {
            0
        };
        self.outbox.write(address, |out| error.write(id, out));
    }

    fn refuse_unreadable(&mut self, address: Address, unreadable: &Unreadable) {
        self.server
            .begin_record(&self.host)
            .refuse(&unreadable.error);
        self.refuse(address, unreadable.id.as_deref(), &unreadable.error);
    }

    fn turn_away(&mut self, request: &Waiting, error: &RpcError) {
        request.recording.refuse(error);
        self.refuse(request.address, Some(&request.key), error);
    }

    fn message(&mut self, root: Node<'_>, address: Address, waited: Option<&Recording>) {
        match Message::read(root) {
            Ok(Message::Request(ref request)) => {
                let recording =
                    waited.map_or_else(|| self.server.begin_record(&self.host), Clone::clone);
                note_request(&recording, &self.server, request);
                if let Err(error) = self.admit(request, root, address, &recording, waited.is_none())
                {
                    recording.refuse(&error);
                    self.refuse(address, Some(request.id.raw()), &error);
                }
            }
            Ok(Message::Cancel(id)) => {
                self.withdraw(&key(id));
                self.outbox.skip(address);
            }
            Ok(Message::Response(response)) => {
                self.unanswered.deliver("", response.id, response.result);
                self.outbox.skip(address);
            }
            Ok(Message::Notification) => self.outbox.skip(address),
            Err(unreadable) => self.refuse_unreadable(address, &unreadable),
        }
    }

    /// Begins a request, or queues it.
    fn admit(
        &mut self,
        request: &Request<'_>,
        root: Node<'_>,
        address: Address,
        recording: &Recording,
        may_wait: bool,
    ) -> Result<(), RpcError> {
        if self.in_flight.has(request.id) {
            return Err(RpcError::id_in_use());
        }
        let route = Dispatch::find(&self.server, request, self.client)?;
        let is_call = route.method.takes_a_slot;
        let lacks_slot =
            is_call && (self.in_flight.has_waiting() || !self.in_flight.can_run(&self.limits));
        let is_shed =
            may_wait && lacks_slot && self.is_shedding && !self.in_flight.can_wait(&self.limits);
        // Replies that a batch holds back cannot drain, so its members cannot wait for room.
        if is_shed || address.is_some() && self.outbox.held() > self.limits.message_size {
            return Err(RpcError::busy(Outcome::busy().text()));
        }
        if may_wait && (lacks_slot || self.outbox.is_full()) {
            self.in_flight.wait(Waiting {
                key: key(request.id),
                text: root.raw().into(),
                is_call,
                is_endless: route.method.name == "subscriptions/listen",
                address,
                recording: recording.clone(),
                _counted: is_call.then(|| Gauge::CallsWaiting.enter()),
            });
            return Ok(());
        }
        let cx = self.host.for_next_call();
        let mut connect = || Some(peer(key(request.id), &self.to_client, &self.unanswered));
        match self.outbox.write(address, |out| {
            let link = Link {
                peer: &mut connect,
                watchlist: Some(&self.watchlist),
                recording,
            };
            route.run(&self.server, request, cx, link, out)
        })? {
            Routed::Done => {}
            Routed::Agreed(client) => {
                self.client = client;
                self.listen();
            }
            Routed::Later(pending) => self.spawn(
                key(request.id),
                pending,
                address,
                is_call.then(|| root.weight(self.limits.message_size)),
                recording.clone(),
            ),
        }
        Ok(())
    }

    fn listen(&mut self) {
        if self.listener.is_empty()
            && let Some(offers) = self.server.parts().get::<Offers>()
        {
            let peer = peer(OF_THE_SESSION.into(), &self.to_client, &self.unanswered);
            if let Some(listener) = (offers.listen)(&self.server, peer, self.watchlist.clone()) {
                self.listener.spawn(listener);
            }
        }
    }

    /// Ends what would otherwise never end: subscriptions, and waits for answers.
    pub fn stop_listening(&mut self, reason: &'static str) {
        self.unanswered.close(reason);
        self.listener.abort_all();
        for (_, begun) in self
            .in_flight
            .running()
            .filter(|(_, begun)| begun.weight.is_none())
        {
            begun.context.cancel();
        }
        while let Some(request) = self.in_flight.take_waiting(|request| request.is_endless) {
            self.turn_away(&request, &RpcError::busy("The server is stopping"));
        }
    }

    fn spawn(
        &mut self,
        key: Key,
        pending: Pending,
        address: Address,
        weight: Option<usize>,
        recording: Recording,
    ) {
        let Pending {
            reply,
            context,
            is_read_only,
        } = pending;
        self.in_flight.begin(
            key.clone(),
            Begun {
                is_read_only,
                context,
                address,
                weight,
                is_withdrawn: false,
                recording,
            },
        );
        let on_finish = self.on_finish.clone();
        tokio::spawn(boxed(async move {
            let _ = on_finish.send((key, reply.await));
        }));
    }

    fn withdraw(&mut self, key: &str) {
        let address = match self.in_flight.get(key) {
            Some(begun) => begun.withdraw(),
            None => self
                .in_flight
                .take_waiting(|request| *request.key == *key)
                .and_then(|request| request.address),
        };
        self.outbox.withdraw(address, || {
            RpcError::new(CANCELLED, "Request cancelled").to_reply(Some(key))
        });
    }

    /// Takes in what running requests have sent, and begins waiting ones. Says whether any ended or began.
    pub fn advance(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let mut advanced = false;
        if self.outbox.has_room_for_postponed() {
            for message in self.outbox.take_postponed() {
                self.pass_on(message);
            }
        }
        while self.in_flight.has_running() || !self.listener.is_empty() {
            let finished = self.finished.poll_recv(cx);
            // A request's notifications were sent before it finished, so they are passed on before its reply.
            while let Ok(message) = self.outgoing.try_recv() {
                self.pass_on(message);
            }
            if let Poll::Ready(Some((key, reply))) = finished {
                advanced = true;
                self.is_shedding = false;
                self.finish(&key, reply);
            } else if let Poll::Ready(Some(message)) = self.outgoing.poll_recv(cx) {
                self.pass_on(message);
            } else {
                break;
            }
        }
        while !self.outbox.is_full()
            && let Some(request) = self.in_flight.take_ready(&self.limits)
        {
            advanced = true;
            self.parse(
                request.text.as_bytes(),
                request.address,
                Some(&request.recording),
            );
        }
        advanced
    }

    fn pass_on(&mut self, message: Outgoing) {
        let is_live = *message.request == *OF_THE_SESSION
            || self
                .in_flight
                .get(&message.request)
                .is_some_and(|begun| !begun.is_withdrawn);
        match (message.if_behind, self.outbox.is_full()) {
            _ if !is_live => {}
            (IfBehind::Drop, true) => {}
            (IfBehind::Hold, true) => self.outbox.postpone(message),
            _ => self.outbox.announce(&message.text),
        }
    }

    fn finish(&mut self, key: &str, reply: Result<String, RpcError>) {
        let Some(Begun {
            is_withdrawn: false,
            address,
            ..
        }) = self.in_flight.end(key)
        else {
            return;
        };
        let unread = self.outbox.unwritten().len() + self.outbox.held();
        let fits =
            |size| size <= SMALL || unread <= SMALL || unread + size <= self.limits.unread_replies;
        match reply {
            Ok(reply) if fits(reply.len()) => {
                self.outbox.write(address, |out| out.push_str(&reply))
            }
            Ok(_) => self.refuse(
                address,
                Some(key),
                &RpcError::no_room_for_reply(&self.limits),
            ),
            Err(error) => self.refuse(address, Some(key), &error),
        }
    }

    /// Answers the requests that have not begun.
    pub fn refuse_waiting(&mut self) {
        let error = RpcError::stopping();
        while let Some(request) = self.in_flight.take_waiting(|_| true) {
            self.turn_away(&request, &error);
        }
    }

    /// Stops the calls whose only effect is a reply that no one will read.
    pub fn cancel_reads(&mut self) {
        for (_, begun) in self
            .in_flight
            .running()
            .filter(|(_, begun)| begun.is_read_only)
        {
            begun.withdraw();
        }
    }

    /// Cancels and answers everything, once the grace period is over.
    pub fn abandon(&mut self) {
        self.refuse_waiting();
        let error = RpcError::abandoned();
        for (key, begun) in self.in_flight.running() {
            begun.recording.refuse(&error);
            if !begun.is_withdrawn {
                self.outbox
                    .write(begun.withdraw(), |out| error.write(Some(key), out));
            }
        }
    }
}

fn peer(request: Key, sender: &mpsc::Sender<Outgoing>, unanswered: &Arc<Unanswered>) -> Peer {
    Peer {
        request,
        sender: sender.clone(),
        unanswered: Arc::clone(unanswered),
        session: String::new(),
        caller: None,
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for (_, begun) in self.in_flight.running() {
            begun.context.cancel();
        }
    }
}
