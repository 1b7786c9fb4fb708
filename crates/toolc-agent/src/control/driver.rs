//! The task that reads Claude Code's output and serves its requests, whether or not the host is listening.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::ChildStdout;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use toolc::Context;

use super::bridge::Bridge;
use super::link::Link;
use super::wire::{Head, McpRequest};
use crate::hooks::chain::Callbacks;
use crate::json::parse;
use crate::message::text;
use crate::process::Process;
use crate::sessions::mirror::Mirror;
use crate::{Error, Message, TurnResult};

pub(crate) async fn write_lines(
    mut lines: mpsc::UnboundedReceiver<String>,
    mut output: impl AsyncWrite + Unpin,
) {
    while let Some(line) = lines.recv().await {
        if output.write_all(line.as_bytes()).await.is_err() {
            return;
        }
    }
}

pub(crate) struct Driver {
    pub link: Arc<Link>,
    pub bridges: HashMap<String, Arc<Bridge>>,
    pub callbacks: Arc<Callbacks>,
    pub context: Context,
    pub mirror: Option<Mirror>,
    pub tasks: JoinSet<()>,
    pub deciding: HashMap<String, Deciding>,
}

/// A callback that is running. Dropping this cancels it.
pub(crate) struct Deciding(AbortHandle, Context);

impl Drop for Deciding {
    fn drop(&mut self) {
        if !self.0.is_finished() {
            self.1.cancel();
            self.0.abort();
        }
    }
}

impl Driver {
    pub async fn run(mut self, mut process: Process, output: ChildStdout) {
        let mut lines = BufReader::with_capacity(256 << 10, output).split(b'\n');
        loop {
            // A child of Claude Code may hold the pipe open, so Claude Code's exit also counts as the end of output.
            let exited = async {
                process.wait().await;
                tokio::time::sleep(Duration::from_millis(200)).await;
            };
            tokio::select! {
                biased;
                line = lines.next_segment() => match line {
                    Ok(Some(line)) => self.line(&String::from_utf8_lossy(&line)).await,
                    _ => break,
                },
                () = exited => break,
            }
        }
        if let Some(mirror) = &self.mirror
            && let Err(error) = mirror.end().await
        {
            toolc::__private::log_masked(format_args!(
                "the end of a session was not saved: {error}"
            ));
        }
        self.link.ended(process.exit().await);
    }

    async fn line(&mut self, line: &str) {
        // Wrappers and runtimes print other things on this stream.
        let Ok(head) = serde_json::from_str::<Head<'_>>(line) else {
            return;
        };
        match (head.kind.as_str(), head.request_id, head.request) {
            ("control_request", Some(id), Some(request)) => self.request(id, request),
            ("control_cancel_request", Some(id), _) => drop(self.deciding.remove(&id)),
            (kind, ..) => match parse(line) {
                Ok(raw) => self.message(kind, raw).await,
                Err(error) => {
                    let error = || {
                        Err(Error::Protocol(format!(
                            "a message of type {kind} cannot be read: {error}"
                        )))
                    };
                    match kind {
                        "result" => self.link.inbox().deliver_result(Vec::new(), error),
                        _ => self.link.inbox().deliver(error()),
                    }
                }
            },
        }
    }

    async fn message(&mut self, kind: &str, mut raw: Value) {
        let state = text(&raw["state"]);
        match kind {
            "control_response" => return self.link.answered(raw["response"].take()),
            "command_lifecycle" => {
                return self
                    .link
                    .inbox()
                    .prompt_changed(&text(&raw["command_uuid"]), &state);
            }
            "transcript_mirror" if self.mirror.is_some() => {
                return self.mirror.iter().for_each(|mirror| mirror.record(&raw));
            }
            "system" if raw["subtype"] == "session_state_changed" => {
                if raw["sdk_host_only"] != true {
                    self.link.inbox().deliver(Ok(Message::Other(raw)));
                }
                let mut inbox = self.link.inbox();
                inbox.state_changed(&state);
                // Under the lock, so that this cannot come after the next prompt's claim on the lease.
                return self
                    .mirror
                    .iter()
                    .filter(|_| inbox.is_idle())
                    .for_each(Mirror::rest);
            }
            _ => {}
        }
        match Message::from_raw(raw) {
            Message::Result(result) if result.raw["startup_failure_reason"].is_string() => {
                self.link.refused(result)
            }
            Message::Result(result) => self.result(result).await,
            message => self.link.inbox().deliver(Ok(message)),
        }
    }

    /// Whoever has the result may resume elsewhere at once, so the turn is saved first.
    async fn result(&mut self, result: TurnResult) {
        let unsaved = match &self.mirror {
            Some(mirror) => mirror.end_turn(&result).await.err(),
            None => None,
        };
        let item = || {
            let result = result.clone();
            if result.is_error && result.subtype == "success" {
                let status = result.raw["api_error_status"]
                    .as_u64()
                    .and_then(|status| status.try_into().ok());
                return Err(Error::Api {
                    status,
                    result: Box::new(result),
                });
            }
            match &unsaved {
                Some(error) => Err(Error::NotSaved {
                    source: match error {
                        Error::Store(cause) => std::io::Error::new(cause.kind(), cause.to_string()),
                        refusal => std::io::Error::other(refusal.to_string()),
                    },
                    result: Box::new(result),
                }),
                None => Ok(Message::Result(result)),
            }
        };
        self.link.inbox().deliver_result(result.prompt_ids(), item);
    }

    fn request(&mut self, id: String, request: &RawValue) {
        if let Some(mcp) = serde_json::from_str::<McpRequest<'_>>(request.get())
            .ok()
            .filter(|mcp| mcp.subtype == "mcp_message")
        {
            return match self.bridges.get(&mcp.server_name) {
                Some(bridge) => match self.mirror.clone().zip(bridge.write_call(mcp.message)) {
                    Some((mirror, call)) => {
                        while self.tasks.try_join_next().is_some() {}
                        self.tasks.spawn(Arc::clone(bridge).forward_once_saved(
                            id,
                            mcp.message.to_owned(),
                            call,
                            mirror,
                        ));
                    }
                    None => bridge.forward(id, mcp.message),
                },
                None => self.link.respond(&id, Err("there is no such server")),
            };
        }
        while self.tasks.try_join_next().is_some() {}
        self.deciding.retain(|_, task| !task.0.is_finished());
        let link = Arc::clone(&self.link);
        let callbacks = Arc::clone(&self.callbacks);
        let request = parse(request.get()).map_err(|error| error.to_string());
        let cx = self.context.for_new_call();
        let key = id.clone();
        let handle = cx.clone();
        let task = self.tasks.spawn(async move {
            let answer = async { callbacks.answer(request?, &cx).await }
                .await
                .map(|answer| answer.to_string());
            link.respond(&id, answer.as_deref().map_err(String::as_str));
        });
        self.deciding.insert(key, Deciding(task, handle));
    }
}
