use std::process::Command;

use serde_json::json;
use toolc_testkit::http::{listen, post};
use toolc_testkit::{call, text};

#[test]
fn tenants_are_kept_apart_limited_and_audited() {
    let (server, url) = listen(
        Command::new(env!("CARGO_BIN_EXE_tenants"))
            .arg("127.0.0.1:0")
            .env("TENANTS", "acme:a:write,globex:g:read"),
    );
    let ask = |key, tool, arguments| post(&url, &[("x-api-key", key)], &call(1, tool, arguments));
    assert_eq!(ask("wrong", "list_notes", json!({})).status, 401);
    assert_eq!(
        text(&ask("a", "add_note", json!({"text": "mine"})).reply()),
        "Added."
    );
    assert_eq!(
        ask("g", "add_note", json!({"text": "no"})).reply()["error"]["code"],
        -32602
    );
    assert_eq!(
        text(&ask("g", "list_notes", json!({})).reply()),
        r#"{"result":[]}"#
    );
    for _ in 0..4 {
        assert_eq!(
            text(&ask("a", "list_notes", json!({})).reply()),
            r#"{"result":["mine"]}"#
        );
    }
    assert_eq!(
        text(&ask("a", "list_notes", json!({})).reply()),
        "Too many calls. Wait a minute."
    );
    server.logged("audit tenant=globex tool=add_note outcome=hidden");
    server.logged("audit tenant=acme tool=list_notes outcome=refused");
}
