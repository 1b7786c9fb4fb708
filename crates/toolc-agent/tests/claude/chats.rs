//! Many conversations on a few processes, and what a service's model and pages are shown.

use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use toolc::{Answer, Caller, Limits};
use toolc_agent::testing::Turn;
use toolc_agent::{Chat, Chats, Client, Event, Options, Rule, Sessions};
use toolc_lab::desk::Desk;
use toolc_lab::office;
use toolc_testkit::assert_has;
use toolc_testkit::model::Model;
use toolc_testkit::rig::{Rig, converse};

use crate::{asked, note, say, until, with_desk};

async fn talk(chat: &Chat, prompt: &str) -> Vec<Event> {
    let (mut events, mut all) = (chat.send(prompt), Vec::new());
    while let Some(event) = events.next().await {
        all.push(event);
    }
    all
}

fn has_ended_well(events: &[Event]) -> bool {
    matches!(events.last(), Some(Event::End { error: None, .. }))
}

/// The ids of the rig's Claude Code processes.
fn processes(rig: &Rig) -> Vec<std::path::PathBuf> {
    let claude = toolc_testkit::required_path("TOOLC_CLAUDE");
    let all = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .map(|process| process.path());
    let links_to = |link: std::path::PathBuf, target: &std::path::Path| {
        link.read_link().is_ok_and(|found| found == target)
    };
    let leads_session = |process: &std::path::PathBuf| {
        std::fs::read(process.join("cmdline"))
            .is_ok_and(|line| String::from_utf8_lossy(&line).contains("--session-mirror"))
    };
    all.filter(|process| {
        links_to(process.join("cwd"), &rig.cwd())
            && links_to(process.join("exe"), &claude)
            && leads_session(process)
    })
    .collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs TOOLC_CLAUDE"]
async fn twenty_conversations_pass_through_four_processes() {
    let rig = Arc::new(Rig::answering(|request| {
        say(&format!("{} heard", request.text().matches("Say ").count()))
    }));
    let chats = Chats::new(rig.options(), Sessions::memory())
        .processes(4)
        .queue_timeout(Duration::from_secs(600));
    let (most, mut users) = (Arc::new(AtomicUsize::new(0)), tokio::task::JoinSet::new());
    for user in 0..20 {
        let (chats, most, rig) = (chats.clone(), Arc::clone(&most), Arc::clone(&rig));
        users.spawn(async move {
            let chat = chats
                .create(Caller::new(format!("user {user}")))
                .await
                .unwrap();
            for turn in 1..=2 {
                let events = talk(&chat, "Say it").await;
                assert!(
                    has_ended_well(&events) && json!(events[0])["text"] == format!("{turn} "),
                    "{events:?}"
                );
                most.fetch_max(processes(&rig).len(), SeqCst);
            }
        });
    }
    users.join_all().await;
    assert!((2..=4).contains(&most.load(SeqCst)), "{most:?}");
    let folder_of = |process: &std::path::PathBuf| {
        let line = String::from_utf8(std::fs::read(process.join("cmdline")).ok()?).ok()?;
        Some(
            std::path::Path::new(
                line.split('\0')
                    .find_map(|word| word.strip_prefix("--mcp-config="))?,
            )
            .parent()?
            .to_owned(),
        )
    };
    let folders = Vec::from_iter(processes(&rig).iter().filter_map(folder_of));
    drop(chats);
    until(|| processes(&rig).is_empty() && !folders.iter().any(|folder| folder.exists())).await;
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_warm_process_serves_only_its_own_conversation_and_caller() {
    let rig = Rig::answering(|_| say("Hello."));
    let chats = Chats::new(rig.options(), Sessions::memory())
        .processes(1)
        .keep_warm(Duration::from_secs(3));
    let ada = Caller::new("ada");
    let (first, second) = (
        chats.create(ada.clone()).await.unwrap(),
        chats.create(ada.clone()).await.unwrap(),
    );
    let promoted = chats
        .open(ada.with_roles(["admin"]), first.id())
        .await
        .unwrap();
    let mut served_by = Vec::new();
    for chat in [&first, &first, &promoted, &second] {
        assert!(has_ended_well(&talk(chat, "Hello").await));
        served_by.extend(processes(&rig));
    }
    assert_eq!(
        Vec::from_iter(served_by.windows(2).map(|pair| pair[0] == pair[1])),
        [true, false, false]
    );
    until(|| processes(&rig).is_empty()).await;
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn events_hold_nothing_internal_and_the_history_has_the_same() {
    let rig = Rig::of([
        note("one").thinking("A secret thought."),
        say("It is noted."),
        Turn::failure(400, "a secret cause"),
    ]);
    let chat = Chats::new(with_desk(&rig, &Desk::default()), Sessions::memory())
        .create(Caller::new("ada"))
        .await
        .unwrap();
    let live = json!([talk(&chat, "Note one.").await, talk(&chat, "Again.").await].concat());
    let history = json!(chat.history().await.unwrap());
    let call_id = &live[0]["call_id"];
    let call = json!({"type": "tool_call", "call_id": call_id, "tool": "note", "arguments": {"text": "one"}});
    let result =
        json!({"type": "tool_result", "call_id": call_id, "text": "Noted one.", "is_error": false});
    let text = |kind, text| json!({"type": kind, "text": text});
    assert_eq!(
        live.as_array().unwrap()[..4],
        [
            call.clone(),
            result.clone(),
            text("text", "It "),
            text("text", "is ")
        ]
    );
    assert_eq!(
        history.as_array().unwrap()[..5],
        [
            text("prompt", "Note one."),
            call,
            result,
            text("text", "It is noted."),
            text("prompt", "Again.")
        ]
    );
    assert_has(live[6]["error"].as_str().unwrap(), "Error id");
    assert!(
        !format!("{live}{history}").contains("secret"),
        "{live}{history}"
    );
}

fn with_office(rig: &Rig, server: toolc::Server) -> Options {
    rig.options()
        .mcp_server("office", server)
        .allowed_tools([Rule::server("office")])
}

fn shreds() -> Rig {
    Rig::answering(|request| {
        asked(request).map_or_else(
            || say("Done."),
            |_| Turn::new().tool("office", "shred", json!({"pages": "3"})),
        )
    })
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_question_has_its_call_and_roles_bound_fields_and_records_hold() {
    let (rig, seen) = (shreds(), Arc::new(Mutex::new(Vec::new())));
    let (records, questions) = (Arc::clone(&seen), Arc::clone(&seen));
    let server = office::server().observe(move |record| {
        records
            .lock()
            .unwrap()
            .push(format!("{:?}", record.status()))
    });
    let options = with_office(&rig, server).on_question(move |question| {
        let office::ToolCall::Shred(args) = question.parse().unwrap().unwrap() else {
            panic!()
        };
        assert_eq!(
            (question.tool(), question.arguments()),
            ("shred", json!({"pages": 3}))
        );
        questions.lock().unwrap().push(format!(
            "{} {} {}",
            args.clerk,
            args.pages,
            question.call_id().unwrap()
        ));
        async { Ok(Answer::yes()) }
    });
    converse(
        "Say it",
        options.context(toolc::Context::new().with(Caller::new("ada"))),
    )
    .await;
    assert_eq!(rig.offered(), ["mcp__office__shred"]);
    assert_eq!(
        *seen.lock().unwrap(),
        [
            format!("ada 3 {}", rig.last().tool_results()[0].tool_use_id),
            "Ok".to_owned()
        ]
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_question_keeps_its_conversation_busy_until_its_time_is_up() {
    let rig = shreds();
    let server = office::server().limits(Limits::new().answer_timeout(Duration::from_secs(3)));
    let chats = Chats::new(with_office(&rig, server), Sessions::memory())
        .processes(1)
        .queue_timeout(Duration::from_millis(300));
    let (chat, other) = (
        chats.create(Caller::new("ada")).await.unwrap(),
        chats.create(Caller::new("bo")).await.unwrap(),
    );
    let mut events = chat.send("Say it");
    events.next().await;
    let question = events.next().await.unwrap();
    assert_eq!(chat.history().await.unwrap().last(), Some(&question));
    assert_has(
        &json!(talk(&chat, "Hello").await).to_string(),
        "conversation is busy",
    );
    assert_has(
        &json!(talk(&other, "Hello").await).to_string(),
        "service is busy",
    );
    while events.next().await.is_some() {}
    rig.assert_results(&[(true, "No answer came")]);
    assert!(
        !chat
            .answer(json!(question)["id"].as_str().unwrap(), Answer::yes())
            .await
            .unwrap()
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn the_model_can_read_resources_with_no_other_built_in_tool() {
    let rig = Rig::of([
        Turn::new().built_in(
            "ReadMcpResourceTool",
            json!({"server": "office", "uri": "office://rules"}),
        ),
        say("Read."),
    ]);
    converse(
        "Read it",
        with_office(&rig, office::server()).resource_tools(),
    )
    .await;
    rig.assert_results(&[(false, "Shred nothing.")]);
}

/// The program that stands in for Claude Code prints what it was given, and exits.
#[tokio::test]
async fn npms_shim_is_passed_over_and_a_hidden_host_passes_on_few_variables() {
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path().join("node_modules/@anthropic-ai/claude-code");
    std::fs::create_dir_all(&package).unwrap();
    std::fs::write(
        package.join("package.json"),
        r#"{"bin": {"claude": "claude.exe"}}"#,
    )
    .unwrap();
    let program = package.join("claude.exe");
    std::fs::write(
        &program,
        "#!/bin/sh\necho \"[$CARGO_PKG_NAME] [$OWN] $(ls -A) $HOME=$PWD\" >&2",
    )
    .unwrap();
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    toolc_testkit::await_executable(&program);
    let options = Options::new()
        .cli_path(folder.path().join("claude.cmd"))
        .env("OWN", "kept")
        .hide_host();
    let said = Client::connect(options).await.unwrap_err().to_string();
    let (home, cwd) = said
        .split_once("[] [kept]  ")
        .expect(&said)
        .1
        .split_once('=')
        .unwrap();
    assert!(home == cwd && home.contains("toolc-agent"), "{said}");
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE, TOOLC_PYTHON and TOOLC_LLAMA, and downloads a model"]
async fn a_real_model_answers_a_turn() {
    let model = Model::start();
    let rig = Rig::before(&model.url);
    let options = rig
        .options()
        .model("smollm")
        .system_prompt("Answer in one short sentence.")
        .hide_host();
    let chat = Chats::new(options, Sessions::memory())
        .create(Caller::new("ada"))
        .await
        .unwrap();
    let events = talk(&chat, "What is the capital of France?").await;
    assert!(
        has_ended_well(&events) && matches!(events[0], Event::Text { .. }),
        "{events:?}"
    );
}

#[tokio::test]
async fn the_history_ends_with_the_error_of_the_latest_turn() {
    let options = toolc_agent::Options::new().cli_path("/no/such/claude");
    let chats = Chats::new(options, Sessions::memory());
    let chat = chats.create(Caller::new("ada")).await.unwrap();
    assert!(has_ended_well(&chat.history().await.unwrap()));
    for _ in 0..2 {
        let events = talk(&chat, "Hello").await;
        assert!(!has_ended_well(&events));
        assert_eq!(chat.history().await.unwrap(), events);
    }
}
