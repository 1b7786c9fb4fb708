//! The task that reads Claude Code's output and serves its requests, whether or not the host is listening.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::ChildStdout;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use crate::callbacks::Callbacks;
use crate::control::bridge::Bridge;
use crate::control::link::Link;
use crate::process::Process;
use crate::{Error, Message};

/// A message, and whether it ends its turn.
pub(crate) type Delivery = (Result<Message, Error>, bool);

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

/// Enough of a line to route it. The rest is skipped, so even a line that no `Value` can hold is answered.
#[derive(Deserialize)]
struct Head<'a> {
    #[serde(rename = "type")]
    kind: String,
    request_id: Option<String>,
    #[serde(borrow)]
    request: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct McpRequest<'a> {
    subtype: String,
    server_name: String,
    #[serde(borrow)]
    message: &'a RawValue,
}

pub(crate) struct Driver {
    pub link: Arc<Link>,
    pub bridges: HashMap<String, Bridge>,
    pub callbacks: Arc<Callbacks>,
    pub deliveries: mpsc::UnboundedSender<Delivery>,
    pub tasks: JoinSet<()>,
    pub deciding: HashMap<String, AbortHandle>,
}

impl Driver {
    pub async fn run(mut self, mut process: Process, output: ChildStdout) {
        let mut lines = BufReader::with_capacity(256 << 10, output).split(b'\n');
        loop {
            // A process that it left behind may hold the pipe open, so its exit counts as the end too.
            let exited = async {
                process.wait().await;
                tokio::time::sleep(Duration::from_millis(200)).await;
            };
            tokio::select! {
                biased;
                line = lines.next_segment() => match line {
                    Ok(Some(line)) => self.line(&line),
                    _ => break,
                },
                () = exited => break,
            }
        }
        self.link.ended(process.exit().await);
    }

    fn line(&mut self, line: &[u8]) {
        // Wrappers and runtimes print other things on this stream.
        let Ok(head) = serde_json::from_slice::<Head<'_>>(line) else {
            return;
        };
        let whole = || serde_json::from_slice::<Value>(line);
        match (head.kind.as_str(), head.request_id, head.request) {
            ("control_request", Some(id), Some(request)) => self.request(id, request),
            ("control_cancel_request", Some(id), _) => self
                .deciding
                .remove(&id)
                .into_iter()
                .for_each(|task| task.abort()),
            ("control_response", ..) => whole()
                .into_iter()
                .for_each(|mut line| self.link.answered(line["response"].take())),
            (kind, ..) => {
                let message = match whole().map(Message::read) {
                    Ok(Message::Result(result))
                        if result.is_error && result.subtype == "success" =>
                    {
                        let status = result.raw["api_error_status"]
                            .as_u64()
                            .and_then(|status| status.try_into().ok());
                        Err(Error::Api {
                            status,
                            result: Box::new(result),
                        })
                    }
                    Ok(message) => Ok(message),
                    Err(error) => Err(Error::Protocol(format!(
                        "a message of type {kind} cannot be read: {error}"
                    ))),
                };
                let _ = self.deliveries.send((message, kind == "result"));
            }
        }
    }

    fn request(&mut self, id: String, request: &RawValue) {
        if let Some(mcp) = serde_json::from_str::<McpRequest<'_>>(request.get())
            .ok()
            .filter(|mcp| mcp.subtype == "mcp_message")
        {
            return match self.bridges.get(&mcp.server_name) {
                Some(bridge) => bridge.forward(id, mcp.message),
                None => self.link.respond(&id, Err("there is no such server")),
            };
        }
        while self.tasks.try_join_next().is_some() {}
        self.deciding.retain(|_, task| !task.is_finished());
        let link = Arc::clone(&self.link);
        let callbacks = Arc::clone(&self.callbacks);
        let request = serde_json::from_str(request.get());
        let key = id.clone();
        let task = self.tasks.spawn(async move {
            let answer = match request {
                Ok(request) => callbacks
                    .answer(&request)
                    .await
                    .map(|answer| answer.to_string()),
                Err(error) => Err(error.to_string()),
            };
            link.respond(&id, answer.as_deref().map_err(String::as_str));
        });
        self.deciding.insert(key, task);
    }
}
