//! MCP on stdio, and the command line of a server.

use serde_json::{Value, json};
use toolc_testkit::project::printed;
use toolc_testkit::{assert_has, call, cancel, data, initialize, modern, request, text};

use crate::{await_event, lab, lab_command};

#[test]
fn initialize_agrees_on_a_version() {
    for (asked, agreed) in [
        ("2024-11-05", "2024-11-05"),
        ("2025-06-18", "2025-06-18"),
        ("2026-07-28", "2025-11-25"),
        ("1999", "2025-11-25"),
    ] {
        let info = json!({"name": "lab", "version": "1.10", "title": "Lab"});
        let expected = json!({"protocolVersion": agreed, "serverInfo": info, "capabilities": {"tools": {}}, "instructions": "For tests."});
        assert_eq!(lab(&[]).ask(&initialize(asked))["result"], expected);
    }
}

#[test]
fn modern_requests_carry_their_own_version() {
    let mut client = lab(&[]);
    let discovered = client.ask(&modern(request(1, "server/discover", json!({}))));
    assert_eq!(discovered["result"]["supportedVersions"][0], "2026-07-28");
    let mut future = modern(call(2, "echo", json!({})));
    future["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2099-01-01");
    let error = &client.ask(&future)["error"];
    assert_eq!(
        (&error["code"], &error["data"]["requested"]),
        (&json!(-32022), &json!("2099-01-01"))
    );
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

#[test]
fn an_old_client_gets_only_blocks_that_it_knows() {
    let mut client = lab(&[]);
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

#[test]
fn batches_work_in_the_one_version_that_has_them() {
    let batch = json!([
        call(1, "write", json!({"label": "slow", "ms": 5})),
        cancel(99),
        call(2, "echo", json!({"text": "quick"})),
        7
    ]);
    let mut client = lab(&[]);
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

fn counting() -> Value {
    request(
        1,
        "tools/call",
        json!({"name": "count", "arguments": {"to": 2}, "_meta": {"progressToken": "p"}}),
    )
}

#[test]
fn progress_comes_before_the_reply_and_only_advances() {
    let mut client = lab(&[]);
    client.send(&counting());
    let messages = client.finish();
    assert_eq!(
        messages[1]["params"],
        json!({"progressToken": "p", "progress": 2.0, "total": 2.0, "message": "Counting"})
    );
    assert_eq!((messages.len(), &messages[2]["id"]), (3, &json!(1)));
}

#[test]
fn slow_calls_delay_no_other_and_a_cancel_drops_only_reads() {
    let mut client = lab(&[]);
    for tool in ["read", "write", "block"] {
        client.send(&call(tool, tool, json!({"label": tool})));
        await_event(&mut client, &format!("{tool}: started"));
    }
    for (tool, end) in [
        ("read", "dropped"),
        ("write", "finished, though cancelled"),
        ("block", "finished, though cancelled"),
    ] {
        client.send(&cancel(tool));
        await_event(&mut client, &format!("{tool}: {end}"));
    }
    assert_eq!(
        client.finish(),
        [] as [Value; 0],
        "a cancelled call gets no reply"
    );
}

#[test]
fn a_masked_error_is_logged_under_its_id() {
    let mut client = lab(&[]);
    let reply = client.call("fail", json!({"how": "anyhow"}));
    let id = text(&reply)
        .split("(id ")
        .nth(1)
        .unwrap()
        .trim_end_matches([')', '.']);
    client.process.logged(&format!(
        "[{id}] fail failed: while loading: no route to db.internal"
    ));
}

#[test]
fn the_command_line_lists_and_calls() {
    let run = |words: &[&str]| {
        let output = lab_command(&[]).args(words).output().unwrap();
        (output.status.code().unwrap(), printed(&output).1)
    };
    assert_eq!(
        run(&["call", "add", r#"{"a":1,"b":2}"#]),
        (
            0,
            "{\"content\":[{\"type\":\"text\",\"text\":\"3\"}],\"isError\":false}\n".to_owned()
        )
    );
    for (words, code, part) in [
        (&["call", "add"][..], 1, "a: is required"),
        (&["call", "add", "{a:1}"], 1, "not valid JSON at byte 1"),
        (&["call", "nothing"], 2, "Unknown tool: nothing"),
        (
            &["list"],
            0,
            r#""properties":{"b":{"type":"integer","minimum":0},"a":"#,
        ),
        (&["--help"], 0, "call TOOL [JSON]"),
        (&["lust"], 2, "cannot understand `lust`"),
    ] {
        let (status, output) = run(words);
        assert_eq!(status, code, "{output}");
        assert_has(&output, part);
    }
}

#[test]
fn files_serve_as_standard_streams() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in");
    let output = folder.path().join("out");
    let calls: Vec<_> = (0..2000)
        .map(|id| call(id, "write", json!({"ms": 0})).to_string())
        .collect();
    std::fs::write(&input, calls.join("\r\n")).unwrap();
    let status = lab_command(&[])
        .stdin(std::fs::File::open(input).unwrap())
        .stdout(std::fs::File::create(&output).unwrap())
        .status()
        .unwrap();
    assert!(status.success());
    assert_eq!(
        std::fs::read_to_string(output)
            .unwrap()
            .matches("\"isError\":false")
            .count(),
        2000
    );
}

#[cfg(unix)]
#[test]
fn a_socket_pair_serves_as_standard_streams() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::fd::OwnedFd;

    let (mut near, far) = std::os::unix::net::UnixStream::pair().unwrap();
    let far = OwnedFd::from(far);
    let _server = toolc_testkit::stdio::Process::spawn(
        lab_command(&[]).stdin(far.try_clone().unwrap()).stdout(far),
    );
    writeln!(
        near,
        "{}",
        call(1, "echo", json!({"text": "ab", "repeat": 1_000_000}))
    )
    .unwrap();
    let line = BufReader::new(near).lines().next().unwrap().unwrap();
    assert_eq!(text(&serde_json::from_str(&line).unwrap()).len(), 2_000_000);
}

#[test]
#[ignore = "needs TOOLC_DATA"]
fn replies_are_valid_against_the_wire_schemas() {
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
        let mut client = lab(&[]);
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
        check("ProgressNotification", &client.ask(&era(counting())));
    }
}
