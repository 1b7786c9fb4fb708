//! A server process on loopback, and a client for it.

use std::process::Command;

use serde_json::Value;

use crate::stdio::Process;

pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Response {
    /// The value of a header, which is empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        let found = self.headers.iter().find(|header| header.0 == name);
        found.map_or("", |header| &header.1)
    }

    /// The messages of a JSON body or of an event stream.
    pub fn messages(&self) -> Vec<Value> {
        self.body
            .lines()
            .filter_map(|line| {
                serde_json::from_str(line.strip_prefix("data:").unwrap_or(line)).ok()
            })
            .collect()
    }

    pub fn reply(&self) -> Value {
        self.messages()
            .pop()
            .unwrap_or_else(|| panic!("no reply in {} {}", self.status, self.body))
    }
}

/// Starts a server that logs `listening on URL`, and gives that URL.
pub fn listen(command: &mut Command) -> (Process, String) {
    let process = Process::spawn(command);
    let log = process.logged("listening on ");
    let url = log
        .split("listening on ")
        .nth(1)
        .and_then(|rest| rest.split(['\n', '"']).next())
        .unwrap()
        .to_owned();
    (process, url)
}

/// An address on loopback that nothing listens on, for a server that must be told its own.
pub fn free_address() -> String {
    free_port("127.0.0.1").to_string()
}

/// It lies below the ports that the system hands out, so that no connection takes it before its server does.
pub fn free_port(host: &str) -> std::net::SocketAddr {
    static TAKEN: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    loop {
        let count = TAKEN.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let port = 11_000 + (std::process::id() % 200 * 100 + count) % 20_000;
        if let Ok(listener) = std::net::TcpListener::bind((host, port as u16)) {
            return listener.local_addr().unwrap();
        }
    }
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .build()
        .into()
}

fn read(
    response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
) -> Result<Response, ureq::Error> {
    let mut response = response?;
    Ok(Response {
        status: response.status().as_u16(),
        headers: response
            .headers()
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_str().unwrap().to_owned()))
            .collect(),
        body: response
            .body_mut()
            .with_config()
            .limit(u64::MAX)
            .read_to_string()?,
    })
}

pub fn get(url: &str) -> Result<Response, ureq::Error> {
    read(agent().get(url).call())
}

pub fn post_bytes(
    url: &str,
    headers: &[(&str, &str)],
    body: &[u8],
) -> Result<Response, ureq::Error> {
    let request = agent()
        .post(url)
        .header("accept", "application/json, text/event-stream")
        .content_type("application/json");
    read(
        headers
            .iter()
            .fold(request, |request, (name, value)| {
                request.header(*name, *value)
            })
            .send(body),
    )
}

/// The headers that a message's era calls for. `agreed` is the version for one that names none.
pub fn mirrored<'a>(message: &'a Value, agreed: &'a str) -> Vec<(&'a str, &'a str)> {
    let params = &message["params"];
    let version = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
    let mut headers = vec![("mcp-protocol-version", version.unwrap_or(agreed))];
    if version.is_some() {
        let name = ["name", "uri", "taskId"]
            .iter()
            .find_map(|key| params[key].as_str());
        headers.extend(
            message["method"]
                .as_str()
                .map(|method| ("mcp-method", method)),
        );
        headers.extend(name.map(|name| ("mcp-name", name)));
    }
    headers
}

/// Posts a message, with the headers that its era of the protocol calls for.
pub fn post(url: &str, headers: &[(&str, &str)], message: &Value) -> Response {
    let headers = [headers, &mirrored(message, "2025-11-25")].concat();
    post_bytes(url, &headers, message.to_string().as_bytes()).expect("the server answers")
}

/// A request to an API that is no MCP server.
pub fn send_json(method: &str, url: &str, headers: &[(&str, &str)], body: &Value) -> Response {
    let request = ureq::http::Request::builder()
        .method(method)
        .uri(url)
        .header("content-type", "application/json");
    let request = headers.iter().fold(request, |request, (name, value)| {
        request.header(*name, *value)
    });
    read(agent().run(request.body(body.to_string()).unwrap())).unwrap()
}
