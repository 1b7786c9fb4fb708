//! Forwarded tools against a mock API: what leaves, what comes back, and what stays secret.

#[cfg(target_os = "linux")]
mod capacity;
mod credentials;
mod decoding;
mod imported;
mod redaction;
mod redirects;
mod replies;
mod requests;
mod search;
mod tokens;

use std::process::Command;

use toolc::{Context, Outcome, Server, Value, json};
use toolc_testkit::stdio::Client;
use toolc_testkit::upstream::Upstream;

const JSON: &str = "200 OK\ncontent-type: application/json";

fn written(api: &Upstream) -> Server {
    toolc_forward::written().upstream_url(format!("{}/v1", api.url))
}

async fn call(server: &Server, tool: &str, arguments: Value) -> Outcome {
    server.call(tool, arguments, &Context::new()).await.unwrap()
}

async fn get(api: &Upstream) -> Outcome {
    call(&written(api), "get_thing", json!({"id": "a"})).await
}

fn command(variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolc-forward"));
    command.env_clear().envs(variables.iter().copied());
    command
}

fn process(variables: &[(&str, &str)]) -> Client {
    Client::spawn(&mut command(variables))
}
