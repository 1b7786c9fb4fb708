//! The host's side of the control protocol: lines out, and the requests that await an answer.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};

use super::inbox::Inbox;
use super::wire::HostRequest;
use crate::process::Exit;
use crate::{Error, TurnResult, lock};

pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Link {
    state: Mutex<State>,
    inbox: Mutex<Inbox>,
    next_id: AtomicU64,
    pub prompt_order: Mutex<()>,
    /// The ids of the prompts that wait for their session's lease.
    unsent: watch::Sender<Vec<String>>,
}

#[derive(Default)]
struct State {
    outgoing: Option<mpsc::UnboundedSender<String>>,
    awaited: HashMap<String, oneshot::Sender<Value>>,
    exit: Option<Exit>,
    /// The result that Claude Code gave, if it refused to start.
    refusal: Option<TurnResult>,
}

impl Link {
    pub fn new(outgoing: mpsc::UnboundedSender<String>) -> Self {
        Self {
            state: Mutex::new(State {
                outgoing: Some(outgoing),
                ..State::default()
            }),
            inbox: Mutex::default(),
            next_id: AtomicU64::new(1),
            prompt_order: Mutex::default(),
            unsent: watch::Sender::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn inbox(&self) -> MutexGuard<'_, Inbox> {
        lock(&self.inbox)
    }

    /// A line to a process that has ended is lost, and the next read reports the end.
    pub fn send(&self, line: impl std::fmt::Display) {
        let line = format!("{line}\n");
        if let Some(outgoing) = &self.state().outgoing {
            let _ = outgoing.send(line);
        }
    }

    /// Holds a prompt until its session's lease is taken. The returned function then sends or refuses the prompt,
    /// unless it has been withdrawn.
    pub fn hold_back(
        self: &Arc<Self>,
        id: &str,
        line: Value,
    ) -> impl FnOnce(Result<(), Error>) -> bool + use<> {
        let (link, id) = (Arc::clone(self), id.to_owned());
        self.unsent.send_modify(|unsent| unsent.push(id.clone()));
        move |began| {
            let mut is_sent = false;
            link.unsent.send_modify(|unsent| {
                if unsent.extract_if(.., |other| *other == id).next().is_some() {
                    is_sent = began.is_ok();
                    began.map_or_else(
                        |refusal| link.inbox().refuse(&id, refusal),
                        |()| link.send(line),
                    );
                }
            });
            is_sent
        }
    }

    /// Waits until held prompts are sent, so that the host's next request does not overtake them.
    async fn await_unsent(&self, limit: Duration) {
        let _ = tokio::time::timeout(limit, self.unsent.subscribe().wait_for(Vec::is_empty)).await;
    }

    /// Gives held prompts a moment, and refuses those that are still held.
    pub async fn withdraw_unsent(&self) {
        self.await_unsent(Duration::from_millis(500)).await;
        for id in self.unsent.send_replace(Vec::new()) {
            self.inbox().refuse(&id, Error::SessionBusy);
        }
    }

    /// Answers a request of Claude Code's. A success is JSON text, so a large result is not parsed again.
    pub fn respond(&self, id: &str, answer: Result<&str, &str>) {
        match answer {
            Ok(json) => self.send(format_args!(r#"{{"type":"control_response","response":{{"subtype":"success","request_id":{},"response":{json}}}}}"#, json!(id))),
            Err(error) => self.send(json!({"type": "control_response", "response": {"subtype": "error", "request_id": id, "error": error}})),
        }
    }

    /// Sends a request whose answer does not matter.
    pub fn notify(&self, request: &HostRequest<'_>) {
        let id = uuid::Uuid::new_v4().to_string();
        self.send(json!({"type": "control_request", "request_id": id, "request": request}));
    }

    pub async fn request(&self, request: &HostRequest<'_>) -> Result<Value, Error> {
        self.request_within(json!(request), ANSWER_TIMEOUT).await
    }

    pub async fn request_within(&self, request: Value, limit: Duration) -> Result<Value, Error> {
        self.await_unsent(limit).await;
        let id = format!("r{}", self.next_id.fetch_add(1, Ordering::Relaxed));
        let (sender, answer) = oneshot::channel();
        self.state().awaited.insert(id.clone(), sender);
        if self.has_ended() {
            return Err(self.crash());
        }
        self.send(json!({"type": "control_request", "request_id": id, "request": request}));
        let answer = tokio::time::timeout(limit, answer).await;
        self.state().awaited.remove(&id);
        match answer {
            Ok(Ok(mut answer)) if answer["subtype"] == "success" => Ok(answer["response"].take()),
            Ok(Ok(answer)) => Err(Error::Protocol(format!(
                "it refused {}: {}",
                request["subtype"], answer["error"]
            ))),
            Ok(Err(_)) => Err(self.crash()),
            Err(_) => Err(Error::Protocol(format!(
                "it did not answer {} in {limit:?}",
                request["subtype"]
            ))),
        }
    }

    pub fn answered(&self, answer: Value) {
        if let Some(awaited) = answer["request_id"]
            .as_str()
            .and_then(|id| self.state().awaited.remove(id))
        {
            let _ = awaited.send(answer);
        }
    }

    /// Closes Claude Code's input, once the queued lines are written.
    pub fn hang_up(&self) {
        self.state().outgoing = None;
    }

    pub fn ended(&self, exit: Exit) {
        let mut state = self.state();
        state.exit = Some(exit);
        state.awaited.clear();
        drop(state);
        self.inbox().ended();
    }

    pub fn refused(&self, result: TurnResult) {
        self.state().refusal = Some(result);
    }

    pub fn has_ended(&self) -> bool {
        self.state().exit.is_some()
    }

    pub fn crash(&self) -> Error {
        if let Some(result) = &self.state().refusal {
            let reason = result.errors().join("; ");
            return match result.raw["startup_failure_reason"].as_str() {
                Some("resume_target_not_found") => Error::SessionNotFound(reason),
                _ => Error::StartRefused(reason),
            };
        }
        let Exit { status, stderr } = self.state().exit.clone().unwrap_or_default();
        Error::Crashed { status, stderr }
    }
}
