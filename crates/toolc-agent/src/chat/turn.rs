//! One turn of a chat: the session's lease, then a process, then the model's reply.

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;

use super::event::Event;
use super::pool::{Listener, Worker};
use super::{Chat, last_turn, questions};
use crate::sessions::lease::{Lease, WRITER};
use crate::{Client, Error, Options, Prompt, lock};

impl Chat {
    /// Gives the turn's last event, once the process is free for the next.
    pub(super) async fn run_turn(&self, prompt: Prompt, events: &UnboundedSender<Event>) -> Event {
        let begun = match last_turn::begin(&self.sessions, &self.id, self.chats.patience).await {
            Ok(begun) => begun,
            Err(error) => return Event::failure(&error),
        };
        let end = self.reply(prompt, events).await;
        let end = end.unwrap_or_else(|error| Event::failure(&error));
        let error = match &end {
            Event::End { error } => error.as_deref(),
            _ => None,
        };
        begun.end(&self.sessions, error).await;
        end
    }

    async fn reply(&self, prompt: Prompt, events: &UnboundedSender<Event>) -> Result<Event, Error> {
        let lease = Lease::take(&self.sessions, &self.id, WRITER, self.chats.patience)
            .await
            .map_err(Error::Store)?;
        let worker = self.worker(lease.ok_or(Error::SessionBusy)?).await?;
        *lock(&worker.listener) = Some(events.clone());
        let ended = stream(&worker.client, prompt, events).await;
        *lock(&worker.listener) = None;
        match ended {
            Ok(Event::End { error: None }) => self.chats.pool.put_back(worker, self.chats.warmth),
            _ => worker.retire(),
        }
        ended
    }

    /// A process that holds the lease, and knows all that the store has.
    async fn worker(&self, mut lease: Lease) -> Result<Worker, Error> {
        if let Some(warm) = self.chats.pool.take(&self.id, &self.caller) {
            let Err(returned) = adopt(&warm.client, lease).await else {
                return Ok(warm);
            };
            warm.retire();
            lease = returned.ok_or(Error::SessionChanged)?;
        }
        let cold = self.start().await?;
        match adopt(&cold.client, lease).await {
            Ok(()) => Ok(cold),
            Err(_) => {
                cold.retire();
                Err(Error::SessionChanged)
            }
        }
    }

    async fn start(&self) -> Result<Worker, Error> {
        let permit = self.chats.pool.admit(self.chats.patience).await?;
        let records = self
            .sessions
            .existing(&self.id)
            .await
            .map_err(Error::Store)?;
        let options = Options::clone(&self.chats.options)
            .stream_deltas()
            .session_store(self.sessions.clone());
        let options = match records.iter().any(|record| record.entry["type"] == "user") {
            true => options.resume(&self.id),
            false => options.session_id(&self.id),
        };
        let (listener, cx) = (
            Listener::default(),
            options.context.clone().with(self.caller.clone()),
        );
        let asking = (
            self.sessions.clone(),
            self.id.clone(),
            Arc::clone(&listener),
        );
        let options = options.context(cx).on_question(move |question| {
            let (sessions, session, listener) = asking.clone();
            let show = move |event| {
                if let Some(events) = &*lock(&listener) {
                    let _ = events.send(event);
                }
            };
            async move { questions::ask(&sessions, &session, &question, show).await }
        });
        Ok(Worker {
            client: Client::connect(options).await?,
            session: self.id.clone(),
            caller: self.caller.clone(),
            listener,
            permit,
        })
    }
}

async fn adopt(client: &Client, lease: Lease) -> Result<(), Option<Lease>> {
    client.mirror.as_ref().ok_or(None)?.adopt(lease).await
}

/// Background work may add turns of its own, so only the last end counts.
async fn stream(
    client: &Client,
    prompt: Prompt,
    events: &UnboundedSender<Event>,
) -> Result<Event, Error> {
    client.send(prompt)?;
    let (mut messages, mut end) = (client.receive_until_idle(), None);
    while let Some(message) = messages.next().await {
        for event in message?.events() {
            match event {
                Event::End { .. } => end = Some(event),
                _ => drop(events.send(event)),
            }
        }
    }
    end.ok_or_else(crate::client::response::no_result)
}
