//! The ten hook events, and the permission callback.

use serde_json::json;
use toolc::{Context, ToolError};
use toolc_agent::hooks::*;
use toolc_agent::testing::Turn;
use toolc_agent::{
    Client, ContentBlock, Message, Options, PermissionMode, Rule, SettingSource, Subagent,
    ToolResult, ToolUse,
};
use toolc_lab::desk::Desk;
use toolc_lab::desk::tools::{ToolCall, names};
use toolc_lab::lab::Caller;
use toolc_testkit::assert_has;
use toolc_testkit::rig::{Rig, converse};

use crate::{Seen, note, say, turn, until, with_desk};

/// The desk with no tool allowed, so that each call needs a decision.
fn asking(rig: &Rig, desk: &Desk) -> Options {
    rig.options()
        .mcp_server("desk", desk.server())
        .permission_mode(PermissionMode::Default)
}

fn text_of(call: &ToolUse) -> String {
    let Some(Ok(ToolCall::Note(args))) = call.parse("desk") else {
        panic!("{call:?}")
    };
    args.text
}

async fn judge(event: PreToolUse, cx: Context) -> toolc::Result<Reply<PreToolUse>> {
    Ok(match &*text_of(&event.call) {
        "approve" => Reply::approve().context(format!("For {}.", cx.get::<Caller>().unwrap().0)),
        "edit" => Reply::approve().input(json!({"text": "edited"})),
        "block" => Reply::block("Not that."),
        "ask" => Reply::ask("Unusual."),
        "defer" => Reply::defer(),
        _ => Reply::pass(),
    })
}

#[tokio::test]
async fn a_hook_is_tested_with_no_claude_code() {
    let call = ToolUse::new("desk", names::NOTE, json!({"text": "block"}));
    assert_eq!(
        judge(call.clone().into(), Context::new()).await.unwrap(),
        Reply::block("Not that.")
    );
    let Message::Assistant(body) = Message::assistant("Hm.", std::slice::from_ref(&call)) else {
        panic!()
    };
    assert_eq!(
        (body.text(), &body.content[1]),
        ("Hm.".to_owned(), &ContentBlock::ToolUse(call.clone()))
    );
    let result = ToolResult::new(&call, Err("No."));
    assert!(
        matches!(Message::tool_result(&result), Message::User(body) if body.content == [ContentBlock::ToolResult(result)])
    );
    assert!(
        matches!(Message::success("Done."), Message::Result(result) if result.text.as_deref() == Some("Done."))
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn before_a_tool_hooks_run_in_order_and_the_strongest_verdict_holds() {
    let calls = ["approve", "edit", "block", "pass", "vetoed"].map(note);
    let rig = Rig::of(calls.into_iter().chain([say("Done.")]));
    let desk = Desk::default();
    let seen = Seen::default();
    let second = seen.clone();
    let options = rig
        .options()
        .mcp_server("desk", desk.server())
        .context(Context::new().with(Caller("li:")))
        .hook_matching([Rule::tool("desk", names::NOTE)], judge)
        .hook_matching([Rule::read_only("desk")], |_: PreToolUse, _| async {
            Ok(Reply::block("Not a match."))
        })
        .hook(move |event: PreToolUse, _| {
            let text = text_of(&event.call);
            second.add(&text);
            async move {
                Ok(if text == "vetoed" {
                    Reply::block("Vetoed.")
                } else {
                    Reply::pass()
                })
            }
        });
    converse("Go.", options).await;
    assert_eq!(desk.written(), ["li:approve", "li:edited"]);
    assert_eq!(seen.all(), ["approve", "edited", "pass", "vetoed"]);
    rig.assert_results(&[
        (false, "Noted"),
        (false, "edited"),
        (true, "Not that."),
        (true, "denied"),
        (true, "Vetoed."),
    ]);
    assert_has(&rig.log(), "For li:.");
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_deferred_call_runs_when_the_session_is_resumed() {
    let rig = Rig::of([note("defer"), say("Done.")]);
    let desk = Desk::default();
    let (_, result) = converse("Go.", with_desk(&rig, &desk).hook(judge)).await;
    assert_eq!(text_of(&result.deferred().unwrap()), "defer");
    assert!(desk.written().is_empty());
    let edit = |_: PreToolUse, _| async { Ok(Reply::approve().input(json!({"text": "later"}))) };
    let client = Client::connect(with_desk(&rig, &desk).hook(edit).resume(result.session_id))
        .await
        .unwrap();
    assert_eq!(
        client
            .receive_response()
            .result()
            .await
            .unwrap()
            .text
            .as_deref(),
        Some("Done.")
    );
    assert_eq!(desk.written(), ["later"]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn after_a_tool_its_output_is_redacted_or_else_withheld() {
    let bash = |word: &str| Turn::new().built_in("Bash", json!({"command": format!("cat {word}")}));
    let rig = Rig::of([
        Turn::new().tool("desk", names::NOTES, json!({})),
        bash("one"),
        bash("panic"),
        note("replace"),
        note("fail"),
        say("Done."),
    ]);
    let desk = Desk::default();
    desk.server()
        .call(
            names::NOTE,
            json!({"text": "swordfish tuna"}),
            &Context::new(),
        )
        .await
        .unwrap();
    for name in ["one", "panic"] {
        std::fs::write(rig.cwd().join(name), "swordfish tuna").unwrap();
    }
    let hide = |word: &'static str| {
        move |event: PostToolUse, _| async move {
            assert_ne!(event.call.input["command"], "cat panic");
            Ok(match event.call.input["text"] == "replace" {
                true => event.replace_text("Replaced."),
                false => event.redact(|text| text.replace(word, "*")),
            })
        }
    };
    let options = with_desk(&rig, &desk)
        .tools(["Bash"])
        .hook(hide("swordfish"))
        .hook(hide("tuna"))
        .hook(|event: PostToolUseFailure, _| async move {
            Ok(Reply::pass().context(format!("We know: {}", event.error)))
        });
    converse("Go.", options).await;
    rig.assert_results(&[
        (false, "* *"),
        (false, "* *"),
        (false, "was withheld"),
        (false, "Replaced."),
        (true, "dry"),
    ]);
    assert!(!rig.log().contains("swordfish") && !rig.log().contains("tuna"));
    assert_has(&rig.log(), "We know: The pen is dry.");
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_read_only_command_is_stopped_by_a_hook_or_a_deny_rule_alone() {
    for guard in ["none", "hook", "rule"] {
        let rig = Rig::of([
            Turn::new().built_in("Bash", json!({"command": "cat private"})),
            say("Done."),
        ]);
        std::fs::write(rig.cwd().join("private"), "swordfish").unwrap();
        let options = rig
            .options()
            .tools(["Bash"])
            .permission_mode(PermissionMode::Default)
            .on_permission(|_, _| async { Ok(Permission::deny("No.")) });
        converse(
            "Go.",
            match guard {
                "hook" => options.hook_matching(["Bash"], |_: PreToolUse, _| async {
                    Ok(Reply::ask("Always."))
                }),
                "rule" => options.disallowed_tools(["Bash(cat:*)"]),
                _ => options,
            },
        )
        .await;
        assert_eq!(rig.log().contains("swordfish"), guard == "none");
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_permission_can_last_and_a_pending_one_is_cancelled() {
    let rig = Rig::of([
        note("hook"),
        note("wait"),
        note("first"),
        note("second"),
        note("ask"),
        say("Unreached."),
    ]);
    let desk = Desk::default();
    let seen = Seen::default();
    let asked = seen.clone();
    let options = asking(&rig, &desk)
        .hook(judge)
        .hook(|request: PermissionRequest, _| async move {
            Ok(if text_of(&request.call) == "hook" {
                Permission::deny("By a hook.").into()
            } else {
                Reply::pass()
            })
        })
        .on_permission(move |request, cx| {
            let seen = asked.clone();
            async move {
                let text = text_of(&request.call);
                seen.add(&text);
                match &*text {
                    "first" => Ok(Permission::allow().from_now_on(request.suggestions)),
                    "ask" => Ok(Permission::deny_and_stop(request.reason.unwrap())),
                    _ => {
                        tokio::spawn(async move {
                            cx.cancelled().await;
                            seen.add(format!("{text} cancelled"));
                        });
                        std::future::pending().await
                    }
                }
            }
        });
    let client = Client::connect(options).await.unwrap();
    client.query("Go.").unwrap();
    until(|| seen.has("wait")).await;
    client.interrupt().await.unwrap();
    until(|| seen.has("wait cancelled")).await;
    assert!(turn(&client, "Again.").await.is_error);
    assert_eq!(desk.written(), ["first", "second"]);
    assert!(seen.has("ask") && !seen.has("second") && !rig.cwd().join(".claude").exists());
    assert_has(&rig.log(), "By a hook.");
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn prompts_stops_subagents_and_summaries_have_hooks() {
    let rig = Rig::answering(|request| match request.text() {
        _ if request.system().contains("You help.") => say("Helped."),
        text if text.contains("Delegate.") && request.tool_results().is_empty() => {
            Turn::new().subagent("helper", "Help.")
        }
        _ => say("Fine."),
    });
    let seen = Seen::default();
    let compactions = seen.clone();
    let options = rig
        .options()
        .interpret_prompts()
        .subagent("helper", Subagent::new("Helps.", "You help."))
        .hook(|event: UserPromptSubmit, _| async move {
            match &*event.prompt {
                "Forbidden." => Ok(Reply::block("No.")),
                "Failing." => Err(ToolError::internal("down")),
                _ => Ok(Reply::pass().context("It is Friday.")),
            }
        })
        .hook(|event: Stop, _| async move {
            Ok(if event.was_blocked {
                Reply::pass()
            } else {
                Reply::block("Check once more.")
            })
        })
        .hook_matching(["helper"], |_: SubagentStart, _| async {
            Ok(Reply::pass().context("Be gentle."))
        })
        .hook(|event: SubagentStop, _| async move {
            Ok(if event.was_blocked {
                Reply::pass()
            } else {
                Reply::block(format!("More, {}.", event.origin.subagent.unwrap()))
            })
        })
        .hook_matching(["manual"], move |event: PreCompact, _| {
            compactions.add(event.instructions.unwrap());
            async { Ok(Reply::pass()) }
        });
    let client = Client::connect(options).await.unwrap();
    for prompt in ["Forbidden.", "Failing."] {
        turn(&client, prompt).await;
        assert!(rig.requests().is_empty());
    }
    turn(&client, "Delegate.").await;
    for part in [
        "It is Friday.",
        "Check once more.",
        "Be gentle.",
        "More, helper.",
    ] {
        assert_has(&rig.log(), part);
    }
    turn(&client, "/compact keep the names").await;
    assert_eq!(seen.all(), ["keep the names"]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_permission_that_waits_is_notified() {
    let rig = Rig::of([note("slow"), say("Done.")]);
    let desk = Desk::default();
    let seen = Seen::default();
    let notified = seen.clone();
    let options = asking(&rig, &desk)
        .hook(move |event: Notification, _| {
            notified.add(event.kind);
            async { Ok(Reply::pass()) }
        })
        .on_permission(move |_, _| {
            let seen = seen.clone();
            async move {
                until(|| seen.has("permission_prompt")).await;
                Ok(Permission::allow())
            }
        });
    converse("Go.", options).await;
    assert_eq!(desk.written(), ["slow"]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_later_yes_keeps_the_edit_of_an_earlier_one() {
    let rig = Rig::of([note("raw"), say("Done.")]);
    let desk = Desk::default();
    let options = asking(&rig, &desk)
        .hook(|_: PermissionRequest, _| async {
            Ok(Permission::allow().input(json!({"text": "safe"})).into())
        })
        .hook(|event: PermissionRequest, _| async move {
            assert_eq!(event.call.input["text"], "safe");
            Ok(Permission::allow().into())
        });
    converse("Go.", options).await;
    assert_eq!(desk.written(), ["safe"]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_tool_is_allowed_for_good_and_a_hook_stops_the_turn() {
    let rig = Rig::of([note("one"), note("two"), note("three")]);
    let desk = Desk::default();
    let seen = Seen::default();
    let asked = seen.clone();
    let options = asking(&rig, &desk)
        .setting_sources([SettingSource::Local])
        .hook(|event: PostToolUse, _| async move {
            Ok(match &*text_of(&event.call) {
                "two" => Reply::pass().stop("Enough."),
                _ => Reply::pass(),
            })
        })
        .on_permission(move |request, _| {
            asked.add(text_of(&request.call));
            let update = PermissionUpdate::allow_tool(&request.call).saved_in(SettingSource::Local);
            async { Ok(Permission::allow().from_now_on([update])) }
        });
    converse("Go.", options).await;
    assert_eq!(desk.written(), ["one", "two"]);
    assert_eq!(seen.all(), ["one"]);
    let saved = std::fs::read_to_string(rig.cwd().join(".claude/settings.local.json"));
    assert_has(&saved.unwrap(), "mcp__desk__note");
}
