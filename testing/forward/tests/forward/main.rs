//! Forwarded tools against a mock API: what leaves, what comes back, and what stays secret.

mod credentials;
mod imported;
mod replies;
mod requests;
mod search;

use std::process::Command;

use toolc::{Context, Outcome, Server, Value};
use toolc_testkit::stdio::Client;
use toolc_testkit::upstream::Upstream;

const JSON: &str = "200 OK\ncontent-type: application/json";

fn written(api: &Upstream) -> Server {
    toolc_forward::written().upstream_url(format!("{}/v1", api.url))
}

async fn call(server: &Server, tool: &str, arguments: Value) -> Outcome {
    server.call(tool, arguments, &Context::new()).await.unwrap()
}

fn command(variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolc-forward"));
    command.env_clear().envs(variables.iter().copied());
    command
}

fn process(variables: &[(&str, &str)]) -> Client {
    Client::spawn(&mut command(variables))
}
