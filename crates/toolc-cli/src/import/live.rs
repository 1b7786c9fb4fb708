//! Asks a running server for its tools, in either era of the protocol.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::{Value, json};
use toolc_build::__private::Node;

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

pub fn from_command(words: &[String]) -> anyhow::Result<Node> {
    let (program, arguments) = words.split_first().context("no command was given")?;
    let started = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = started.with_context(|| format!("cannot start {program}"))?;
    let ((sender, lines), output) = (sync_channel(16), child.stdout.take().context("it has no output")?);
    std::thread::spawn(move || {
        BufReader::new(output.take(MOST_BYTES))
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    list(&mut Process { input: child.stdin.take(), child, lines })
}

pub fn from_url(url: &str, headers: &[String]) -> anyhow::Result<Node> {
    let split = |header: &String| {
        header.split_once(':').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
    };
    let headers =
        headers.iter().map(split).collect::<Option<_>>().context("a header is written `Name: value`")?;
    // A redirect could carry the headers, and their secrets, to another host.
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(TIMEOUT));
    list(&mut Endpoint { agent: config.build().into(), url, headers })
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
        let request = json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params});
        let reply = super::parse("the reply", &self.transport.exchange(&request, self.version.as_deref())?)?;
        reply
            .get("result")
            .cloned()
            .ok_or_else(|| anyhow!("the server refused {method}: {}", reply.get("error").unwrap_or(&reply)))
    }
}

/// The server's greeting, with all pages of its list under `tools`.
fn list(transport: &mut dyn Transport) -> anyhow::Result<Node> {
    let mut session = Session { transport, version: None, next_id: 0 };
    let client = json!({"name": "toolc", "version": env!("CARGO_PKG_VERSION")});
    // `initialize` goes first, because some older servers meet an unknown method with silence.
    let greeting = match session
        .ask("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}))
    {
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
            let greeting = session.ask("server/discover", json!({})).map_err(|_| refusal)?;
            greeting.with(
                "serverInfo",
                greeting
                    .get("_meta")
                    .and_then(|meta| meta.get("io.modelcontextprotocol/serverInfo"))
                    .cloned(),
            )
        }
    };
    let (mut tools, mut cursors, mut params) = (Vec::new(), HashSet::new(), json!({}));
    loop {
        let page = session.ask("tools/list", params)?;
        tools.extend_from_slice(
            page.get("tools").and_then(Node::as_list).context("the server's list has no `tools`")?,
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

struct Process {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Transport for Process {
    fn exchange(&mut self, message: &Value, _: Option<&str>) -> anyhow::Result<String> {
        let input = self.input.as_mut().context("it has no input")?;
        input.write_all(format!("{message}\n").as_bytes()).context("the server has exited")?;
        let deadline = Instant::now() + TIMEOUT;
        while message.get("id").is_some() {
            let line = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let line = line.map_err(|_| {
                anyhow!("the server exited, or did not answer {} in {TIMEOUT:?}", message["method"])
            })?;
            if is_reply_to(&line, message) {
                return Ok(line);
            }
        }
        Ok(String::new())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The end of its input also reaches a server behind a launcher such as npx, which a kill would not.
        self.input = None;
        let deadline = Instant::now() + Duration::from_secs(2);
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

struct Endpoint<'a> {
    agent: ureq::Agent,
    url: &'a str,
    headers: Vec<(String, String)>,
}

impl Transport for Endpoint<'_> {
    fn exchange(&mut self, message: &Value, version: Option<&str>) -> anyhow::Result<String> {
        let protocol = version.map(|version| {
            [
                ("mcp-protocol-version", version),
                ("mcp-method", message["method"].as_str().unwrap_or_default()),
            ]
        });
        let headers = self
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .chain(protocol.into_iter().flatten());
        let request = self
            .agent
            .post(self.url)
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream");
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        let mut response =
            request.send(message.to_string()).with_context(|| format!("cannot reach {}", self.url))?;
        if let Some(session) = response.headers().get("mcp-session-id").filter(|_| version.is_none()) {
            self.headers.push(("mcp-session-id".to_owned(), session.to_str()?.to_owned()));
        }
        let (status, is_stream) =
            (response.status(), response.body().mime_type() == Some("text/event-stream"));
        let body = BufReader::new(response.body_mut().with_config().limit(MOST_BYTES).reader());
        match (message.get("id"), is_stream) {
            (None, _) => Ok(String::new()),
            (_, true) => first_reply(body, message),
            (_, false) => {
                let text = std::io::read_to_string(body)?;
                ensure!(
                    is_reply_to(&text, message),
                    "the server answered {status}: {}",
                    Node::from(text.chars().take(200).collect::<String>().trim())
                );
                Ok(text)
            }
        }
    }
}

fn first_reply(events: impl BufRead, request: &Value) -> anyhow::Result<String> {
    let mut data = String::new();
    for line in events.lines().chain([Ok(String::new())]) {
        match line?.as_str() {
            "" if is_reply_to(&data, request) => return Ok(data),
            "" => data.clear(),
            line => data.extend(line.strip_prefix("data:")),
        }
    }
    bail!("the server's event stream ended with no reply")
}
