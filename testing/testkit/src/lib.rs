//! Helpers shared by the workspace's tests.

pub mod clients;
pub mod generate;
#[cfg(unix)]
pub mod gitea;
pub mod http;
pub mod manual;
pub mod model;
#[cfg(unix)]
pub mod postgres;
pub mod project;
pub mod releases;
#[cfg(unix)]
pub mod rig;
pub mod servers;
pub mod socket;
pub mod stdio;
pub mod upstream;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("the testkit is two folders deep")
}

/// A path that `.ci/run` passes in. For an ignored test that is asked to run, its absence is a failure.
pub fn required_path(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable}; see docs/testing.md"))
        .into()
}

/// A JSON file of the public data.
pub fn data(relative: &str) -> Value {
    let path = required_path("TOOLC_DATA").join(relative);
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_str(&text).expect("the data is JSON")
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub fn call(id: impl Into<Value>, tool: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({"name": tool, "arguments": arguments}),
    )
}

pub fn cancel(id: impl Into<Value>) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id.into()}})
}

pub fn initialize(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    request(
        "init",
        "initialize",
        json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client}),
    )
}

/// The same request, in the protocol of 2026-07-28.
pub fn modern(mut request: Value) -> Value {
    request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request
}

/// The first text block of a reply.
pub fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("no text in {reply}"))
}

/// Waits until `is_done`, and fails after a time that only a hang would reach.
pub fn eventually(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while start.elapsed().as_secs() < 60 {
        if is_done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("gave up waiting until {what}");
}

/// Asserts that a text holds another, and shows both if not.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected to find {part:?} in:\n{text}");
}

/// Waits until a script that was just written can run: another test's fork may briefly hold it open.
pub fn await_executable(path: &Path) {
    let is_open = || {
        let descriptors = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|process| process.path().join("fd").read_dir())
            .flatten();
        descriptors.flatten().any(|descriptor| {
            descriptor
                .path()
                .read_link()
                .is_ok_and(|target| target == path)
        })
    };
    eventually("the script is closed", || !is_open());
}

/// The request under 2026-07-28, from a client that has the tasks extension.
pub fn with_tasks(request: Value) -> Value {
    let mut request = modern(request);
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    request
}

/// `tasks/get` or `tasks/cancel`, for the task that this reply began.
pub fn about_task(verb: &str, begun: &Value) -> Value {
    let id = begun["result"]["taskId"]
        .as_str()
        .unwrap_or_else(|| panic!("no task in {begun}"));
    with_tasks(request(1, &format!("tasks/{verb}"), json!({"taskId": id})))
}

/// The request under 2026-07-28, from a client that has tasks and can show forms.
pub fn askable(request: Value) -> Value {
    let mut request = with_tasks(request);
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"]["elicitation"] =
        json!({});
    request
}

/// The request again, with the state that `asked` gave and a yes to its confirmation.
pub fn with_yes(mut request: Value, asked: &Value) -> Value {
    request["params"]["inputResponses"] = json!({"confirm": {"action": "accept"}});
    request["params"]["requestState"] = asked["result"]["requestState"].clone();
    request
}

pub fn subscription(uri: &str) -> Value {
    let wanted =
        json!({"notifications": {"resourceSubscriptions": [uri], "toolsListChanged": true}});
    modern(request("sub", "subscriptions/listen", wanted))
}
