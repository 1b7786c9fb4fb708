//! `toolc eval`, against a scripted provider that speaks both APIs.

mod agreement;
mod faults;
#[cfg(unix)]
mod model;
mod reports;
mod verdicts;

use std::process::Command;

use serde_json::{Value, json};
use toolc_testkit::upstream::{Upstream, respond};

use crate::{Folder, Run};

const APIS: [&str; 2] = ["anthropic", "openai"];
const KEY: &str = "sk-made-up-for-this-test";
const TOOLS: &str = "
server: {name: shop, instructions: Look first.}
include: evals.yaml
tools:
  find: {description: Find a customer's orders., input: {customer: str, limit: {type: int, default: 10}}, output: 'list[str]'}
  get: {description: Get one order., input: {id: str}, aliases: [show]}
  refund: {description: Refund an order., input: {id: str, reason: 'str?', amount: 'decimal?'}}
";

/// What the scripted model does in one turn.
#[derive(Clone)]
enum Turn {
    /// Each call's tool and arguments.
    Calls(Vec<(String, String)>),
    Says(&'static str),
    Cut,
    Refuses,
}

fn calls(all: &[(&str, &str)]) -> Turn {
    Turn::Calls(Vec::from_iter(
        all.iter()
            .map(|(tool, arguments)| (tool.to_string(), arguments.to_string())),
    ))
}

fn message(turn: Turn) -> Value {
    let (content, stop) = match turn {
        Turn::Calls(calls) => {
            let block = |(at, (tool, arguments)): (usize, (String, String))| json!({"type": "tool_use", "id": format!("c{at}"), "name": tool, "input": serde_json::from_str::<Value>(&arguments).unwrap_or_default()});
            (
                calls.into_iter().enumerate().map(block).collect(),
                "tool_use",
            )
        }
        Turn::Says(text) => (json!([{"type": "text", "text": text}]), "end_turn"),
        Turn::Cut => (
            json!([{"type": "tool_use", "id": "c", "name": "get", "input": {"id": "A1"}}]),
            "max_tokens",
        ),
        Turn::Refuses => (json!([]), "refusal"),
    };
    json!({"content": content, "stop_reason": stop, "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 7}})
}

fn completion(turn: Turn) -> Value {
    let (message, finish) = match turn {
        Turn::Calls(calls) => {
            let call = |(at, (tool, arguments))| json!({"id": format!("c{at}"), "type": "function", "function": {"name": tool, "arguments": arguments}});
            (
                json!({"content": null, "tool_calls": Vec::from_iter(calls.into_iter().enumerate().map(call))}),
                "tool_calls",
            )
        }
        Turn::Says(text) => (json!({"content": text}), "stop"),
        Turn::Cut => (json!({"content": "Let me"}), "length"),
        Turn::Refuses => (json!({"content": null, "refusal": "I cannot."}), "stop"),
    };
    json!({"choices": [{"message": message, "finish_reason": finish}], "usage": {"prompt_tokens": 100, "completion_tokens": 7}})
}

fn reply(request_line: &str, turn: Turn) -> String {
    match request_line {
        "POST /v1/messages" => message(turn),
        "POST /v1/chat/completions" => completion(turn),
        other => panic!("{other}"),
    }
    .to_string()
}

/// `script` gets what the user asked, how many replies there have been, and the whole request.
fn provider(script: impl Fn(&str, usize, &Value) -> Turn + Send + Sync + 'static) -> Upstream {
    Upstream::start(move |request, stream| {
        let body: Value = serde_json::from_slice(&request.body).unwrap();
        let of_role = |role: &'static str| {
            body["messages"]
                .as_array()
                .unwrap()
                .iter()
                .filter(move |message| message["role"] == role)
        };
        let turn = script(
            of_role("user").next().unwrap()["content"].as_str().unwrap(),
            of_role("assistant").count(),
            &body,
        );
        respond(stream, "200 OK", reply(&request.line, turn));
    })
}

fn shop(cases: &str) -> Folder {
    Folder::with(&[
        ("tools.yaml", TOOLS),
        ("evals.yaml", &format!("evals:\n{cases}")),
    ])
}

/// No key of the environment reaches it.
fn eval(folder: &Folder, api: &str, url: &str, flags: &[&str]) -> Run {
    let base = if api == "openai" {
        format!("{url}/v1/")
    } else {
        url.to_owned()
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolc"));
    command
        .env_remove("ANTHROPIC_AUTH_TOKEN")
        .env("ANTHROPIC_API_KEY", KEY)
        .env("OPENAI_API_KEY", KEY);
    command
        .args(["eval", "--api", api, "--model", "m", "--base-url", &base])
        .args(flags);
    Run::of(command.current_dir(folder.0.path()))
}
