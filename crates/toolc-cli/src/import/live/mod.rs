//! Asks a running server for its tools, in either era of the protocol.

mod http;
mod stdio;

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};
use toolc_build::__private::Node;

pub use http::from_url;
pub use stdio::from_command;

const TIMEOUT: Duration = Duration::from_secs(60);
const MOST_PAGES: usize = 10_000;
const MOST_BYTES: u64 = 64 << 20;
const MODERN: &str = "2026-07-28";

trait Transport {
    /// Sends a message, and gives the text of the reply if it is a request.
    fn exchange(&mut self, message: &Value, version: Option<&str>) -> anyhow::Result<String>;
}

fn is_reply_to(text: &str, request: &Value) -> bool {
    serde_json::from_str::<Value>(text)
        .is_ok_and(|reply| reply["id"] == request["id"] && reply.get("method").is_none())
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
            anyhow!(
                "the server refused {method}: {}",
                reply.get("error").unwrap_or(&reply)
            )
        })
    }
}

/// The server's greeting, with all pages of its list under `tools`.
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
    let mut tools = Vec::new();
    let mut cursors = HashSet::new();
    let mut params = json!({});
    loop {
        let page = session.ask("tools/list", params)?;
        tools.extend_from_slice(
            page.get("tools")
                .and_then(Node::as_list)
                .context("the server's list has no `tools`")?,
        );
        let Some(cursor) = page.str("nextCursor").filter(|cursor| !cursor.is_empty()) else {
            return Ok(greeting.with("tools", Node::list(tools)));
        };
        ensure!(
            cursors.insert(cursor.to_owned()) && cursors.len() < MOST_PAGES,
            "the server's pages do not end"
        );
        params = json!({"cursor": cursor});
    }
}
