//! Results that fit a model.

mod apps;
mod budgets;
mod pages;
mod shaping;
mod uris;

use std::process::Command;

use toolc::{Caller, Context, Outcome, Server, Value};
use toolc_testkit::stdio::Client;
use toolc_testkit::upstream::Upstream;

const JSON: &str = "200 OK\ncontent-type: application/json";

fn server(api: &Upstream) -> Server {
    toolc_fit::server().upstream_url(&api.url)
}

fn signed_in(subject: &str) -> Context {
    Context::new().with(Caller::new(subject))
}

async fn call(server: &Server, tool: &str, arguments: Value) -> Outcome {
    server
        .call(tool, arguments, &signed_in("acme"))
        .await
        .unwrap()
}

fn process() -> Client {
    Client::spawn(Command::new(env!("CARGO_BIN_EXE_toolc-fit")).env_clear())
}

/// As clients count it.
fn size(outcome: &Outcome) -> usize {
    outcome.text().encode_utf16().count() + 1 - outcome.blocks().len()
}
