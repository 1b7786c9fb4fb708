//! toolc-agent against the real Claude Code, with a scripted model.
#![cfg(target_os = "linux")]

mod chats;
mod conversation;
mod hooks;
mod lifetime;
mod live;
mod options;
mod parity;
mod sessions;
mod stores;
mod subagents;

use std::sync::{Arc, Mutex};

use serde_json::json;
use toolc_agent::testing::{Request, Turn};
use toolc_agent::{Client, ContentBlock, Message, Options, Response, Rule, TurnResult};
use toolc_lab::desk::Desk;
use toolc_lab::desk::tools::names;
use toolc_testkit::rig::Rig;

fn say(text: &str) -> Turn {
    Turn::new().text(text)
}

fn note(text: &str) -> Turn {
    Turn::new().tool("desk", names::NOTE, json!({"text": text}))
}

fn with_desk(rig: &Rig, desk: &Desk) -> Options {
    rig.options()
        .mcp_server("desk", desk.server())
        .allowed_tools([Rule::server("desk")])
}

async fn turn(client: &Client, prompt: &str) -> TurnResult {
    client.query(prompt).unwrap();
    client.receive_response().result().await.unwrap()
}

async fn all(mut response: Response<'_>) -> Vec<Message> {
    let mut messages = Vec::new();
    while let Some(message) = response.next().await {
        messages.push(message.unwrap());
    }
    messages
}

/// The last word of the newest prompt that begins with `Say`.
fn asked(request: &Request) -> Option<String> {
    request.latest().iter().rev().find_map(|block| match block {
        ContentBlock::Text { text, .. } => Some(text.rsplit_once("Say ")?.1.trim().to_owned()),
        _ => None,
    })
}

async fn until(is_done: impl Fn() -> bool) {
    for _ in 0..12_000 {
        if is_done() {
            return;
        }
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    panic!("gave up waiting");
}

/// What callbacks have seen.
#[derive(Clone, Default)]
struct Seen(Arc<Mutex<Vec<String>>>);

impl Seen {
    fn add(&self, text: impl ToString) {
        self.0.lock().unwrap().push(text.to_string());
    }

    fn all(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    fn has(&self, text: &str) -> bool {
        self.all().iter().any(|seen| seen == text)
    }
}
