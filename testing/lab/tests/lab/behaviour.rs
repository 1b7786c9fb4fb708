//! One table of behaviour, which every transport must show.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::runtime::Runtime;
use toolc::{Context, Server};
use toolc_lab::lab::{self, Lab};
use toolc_testkit::{assert_has, call, eventually, initialize, request, text};

/// The tool, its arguments, whether it fails, a part of its text, and what the hook sees.
const TABLE: &[(&str, &str, bool, &str, &str)] = &[
    ("add", r#"{"a": 1, "b": 2.0}"#, false, "3", "ok"),
    (
        "sum",
        r#"{"a": "1", "b": 9007199254740993}"#,
        false,
        "9007199254740994",
        "",
    ),
    (
        "add",
        r#"{"a": 101, "b": -1}"#,
        true,
        "- a: expected at most 100, got 101\n- b: expected at least 0, got -1",
        "invalid_arguments",
    ),
    ("echo", "{}", false, "", "ok"),
    (
        "echo",
        r#"{"text": "forbidden"}"#,
        true,
        "Not today.",
        "refused",
    ),
    (
        "echo",
        r#"{"text": "break the hook"}"#,
        true,
        "出错了 (id ",
        "panicked",
    ),
    (
        "fail",
        r#"{"how": "shown"}"#,
        true,
        "Try another way.",
        "tool_error",
    ),
    (
        "fail",
        r#"{"how": "mapped"}"#,
        true,
        "Not a number: invalid digit",
        "",
    ),
    (
        "fail",
        r#"{"how": "io"}"#,
        true,
        "出错了 (id ",
        "internal_error",
    ),
    ("fail", r#"{"how": "boxed"}"#, true, "出错了 (id ", ""),
    ("fail", r#"{"how": "anyhow"}"#, true, "出错了 (id ", ""),
    (
        "fail",
        r#"{"how": "panic"}"#,
        true,
        "出错了 (id ",
        "panicked",
    ),
    ("fail", r#"{"how": "late_panic"}"#, true, "出错了 (id ", ""),
    ("fail_blocking", "{}", true, "出错了 (id ", "panicked"),
    (
        "measure",
        r#"{"value": 11}"#,
        true,
        "The tool did run",
        "invalid_output",
    ),
    ("measure", "{}", true, "The tool did run", ""),
    ("block", r#"{"label": "b", "ms": 1}"#, false, "b", "ok"),
    (
        "hasty_read",
        r#"{"label": "r"}"#,
        true,
        "timed out after 30ms.",
        "timed_out",
    ),
    (
        "hasty_write",
        r#"{"label": "w"}"#,
        true,
        "outcome is unknown",
        "timed_out",
    ),
    ("whoami", "{}", false, "nobody Some(7) null", ""),
];

pub fn check(mut ask: impl FnMut(Value) -> Value) {
    for &(tool, arguments, is_error, part, _) in TABLE {
        let reply = ask(call(1, tool, serde_json::from_str(arguments).unwrap()));
        assert_eq!(
            reply["result"]["isError"], is_error,
            "{tool} {arguments}: {reply}"
        );
        assert_has(text(&reply), part);
        assert!(!reply.to_string().contains("db.internal"), "{reply}");
    }
    for tool in ["missing", "secret"] {
        let error = &ask(call(1, tool, json!({"text": "forbidden"})))["error"];
        assert_eq!(
            (&error["code"], &error["message"]),
            (&json!(-32602), &json!(format!("Unknown tool: {tool}")))
        );
    }
    let listed = ask(request(1, "tools/list", json!({})))["result"]["tools"].clone();
    let names: Vec<_> = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect();
    assert_eq!(
        (names[0], names[names.len() - 1], names.contains(&"sum")),
        ("add", "hasty_write", false)
    );

    let measured = &ask(call(1, "measure", json!({"value": 2.5})))["result"];
    assert_eq!(measured["structuredContent"], json!({"value": 2.5}));
    assert_eq!(
        measured["content"],
        json!([{"type": "text", "text": "{\"value\":2.5}"}, {"type": "image", "data": "AQ==", "mimeType": "image/png"}])
    );
    assert_eq!(
        ask(call(1, "count", json!({"to": 2})))["result"]["structuredContent"],
        json!({"result": [1, 2]})
    );
    let blocks = json!([
        {"type": "text", "text": "中文 \"\n\u{1}"},
        {"type": "image", "data": "AQID", "mimeType": "image/png"},
        {"type": "audio", "data": "BA==", "mimeType": "audio/wav"},
        {"type": "resource_link", "uri": "file:///a", "name": "a", "description": "The letter.", "mimeType": "text/plain"},
        {"type": "resource", "resource": {"uri": "file:///b", "mimeType": "text/plain", "text": "b"}},
        {"type": "resource", "resource": {"uri": "file:///c", "mimeType": "application/octet-stream", "blob": "BQY="}},
    ]);
    assert_eq!(
        ask(call(1, "every_block", json!({})))["result"]["content"],
        blocks
    );
    let traced = request(
        1,
        "tools/call",
        json!({"name": "whoami", "_meta": {"trace": 5}}),
    );
    assert_eq!(text(&ask(traced)), "nobody Some(7) 5");

    let mut events = || text(&ask(call(1, "events", json!({})))).to_owned();
    eventually("the write ends", || {
        events().contains("w: finished, though cancelled")
    });
    let events = events();
    let seen = TABLE
        .iter()
        .filter(|row| !row.4.is_empty())
        .map(|row| format!("{}: hook saw {}", row.0, row.4));
    seen.chain([
        "r: dropped".to_owned(),
        "secret: hook saw refused".to_owned(),
    ])
    .for_each(|event| assert_has(&events, &event));
}

#[test]
fn through_server_call() {
    let runtime = Runtime::new().unwrap();
    let server = lab::with_policies(&Lab::default());
    check(|request| {
        let params = &request["params"];
        let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
        let cx = Context::new().with_meta(&params["_meta"]);
        let Some(name) = params["name"].as_str() else {
            return json!({"result": {"tools": server.tools(&cx).map(|tool| parse(tool.definition())).collect::<Value>()}});
        };
        match runtime.block_on(server.call(name, &params["arguments"], &cx)) {
            Ok(outcome) => json!({"result": parse(&outcome.to_json())}),
            Err(unknown) => json!({"error": {"code": -32602, "message": unknown.to_string()}}),
        }
    });
}

struct Mounted(Server);

impl ServerHandler for Mounted {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        cx: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.rmcp_tools(&cx)))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        cx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0.rmcp_call(call, cx).await
    }
}

#[test]
fn through_rmcp() {
    let runtime = Runtime::new().unwrap();
    let (near, far) = tokio::io::duplex(1 << 20);
    runtime.spawn(async {
        Mounted(lab::with_policies(&Lab::default()))
            .serve(far)
            .await
            .unwrap()
            .waiting()
            .await
    });
    let mut stream = BufReader::new(near);
    let mut ask = |request: Value| {
        runtime.block_on(async {
            stream
                .write_all(format!("{request}\n").as_bytes())
                .await
                .unwrap();
            let mut line = String::new();
            stream.read_line(&mut line).await.unwrap();
            serde_json::from_str(&line).unwrap()
        })
    };
    ask(initialize("2025-11-25"));
    check(ask);
}
