//! Asks a running server for all that it offers, in either era of the protocol.

mod http;
mod stdio;

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};
use toolc_build::__private::Node;

use crate::output::note;
pub use http::{download, from_url};
pub use stdio::from_command;

const TIMEOUT: Duration = Duration::from_secs(60);
const MOST_PAGES: usize = 10_000;
const MOST_BYTES: u64 = 64 << 20;
const MODERN: &str = "2026-07-28";
/// The key of the capabilities whose lists failed, so that no one takes those for empty.
pub const UNREAD: &str = "unread";

trait Transport {
    /// Sends a message, and gives the text of the reply if it is a request.
    fn exchange(&mut self, message: &Value, version: Option<&str>) -> anyhow::Result<String>;
}

fn is_reply_to(text: &str, request: &Value) -> bool {
    serde_json::from_str::<Value>(text)
        .is_ok_and(|reply| reply["id"] == request["id"] && reply.get("method").is_none())
}

/// What a request from the server gets. Some servers wait for it.
fn answer_to(text: &str) -> Option<Value> {
    let request: Value = serde_json::from_str(text).ok()?;
    let id = request.get("id")?;
    Some(match request["method"].as_str()? {
        "ping" => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
        _ => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
        }
    })
}

fn is_request(message: &Value) -> bool {
    message.get("id").is_some() && message.get("method").is_some()
}

#[derive(Debug)]
struct Refusal {
    text: String,
    lacks_method: bool,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

struct Session<'a> {
    transport: &'a mut dyn Transport,
    version: Option<String>,
    next_id: u64,
}

impl Session<'_> {
    fn ask(&mut self, method: &str, mut params: Value) -> anyhow::Result<Node> {
        if self.version.as_deref() == Some(MODERN) {
            params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}});
        }
        self.next_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params});
        let reply = super::parse(
            "the reply",
            &self.transport.exchange(&request, self.version.as_deref())?,
        )?;
        reply.get("result").cloned().ok_or_else(|| {
            let error = reply.get("error").unwrap_or(&reply);
            let code = error.get("code").map(Node::to_string);
            anyhow!(Refusal {
                text: format!("the server refused {method}: {error}"),
                lacks_method: code.as_deref() == Some("-32601"),
            })
        })
    }
}

/// The server's greeting, with all pages of each list under the key of that list.
fn list(transport: &mut dyn Transport) -> anyhow::Result<Node> {
    let mut session = Session {
        transport,
        version: None,
        next_id: 0,
    };
    let client = json!({"name": "toolc", "version": env!("CARGO_PKG_VERSION")});
    // `initialize` goes first, because some older servers meet an unknown method with silence.
    let greeting = match session.ask(
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
    ) {
        Ok(greeting) => {
            session.version = greeting.str("protocolVersion").map(str::to_owned);
            session.transport.exchange(
                &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
                session.version.as_deref(),
            )?;
            greeting
        }
        Err(refusal) => {
            session.version = Some(MODERN.to_owned());
            let greeting = session
                .ask("server/discover", json!({}))
                .map_err(|_| refusal)?;
            greeting.with(
                "serverInfo",
                greeting
                    .get("_meta")
                    .and_then(|meta| meta.get("io.modelcontextprotocol/serverInfo"))
                    .cloned(),
            )
        }
    };
    let mut lists = greeting.clone();
    let offers = |capability| {
        greeting
            .get("capabilities")
            .is_some_and(|all| all.get(capability).is_some())
    };
    let has_others = offers("resources") || offers("prompts");
    let tools = if offers("tools") || !has_others {
        session.all("tools/list", "tools")?
    } else {
        Vec::new()
    };
    lists = lists.with("tools", Node::list(tools));
    let mut unread = Vec::new();
    for (capability, method, key) in [
        ("resources", "resources/list", "resources"),
        ("resources", "resources/templates/list", "resourceTemplates"),
        ("prompts", "prompts/list", "prompts"),
    ] {
        match offers(capability).then(|| session.all(method, key)) {
            Some(Ok(items)) => lists = lists.with(key, Node::list(items)),
            Some(Err(error)) => {
                note(format_args!("warning: left out the {key}: {error}"));
                if !matches!(
                    error.downcast_ref(),
                    Some(Refusal {
                        lacks_method: true,
                        ..
                    })
                ) {
                    unread.push(Node::from(capability));
                }
            }
            None => {}
        }
    }
    Ok(lists.with(UNREAD, Node::list(unread)))
}

impl Session<'_> {
    /// Every page of a list.
    fn all(&mut self, method: &str, key: &str) -> anyhow::Result<Vec<Node>> {
        let mut items = Vec::new();
        let mut pages = HashSet::new();
        let mut cursors = HashSet::new();
        let mut params = json!({});
        loop {
            let page = self.ask(method, params)?;
            let list = page.get(key).filter(|list| list.as_list().is_some());
            let list = list.with_context(|| format!("the server's list has no `{key}`"))?;
            // An empty cursor is valid, but some servers end with one and then start over.
            // A repeated page then ends the list.
            if !list.items().is_empty() && !pages.insert(list.to_string()) && cursors.contains("") {
                return Ok(items);
            }
            items.extend_from_slice(list.items());
            let Some(cursor) = page.str("nextCursor") else {
                return Ok(items);
            };
            let is_new = cursors.insert(cursor.to_owned());
            if !is_new && cursor.is_empty() {
                return Ok(items);
            }
            ensure!(
                is_new && cursors.len() < MOST_PAGES,
                "the server's pages do not end"
            );
            params = json!({"cursor": cursor});
        }
    }
}
