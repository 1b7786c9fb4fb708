//! Carries MCP messages between the control protocol and an in-process server.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use toolc::__private::Local;
use toolc::{Context, Progress, Server};

use super::link::Link;
use super::wire::HostRequest;
use crate::lock;
use crate::message::{optional_text, text};
use crate::names::full_name;

/// Claude Code wants an answer to every control request, a notification's too.
const NO_REPLY: &str = r#"{"jsonrpc":"2.0","result":{}}"#;

/// A report from an in-process tool. See [`Options::on_progress`](crate::Options::on_progress).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolProgress {
    /// The id of the call.
    pub tool_use_id: String,
    /// The tool's full name.
    pub tool: String,
    /// How far it is.
    pub progress: Progress,
}

pub(crate) type OnProgress = Arc<dyn Fn(ToolProgress) + Send + Sync>;

/// Dropping it cancels the calls in flight. Writes still run to their end.
pub(crate) struct Bridge {
    key: String,
    link: Arc<Link>,
    server: Local,
    /// The calls in flight by their progress tokens, if the host listens.
    calls: Option<Arc<Mutex<HashMap<String, ToolProgress>>>>,
}

#[derive(Deserialize)]
struct Call {
    params: Params,
}

#[derive(Deserialize)]
struct Params {
    name: String,
    #[serde(rename = "_meta")]
    meta: Value,
}

impl Bridge {
    pub fn new(
        key: &str,
        server: &Server,
        cx: &Context,
        link: &Arc<Link>,
        on_progress: Option<OnProgress>,
    ) -> Self {
        let calls = on_progress
            .as_ref()
            .map(|_| Arc::<Mutex<HashMap<String, ToolProgress>>>::default());
        let listener = on_progress.zip(calls.clone());
        let server_name = key.to_owned();
        let outgoing = Arc::clone(link);
        let unprompted = move |message: &str| {
            let message: Value = serde_json::from_str(message).unwrap_or_default();
            if message["method"] != "notifications/progress" {
                return outgoing.notify(&HostRequest::McpMessage {
                    server_name: &server_name,
                    message,
                });
            }
            // Claude Code would show it to no one.
            let Some((on_progress, calls)) = &listener else {
                return;
            };
            let params = &message["params"];
            let call = lock(calls)
                .get(&params["progressToken"].to_string())
                .cloned();
            if let Some(mut report) = call {
                report.progress.done = params["progress"].as_f64().unwrap_or_default();
                report.progress.total = params["total"].as_f64();
                report.progress.message = optional_text(&params["message"]);
                // The server's task must outlive a panic in the host's function.
                let _ =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| on_progress(report)));
            }
        };
        Self {
            key: key.to_owned(),
            link: Arc::clone(link),
            server: Local::new(server, cx, unprompted),
            calls,
        }
    }

    pub fn forward(&self, request: String, message: &RawValue) {
        let link = Arc::clone(&self.link);
        let tracked = self.calls.clone().and_then(|calls| {
            let Call { params } = serde_json::from_str(message.get()).ok()?;
            let token = params.meta.get("progressToken")?.to_string();
            let report = ToolProgress {
                tool_use_id: text(&params.meta["claudecode/toolUseId"]),
                tool: full_name(&self.key, &params.name),
                progress: Progress::new(0.0),
            };
            lock(&calls).insert(token.clone(), report);
            Some((calls, token))
        });
        self.server.send(message.get().to_owned(), move |reply| {
            if let Some((calls, token)) = tracked {
                lock(&calls).remove(&token);
            }
            let response = format!(r#"{{"mcp_response":{}}}"#, reply.unwrap_or(NO_REPLY));
            link.respond(&request, Ok(&response));
        });
    }
}
