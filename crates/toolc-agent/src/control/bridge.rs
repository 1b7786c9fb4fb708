//! Carries MCP messages between the control protocol and an in-process server.
//!
//! The server is served on an in-memory stream, so it behaves exactly as on stdio.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use toolc::{Context, Server};

use crate::control::driver::write_lines;
use crate::control::link::Link;

const PIPE_SIZE: usize = 256 << 10;

/// The control request that awaits each JSON-RPC id, until the server stops.
#[derive(Clone)]
struct Awaited(Arc<Mutex<Option<HashMap<String, String>>>>);

impl Awaited {
    fn new() -> Self {
        Self(Arc::new(Mutex::new(Some(HashMap::new()))))
    }

    /// Says whether the server still runs, and the id was free.
    fn add(&self, id: &Value, request: &str) -> bool {
        let mut awaited = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        awaited.as_mut().is_some_and(|awaited| {
            awaited
                .entry(id.to_string())
                .or_insert_with(|| request.to_owned())
                == request
        })
    }

    fn take(&self, id: &Value) -> Option<String> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut()?
            .remove(&id.to_string())
    }
}

#[derive(Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
    params: Option<Params>,
}

#[derive(Deserialize)]
struct Params {
    #[serde(rename = "requestId")]
    request_id: Option<Value>,
}

/// Dropping it cancels the calls in flight. Writes still run to their end.
pub(crate) struct Bridge {
    link: Arc<Link>,
    to_server: mpsc::UnboundedSender<String>,
    awaited: Awaited,
    _tasks: JoinSet<()>,
}

impl Bridge {
    pub fn new(server: Server, cx: Context, link: &Arc<Link>) -> Self {
        let (requests, input) = tokio::io::duplex(PIPE_SIZE);
        let (output, replies) = tokio::io::duplex(PIPE_SIZE);
        let (to_server, lines) = mpsc::unbounded_channel();
        let awaited = Awaited::new();
        let mut tasks = JoinSet::new();
        tasks.spawn(write_lines(lines, requests));
        tasks.spawn(async move { drop(server.serve(input, output, &cx).await) });
        let replier = Arc::clone(link);
        let unanswered = awaited.clone();
        tasks.spawn(async move {
            let mut lines = BufReader::with_capacity(PIPE_SIZE, replies).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                // Progress has no id, and Claude Code would show it to no one.
                let id = serde_json::from_str::<Envelope>(&line)
                    .ok()
                    .and_then(|reply| reply.id);
                if let Some(request) = id.and_then(|id| unanswered.take(&id)) {
                    respond(&replier, &request, line);
                }
            }
            for (_, request) in unanswered
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take()
                .unwrap_or_default()
            {
                replier.respond(&request, Err("the server has stopped"));
            }
        });
        Self {
            link: Arc::clone(link),
            to_server,
            awaited,
            _tasks: tasks,
        }
    }

    pub fn forward(&self, request: &str, message: &RawValue) {
        let Ok(Envelope { id, method, params }) = serde_json::from_str(message.get()) else {
            return self.link.respond(request, Err("not a JSON-RPC message"));
        };
        match id.filter(|_| method.is_some()) {
            Some(id) if !self.awaited.add(&id, request) => {
                return self
                    .link
                    .respond(request, Err("the server has stopped, or this id is in use"));
            }
            Some(_) => {}
            None => respond(&self.link, request, json!({"jsonrpc": "2.0", "result": {}})),
        }
        // If the server has stopped, `Awaited` has refused the request, or will.
        let _ = self.to_server.send(format!("{message}\n"));
        // The server sends no reply to a cancelled call, but its control request still needs one.
        let cancelled = params
            .and_then(|params| params.request_id)
            .filter(|_| method.as_deref() == Some("notifications/cancelled"));
        if let Some((id, request)) = cancelled
            .as_ref()
            .and_then(|id| Some((id, self.awaited.take(id)?)))
        {
            respond(
                &self.link,
                &request,
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32800, "message": "Request cancelled"}}),
            );
        }
    }
}

fn respond(link: &Link, request: &str, reply: impl std::fmt::Display) {
    link.respond(request, Ok(&format!(r#"{{"mcp_response":{reply}}}"#)));
}
