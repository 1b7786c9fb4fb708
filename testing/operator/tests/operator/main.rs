//! What an operator sees and sets, through real processes.

mod flags;
mod leaks;
mod rates;
mod records;
mod shares;
mod traces;

use std::process::Command;

use serde_json::Value;
use toolc_testkit::http::{Response, listen, post};
use toolc_testkit::stdio::Process;

const API_KEY: &str = "api-key-0f9e8d7c";

fn ops(variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolc-operator"));
    command
        .env_clear()
        .envs([("OPS_API", "http://127.0.0.1:1"), ("OPS_API_KEY", API_KEY)])
        .envs(variables.iter().copied());
    command
}

fn ops_http(variables: &[(&str, &str)]) -> (Process, String) {
    listen(ops(variables).args(["serve", "--http", "127.0.0.1:0"]))
}

fn post_as(caller: &str, url: &str, request: &Value) -> Response {
    let token = format!("Bearer sesame-{caller}");
    post(url, &[("authorization", &token)], request)
}

/// The records in a log of JSON lines.
fn records_in(log: &str) -> Vec<Value> {
    log.lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|line| line["target"] == "toolc::call")
        .collect()
}

/// The records, once there are this many.
fn await_records(process: &Process, count: usize) -> Vec<Value> {
    toolc_testkit::eventually(&format!("there are {count} records"), || {
        records_in(&process.logged("")).len() >= count
    });
    records_in(&process.logged(""))
}
