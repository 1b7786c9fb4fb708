//! Changing a conversation while it runs.

use serde_json::json;
use toolc_agent::testing::Turn;
use toolc_agent::{Client, McpServer, Message, PermissionMode};
use toolc_lab::desk::Desk;
use toolc_testkit::assert_has;
use toolc_testkit::rig::Rig;

use crate::{note, say, turn, with_desk};

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_server_that_failed_is_reconnected() {
    let rig = Rig::of([say("One.")]);
    let ready = rig.cwd().join("ready");
    let answers = r#"while read -r line; do id=${line##*\"id\":}; id=${id%%[,\}]*}
        case $line in *'"initialize"'*|*tools/list*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"late","version":"1"},"tools":[{"name":"wake","inputSchema":{"type":"object"}}]}}';;
        *'"id"'*) echo '{"jsonrpc":"2.0","id":'$id',"error":{"code":-32601,"message":"No."}}';; esac; done"#;
    let script = format!("test -e {ready:?} || exit 1\n{answers}");
    let late = McpServer::stdio("sh", ["-c", &script]).optional();
    let client = Client::connect(rig.options().mcp_server("late", late))
        .await
        .unwrap();
    assert!(client.reconnect_server("late").await.is_err());
    std::fs::write(ready, "").unwrap();
    client.reconnect_server("late").await.unwrap();
    turn(&client, "One.").await;
    assert_eq!(rig.last().tools(), ["mcp__late__wake"]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn the_model_and_the_servers_change() {
    let rig = Rig::of([say("One."), say("Two."), note("back"), say("Three.")]);
    let desk = Desk::default();
    let options = with_desk(&rig, &desk)
        .model("first-1")
        .mcp_server("broken", McpServer::stdio("false", ["x"]).optional());
    let client = Client::connect(options).await.unwrap();
    assert!(client.server_info()["claude_code_version"].is_string());
    turn(&client, "One.").await;
    let states = client.server_status().await.unwrap();
    let state = |key: &str| states.iter().find(|state| state.key == key).unwrap();
    assert_eq!(state("desk").tools, ["note", "notes"]);
    assert!(state("broken").status == "failed" && state("broken").error.is_some());
    assert!(client.reconnect_server("broken").await.is_err());
    client.set_model(Some("haiku")).await.unwrap();
    client.toggle_server("desk", false).await.unwrap();
    turn(&client, "Two.").await;
    assert_has(rig.last().model(), "haiku");
    assert!(rig.last().tools().is_empty());
    client.toggle_server("desk", true).await.unwrap();
    client.reconnect_server("desk").await.unwrap();
    turn(&client, "Three.").await;
    assert_eq!(desk.written(), ["back"]);
    let usage = client.context_usage().await.unwrap();
    assert!(
        usage.tokens > 0
            && usage.limit > usage.tokens
            && usage.categories.iter().any(|part| part.0 == "Messages")
    );
    assert!(
        client
            .control_request(json!({"subtype": "mcp_status"}))
            .await
            .unwrap()["mcpServers"]
            .is_array()
    );
    assert_has(
        &client
            .control_request(json!({"subtype": "levitate"}))
            .await
            .unwrap_err()
            .to_string(),
        "levitate",
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn the_mode_changes_and_files_are_rewound() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("made.txt");
    let write = || Turn::new().built_in("Write", json!({"file_path": file, "content": "new"}));
    let rig = Rig::of([write(), say("Denied."), write(), say("Written.")]);
    let client = Client::connect(
        rig.options()
            .tools(["Write"])
            .add_dir(folder.path())
            .checkpoint_files(),
    )
    .await
    .unwrap();
    turn(&client, "Write.").await;
    assert!(!file.exists());
    client
        .set_permission_mode(PermissionMode::AcceptEdits)
        .await
        .unwrap();
    let prompt = client.send("Write again.").unwrap();
    client.receive_response().result().await.unwrap();
    assert!(file.exists());
    client.rewind_files(&prompt).await.unwrap();
    assert!(!file.exists());
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn one_stream_gives_every_turn() {
    let rig = Rig::of([say("One."), say("Two.")]);
    let client = Client::connect(rig.options()).await.unwrap();
    let mut messages = client.receive_messages();
    for expected in ["One.", "Two."] {
        client.query("Next.").unwrap();
        let result = loop {
            if let Message::Result(result) = messages.next().await.unwrap().unwrap() {
                break result;
            }
        };
        assert_eq!(result.text.as_deref(), Some(expected));
    }
}
