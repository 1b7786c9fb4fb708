//! The host's side of the control protocol: lines out, and the requests that await an answer.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::Error;
use crate::process::Exit;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Link {
    state: Mutex<State>,
    next_id: AtomicU64,
}

struct State {
    outgoing: Option<mpsc::UnboundedSender<String>>,
    awaited: HashMap<String, oneshot::Sender<Value>>,
    exit: Option<Exit>,
}

impl Link {
    pub fn new(outgoing: mpsc::UnboundedSender<String>) -> Self {
        Self {
            state: Mutex::new(State {
                outgoing: Some(outgoing),
                awaited: HashMap::new(),
                exit: None,
            }),
            next_id: AtomicU64::new(1),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A line to a process that has ended is lost, and the next read reports the end.
    pub fn send(&self, line: impl std::fmt::Display) {
        let line = format!("{line}\n");
        if let Some(outgoing) = &self.state().outgoing {
            let _ = outgoing.send(line);
        }
    }

    /// Answers a request of Claude Code's. A success is JSON text, so a large result is not parsed again.
    pub fn respond(&self, id: &str, answer: Result<&str, &str>) {
        match answer {
            Ok(json) => self.send(format_args!(r#"{{"type":"control_response","response":{{"subtype":"success","request_id":{},"response":{json}}}}}"#, json!(id))),
            Err(error) => self.send(json!({"type": "control_response", "response": {"subtype": "error", "request_id": id, "error": error}})),
        }
    }

    pub async fn request(&self, request: Value) -> Result<Value, Error> {
        let id = format!("r{}", self.next_id.fetch_add(1, Ordering::Relaxed));
        let (sender, answer) = oneshot::channel();
        self.state().awaited.insert(id.clone(), sender);
        if self.has_ended() {
            return Err(self.crash());
        }
        self.send(json!({"type": "control_request", "request_id": id, "request": request}));
        match tokio::time::timeout(ANSWER_TIMEOUT, answer).await {
            Ok(Ok(mut answer)) if answer["subtype"] == "success" => Ok(answer["response"].take()),
            Ok(Ok(answer)) => Err(Error::Protocol(format!(
                "it refused {}: {}",
                request["subtype"], answer["error"]
            ))),
            Ok(Err(_)) => Err(self.crash()),
            Err(_) => Err(Error::Protocol(format!(
                "it did not answer {} in {ANSWER_TIMEOUT:?}",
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
    }

    pub fn has_ended(&self) -> bool {
        self.state().exit.is_some()
    }

    pub fn crash(&self) -> Error {
        let Exit { status, stderr } = self.state().exit.clone().unwrap_or_default();
        Error::Crashed { status, stderr }
    }
}
