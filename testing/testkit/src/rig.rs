//! The real Claude Code, with no network, against a scripted model.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::{required_path, workspace};
use serde_json::{Value, json};
use toolc_agent::{Message, Options, PermissionMode, TurnResult, query};

pub struct Rig(tempfile::TempDir);

pub fn uses(tool: &str, input: Value) -> Value {
    json!({"type": "tool_use", "name": format!("mcp__{tool}"), "input": input})
}

pub fn says(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

impl Rig {
    /// `turns` are the model's replies, each a list of blocks.
    pub fn new(turns: Value) -> Self {
        Self::with_sidecar(turns, "")
    }

    /// Also runs a shell command inside Claude Code's network namespace, before it.
    pub fn with_sidecar(turns: Value, sidecar: &str) -> Self {
        let rig = Self(tempfile::tempdir().unwrap());
        let tools = workspace().join("testing/rig");
        let folder = rig.0.path();
        let claude = required_path("TOOLC_CLAUDE");
        std::fs::write(folder.join("turns.json"), turns.to_string()).unwrap();
        std::fs::write(
            folder.join("inner"),
            format!("{sidecar}\nexec {claude:?} \"$@\"\n"),
        )
        .unwrap();
        let passed = "${ENABLE_TOOL_SEARCH+ENABLE_TOOL_SEARCH=$ENABLE_TOOL_SEARCH}";
        let api = format!("{tools:?}/scripted_api.py {folder:?}/turns.json --log {folder:?}/log");
        let script = format!(
            "#!/bin/sh\nTMPDIR={folder:?} ISOLATED_STRICT=1 exec {tools:?}/isolated {passed} {api} -- sh {folder:?}/inner \"$@\"\n"
        );
        std::fs::write(rig.cli(), script).unwrap();
        std::fs::set_permissions(rig.cli(), PermissionsExt::from_mode(0o755)).unwrap();
        crate::await_executable(&rig.cli());
        rig
    }

    pub fn cli(&self) -> PathBuf {
        self.0.path().join("claude")
    }

    pub fn options(&self) -> Options {
        Options::new()
            .cli_path(self.cli())
            .no_built_in_tools()
            .permission_mode(PermissionMode::DontAsk)
    }

    /// Everything that the API received.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.0.path().join("log")).unwrap()
    }

    pub fn requests(&self) -> Vec<Value> {
        let entries: Vec<Value> = self
            .log()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        entries
            .into_iter()
            .map(|entry| entry["body"].clone())
            .filter(|body| body.get("max_tokens").is_some())
            .collect()
    }

    pub fn offered(&self) -> Vec<String> {
        self.requests()[0]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The tool results that the model had seen by its last request: whether each is an error, and its content.
    /// They are in the order of the calls, because Claude Code lists those of concurrent calls as they finish.
    pub fn results(&self) -> Vec<(bool, String)> {
        let last = self.requests().pop().unwrap();
        let blocks = last["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|message| message["content"].as_array())
            .flatten();
        let of_type =
            |kind: &'static str| blocks.clone().filter(move |block| block["type"] == kind);
        let mut results: Vec<_> = of_type("tool_result").collect();
        results.sort_by_key(|result| {
            of_type("tool_use").position(|call| call["id"] == result["tool_use_id"])
        });
        results
            .iter()
            .map(|result| (result["is_error"] == true, result["content"].to_string()))
            .collect()
    }

    #[track_caller]
    pub fn assert_results(&self, expected: &[(bool, &str)]) {
        let results = self.results();
        let fits = results
            .iter()
            .zip(expected)
            .all(|(result, expected)| result.0 == expected.0 && result.1.contains(expected.1));
        assert!(fits && results.len() == expected.len(), "{results:#?}");
    }
}

pub async fn converse(prompt: &str, options: Options) -> (Vec<Message>, TurnResult) {
    let mut stream = query(prompt, options);
    let mut messages = Vec::new();
    while let Some(message) = stream.next().await {
        messages.push(message.unwrap());
    }
    let Some(Message::Result(result)) = messages.pop() else {
        panic!("no result in {messages:?}")
    };
    (messages, result)
}
