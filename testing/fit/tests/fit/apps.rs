//! What is meant for an app's view, and what a client may keep.

use toolc::{Context, Provider, json};
use toolc_testkit::{assert_has, modern, request};

use crate::{call, process};

#[tokio::test]
async fn a_tool_for_the_view_is_listed_and_never_offered_to_a_model() {
    let (server, cx) = (toolc_fit::server().search(), Context::new());
    assert!(
        server
            .listed_tools(&cx)
            .iter()
            .any(|tool| tool.name() == "refresh_view")
    );
    let exported = json!(server.definitions(Provider::Anthropic, &cx).unwrap()).to_string();
    assert!(exported.contains("get_list") && !exported.contains("refresh_view"));
    assert!(
        !call(&server, "search_tools", json!({"query": "refresh view"}))
            .await
            .text()
            .contains("refresh_view")
    );
    assert_has(
        &call(&server, "call_tool", json!({"name": "refresh_view"}))
            .await
            .text(),
        "Unknown tool",
    );
}

#[test]
fn a_handler_sets_meta_in_each_era_and_a_fixed_list_can_be_kept() {
    let mut server = process();
    let say = toolc_testkit::call(1, "say", json!({"lines": 2}));
    assert_eq!(
        server.ask(&say)["result"]["_meta"],
        json!({"example.com/lines": 2})
    );
    let meta = server.ask(&modern(say))["result"]["_meta"].take();
    assert_eq!(
        (
            &meta["example.com/lines"],
            &meta["io.modelcontextprotocol/serverInfo"]["name"]
        ),
        (&json!(2), &json!("written"))
    );
    assert_eq!(
        server.ask(&modern(request(2, "tools/list", json!({}))))["result"]["ttlMs"],
        60_000
    );
    assert_eq!(
        server.ask(&modern(request(
            3,
            "resources/read",
            json!({"uri": "logs://1"})
        )))["result"]["ttlMs"],
        0
    );
}
