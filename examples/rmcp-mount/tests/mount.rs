use std::process::Command;

use serde_json::json;
use toolc_testkit::stdio::Client;
use toolc_testkit::{assert_has, initialize, request, text};

#[test]
fn generated_tools_stand_beside_the_servers_own() {
    let mut client = Client::spawn(&mut Command::new(env!("CARGO_BIN_EXE_rmcp-mount")));
    client.ask(&initialize("2025-11-25"));
    for (method, part) in [
        ("tools/list", "hello"),
        ("tools/list", "repeat"),
        ("resources/list", "motto"),
        ("resources/templates/list", "letters"),
        ("prompts/list", "greeting"),
    ] {
        assert_has(
            &client.ask(&request(1, method, json!({}))).to_string(),
            part,
        );
    }
    let mut read = |uri| client.ask(&request(1, "resources/read", json!({"uri": uri})));
    assert_eq!(
        read("text://letters/3")["result"]["contents"][0]["text"],
        "c"
    );
    let missing = &read("text://letters/27")["error"];
    assert_eq!(missing["code"], -32002);
    assert_eq!(missing["data"]["uri"], "text://letters/27");
    assert_eq!(text(&client.call("hello", json!({}))), "hello");
    assert_eq!(
        text(&client.call("repeat", json!({"text": "ab", "times": 2}))),
        "abab"
    );
    assert_has(
        text(&client.call("repeat", json!({"text": "ab", "times": 11}))),
        "times: expected at most 10",
    );
}
