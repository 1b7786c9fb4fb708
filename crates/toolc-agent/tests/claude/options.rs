//! Options, by what they make Claude Code send and do.

use serde_json::json;
use toolc_agent::testing::Turn;
use toolc_agent::{Client, Effort, McpServer, Sandbox, SettingSource, Subagent, Thinking};
use toolc_lab::desk::Desk;
use toolc_testkit::assert_has;
use toolc_testkit::rig::{Rig, converse};

use crate::{Seen, note, say, turn};

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn those_of_the_model_reach_the_api() {
    let rig = Rig::answering(|_| say("Yes."));
    let options = rig
        .options()
        .effort(Effort::Low)
        .thinking(Thinking::Adaptive)
        .show_thinking(true)
        .task_budget(50_000);
    converse(
        "Hi.",
        options
            .betas(["context-1m-2025-08-07"])
            .client_app("desk/1.2"),
    )
    .await;
    let request = rig.last();
    assert_eq!(request.raw["output_config"]["effort"], "low");
    assert_eq!(request.raw["output_config"]["task_budget"]["total"], 50_000);
    assert_eq!(
        request.raw["thinking"],
        json!({"type": "adaptive", "display": "summarized"})
    );
    ["context-1m-2025-08-07", "desk/1.2"]
        .iter()
        .for_each(|part| assert_has(&format!("{:?}", request.headers), part));
    converse(
        "Hi.",
        rig.options()
            .model("claude-sonnet-4-5")
            .thinking(Thinking::Budget(2000)),
    )
    .await;
    assert_eq!(rig.last().raw["thinking"]["budget_tokens"], 2000);
    converse(
        "Hi.",
        rig.options()
            .model("claude-sonnet-4-5")
            .thinking(Thinking::Disabled),
    )
    .await;
    assert_ne!(rig.last().raw["thinking"]["type"], "enabled");

    let rig = Rig::answering(|request| {
        if request.model() == "gone-1" {
            Turn::failure(404, "model: gone-1")
        } else {
            say("Here.")
        }
    });
    let (_, result) = converse(
        "Hi.",
        rig.options().model("gone-1").fallback_model("spare-1"),
    )
    .await;
    assert_eq!(
        (result.text.as_deref(), rig.last().model()),
        (Some("Here."), "spare-1")
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn plugins_skills_and_settings_are_loaded() {
    let rig = Rig::of([
        Turn::new().built_in("Skill", json!({"skill": "kit:greet"})),
        say("Done."),
        say("Done."),
        say("Done."),
    ]);
    let write = |path: &str, text: &str| {
        let path = rig.cwd().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    write("kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    write(
        "kit/skills/greet/SKILL.md",
        "---\ndescription: How to greet.\n---\nAlways bow.",
    );
    write(
        "kit/skills/other/SKILL.md",
        "---\ndescription: Not chosen.\n---\nNever.",
    );
    write("settings.json", r#"{"model": "from-a-file"}"#);
    converse(
        "Greet.",
        rig.options()
            .plugin(rig.cwd().join("kit"))
            .skills(["kit:greet"])
            .setting("model", "from-code"),
    )
    .await;
    assert!(rig.log().contains("Always bow.") && !rig.log().contains("Not chosen."));
    assert_eq!(rig.last().model(), "from-code");
    converse(
        "Hi.",
        rig.options().plugin(rig.cwd().join("kit")).all_skills(),
    )
    .await;
    assert_has(&rig.last().raw.to_string(), "Not chosen.");
    converse(
        "Hi.",
        rig.options().settings_file(rig.cwd().join("settings.json")),
    )
    .await;
    assert_eq!(rig.last().model(), "from-a-file");
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE, bubblewrap and socat"]
async fn a_sandbox_holds_a_command() {
    let rig = Rig::of([
        Turn::new().built_in(
            "Bash",
            json!({"command": "cat open private; touch made kept/made"}),
        ),
        say("Done."),
    ]);
    for (name, text) in [("open", "herring"), ("private", "swordfish")] {
        std::fs::write(rig.cwd().join(name), text).unwrap();
    }
    std::fs::create_dir(rig.cwd().join("kept")).unwrap();
    let sandbox = Sandbox::new()
        .deny_write([rig.cwd().join("kept").to_str().unwrap()])
        .deny_read([rig.cwd().join("private").to_str().unwrap()])
        .with("enableWeakerNestedSandbox", true);
    converse(
        "Read.",
        rig.options()
            .tools(["Bash"])
            .allowed_tools(["Bash"])
            .sandbox(sandbox),
    )
    .await;
    assert!(
        rig.log().contains("herring") && !rig.log().contains("swordfish"),
        "{:?}",
        rig.results()
    );
    assert!(rig.cwd().join("made").exists() && !rig.cwd().join("kept/made").exists());
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn standard_error_reaches_the_host() {
    let rig = Rig::of([]);
    let seen = Seen::default();
    let lines = seen.clone();
    Client::connect(
        rig.options()
            .extra_args(["--levitate"])
            .on_stderr(move |line| lines.add(line)),
    )
    .await
    .unwrap_err();
    assert_has(&seen.all().concat(), "--levitate");
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn claude_code_takes_the_rarer_ones() {
    let rig = Rig::of([say("Yes.")]);
    let helper = Subagent::new("Helps quietly.", "You help.")
        .background(true)
        .memory(SettingSource::Local);
    let options = rig
        .options()
        .tools(["Agent"])
        .subagent("helper", helper)
        .strict_mcp_config()
        .include_hook_events()
        .keep_default_prompt()
        .exclude_dynamic_sections()
        .mcp_server("old", McpServer::sse("http://127.0.0.1:1").optional());
    let client = Client::connect(options).await.unwrap();
    turn(&client, "Hi.").await;
    assert_eq!(client.server_status().await.unwrap()[0].key, "old");
    let request = rig.last().raw;
    assert_has(&request.to_string(), "Helps quietly.");
    let cwd = rig.cwd().to_str().unwrap().to_owned();
    assert!(!request["system"].to_string().contains(&cwd));
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE, bubblewrap, socat and curl"]
async fn a_sandbox_lets_commands_try_only_the_allowed_domains() {
    // Claude Code has only loopback here, so a name that is let through then fails to resolve.
    let command = "for name in open.allowed shut.allowed other; do \
                   curl -s -o /dev/null -w \"$name=%{http_code} \" http://$name.invalid/; done";
    let rig = Rig::of([
        Turn::new().built_in("Bash", json!({"command": command})),
        say("Done."),
    ]);
    let sandbox = Sandbox::new()
        .allow_domains(["*.allowed.invalid"])
        .deny_domains(["shut.allowed.invalid"])
        .with("enableWeakerNestedSandbox", true);
    converse(
        "Fetch.",
        rig.options()
            .tools(["Bash"])
            .allowed_tools(["Bash"])
            .sandbox(sandbox),
    )
    .await;
    assert_has(
        &rig.results()[0].1,
        "open.allowed=502 shut.allowed=403 other=403",
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_permission_prompt_tool_decides_on_each_call() {
    let definition =
        json!({"name": "decide", "description": "Decide.", "inputSchema": {"type": "object"}});
    let decide = toolc::ToolSet::from_definition(&definition, |asked, _| async move {
        let verdict = match asked["input"]["text"].as_str() {
            Some("kind") => json!({"behavior": "allow", "updatedInput": asked["input"]}),
            _ => json!({"behavior": "deny", "message": "Be kind."}),
        };
        Ok(verdict.to_string().into())
    });
    let judge = toolc::Server::new("judge", "1")
        .with_tools(decide.unwrap())
        .unwrap();
    let rig = Rig::of([note("kind"), note("rude"), say("Done.")]);
    let options = rig
        .options()
        .mcp_server("desk", Desk::default().server())
        .mcp_server("judge", judge);
    converse(
        "Note.",
        options
            .permission_mode(toolc_agent::PermissionMode::Default)
            .permission_prompt_tool("mcp__judge__decide"),
    )
    .await;
    rig.assert_results(&[(false, ""), (true, "Be kind.")]);
}
