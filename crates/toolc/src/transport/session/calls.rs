//! Begins calls, and takes in the progress and outcomes of those that go on as tasks.

use std::sync::Arc;
use std::task::Poll;

use super::Session;
use super::in_flight::{self, Begun, Key};
use super::outbox::Batch;
use crate::json::Node;
use crate::json::kinds::{INTEGER, STRING};
use crate::protocol::jsonrpc::{INVALID_PARAMS, Message, RpcError};
use crate::protocol::methods;
use crate::server::call::{Arguments, Running};
use crate::support::counter::Counted;
use crate::{Context, Outcome};

/// Progress is advisory, so reports past this backlog are dropped.
const MOST_QUEUED_REPORTS: usize = 1024;

pub(super) enum Event {
    Finished(Key, Outcome),
    Progress {
        key: Key,
        serial: u64,
        notification: String,
        _queued: Counted,
    },
}

impl Session {
    pub(super) fn call(
        &mut self,
        request: &Message<'_>,
        id: Node<'_>,
        size: usize,
        batch: Batch,
    ) -> Result<(), RpcError> {
        let meta = request.meta;
        let version = methods::requested_version(request)?.unwrap_or(self.version);
        let (name, arguments) = request.call()?;
        let name = name.text();
        self.serial += 1;
        let mut context = self.context(meta);
        let token = meta
            .and_then(|meta| meta.get("progressToken"))
            .filter(|token| token.is(STRING | INTEGER));
        if let Some(token) = token {
            context = self.reporting(context, in_flight::key(id), token.raw().into());
        }
        let arguments = arguments.map_or(Arguments::Text("{}"), Arguments::Parsed);
        let running = self
            .server
            .start(&name, arguments, &context)
            .map_err(|unknown| request.refuse(INVALID_PARAMS, unknown.0))?;
        let later = match running {
            Running::Done(outcome) if token.is_none() || self.queued_reports.count() == 0 => {
                self.outbox.send(batch, |out| {
                    self.methods.call(id.raw(), version, &name, outcome, out)
                });
                return Ok(());
            }
            // Its progress reports are queued, and must go out before the reply.
            Running::Done(outcome) => Box::pin(async { outcome }),
            Running::Later(outcome) => outcome,
        };
        let (key, sender) = (in_flight::key(id), self.sender.clone());
        let is_read_only = self
            .server
            .tool(&name)
            .is_some_and(|tool| tool.is_read_only());
        let flight = Begun {
            serial: self.serial,
            tool: name.into_owned(),
            is_read_only,
            context,
            version,
            batch,
            size,
            is_withdrawn: false,
        };
        self.in_flight.begin(Arc::clone(&key), flight);
        tokio::spawn(async move { drop(sender.send(Event::Finished(key, later.await))) });
        Ok(())
    }

    fn reporting(&self, cx: Context, key: Key, token: Box<str>) -> Context {
        let (sender, queued, serial) = (
            self.sender.clone(),
            Arc::clone(&self.queued_reports),
            self.serial,
        );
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

    /// Takes in what running calls have sent. Says whether any of them ended.
    pub(super) fn take_events(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let mut has_ended = false;
        while (!self.in_flight.is_empty() || self.queued_reports.count() > 0)
            && let Poll::Ready(Some(event)) = self.events.poll_recv(cx)
        {
            match event {
                Event::Finished(key, outcome) => {
                    (has_ended, self.is_shedding) = (true, false);
                    self.reply(&key, outcome);
                }
                Event::Progress {
                    key,
                    serial,
                    notification,
                    ..
                } => self.report(&key, serial, &notification),
            }
        }
        has_ended
    }

    fn reply(&mut self, key: &str, outcome: Outcome) {
        match self.in_flight.end(key) {
            Some(Begun {
                is_withdrawn: false,
                batch,
                version,
                tool,
                ..
            }) => {
                self.outbox.send(batch, |out| {
                    self.methods.call(key, version, &tool, outcome, out)
                });
            }
            flight => self.outbox.skip(flight.and_then(|flight| flight.batch)),
        }
    }

    fn report(&mut self, key: &str, serial: u64, notification: &str) {
        let is_live = self
            .in_flight
            .get(key)
            .is_some_and(|flight| flight.serial == serial && !flight.is_withdrawn);
        if is_live && !self.outbox.is_full() {
            self.outbox.send(None, |out| out.push_str(notification));
        }
    }
}
