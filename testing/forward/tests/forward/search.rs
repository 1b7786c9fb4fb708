//! `--search`: four tools in front of the real ones.

use std::sync::{Arc, Mutex};

use toolc::{Answer, Call, Context, Status, Value, json};
use toolc_testkit::assert_has;
use toolc_testkit::upstream::Upstream;

use crate::{JSON, call, written};

#[tokio::test]
async fn a_tool_is_found_described_and_called() {
    let api = Upstream::answering(JSON, "42");
    let server = written(&api).search();
    let listed = server.listed_tools(&Context::new());
    let names: Vec<_> = listed.iter().map(|tool| tool.name()).collect();
    assert_eq!(
        names,
        [
            "search_tools",
            "describe_tool",
            "call_read_only_tool",
            "call_tool",
            "delete_thing"
        ]
    );
    for (query, best) in [
        ("removing things", "delete_thing"),
        ("change a thing", "edit_thing"),
        ("get_thing", "get_thing"),
    ] {
        let found = call(&server, "search_tools", json!({"query": query, "limit": 1}))
            .await
            .text();
        let found: Value = serde_json::from_str(&found).unwrap();
        assert_eq!(found["tools"].as_array().unwrap().len(), 1);
        assert_eq!(found["tools"][0]["name"], best);
    }
    let described = call(&server, "describe_tool", json!({"name": "get_thing"})).await;
    assert_eq!(
        described.text(),
        server.tool("get_thing").unwrap().definition()
    );
    let read = json!({"name": "get_thing", "arguments": {"id": "a"}});
    assert_eq!(
        call(&server, "call_read_only_tool", read).await.text(),
        "42"
    );
    api.take_one();
    let write = json!({"name": "edit_thing", "arguments": {"id": 1}});
    assert_has(
        &call(&server, "call_read_only_tool", write).await.text(),
        "is not read-only",
    );
    let wrong = call(
        &server,
        "call_tool",
        json!({"name": "edit_thing", "arguments": {"id": "x"}}),
    )
    .await;
    assert_eq!(wrong.status(), Status::InvalidArguments);
    assert!(api.take().is_empty());
}

#[tokio::test]
async fn filters_hooks_and_confirmations_see_the_real_tool() {
    let api = Upstream::answering(JSON, "42");
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&seen);
    let server = written(&api)
        .search()
        .filter(|tool, _| tool.name() != "edit_thing")
        .hook(move |call: Call| {
            record.lock().unwrap().push(call.tool().name().to_owned());
            async move { call.run().await }
        });
    assert!(
        !call(&server, "search_tools", json!({"query": "edit a thing"}))
            .await
            .text()
            .contains("edit_thing")
    );
    for through in ["describe_tool", "call_tool"] {
        assert_has(
            &call(&server, through, json!({"name": "edit_thing"}))
                .await
                .text(),
            "Find one with search_tools",
        );
    }
    let delete = json!({"name": "delete_thing", "arguments": {"id": 7}});
    assert!(call(&server, "call_tool", delete.clone()).await.is_error());
    assert!(api.take().is_empty());
    let cx = Context::new().on_question(|question| async move {
        assert_eq!(question.message(), "Delete 7?");
        Ok(Answer::yes())
    });
    assert_eq!(
        server.call("call_tool", delete, &cx).await.unwrap().text(),
        "42"
    );
    let seen = seen.lock().unwrap();
    assert!(
        !seen.is_empty() && seen.iter().all(|name| name == "delete_thing"),
        "{seen:?}"
    );
}
