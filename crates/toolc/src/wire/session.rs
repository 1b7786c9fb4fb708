//! One connection's protocol state. It does no I/O: lines go in, and replies collect in the outbox.

use std::sync::Arc;
use std::task::Poll;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::flights::{self, Flight, Flights, Key, Waiting};
use super::lines::{KEPT_BUFFER, Line};
use super::message::{
    INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, Message, Refusal, UNKNOWN_CURSOR,
    parse_message,
};
use super::methods::{self, Methods};
use super::outbox::{Batch, Outbox};
use crate::call::{Arguments, Running};
use crate::gauge::{Counted, Gauge};
use crate::json::kinds::{ARRAY, INTEGER, STRING};
use crate::json::{Node, Token};
use crate::version::Version;
use crate::{Context, Limits, Outcome, Server};

/// Progress is advisory, so reports past this backlog are dropped.
const MOST_QUEUED_REPORTS: usize = 1024;
/// How many errors are added to a full outbox before reading stops.
const MOST_EXTRA_ERRORS: usize = 1024;

enum Event {
    Finished(Key, Outcome),
    Progress { key: Key, serial: u64, notification: String, _queued: Counted },
}

pub(super) struct Session {
    server: Server,
    limits: Limits,
    host: Context,
    methods: Methods,
    /// What `initialize` agreed on.
    version: Version,
    flights: Flights,
    pub outbox: Outbox,
    sender: UnboundedSender<Event>,
    events: UnboundedReceiver<Event>,
    queued_reports: Arc<Gauge>,
    tokens: Vec<Token>,
    serial: u64,
    extra_errors: usize,
    /// Whether calls that find no room are refused, so that a cancel behind them can be read.
    pub is_shedding: bool,
}

impl Session {
    pub fn new(server: &Server, host: Context) -> Self {
        let (sender, events) = unbounded_channel();
        Self {
            server: server.clone(),
            limits: server.0.limits,
            host,
            methods: Methods::new(server),
            version: Version::DEFAULT,
            flights: Flights::default(),
            outbox: Outbox::default(),
            sender,
            events,
            queued_reports: Arc::default(),
            tokens: Vec::new(),
            serial: 0,
            extra_errors: 0,
            is_shedding: false,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.flights.is_empty()
    }

    /// Whether there is room for whatever the next line holds.
    pub fn can_receive(&self) -> bool {
        let can_wait = self.flights.can_wait(&self.limits);
        if self.outbox.is_full() {
            can_wait && self.extra_errors < MOST_EXTRA_ERRORS
        } else {
            can_wait || self.is_shedding
        }
    }

    pub fn receive(&mut self, line: Line<'_>) {
        match line {
            Line::Whole(bytes) if bytes.trim_ascii().is_empty() => {}
            Line::Whole(bytes) => self.parse(bytes, None, true),
            Line::TooLarge(scanner) => self.refuse(None, &Refusal::too_large(scanner.id(), &self.limits)),
        }
    }

    fn parse(&mut self, bytes: &[u8], batch: Batch, may_wait: bool) {
        let document = match parse_message(std::mem::take(&mut self.tokens), bytes, &self.limits) {
            Ok(document) => document,
            Err(refusal) => return self.refuse(batch, &refusal),
        };
        let root = document.root();
        // Only 2025-03-26 has batches.
        let batch_size =
            if root.is(ARRAY) && self.version == Version::V2025_03_26 { root.items().count() } else { 0 };
        if (1..=self.limits.calls_in_flight).contains(&batch_size) {
            self.serial += 1;
            let batch = self.serial;
            self.outbox.open_batch(batch, batch_size);
            root.items().for_each(|item| self.message(item, item.raw().len(), Some(batch), true));
        } else {
            self.message(root, bytes.len(), batch, may_wait);
        }
        let tokens = document.into_tokens();
        if size_of_val(tokens.as_slice()) < KEPT_BUFFER {
            self.tokens = tokens;
        }
    }

    fn refuse(&mut self, batch: Batch, refusal: &Refusal) {
        self.extra_errors = if self.outbox.is_full() { self.extra_errors + 1 } else { 0 };
        self.outbox.send(batch, |out| refusal.write(out));
    }

    fn message(&mut self, root: Node<'_>, size: usize, batch: Batch, may_wait: bool) {
        let message = match Message::read(root) {
            Ok(Some(message)) => message,
            Ok(None) => return self.outbox.skip(batch),
            Err(refusal) => return self.refuse(batch, &refusal),
        };
        let Some(id) = message.id else {
            if message.method.says("notifications/cancelled")
                && let Some(id) = message.param("requestId")
            {
                self.withdraw(&flights::key(id));
            }
            return self.outbox.skip(batch);
        };
        let is_call = message.method.says("tools/call");
        let lacks_slot = is_call && (self.flights.has_waiting() || !self.flights.can_run(&self.limits));
        // Replies that a batch holds back cannot drain, so its members cannot wait for room.
        let is_overloaded =
            may_wait && lacks_slot && self.is_shedding && !self.flights.can_wait(&self.limits)
                || batch.is_some() && self.outbox.held() > self.limits.message_size;
        let result = if self.flights.has(id) {
            Err(message.refuse(
                INVALID_REQUEST,
                "Invalid request: this id belongs to a request that is still in flight",
            ))
        } else if is_overloaded {
            Err(message.refuse(INTERNAL_ERROR, Outcome::busy().text()))
        } else if may_wait && (lacks_slot || self.outbox.is_full()) {
            self.flights.wait(Waiting { key: flights::key(id), text: root.raw().into(), is_call, batch });
            Ok(())
        } else if is_call {
            self.call(&message, id, size, batch)
        } else {
            self.request(&message, id.raw(), batch)
        };
        if let Err(refusal) = result {
            self.refuse(batch, &refusal);
        }
    }

    fn withdraw(&mut self, key: &str) {
        if let Some(flight) = self.flights.get(key) {
            flight.is_withdrawn = true;
            flight.context.cancel();
        } else if let Some(request) = self.flights.take_waiting(|request| *request.key == *key) {
            self.outbox.skip(request.batch);
        }
    }

    fn context(&self, meta: Option<Node<'_>>) -> Context {
        let mut cx = self.host.for_new_call();
        if let Some(meta) = meta {
            cx.set_meta(meta.raw());
        }
        cx
    }

    fn request(&mut self, request: &Message<'_>, id: &str, batch: Batch) -> Result<(), Refusal> {
        let meta = request.meta;
        let requested = methods::requested_version(request)?;
        let version = requested.unwrap_or(self.version);
        let has_handshake = version < Version::V2026_07_28;
        match &*request.method.text() {
            "initialize" if has_handshake => {
                let asked = request.param("protocolVersion").and_then(Node::as_str);
                let asked = asked.ok_or_else(|| {
                    request.refuse(INVALID_PARAMS, "Invalid params: protocolVersion must be a string")
                })?;
                self.version = Version::parse(&asked).unwrap_or(Version::DEFAULT).min(Version::DEFAULT);
                self.outbox.send(batch, |out| self.methods.initialize(id, self.version, out));
            }
            "ping" if has_handshake => self.outbox.send(batch, |out| self.methods.ping(id, version, out)),
            "server/discover" if requested.is_none() => return Err(methods::missing_version(request)),
            "server/discover" => self.outbox.send(batch, |out| self.methods.discover(id, out)),
            "tools/list" if request.param("cursor").is_some_and(|cursor| !cursor.equals("\"\"")) => {
                return Err(request.refuse(INVALID_PARAMS, UNKNOWN_CURSOR));
            }
            "tools/list" => {
                let cx = self.context(meta);
                self.outbox.send(batch, |out| self.methods.list(id, version, &cx, out));
            }
            _ => {
                return Err(request
                    .refuse(METHOD_NOT_FOUND, format!("Method not found: {}", request.method.excerpt())));
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        request: &Message<'_>,
        id: Node<'_>,
        size: usize,
        batch: Batch,
    ) -> Result<(), Refusal> {
        let meta = request.meta;
        let version = methods::requested_version(request)?.unwrap_or(self.version);
        let (name, arguments) = request.call()?;
        let name = name.text();
        self.serial += 1;
        let mut context = self.context(meta);
        let token =
            meta.and_then(|meta| meta.get("progressToken")).filter(|token| token.is(STRING | INTEGER));
        if let Some(token) = token {
            context = self.reporting(context, flights::key(id), token.raw().into());
        }
        let arguments = arguments.map_or(Arguments::Text("{}"), Arguments::Parsed);
        let running = self
            .server
            .start(&name, arguments, &context)
            .map_err(|unknown| request.refuse(INVALID_PARAMS, unknown.0))?;
        let later = match running {
            Running::Done(outcome) if token.is_none() || self.queued_reports.count() == 0 => {
                self.outbox.send(batch, |out| self.methods.call(id.raw(), version, &name, outcome, out));
                return Ok(());
            }
            // Its progress reports are queued, and must go out before the reply.
            Running::Done(outcome) => Box::pin(async { outcome }),
            Running::Later(outcome) => outcome,
        };
        let (key, sender) = (flights::key(id), self.sender.clone());
        let is_read_only = self.server.tool(&name).is_some_and(|tool| tool.is_read_only());
        let flight = Flight {
            serial: self.serial,
            tool: name.into_owned(),
            is_read_only,
            context,
            version,
            batch,
            size,
            is_withdrawn: false,
        };
        self.flights.begin(Arc::clone(&key), flight);
        tokio::spawn(async move { drop(sender.send(Event::Finished(key, later.await))) });
        Ok(())
    }

    fn reporting(&self, cx: Context, key: Key, token: Box<str>) -> Context {
        let (sender, queued, serial) = (self.sender.clone(), Arc::clone(&self.queued_reports), self.serial);
        cx.on_progress(move |progress| {
            if queued.count() < MOST_QUEUED_REPORTS {
                let notification = methods::progress_notification(&token, &progress);
                let _ = sender.send(Event::Progress {
                    key: Arc::clone(&key),
                    serial,
                    notification,
                    _queued: queued.enter(),
                });
            }
        })
    }

    /// Takes in what running calls have sent, and begins waiting requests. Says whether it did any.
    pub fn advance(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let mut advanced = false;
        while (!self.flights.is_empty() || self.queued_reports.count() > 0)
            && let Poll::Ready(Some(event)) = self.events.poll_recv(cx)
        {
            match event {
                Event::Finished(key, outcome) => {
                    (advanced, self.is_shedding) = (true, false);
                    match self.flights.end(&key) {
                        Some(flight) if !flight.is_withdrawn => {
                            self.outbox.send(flight.batch, |out| {
                                self.methods.call(&key, flight.version, &flight.tool, outcome, out)
                            });
                        }
                        flight => self.outbox.skip(flight.and_then(|flight| flight.batch)),
                    }
                }
                Event::Progress { key, serial, notification, .. } => {
                    let is_live = self
                        .flights
                        .get(&key)
                        .is_some_and(|flight| flight.serial == serial && !flight.is_withdrawn);
                    if is_live && !self.outbox.is_full() {
                        self.outbox.send(None, |out| out.push_str(&notification));
                    }
                }
            }
        }
        while !self.outbox.is_full()
            && let Some(request) = self.flights.take_ready(&self.limits)
        {
            advanced = true;
            self.parse(request.text.as_bytes(), request.batch, false);
        }
        advanced
    }

    /// Answers the requests that have not begun.
    pub fn refuse_waiting(&mut self) {
        while let Some(request) = self.flights.take_waiting(|_| true) {
            let refusal = Refusal::new(
                Some(&request.key),
                INTERNAL_ERROR,
                "The server is stopping, and did not run the request",
            );
            self.refuse(request.batch, &refusal);
        }
    }

    /// Stops the calls whose only effect is a reply that no one will read.
    pub fn cancel_reads(&mut self) {
        self.flights
            .running()
            .filter(|(_, flight)| flight.is_read_only)
            .for_each(|(_, flight)| flight.context.cancel());
    }

    /// Cancels and answers everything, once the grace period is over.
    pub fn abandon(&mut self) {
        self.refuse_waiting();
        for (key, flight) in self.flights.running().filter(|(_, flight)| !flight.is_withdrawn) {
            flight.is_withdrawn = true;
            flight.context.cancel();
            let refusal = Refusal::new(
                Some(key),
                INTERNAL_ERROR,
                "The server stopped before the call ended, so its outcome is unknown",
            );
            self.outbox.send(flight.batch, |out| refusal.write(out));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.flights.running().for_each(|(_, flight)| flight.context.cancel());
    }
}
