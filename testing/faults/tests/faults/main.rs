//! What a server says and does when its store, its API, its issuer or its own process fails.
#![cfg(target_os = "linux")]

mod fleet;
mod forwarding;
mod issuer;
mod release;
mod runs;
mod sessions;
mod start;
mod stopping;
mod tasks;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use toolc_testkit::http::{listen, post};
use toolc_testkit::stdio::Process;

fn today() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_toolc-faults"))
}

fn command(program: &Path, variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(variables.iter().copied());
    command
}

/// One of today's servers by itself, with its store in memory.
fn serve(variables: &[(&str, &str)]) -> (Process, String) {
    listen(
        command(today(), &[&[("JOURNAL", "/dev/null")], variables].concat()).args([
            "serve",
            "--http",
            "127.0.0.1:0",
        ]),
    )
}

fn send(url: &str, request: &Value) -> Value {
    post(url, &[], request).reply()
}
