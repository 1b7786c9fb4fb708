//! The real Claude Code, with no network, against a scripted model.

use std::net::{Shutdown, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use toolc_agent::testing::{Request, ScriptedModel, Turn};
use toolc_agent::{Message, Options, PermissionMode, Query, Sessions, TurnResult, query};

use crate::project::printed;
use crate::{required_path, workspace};

/// The variables that options set. `isolated` clears all others.
const PASSED: [&str; 9] = [
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS",
    "ENABLE_TOOL_SEARCH",
    "CLAUDE_CODE_SDK_READS_SESSION_STATE",
    "CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING",
    "CLAUDE_AGENT_SDK_CLIENT_APP",
    "MCP_TIMEOUT",
];

/// Its conversations share a model, a working directory and Claude Code's sessions.
pub struct Rig {
    folder: tempfile::TempDir,
    pub model: ScriptedModel,
}

pub fn uses(tool: &str, input: Value) -> Value {
    json!({"type": "tool_use", "name": format!("mcp__{tool}"), "input": input})
}

pub fn says(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// A socket file reaches across network namespaces.
fn relay(path: &Path, url: String) {
    let listener = UnixListener::bind(path).unwrap();
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(crate::socket::address(&url)).unwrap();
            std::thread::spawn(move || {
                std::thread::scope(|scope| {
                    scope.spawn(|| std::io::copy(&mut &far, &mut &near));
                    let _ = std::io::copy(&mut &near, &mut &far);
                    let _ = far.shutdown(Shutdown::Both);
                });
            });
        }
    });
}

/// The command that runs the current test again, alone and under `isolated`. There it gives `None`.
pub fn this_test_isolated(variables: &[(&str, &Path)]) -> Option<Command> {
    if std::env::var_os("TOOLC_ISOLATED").is_some() {
        return None;
    }
    let mut command = Command::new(workspace().join("testing/rig/isolated"));
    command.env("ISOLATED_STRICT", "1").arg("TOOLC_ISOLATED=1");
    let claude = required_path("TOOLC_CLAUDE");
    for (name, path) in variables.iter().chain([&("TOOLC_CLAUDE", &*claude)]) {
        command.arg(format!("{name}={}", path.display()));
    }
    // A shell makes its background jobs ignore SIGINT, and their children too.
    command.args(["env", "--default-signal=INT"]);
    command.arg(std::env::current_exe().unwrap());
    command.args([
        "--ignored",
        "--nocapture",
        "--exact",
        std::thread::current().name().unwrap(),
    ]);
    Some(command)
}

/// Whether the current test has just passed under `isolated`, so that there is nothing left to do.
pub fn passed_in_isolation() -> bool {
    this_test_isolated(&[]).is_some_and(|mut command| {
        let (succeeded, said) = printed(&command.output().unwrap());
        assert!(succeeded && said.contains("1 passed"), "{said}");
        true
    })
}

impl Rig {
    /// `turns` are the model's replies, each a list of blocks.
    pub fn new(turns: Value) -> Self {
        Self::with_sidecar(turns, "")
    }

    /// Also runs a shell command inside Claude Code's network namespace, before it.
    pub fn with_sidecar(turns: Value, sidecar: &str) -> Self {
        let add = |turn: Turn, block: &Value| match block["text"].as_str() {
            Some(text) => turn.text(text),
            None => turn.built_in(block["name"].as_str().unwrap(), block["input"].clone()),
        };
        let turns = turns.as_array().unwrap().iter();
        let turns = turns.map(|blocks| blocks.as_array().unwrap().iter().fold(Turn::new(), add));
        Self::around(ScriptedModel::new(turns).unwrap(), sidecar)
    }

    pub fn of(turns: impl IntoIterator<Item = Turn>) -> Self {
        Self::around(ScriptedModel::new(turns).unwrap(), "")
    }

    pub fn answering(reply: impl Fn(&Request) -> Turn + Send + Sync + 'static) -> Self {
        Self::around(ScriptedModel::answering(reply).unwrap(), "")
    }

    /// Claude Code talks to the server at this loopback URL, and not to the scripted model.
    pub fn before(url: &str) -> Self {
        let rig = Self::of([]);
        let socket = rig.folder.path().join("api");
        std::fs::remove_file(&socket).unwrap();
        relay(&socket, url.to_owned());
        rig
    }

    fn around(model: ScriptedModel, sidecar: &str) -> Self {
        let rig = Self {
            folder: tempfile::tempdir().unwrap(),
            model,
        };
        let folder = rig.folder.path();
        let isolated = workspace().join("testing/rig/isolated");
        let claude = required_path("TOOLC_CLAUDE");
        let config = rig.model.config_dir();
        let cwd = rig.cwd();
        std::fs::create_dir(&cwd).unwrap();
        relay(&folder.join("api"), rig.model.url());
        std::fs::write(
            folder.join("inner"),
            format!("{sidecar}\ncd {cwd:?}\nexec {claude:?} \"$@\"\n"),
        )
        .unwrap();
        let passed = PASSED
            .map(|name| format!("${{{name}+{name}=${name}}}"))
            .join(" ");
        let script = format!(
            "#!/bin/sh\nTMPDIR={folder:?} ISOLATED_STRICT=1 exec {isolated:?} {passed} \
             ANTHROPIC_UNIX_SOCKET={folder:?}/api CLAUDE_CONFIG_DIR={config:?} sh {folder:?}/inner \"$@\"\n"
        );
        std::fs::write(rig.cli(), script).unwrap();
        std::fs::set_permissions(rig.cli(), PermissionsExt::from_mode(0o755)).unwrap();
        crate::await_executable(&rig.cli());
        rig
    }

    pub fn cli(&self) -> PathBuf {
        self.folder.path().join("claude")
    }

    pub fn cwd(&self) -> PathBuf {
        self.folder.path().join("cwd")
    }

    pub fn sessions(&self) -> Sessions {
        Sessions::local_in(self.model.config_dir(), self.cwd())
    }

    pub fn options(&self) -> Options {
        Options::new()
            .cli_path(self.cli())
            .no_built_in_tools()
            .permission_mode(PermissionMode::DontAsk)
    }

    /// Everything that the API received.
    pub fn log(&self) -> String {
        json!(self.requests()).to_string()
    }

    pub fn requests(&self) -> Vec<Value> {
        self.model
            .requests()
            .into_iter()
            .map(|request| request.raw)
            .collect()
    }

    pub fn last(&self) -> Request {
        self.model.requests().pop().expect("a request")
    }

    pub fn offered(&self) -> Vec<String> {
        self.model.requests()[0].tools()
    }

    /// The tool results that the model had seen by its last request: whether each is an error, and its content.
    pub fn results(&self) -> Vec<(bool, String)> {
        let block = |block: &toolc_agent::ContentBlock| match block {
            toolc_agent::ContentBlock::Text { text, .. } => json!(text),
            toolc_agent::ContentBlock::Other(raw) => raw.clone(),
            other => panic!("{other:?}"),
        };
        let results = self.last().tool_results().into_iter();
        results
            .map(|result| {
                (
                    result.is_error,
                    Value::from_iter(result.content.iter().map(block)).to_string(),
                )
            })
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
    finish(query(prompt, options)).await
}

pub async fn finish(mut stream: Query) -> (Vec<Message>, TurnResult) {
    let mut messages = Vec::new();
    while let Some(message) = stream.next().await {
        messages.push(message.unwrap());
    }
    let Some(Message::Result(result)) = messages.pop() else {
        panic!("no result in {messages:?}")
    };
    (messages, result)
}
