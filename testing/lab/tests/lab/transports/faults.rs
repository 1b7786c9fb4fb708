//! Broken and costly messages.

use serde_json::{Value, json};
use toolc_testkit::{assert_has, call, request, text};

use super::link::Connect;

pub fn a_bad_message_gets_its_error_and_the_server_goes_on(connect: Connect) {
    let cases: &[(&[u8], i32, Value)] = &[
        (b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":", -32700, Value::Null),
        (b"\xff", -32700, Value::Null),
        (b"{} {}", -32700, Value::Null),
        (b"{\"a\":1,}", -32700, Value::Null),
        (b"1\0", -32700, Value::Null),
        (b"5", -32600, Value::Null),
        (b"[]", -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, -32600, Value::Null),
        (br#"{"id":1,"method":"ping"}"#, -32600, json!(1)),
        (
            br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"add","name":"echo"}}"#,
            -32600,
            json!(1),
        ),
        (br#"{"jsonrpc":"2.0","id":1,"method":"ping","\u006dethod":"ping"}"#, -32600, json!(1)),
        (br#"{"jsonrpc":"2.0","id":"x","method":7}"#, -32600, json!("x")),
        (br#"{"jsonrpc":"2.0","id":1,"method":"nothing/list"}"#, -32601, json!(1)),
        (br#"{"jsonrpc":"2.0","id":1,"method":"tools/call"}"#, -32602, json!(1)),
        (br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":[]}"#, -32602, json!(1)),
        (
            br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":5}}"#,
            -32602,
            json!(1),
        ),
    ];
    let mut client = connect(&[]);
    for (line, code, id) in cases {
        client.send_bytes(line);
        let reply = client.receive();
        assert_eq!(
            (&reply["error"]["code"], &reply["id"]),
            (&json!(code), id),
            "{}",
            line.escape_ascii()
        );
    }
    client.send(&json!({"jsonrpc": "2.0", "method": "notifications/anything"}));
    assert_eq!(
        text(&client.call("echo", json!({"text": "alive"}))),
        "alive"
    );
}

pub fn unique_items_and_nested_unions_stay_linear(connect: Connect) {
    let mut client = connect(&[]);
    let mut items: Vec<_> = (0..100_000)
        .map(|n| json!(format!("item number {n}")))
        .collect();
    assert_eq!(
        text(&client.call("absorb", json!({"unique": items}))),
        "0 numbers"
    );
    items.extend([json!({"a": 1, "b": [2]}), json!({"b": [2.0], "a": 1})]);
    assert_has(
        text(&client.call("absorb", json!({"unique": items}))),
        "unique[100001]: repeats an earlier item",
    );

    for (innermost, part) in [
        (json!(1), "0 numbers"),
        (json!("1"), "0 numbers"),
        (json!([]), "Invalid arguments"),
    ] {
        let tangle = (0..100).fold(
            json!({"right": innermost}),
            |next, _| json!({"next": next, "right": 1}),
        );
        assert_has(
            text(&client.call("absorb", json!({"tangle": tangle}))),
            part,
        );
    }
}

pub fn a_batch_cannot_pile_up_replies(connect: Connect) {
    let mut client = connect(&[("LAB_SIZE", "10000")]);
    client.ask(&toolc_testkit::initialize("2025-03-26"));
    let replies = client.ask(
        &(0..3)
            .map(|id| call(id, "echo", json!({"text": "x", "repeat": 6000})))
            .collect(),
    );
    assert_eq!(
        (text(&replies[1]).len(), &replies[2]["error"]["code"]),
        (6000, &json!(-32603))
    );
}

pub fn a_message_past_a_limit_is_refused_by_name(connect: Connect) {
    let mut client = connect(&[("LAB_SIZE", "1000")]);
    let deep = (0..130).fold(json!(0), |inner, _| json!([inner]));
    for (text, limit) in [
        (json!("x".repeat(1000)), "limit of 1000 bytes"),
        (deep, "limit of 128 levels"),
    ] {
        let error = &client.call("echo", json!({"text": text}))["error"];
        assert_eq!(error["code"], -32600);
        assert_has(error["message"].as_str().unwrap(), limit);
    }
}

pub fn a_result_past_its_limit_says_that_the_tool_did_run(connect: Connect) {
    let mut client = connect(&[("LAB_RESULT", "1000")]);
    assert_eq!(text(&client.call("bulk", json!({"bytes": 800}))).len(), 800);
    for (tool, arguments) in [
        ("bulk", json!({"bytes": 1000})),
        ("echo", json!({"text": "x", "repeat": 1000})),
    ] {
        let reply = client.call(tool, arguments);
        assert_eq!(reply["result"]["isError"], true);
        assert_has(text(&reply), "did run, but its result of 1");
    }
}

pub fn ordinary_untyped_data_fits_the_memory_budget(connect: Connect) {
    let rows: Vec<_> = (0..50_000).map(|id| json!({"id": id})).collect();
    for policies in ["no", "1"] {
        let mut client = connect(&[("LAB_POLICIES", policies)]);
        assert_eq!(
            text(&client.call("absorb", json!({"anything": rows}))),
            "0 numbers"
        );
    }
}

pub fn a_text_that_is_too_long_meets_no_pattern(connect: Connect) {
    let reply = connect(&[]).call("locate", json!({"name": "é".repeat(450_000)}));
    assert_eq!(
        text(&reply),
        "Invalid arguments for locate:\n- name: expected at most 100 characters, got 450000"
    );
}

pub fn only_calls_wait_for_a_slot(connect: Connect) {
    let mut client = connect(&[("LAB_CALLS", "1")]);
    let held = json!({"name": "count", "arguments": {"to": 1, "pause_ms": 3_600_000}, "_meta": {"progressToken": 1}});
    assert_eq!(
        client.ask(&request("held", "tools/call", held))["params"]["progress"],
        1.0
    );
    client.send(&call("waiting", "echo", json!({})));
    for method in ["ping", "tools/list"] {
        assert_eq!(
            client.ask(&request(method, method, json!({})))["id"],
            method
        );
    }
    client.cancel("held");
    assert_eq!(client.receive()["id"], "waiting");
}
