//! One client for stdio, HTTP and the in-process path.

use std::collections::HashMap;
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::runtime::Runtime;
use toolc::__private::Local;
use toolc_testkit::socket::Socket;
use toolc_testkit::stdio::{self, Process};
use toolc_testkit::{call, cancel, eventually, http, text};

/// Starts the lab with these settings, and connects to it.
pub type Connect = fn(&[(&str, &str)]) -> Link;

pub enum Link {
    Stdio(stdio::Client),
    Http(Http, Inbox),
    Local(Local, Runtime, Inbox),
}

type Inbox = (Sender<String>, Receiver<String>);

pub struct Http {
    _server: Process,
    url: String,
    version: String,
    session: String,
    /// The connection of each request, by its id.
    open: HashMap<String, TcpStream>,
}

pub fn stdio(settings: &[(&str, &str)]) -> Link {
    Link::Stdio(crate::lab(settings))
}

pub fn http(settings: &[(&str, &str)]) -> Link {
    let (_server, url) = crate::lab_http(settings);
    Link::Http(
        Http {
            _server,
            url,
            version: "2025-11-25".to_owned(),
            session: String::new(),
            open: HashMap::new(),
        },
        channel(),
    )
}

pub fn local(settings: &[(&str, &str)]) -> Link {
    let server = toolc_lab::lab::configured(|name| {
        settings
            .iter()
            .find(|setting| setting.0 == name)?
            .1
            .parse()
            .ok()
    });
    let runtime = Runtime::new().unwrap();
    let inbox = channel();
    let sender = inbox.0.clone();
    let unprompted = move |message: &str| drop(sender.send(message.to_owned()));
    let local = runtime.block_on(async { Local::new(&server, &toolc::Context::new(), unprompted) });
    Link::Local(local, runtime, inbox)
}

impl Http {
    fn post(&mut self, bytes: &[u8], inbox: Sender<String>) {
        let message: Value = serde_json::from_slice(bytes).unwrap_or_default();
        let mut headers = http::mirrored(&message, &self.version);
        headers.push(("mcp-session-id", &self.session));
        let mut socket = Socket::open(&self.url);
        socket.send("POST /mcp", &headers, bytes);
        if message["method"] == "initialize" {
            let response = socket.response().unwrap();
            let agreed = &response.reply()["result"]["protocolVersion"];
            self.version = agreed.as_str().unwrap_or("2025-11-25").to_owned();
            self.session = response.header("mcp-session-id").to_owned();
            return inbox.send(response.body).unwrap();
        }
        self.open.insert(
            message["id"].to_string(),
            socket.0.get_ref().try_clone().unwrap(),
        );
        std::thread::spawn(move || socket.each_message(|message| drop(inbox.send(message))));
    }
}

impl Link {
    pub fn send_bytes(&mut self, bytes: &[u8]) {
        match self {
            Self::Stdio(client) => client.write(&[b"\n \r\n", bytes, b"\r\n"].concat()),
            Self::Http(client, inbox) => client.post(bytes, inbox.0.clone()),
            Self::Local(local, _runtime, inbox) => {
                let inbox = inbox.0.clone();
                local.send(String::from_utf8_lossy(bytes).into_owned(), move |reply| {
                    // Only this path answers a cancelled request.
                    if let Some(reply) = reply.filter(|reply| !reply.contains("-32800")) {
                        let _ = inbox.send(reply.to_owned());
                    }
                });
            }
        }
    }

    pub fn receive_text(&mut self) -> String {
        match self {
            Self::Stdio(client) => client.line().expect("a message"),
            Self::Http(_, inbox) | Self::Local(_, _, inbox) => inbox
                .1
                .recv_timeout(Duration::from_secs(60))
                .expect("a message"),
        }
    }

    /// Does what a client does after `initialize`, to hear of changes.
    pub fn listen(&mut self) {
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        if let Self::Http(client, inbox) = self {
            let mut socket = Socket::open(&client.url);
            let headers = [("mcp-session-id", &*client.session)];
            socket.head("GET /mcp", &headers);
            // The server is listening once it has begun to answer.
            socket.0.get_ref().peek(&mut [0]).unwrap();
            let inbox = inbox.0.clone();
            std::thread::spawn(move || socket.each_message(|message| drop(inbox.send(message))));
        }
    }

    pub fn cancel(&mut self, id: &str) {
        match self {
            Self::Http(client, _) => client.open[&json!(id).to_string()]
                .shutdown(Shutdown::Both)
                .unwrap(),
            _ => self.send(&cancel(id)),
        }
    }

    pub fn send(&mut self, message: &Value) {
        self.send_bytes(message.to_string().as_bytes());
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.receive_text()).unwrap()
    }

    pub fn ask(&mut self, message: &Value) -> Value {
        self.send(message);
        self.receive()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask(&call("call", tool, arguments))
    }

    /// Waits until the lab has recorded an event. Nothing else may be due from it.
    pub fn await_event(&mut self, event: &str) {
        eventually(event, || {
            text(&self.call("events", json!({}))).contains(event)
        });
    }
}
