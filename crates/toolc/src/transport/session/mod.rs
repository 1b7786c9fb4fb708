//! One connection's protocol state. It does no I/O: lines go in, and replies collect in the outbox.

mod calls;
mod in_flight;
mod outbox;
mod requests;

use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::json::kinds::ARRAY;
use crate::json::{Node, Token};
use crate::protocol::id_scanner::IdScanner;
use crate::protocol::jsonrpc::{INTERNAL_ERROR, INVALID_REQUEST, Message, RpcError, parse_message};
use crate::protocol::methods::Methods;
use crate::support::counter::Counter;
use crate::version::Version;
use crate::{Context, Limits, Outcome, Server};
use calls::Event;
use in_flight::{InFlight, Waiting};
use outbox::{Batch, Outbox};

/// How many errors are added to a full outbox before reading stops.
const MOST_EXTRA_ERRORS: usize = 1024;

/// A buffer that grew past this is given back once it is empty.
pub(crate) const KEPT_BUFFER: usize = 4 << 20;

pub(crate) enum Line<'a> {
    Whole(&'a [u8]),
    /// A line past the size limit, which was read and dropped.
    TooLarge(IdScanner),
}

pub(crate) struct Session {
    server: Server,
    limits: Limits,
    host: Context,
    methods: Methods,
    /// What `initialize` agreed on.
    version: Version,
    in_flight: InFlight,
    pub outbox: Outbox,
    sender: UnboundedSender<Event>,
    events: UnboundedReceiver<Event>,
    queued_reports: Arc<Counter>,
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
            in_flight: InFlight::default(),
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
        self.in_flight.is_empty()
    }

    /// Whether there is room for whatever the next line holds.
    pub fn can_receive(&self) -> bool {
        let can_wait = self.in_flight.can_wait(&self.limits);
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
            Line::TooLarge(scanner) => {
                self.refuse(None, &RpcError::too_large(scanner.id(), &self.limits))
            }
        }
    }

    fn parse(&mut self, bytes: &[u8], batch: Batch, may_wait: bool) {
        let document = match parse_message(std::mem::take(&mut self.tokens), bytes, &self.limits) {
            Ok(document) => document,
            Err(refusal) => return self.refuse(batch, &refusal),
        };
        let root = document.root();
        // Only 2025-03-26 has batches.
        let batch_size = if root.is(ARRAY) && self.version == Version::V2025_03_26 {
            root.items().count()
        } else {
            0
        };
        if (1..=self.limits.calls_in_flight).contains(&batch_size) {
            self.serial += 1;
            let batch = self.serial;
            self.outbox.open_batch(batch, batch_size);
            root.items()
                .for_each(|item| self.message(item, item.raw().len(), Some(batch), true));
        } else {
            self.message(root, bytes.len(), batch, may_wait);
        }
        let tokens = document.into_tokens();
        if size_of_val(tokens.as_slice()) < KEPT_BUFFER {
            self.tokens = tokens;
        }
    }

    fn refuse(&mut self, batch: Batch, refusal: &RpcError) {
        self.extra_errors = if self.outbox.is_full() {
            self.extra_errors + 1
        } else {
            0
        };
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
                self.withdraw(&in_flight::key(id));
            }
            return self.outbox.skip(batch);
        };
        let is_call = message.method.says("tools/call");
        let lacks_slot =
            is_call && (self.in_flight.has_waiting() || !self.in_flight.can_run(&self.limits));
        // Replies that a batch holds back cannot drain, so its members cannot wait for room.
        let is_overloaded =
            may_wait && lacks_slot && self.is_shedding && !self.in_flight.can_wait(&self.limits)
                || batch.is_some() && self.outbox.held() > self.limits.message_size;
        let result = if self.in_flight.has(id) {
            Err(message.refuse(
                INVALID_REQUEST,
                "Invalid request: this id belongs to a request that is still in flight",
            ))
        } else if is_overloaded {
            Err(message.refuse(INTERNAL_ERROR, Outcome::busy().text()))
        } else if may_wait && (lacks_slot || self.outbox.is_full()) {
            self.in_flight.wait(Waiting {
                key: in_flight::key(id),
                text: root.raw().into(),
                is_call,
                batch,
            });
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
        if let Some(flight) = self.in_flight.get(key) {
            flight.is_withdrawn = true;
            flight.context.cancel();
        } else if let Some(request) = self.in_flight.take_waiting(|request| *request.key == *key) {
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

    /// Takes in what running calls have sent, and begins waiting requests. Says whether it did any.
    pub fn advance(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let mut advanced = self.take_events(cx);
        while !self.outbox.is_full()
            && let Some(request) = self.in_flight.take_ready(&self.limits)
        {
            advanced = true;
            self.parse(request.text.as_bytes(), request.batch, false);
        }
        advanced
    }

    /// Answers the requests that have not begun.
    pub fn refuse_waiting(&mut self) {
        while let Some(request) = self.in_flight.take_waiting(|_| true) {
            let refusal = RpcError::new(
                Some(&request.key),
                INTERNAL_ERROR,
                "The server is stopping, and did not run the request",
            );
            self.refuse(request.batch, &refusal);
        }
    }

    /// Stops the calls whose only effect is a reply that no one will read.
    pub fn cancel_reads(&mut self) {
        self.in_flight
            .running()
            .filter(|(_, flight)| flight.is_read_only)
            .for_each(|(_, flight)| flight.context.cancel());
    }

    /// Cancels and answers everything, once the grace period is over.
    pub fn abandon(&mut self) {
        self.refuse_waiting();
        for (key, flight) in self
            .in_flight
            .running()
            .filter(|(_, flight)| !flight.is_withdrawn)
        {
            flight.is_withdrawn = true;
            flight.context.cancel();
            let refusal = RpcError::new(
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
        self.in_flight
            .running()
            .for_each(|(_, flight)| flight.context.cancel());
    }
}
