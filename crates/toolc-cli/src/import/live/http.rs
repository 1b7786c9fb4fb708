//! A server at a URL.

use std::io::{BufRead, BufReader};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use toolc_build::__private::Node;

use super::{MOST_BYTES, TIMEOUT, Transport, answer_to, is_reply_to, is_request, list};

pub fn from_url(url: &str, headers: &[String]) -> anyhow::Result<Node> {
    list(&mut Endpoint::new(url, headers)?)
}

/// The text of a document, such as an OpenAPI description.
pub fn download(url: &str, headers: &[String]) -> anyhow::Result<String> {
    let endpoint = Endpoint::new(url, headers)?;
    let request = endpoint
        .headers
        .iter()
        .fold(endpoint.agent.get(url), |request, (name, value)| {
            request.header(name, value)
        });
    let mut response = request
        .call()
        .with_context(|| format!("cannot get {url}"))?;
    ensure!(
        response.status().is_success(),
        "{url} answered {}",
        response.status()
    );
    Ok(response
        .body_mut()
        .with_config()
        .limit(MOST_BYTES)
        .read_to_string()?)
}

impl<'a> Endpoint<'a> {
    fn new(url: &'a str, headers: &[String]) -> anyhow::Result<Self> {
        let split = |header: &String| {
            header
                .split_once(':')
                .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        };
        let headers = headers
            .iter()
            .map(split)
            .collect::<Option<_>>()
            .context("a header is written `Name: value`")?;
        // A redirect could carry the headers, and their secrets, to another host.
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(TIMEOUT));
        Ok(Self {
            agent: config.build().into(),
            url,
            headers,
        })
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
        let request = headers.fold(request, |request, (name, value)| {
            request.header(name, value)
        });
        let mut response = request
            .send(message.to_string())
            .with_context(|| format!("cannot reach {}", self.url))?;
        if let Some(session) = response
            .headers()
            .get("mcp-session-id")
            .filter(|_| version.is_none())
        {
            self.headers
                .push(("mcp-session-id".to_owned(), session.to_str()?.to_owned()));
        }
        let status = response.status();
        let is_stream = response.body().mime_type() == Some("text/event-stream");
        let body = BufReader::new(response.body_mut().with_config().limit(MOST_BYTES).reader());
        match (is_request(message), is_stream) {
            (false, _) => Ok(String::new()),
            (_, true) => first_reply(body, message, |answer| {
                self.exchange(answer, version).map(drop)
            }),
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

impl Drop for Endpoint<'_> {
    fn drop(&mut self) {
        if self
            .headers
            .iter()
            .any(|(name, _)| name == "mcp-session-id")
        {
            let request = self.agent.delete(self.url);
            let _ = self
                .headers
                .iter()
                .fold(request, |request, (name, value)| {
                    request.header(name, value)
                })
                .call();
        }
    }
}

fn first_reply(
    events: impl BufRead,
    request: &Value,
    mut send: impl FnMut(&Value) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let mut data = String::new();
    for line in events.lines().chain([Ok(String::new())]) {
        match line?.as_str() {
            "" if is_reply_to(&data, request) => return Ok(data),
            "" => answer_to(&std::mem::take(&mut data))
                .iter()
                .try_for_each(&mut send)?,
            line => data.extend(line.strip_prefix("data:")),
        }
    }
    bail!("the server's event stream ended with no reply")
}
