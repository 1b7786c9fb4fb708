//! Options, crashes and clean-up, with a shell script in Claude Code's place.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tempfile::TempDir;
use toolc_agent::hooks::{Event, PreToolUse, Reply, Stop};
use toolc_agent::{
    Client, ContentBlock, Decision, Error, McpServer, Message, Options, PermissionMode, Rule,
    SettingSource, Subagent, query,
};
use toolc_lab::lab::{self, Lab};
use toolc_testkit::{assert_has, await_executable, call, eventually};

const HANDSHAKE: &str = r#"read line
echo 'a line that is not JSON'
echo '{"type":"control_response","response":{"subtype":"success","request_id":"r1","response":{"claude_code_version":"2.1.358"}}}'
"#;

fn fake(script: &str) -> (TempDir, Options) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("claude");
    std::fs::write(&path, format!("#!/bin/sh\n{script}")).unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    await_executable(&path);
    let options = Options::new().cli_path(path).cwd(folder.path());
    (folder, options)
}

async fn pass<E: Event>(_: E, _: toolc::Context) -> toolc::Result<Reply<E>> {
    Ok(Reply::pass())
}

async fn failure(options: Options) -> Error {
    query("Hello?", options).next().await.unwrap().unwrap_err()
}

#[tokio::test]
async fn faulty_options_are_refused_before_anything_starts() {
    let options = || {
        Options::new()
            .cli_path("/nowhere/claude")
            .mcp_server("lab", lab::server(&Lab::default()))
    };
    let searched = lab::server(&Lab::default()).search();
    let trace = json!({"name": "call_trace", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}});
    let trace = toolc::ToolSet::from_definition(&trace, |_, _| async { Ok(Value::Null) });
    let traced = searched.clone().with_tools(trace.unwrap()).unwrap();
    for (options, part) in [
        (
            options()
                .mcp_server("all", traced)
                .disallowed_tools(["mcp__all__call_t*"]),
            "cannot hold",
        ),
        (
            options()
                .mcp_server("all", searched)
                .disallowed_tools(["mcp__all__se*"]),
            "cannot hold",
        ),
        (
            options().allowed_tools(["mcp__lab__ad"]),
            "matches none of mcp__lab__add, ",
        ),
        (
            options().disallowed_tools(["mcp__lab__zap_*"]),
            "matches none",
        ),
        (
            options().disallowed_tools(["mcp__lap__add"]),
            "no server has the key `lap`",
        ),
        (
            options()
                .extra_args(["--debug"])
                .disallowed_tools(["mcp__other__add"]),
            "no server has the key",
        ),
        (
            options()
                .setting_sources([SettingSource::User])
                .disallowed_tools(["mcp__lba__add"]),
            "no server has the key",
        ),
        (
            options().subagent(
                "a",
                Subagent::new("A.", "A.").disallowed_tools(["mcp__lab__ad"]),
            ),
            "matches none",
        ),
        (
            options().hook_matching(["mcp__lab__ad"], pass::<PreToolUse>),
            "matches none",
        ),
        (
            options().hook_matching(["Write|Edit"], pass::<PreToolUse>),
            "is no name",
        ),
        (
            options().hook_matching(["Bash"], pass::<Stop>),
            "nothing to match",
        ),
        (options().fork_session(), "need `resume`"),
        (options().session_id("mine"), "must be a UUID"),
        (
            options().disallowed_tools(["mcp_lab__add"]),
            "write `mcp__lab__add`",
        ),
        (
            options().disallowed_tools(["lab__add"]),
            "write `mcp__lab__add`",
        ),
        (options().allowed_tools(["add"]), "write `mcp__lab__add`"),
        (options().allowed_tools(["mcp__*"]), "allows nothing"),
        (
            options().allowed_tools([Rule::read_only("other")]),
            "no in-process server",
        ),
        (
            options().mcp_server("lab", McpServer::http("http://127.0.0.1:1")),
            "two servers",
        ),
        (
            options().mcp_server("my shop", McpServer::http("http://127.0.0.1:1")),
            "cannot be a server's key",
        ),
        (
            options()
                .permission_mode(PermissionMode::DontAsk)
                .can_use_tool(|_| async { Ok(Decision::Allow) }),
            "never asked",
        ),
        (options().cwd("/nowhere"), "not a folder"),
    ] {
        let Error::InvalidOptions(problem) = failure(options).await else {
            panic!("{part}")
        };
        assert_has(&problem, part);
    }
    let sound = options().allowed_tools(["mcp__lab", "mcp__lab__hasty_*", "Bash(git log:*)"]);
    let sound = sound
        .extra_args(["--mcp-config=more.json"])
        .disallowed_tools(["mcp__more__add"]);
    assert!(matches!(failure(sound).await, Error::CliNotFound(path) if path.ends_with("claude")));
}

#[tokio::test]
async fn options_reach_the_command() {
    let (_folder, options) = fake("echo \"$GREETING $*\" >&2; exit 3");
    let options = options
        .env("GREETING", "hi")
        .tools(["Read", "Grep"])
        .resume("--dangerous")
        .keep_default_prompt()
        .system_prompt("Be brief.")
        .max_turns(3)
        .max_budget_usd(0.5)
        .setting_sources([SettingSource::Project])
        .extra_args(["--include-partial-messages"])
        .mcp_server(
            "remote",
            McpServer::http("http://127.0.0.1:1").header("Authorization", "sesame"),
        );
    let Error::Crashed { status, stderr, .. } = failure(options).await else {
        panic!("it must crash")
    };
    let flags = "--max-budget-usd=0.5 --max-turns=3 --resume=--dangerous --setting-sources=project --tools=Read,Grep";
    [
        "hi --output-format",
        flags,
        "--append-system-prompt-file=",
        "--include-partial-messages",
    ]
    .iter()
    .for_each(|part| assert_has(&stderr, part));
    assert_eq!(
        (status.unwrap().code(), stderr.contains("sesame")),
        (Some(3), false)
    );
}

#[tokio::test]
async fn a_crash_gives_the_end_of_stderr_even_if_a_child_holds_the_pipes() {
    let (_folder, options) = fake(&format!(
        "{HANDSHAKE}read prompt; sleep 600 & seq 100000 >&2; echo the cause >&2; exit 1"
    ));
    let Error::Crashed { stderr, .. } = failure(options).await else {
        panic!("it must crash")
    };
    assert!(stderr.ends_with("100000\nthe cause") && stderr.len() <= 4096);
}

#[tokio::test]
async fn a_cli_that_would_interpret_prompts_is_refused() {
    let (_folder, options) = fake(&(HANDSHAKE.replace("2.1.358", "2.1.99") + "cat"));
    assert!(
        matches!(failure(options).await, Error::CliTooOld(Some(version)) if version == "2.1.99")
    );
}

#[tokio::test]
async fn unknown_and_huge_messages_get_through() {
    let (folder, options) = fake(&format!("{HANDSHAKE}read prompt; cat messages; read end"));
    let result =
        json!({"type": "tool_result", "tool_use_id": "t", "content": "x".repeat(10_000_000)});
    let lines = [
        json!({"type": "novelty", "n": 1}),
        json!({"type": "assistant", "new": true, "message": {"content": [{"type": "thinking", "thinking": "hm"}, {"type": "hologram"}]}}),
        json!({"type": "user", "message": {"content": [result]}}),
        json!({"type": "result", "subtype": "error_max_turns", "is_error": true}),
    ];
    std::fs::write(
        folder.path().join("messages"),
        lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    )
    .unwrap();
    let mut stream = query("Hello?", options);
    let mut next = async || stream.next().await.map(Result::unwrap);
    assert_eq!(next().await, Some(Message::Other(lines[0].clone())));
    let Some(Message::Assistant(body)) = next().await else {
        panic!("no assistant message")
    };
    assert!(matches!(&body.content[0], ContentBlock::Thinking { text, .. } if text == "hm"));
    assert_eq!(
        body.content[1..],
        [ContentBlock::Other(json!({"type": "hologram"}))]
    );
    assert_eq!(Message::Assistant(body).raw(), &lines[1]);
    let Some(Message::User(body)) = next().await else {
        panic!("no user message")
    };
    assert!(
        matches!(&body.content[0], ContentBlock::ToolResult(result) if result.text().len() == 10_000_000)
    );
    assert!(matches!(next().await, Some(Message::Result(result)) if result.is_error));
    assert_eq!(next().await, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn dropping_leaves_no_process_even_one_that_ignores_sigterm() {
    for is_stream in [true, false] {
        let (folder, options) = fake(&format!(
            "trap '' TERM; sleep 600 & echo $$ $! > pids\n{HANDSHAKE}echo '{{\"type\":\"x\"}}'; wait"
        ));
        if is_stream {
            query("Hello?", options).next().await.unwrap().unwrap();
        } else {
            drop(Client::connect(options).await.unwrap());
        }
        let pids = std::fs::read_to_string(folder.path().join("pids")).unwrap();
        let [leader, child] = pids
            .split_whitespace()
            .map(|pid| format!("/proc/{pid}/stat"))
            .collect::<Vec<_>>()
            .try_into()
            .unwrap();
        eventually("the CLI is reaped", || {
            std::fs::read_to_string(&leader).is_err()
        });
        eventually("its child is dead", || {
            std::fs::read_to_string(&child).map_or(true, |stat| stat.contains(") Z "))
        });
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_processes_that_claude_code_started_get_time_to_clean_up() {
    let helper = "(trap 'sleep 0.2; echo bye >&2; touch cleaned; exit' TERM; touch ready; sleep 600 & wait) &";
    let (folder, options) = fake(&format!("{helper}\n{HANDSHAKE}wait"));
    let client = Client::connect(options).await.unwrap();
    eventually("the helper is ready", || {
        folder.path().join("ready").exists()
    });
    drop(client);
    eventually("the helper has cleaned up", || {
        folder.path().join("cleaned").exists()
    });
}

/// Connects the lab, and for each prompt sends it the next of these calls. The answers go to `answers`.
fn fake_with_lab(server: toolc::Server, calls: &[Value]) -> (TempDir, Options) {
    let servers = json!({"mcpServers": [{"name": "lab", "status": "connected"}]});
    let status = json!({"type": "control_response", "response": {"subtype": "success", "request_id": "r2", "response": servers}});
    let mut script = format!("{HANDSHAKE}read line; echo '{status}'\n");
    for call in calls {
        let request = json!({"subtype": "mcp_message", "server_name": "lab", "message": call});
        let line = json!({"type": "control_request", "request_id": call["id"], "request": request});
        script += &format!("read prompt; echo '{line}'\n");
    }
    let (folder, options) = fake(&(script + "cat > answers"));
    (folder, options.mcp_server("lab", server))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_to_a_server_that_has_stopped_is_answered() {
    let (folder, options) = fake_with_lab(
        lab::server(&Lab::default()),
        &[call("c", "echo", json!({}))],
    );
    let cx = toolc::Context::new();
    cx.cancel();
    let client = Client::connect(options.context(cx)).await.unwrap();
    client.query("Go.").unwrap();
    eventually("the call is answered", || {
        std::fs::read_to_string(folder.path().join("answers"))
            .is_ok_and(|text| text.contains("has stopped"))
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn closing_waits_for_its_own_writes_and_leaves_those_of_others() {
    let lab = Lab::default();
    let server = lab::server(&lab);
    let mut conversations = Vec::new();
    for label in ["theirs", "mine"] {
        let (folder, options) = fake_with_lab(
            server.clone(),
            &[call("c", "write", json!({"label": label}))],
        );
        let client = Client::connect(options).await.unwrap();
        client.query("Go.").unwrap();
        eventually("the write starts", || lab.has(&format!("{label}: started")));
        conversations.push((folder, client));
    }
    assert!(conversations.pop().unwrap().1.close().await);
    assert!(
        lab.has("mine: finished, though cancelled")
            && !lab.has("theirs: finished, though cancelled")
    );
}

#[tokio::test]
async fn half_a_surrogate_pair_is_read() {
    let (folder, options) = fake(&format!("{HANDSHAKE}read prompt; cat messages; read end"));
    let line = r#"{"type":"result","subtype":"success","result":"\ud83d\ude00 \ud83d \\ud83d \ude00\ud83d"}"#;
    std::fs::write(folder.path().join("messages"), format!("{line}\n")).unwrap();
    let (_, result) = toolc_testkit::rig::converse("Hello?", options).await;
    assert_eq!(result.text.unwrap(), "😀 \u{fffd} \\ud83d \u{fffd}\u{fffd}");
}

#[tokio::test]
async fn the_time_to_start_is_an_option() {
    let (_folder, options) = fake("sleep 600");
    let options = options.start_timeout(std::time::Duration::from_millis(50));
    assert_has(
        &failure(options).await.to_string(),
        "did not answer \"initialize\" in 50ms",
    );
}

#[tokio::test]
async fn a_slow_reader_gets_the_result_after_an_unreadable_message() {
    let (folder, options) = fake(&format!("{HANDSHAKE}read prompt; cat messages; read end"));
    let too_deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let lines = [
        json!({"type": "novelty"}),
        json!({"type": "assistant", "message": too_deep}),
        json!({"type": "result", "subtype": "success", "result": "Done."}),
    ];
    let lines: String = lines.iter().map(|line| format!("{line}\n")).collect();
    std::fs::write(folder.path().join("messages"), lines).unwrap();
    let mut stream = query("Hello?", options);
    stream.next().await.unwrap().unwrap();
    tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    assert!(matches!(stream.next().await, Some(Err(Error::Protocol(_)))));
    assert!(matches!(stream.next().await, Some(Ok(Message::Result(_)))));
}

#[tokio::test]
#[ignore = "needs root"]
async fn another_user_runs_it_and_can_read_its_files() {
    let read_prompt = "for a; do case $a in --system-prompt-file=*) cat \"${a#*=}\";; esac; done";
    let (folder, options) = fake(&format!("exec >&2; id -u; id -g; {read_prompt}; exit 1"));
    std::fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o755)).unwrap();
    let options = options.system_prompt("Be brief.").user(65534, 65533);
    let Error::Crashed { stderr, .. } = failure(options).await else {
        panic!("it must crash")
    };
    assert_eq!(stderr, "65534\n65533\nBe brief.");
}
