//! Carries MCP messages between the control protocol and an in-process server.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolc::__private::Local;
use toolc::{Context, Progress, Server};

use super::link::Link;
use super::wire::HostRequest;
use crate::lock;
use crate::message::{optional_text, text};
use crate::names::full_name;
use crate::sessions::mirror::Mirror;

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
    /// The server and its context, for looking up which tools are read-only.
    tools: (Server, Context),
    /// The JSON-RPC ids of the writes that wait for the session store.
    held: Mutex<HashSet<Value>>,
    /// The calls in flight by their progress tokens, if the host listens.
    calls: Option<Arc<Mutex<HashMap<String, ToolProgress>>>>,
}

#[derive(Deserialize)]
pub(crate) struct Call {
    #[serde(default)]
    id: Value,
    method: String,
    params: Params,
}

/// The `params` of a call, or of its cancellation.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    name: String,
    #[serde(rename = "_meta")]
    meta: Value,
    request_id: Value,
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
            // Progress goes to the host's `on_progress`, since Claude Code would show it to no one.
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
            tools: (server.clone(), cx.clone()),
            held: Mutex::default(),
            calls,
        }
    }

    /// If the message calls a tool that may write, marks the call as held and gives it.
    /// A cancellation releases a held call.
    pub fn write_call(&self, message: &RawValue) -> Option<Call> {
        let call: Call = serde_json::from_str(message.get()).ok()?;
        if call.method == "notifications/cancelled" {
            lock(&self.held).remove(&call.params.request_id);
        }
        let (server, cx) = &self.tools;
        let reads = || {
            server
                .listed_tools(cx)
                .iter()
                .any(|tool| tool.name() == call.params.name && tool.is_read_only())
        };
        (call.method == "tools/call" && !reads()).then(|| {
            lock(&self.held).insert(call.id.clone());
            call
        })
    }

    /// Forwards a write only once the session store has its call, so that the history shows every write.
    pub async fn forward_once_saved(
        self: Arc<Self>,
        request: String,
        message: Box<RawValue>,
        call: Call,
        mirror: Mirror,
    ) {
        let saved = mirror
            .vouch_for(call.params.meta["claudecode/toolUseId"].as_str())
            .await;
        let is_wanted = lock(&self.held).remove(&call.id);
        let refusal = match saved {
            Ok(()) if is_wanted => return self.forward(request, &message),
            Ok(()) => "The call was cancelled, and did not run.".to_owned(),
            Err(error) => {
                let id = toolc::__private::log_masked(format_args!(
                    "{} was not run: {error}",
                    call.params.name
                ));
                format!("The conversation could not be saved, so this did not run. Error id: {id}")
            }
        };
        let result = json!({"content": [{"type": "text", "text": refusal}], "isError": true});
        let reply = json!({"mcp_response": {"jsonrpc": "2.0", "id": call.id, "result": result}});
        self.link.respond(&request, Ok(&reply.to_string()));
    }

    pub fn forward(&self, request: String, message: &RawValue) {
        let link = Arc::clone(&self.link);
        let tracked = self.calls.clone().and_then(|calls| {
            let Call { params, .. } = serde_json::from_str(message.get()).ok()?;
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
