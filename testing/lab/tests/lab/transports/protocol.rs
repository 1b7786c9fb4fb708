//! MCP, as a client that keeps to it sees it.

use serde_json::{Value, json};
use toolc_testkit::{assert_has, call, cancel, data, initialize, modern, request, text};

use super::link::Connect;

pub fn initialize_agrees_on_a_version(connect: Connect) {
    for (asked, agreed) in [
        ("2024-11-05", "2024-11-05"),
        ("2025-06-18", "2025-06-18"),
        ("2026-07-28", "2025-11-25"),
        ("1999", "2025-11-25"),
    ] {
        let info = json!({"name": "lab", "version": "1.10", "title": "Lab"});
        let expected = json!({"protocolVersion": agreed, "serverInfo": info, "capabilities": {"tools": {}}, "instructions": "For tests."});
        assert_eq!(connect(&[]).ask(&initialize(asked))["result"], expected);
    }
}

pub fn modern_requests_carry_their_own_version(connect: Connect) {
    let mut client = connect(&[]);
    let discovered = client.ask(&modern(request(1, "server/discover", json!({}))));
    assert_eq!(discovered["result"]["supportedVersions"][0], "2026-07-28");
    let mut future = modern(call(2, "echo", json!({})));
    future["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2099-01-01");
    let error = &client.ask(&future)["error"];
    assert_eq!(
        (&error["code"], &error["data"]["requested"]),
        (&json!(-32022), &json!("2099-01-01"))
    );
    let mut unnamed = modern(call(3, "echo", json!({})));
    let meta = unnamed["params"]["_meta"].as_object_mut().unwrap();
    meta.remove("io.modelcontextprotocol/protocolVersion");
    assert_eq!(client.ask(&unnamed)["error"]["code"], -32602);
    assert_eq!(
        client.ask(&request(3, "server/discover", json!({})))["error"]["code"],
        -32602
    );
    assert_eq!(
        client.ask(&modern(request(4, "ping", json!({}))))["error"]["code"],
        -32601
    );
    assert_eq!(
        client.ask(&request(5, "ping", json!({})))["result"],
        json!({})
    );
}

pub fn an_old_client_gets_only_blocks_that_it_knows(connect: Connect) {
    let mut client = connect(&[]);
    client.ask(&initialize("2024-11-05"));
    let reply = client.call("every_block", json!({}));
    let kinds: Vec<_> = reply["result"]["content"]
        .as_array()
        .unwrap()
        .iter()
        .map(|block| block["type"].as_str().unwrap())
        .collect();
    assert_eq!(
        kinds,
        ["text", "image", "resource", "text", "resource", "resource"]
    );
}

pub fn batches_work_in_the_one_version_that_has_them(connect: Connect) {
    let batch = json!([
        call(1, "write", json!({"label": "slow", "ms": 5})),
        cancel(99),
        call(2, "echo", json!({"text": "quick"})),
        7
    ]);
    let mut client = connect(&[]);
    client.ask(&initialize("2025-06-18"));
    assert_eq!(client.ask(&batch)["error"]["code"], -32600);
    client.ask(&initialize("2025-03-26"));
    let replies = client.ask(&batch);
    assert_eq!(
        (
            text(&replies[0]),
            &replies[1]["error"]["code"],
            text(&replies[2])
        ),
        ("quick", &json!(-32600), "slow")
    );
}

pub fn slow_calls_delay_no_other_and_a_cancel_drops_only_reads(connect: Connect) {
    let mut client = connect(&[]);
    for tool in ["read", "write", "block"] {
        client.send(&call(tool, tool, json!({"label": tool})));
        client.await_event(&format!("{tool}: started"));
    }
    for (tool, end) in [
        ("read", "dropped"),
        ("write", "finished, though cancelled"),
        ("block", "finished, though cancelled"),
    ] {
        client.cancel(tool);
        client.await_event(&format!("{tool}: {end}"));
    }
    assert_eq!(
        client.call("echo", json!({}))["id"],
        "call",
        "a cancelled call gets no reply"
    );
}

pub fn replies_are_valid_against_the_wire_schemas(connect: Connect) {
    for version in ["2025-06-18", "2025-11-25", "2026-07-28"] {
        let schema = data(&format!("mcp-schema/{version}.json"));
        let check = |name: &str, value: &Value| {
            let definitions = if schema.get("$defs").is_some() {
                "$defs"
            } else {
                "definitions"
            };
            let root = json!({"$schema": schema["$schema"], definitions: schema[definitions], "$ref": format!("#/{definitions}/{name}")});
            jsonschema::validate(&root, value)
                .unwrap_or_else(|error| panic!("{version} {name}: {error}"));
        };
        let is_modern = version == "2026-07-28";
        let era = if is_modern {
            modern
        } else {
            std::convert::identity
        };
        let mut client = connect(&[]);
        let opening = if is_modern {
            (request(1, "server/discover", json!({})), "DiscoverResult")
        } else {
            (initialize(version), "InitializeResult")
        };
        let calls = ["every_block", "add", "fail_blocking", "events"]
            .map(|tool| (call(1, tool, json!({})), "CallToolResult"));
        for (request, result) in [
            opening,
            (request(1, "tools/list", json!({})), "ListToolsResult"),
        ]
        .into_iter()
        .chain(calls)
        {
            let reply = client.ask(&era(request));
            check("JSONRPCMessage", &reply);
            check(result, &reply["result"]);
        }
        check(
            "JSONRPCMessage",
            &client.ask(&era(call(1, "missing", json!({})))),
        );
        check("ProgressNotification", &client.ask(&era(counting(50))));
    }
}

fn counting(pause_ms: u32) -> Value {
    let arguments = json!({"to": 2, "pause_ms": pause_ms});
    request(
        1,
        "tools/call",
        json!({"name": "count", "arguments": arguments, "_meta": {"progressToken": "p"}}),
    )
}

pub fn progress_comes_before_the_reply_and_only_advances(connect: Connect) {
    let mut client = connect(&[]);
    for era in [std::convert::identity, modern] {
        assert_eq!(client.ask(&era(counting(50)))["params"]["progress"], 1.0);
        let expected =
            json!({"progressToken": "p", "progress": 2.0, "total": 2.0, "message": "Counting"});
        assert_eq!(client.receive()["params"], expected);
        assert_eq!(client.receive()["id"], 1);
    }
}

pub fn a_report_that_is_unsent_when_the_result_is_ready_is_dropped(connect: Connect) {
    for policies in ["no", "1"] {
        assert_eq!(
            connect(&[("LAB_POLICIES", policies)]).ask(&counting(0))["id"],
            1
        );
    }
}

pub fn what_clients_ask_regardless_is_answered(connect: Connect) {
    let mut client = connect(&[]);
    for (method, params, result) in [
        ("resources/list", json!({}), json!({"resources": []})),
        (
            "resources/templates/list",
            json!({}),
            json!({"resourceTemplates": []}),
        ),
        ("prompts/list", json!({}), json!({"prompts": []})),
        ("logging/setLevel", json!({"level": "info"}), json!({})),
        ("ping", json!([]), json!({})),
    ] {
        assert_eq!(
            client.ask(&request(1, method, params))["result"],
            result,
            "{method}"
        );
    }
    assert_eq!(client.call("echo", json!([]))["result"]["isError"], false);
    let gone = modern(request(1, "logging/setLevel", json!({"level": "info"})));
    assert_eq!(client.ask(&gone)["error"]["code"], -32601);
    let bare = request(1, "initialize", json!({"protocolVersion": "2025-11-25"}));
    assert_eq!(client.ask(&bare)["result"]["protocolVersion"], "2025-11-25");
}

pub fn ids_keys_and_digits_come_back_as_they_are(connect: Connect) {
    let mut client = connect(&[]);
    assert_eq!(
        client.ask(&request(1_u64 << 63, "ping", json!({})))["id"],
        1_u64 << 63
    );
    client.send(&modern(request(1, "tools/list", json!({}))));
    let listing = client.receive_text();
    assert_has(
        &listing,
        r#""properties":{"b":{"type":"integer","minimum":0},"a":"#,
    );
    assert_has(
        &listing,
        r#""io.modelcontextprotocol/serverInfo":{"name":"lab""#,
    );
    let add = call(1, "add", json!({"a": 0, "b": "B"})).to_string();
    client.send_bytes(add.replace("\"B\"", "9007199254740993.0").as_bytes());
    assert_eq!(text(&client.receive()), "9007199254740993");
}

pub fn no_message_holds_a_line_end_of_unicode(connect: Connect) {
    let mut client = connect(&[]);
    let ends = "é\u{85}\u{2028}\u{2029}";
    for request in [
        call(ends, "write", json!({"label": ends, "ms": 1})),
        call(1, "events", json!({})),
        call(1, ends, json!({})),
    ] {
        client.send(&request);
        let reply = client.receive_text();
        assert_has(&reply, r"é\u0085\u2028\u2029");
        assert!(
            !reply.contains(['\u{85}', '\u{2028}', '\u{2029}']),
            "{reply}"
        );
    }
}

pub fn the_table_of_behaviour_holds(connect: Connect) {
    for era in [std::convert::identity, modern] {
        let mut client = connect(&[("LAB_POLICIES", "1")]);
        crate::behaviour::check(|request| client.ask(&era(request)));
    }
}
