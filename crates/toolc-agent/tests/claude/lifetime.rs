//! Nothing outlives its conversation, or its host. These run as a user's tests would, with
//! `ScriptedModel::serve`, in a process of their own.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use serde_json::json;
use tokio::task::JoinSet;
use toolc::Context;
use toolc_agent::testing::{ScriptedModel, Turn};
use toolc_agent::{Client, McpServer, Options, Rule, Subagent};
use toolc_lab::desk::Desk;
use toolc_lab::lab::Caller;
use toolc_testkit::rig::{converse, passed_in_isolation, this_test_isolated};
use toolc_testkit::stdio::Process;
use toolc_testkit::{await_executable, eventually, required_path};

use crate::{Seen, all, asked, note, say, turn, until};

/// The command lines of the live processes whose arguments or environment hold this text.
fn processes_with(mark: &Path) -> Vec<String> {
    let read = |process: &Path, name| {
        String::from_utf8_lossy(&std::fs::read(process.join(name)).unwrap_or_default()).into_owned()
    };
    let own = Path::new("/proc/self").canonicalize().unwrap();
    let all = Path::new("/proc")
        .read_dir()
        .unwrap()
        .flatten()
        .map(|entry| entry.path());
    let others = all.filter(|process| {
        process
            .canonicalize()
            .is_ok_and(|process| process != own && !process.starts_with(&own))
    });
    others
        .filter(|process| {
            (read(process, "cmdline") + &read(process, "environ")).contains(mark.to_str().unwrap())
        })
        .map(|process| read(&process, "cmdline").replace('\0', " "))
        .collect()
}

fn holds_a_secret(folder: &Path) -> bool {
    Command::new("grep")
        .args(["-rqs", "-D", "skip", "open-sesame"])
        .arg(folder)
        .status()
        .unwrap()
        .success()
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_host_that_is_killed_leaves_no_process_and_no_secret() {
    if this_test_isolated(&[]).is_none() {
        return be_the_host().await;
    }
    for (signal, is_starting) in [
        ("INT", false),
        ("TERM", false),
        ("KILL", false),
        ("KILL", true),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        if is_starting {
            std::fs::write(folder.join("stalled"), "#!/bin/sh\nsleep 600").unwrap();
            Command::new("chmod")
                .arg("+x")
                .arg(folder.join("stalled"))
                .status()
                .unwrap();
            await_executable(&folder.join("stalled"));
        }
        let mut host = Process::spawn(&mut this_test_isolated(&[("TMPDIR", folder)]).unwrap());
        eventually("the command runs", || {
            processes_with(folder)
                .iter()
                .any(|line| line.starts_with("sleep 600"))
        });
        assert_eq!(holds_a_secret(folder), is_starting);
        let pid = std::fs::read_to_string(folder.join("pid")).unwrap();
        assert!(
            Command::new("kill")
                .args(["-s", signal, &pid])
                .status()
                .unwrap()
                .success()
        );
        host.wait();
        eventually("every process has ended", || {
            processes_with(folder).is_empty()
        });
        assert!(!holds_a_secret(folder));
    }
}

async fn be_the_host() {
    let folder = std::env::temp_dir();
    std::fs::write(folder.join("pid"), std::process::id().to_string()).unwrap();
    let model =
        ScriptedModel::new([Turn::new().built_in("Bash", json!({"command": "sleep 600 & wait"}))])
            .unwrap();
    let cli = Some(folder.join("stalled"))
        .filter(|path| path.exists())
        .unwrap_or_else(|| required_path("TOOLC_CLAUDE"));
    let remote = McpServer::http("http://127.0.0.1:1")
        .header("Authorization", "open-sesame")
        .optional();
    converse(
        "Wait.",
        model.serve(
            Options::new()
                .cli_path(cli)
                .allowed_tools(["Bash"])
                .mcp_server("remote", remote),
        ),
    )
    .await;
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn fifty_conversations_keep_apart_and_leak_nothing() {
    if passed_in_isolation() {
        return;
    }
    let seen = Seen::default();
    let gate = seen.clone();
    let model = ScriptedModel::answering(move |request| {
        let word = asked(request).unwrap_or_default();
        match word.split_once('-') {
            Some(("note", number)) => note(number),
            Some(("back", number)) => {
                Turn::new().background_subagent("scribe", &format!("Say note-{number}"))
            }
            Some(("hang", _)) => {
                gate.add(&word);
                eventually("it is interrupted", || gate.has(&format!("{word} may go")));
                say("Late.")
            }
            Some(_) => say(&word),
            None => say("Fine."),
        }
    })
    .unwrap();
    let desk = Desk::default();
    let options = model
        .serve(
            Options::new()
                .cli_path(required_path("TOOLC_CLAUDE"))
                .no_built_in_tools(),
        )
        .mcp_server("desk", desk.server())
        .allowed_tools([Rule::server("desk")])
        .subagent("scribe", Subagent::new("Writes.", "You write."));
    let count = |folder: &Path| folder.read_dir().unwrap().count();
    let counts = || {
        [
            count(Path::new("/proc/self/fd")),
            count(&std::env::temp_dir()),
        ]
    };
    let descriptors = count(Path::new("/proc/self/fd"));
    conversation(0, options.clone(), seen.clone()).await;
    // The runtime opens a few descriptors for good with its first child.
    let before = counts();
    assert!(before[0] < descriptors + 12);
    let room = Arc::new(tokio::sync::Semaphore::new(4));
    let mut running = JoinSet::new();
    for number in 1..50 {
        let permit = Arc::clone(&room).acquire_owned().await.unwrap();
        let work = conversation(number, options.clone(), seen.clone());
        running.spawn(async move {
            work.await;
            drop(permit);
        });
    }
    running.join_all().await;
    let mut written = desk.written();
    written.sort();
    assert_eq!(
        written,
        (0..50)
            .map(|number| format!("{number:02}:{number:02}"))
            .collect::<Vec<_>>()
    );
    until(|| {
        counts()
            .iter()
            .zip(before)
            .all(|(now, before)| *now <= before)
    })
    .await;
    until(|| {
        processes_with(&std::env::temp_dir())
            .iter()
            .all(|line| line.contains("isolated"))
    })
    .await;
}

async fn conversation(number: usize, options: Options, seen: Seen) {
    let caller = Caller(format!("{number:02}:").leak());
    let client = Client::connect(options.context(Context::new().with(caller)))
        .await
        .unwrap();
    let way = if number.is_multiple_of(2) {
        "note"
    } else {
        "back"
    };
    assert_eq!(
        turn(&client, &format!("Say {way}-{number:02}"))
            .await
            .text
            .as_deref(),
        Some("Fine.")
    );
    if number.is_multiple_of(3) {
        all(client.receive_until_idle()).await;
        client.query(format!("Say hang-{number}")).unwrap();
        until(|| seen.has(&format!("hang-{number}"))).await;
        client.interrupt().await.unwrap();
        seen.add(format!("hang-{number} may go"));
    }
    let word = format!("echo-{number}");
    assert_eq!(turn(&client, &format!("Say {word}")).await.text, Some(word));
    all(client.receive_until_idle()).await;
    if !number.is_multiple_of(5) {
        assert!(client.close().await);
    }
}
