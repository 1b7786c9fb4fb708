//! toolc-agent against the real Claude Code. The model is scripted.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use shop::tools::{ToolCall, names};
use toolc_agent::{
    Client, ContentBlock, Decision, Error, McpServer, Message, Options, PermissionMode, Rule, query,
};
use toolc_lab::lab::{self, Caller, Lab};
use toolc_testkit::assert_has;

use crate::{Database, SHOP};
use toolc_testkit::rig::{Rig, converse, says, uses};

fn shop_options(rig: &Rig, database: &Database) -> Options {
    rig.options()
        .mcp_server("shop", database.server())
        .allowed_tools([Rule::read_only("shop")])
}

pub fn refund(order: &str) -> Value {
    uses(
        "shop__refund_order",
        json!({"order_id": order, "reason": "asked"}),
    )
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn the_model_gets_the_three_tools_and_chains_them() {
    let find = uses("shop__find_orders", json!({"customer": "张三"}));
    let get = uses("shop__get_order", json!({"order_id": "A1002"}));
    let rig = Rig::new(json!([[find], [get], [says("It has shipped.")]]));
    let database = Database::new();
    let (messages, result) = converse(
        "Where is it?",
        shop_options(&rig, &database)
            .system_prompt(shop::SYSTEM_PROMPT)
            .model("scripted-1"),
    )
    .await;

    assert_eq!(
        rig.offered(),
        [
            "mcp__shop__find_orders",
            "mcp__shop__get_order",
            "mcp__shop__refund_order"
        ]
    );
    assert_has(
        &rig.requests()[0]["system"].to_string(),
        "support assistant of an online shop",
    );
    assert_eq!(rig.requests()[0]["model"], "scripted-1");
    rig.assert_results(&[(false, "A1001"), (false, "SF1234567890")]);
    assert_eq!(
        (
            result.text.as_deref(),
            result.turns,
            result.usage.output_tokens
        ),
        (Some("It has shipped."), 3, 15)
    );
    assert!(messages.iter().any(|message| matches!(message, Message::Init(init) if init.tools.len() == 3 && init.mcp_servers[0].status == "connected")));
    let blocks = messages.iter().filter_map(|message| {
        if let Message::Assistant(body) = message {
            body.content.first()
        } else {
            None
        }
    });
    let calls: Vec<_> = blocks
        .filter_map(|block| {
            if let ContentBlock::ToolUse(call) = block {
                call.parse("shop")
            } else {
                None
            }
        })
        .collect();
    assert!(
        matches!(&calls[..], [Ok(ToolCall::FindOrders(_)), Ok(ToolCall::GetOrder(args))] if args.order_id == "A1002")
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn errors_tell_the_model_what_to_do() {
    let calls = [
        uses("shop__get_order", json!({"order_id": "A9"})),
        uses("shop__get_order", json!({"orderid": "A1002"})),
    ];
    let rig = Rig::new(json!([calls, [says("Sorry.")]]));
    let database = Database::new();
    converse("Find it.", shop_options(&rig, &database)).await;
    rig.assert_results(&[
        (true, "find_orders"),
        (true, "did you mean \\\"order_id\\\""),
    ]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_refund_reaches_the_handler_only_if_it_is_allowed() {
    for rule in [
        None,
        Some(Rule::tool("shop", names::REFUND_ORDER)),
        Some("mcp__shop__*".into()),
    ] {
        let rig = Rig::new(json!([[refund("A1003"), refund("A1001")], [says("Done.")]]));
        let database = Database::new();
        let (_, result) = converse(
            "Refund both.",
            shop_options(&rig, &database).allowed_tools(rule.clone()),
        )
        .await;
        if rule.is_some() {
            rig.assert_results(&[(false, "refunded"), (true, "is delivered")]);
            assert_eq!(database.refunds(), ["A1003 asked"]);
        } else {
            rig.assert_results(&[(true, "denied"), (true, "denied")]);
            assert_eq!((result.denials.len(), database.refunds().len()), (2, 0));
        }
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn can_use_tool_allows_edits_and_denies() {
    let rig = Rig::new(json!([
        (["A1002", "edit", "deny", "fail", "panic"].map(refund)),
        [says("Done.")]
    ]));
    let database = Database::new();
    let options = shop_options(&rig, &database)
        .permission_mode(PermissionMode::Default)
        .can_use_tool(|call| async move {
            let Some(Ok(ToolCall::RefundOrder(args))) = call.parse("shop") else {
                panic!("not a refund")
            };
            Ok(match args.order_id.as_str() {
                "edit" => Decision::Edit(json!({"order_id": "A1003", "reason": "edited"})),
                "deny" => Decision::Deny("Ask a manager.".into()),
                "fail" => return Err(anyhow::anyhow!("db.internal").into()),
                "panic" => panic!("db.internal"),
                _ => Decision::Allow,
            })
        });
    converse("Refund them.", options).await;
    rig.assert_results(&[
        (false, "A1002"),
        (false, "A1003"),
        (true, "Ask a manager."),
        (true, "was denied"),
        (true, "was denied"),
    ]);
    assert_eq!(database.refunds(), ["A1002 asked", "A1003 edited"]);
    assert!(!rig.log().contains("db.internal"));
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_failing_hook_blocks_and_a_disallowed_tool_is_not_offered() {
    let rig = Rig::new(json!([
        (["A1002", "edit", "A1001"].map(refund)),
        [says("Done.")]
    ]));
    let database = Database::new();
    let finished = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&finished);
    let options = shop_options(&rig, &database)
        .allowed_tools([Rule::server("shop")])
        .disallowed_tools([Rule::tool("shop", names::FIND_ORDERS)])
        .before_tool(|call| async move {
            assert_ne!(call.input["order_id"], "A1002");
            Ok(if call.input["order_id"] == "edit" {
                Decision::Edit(json!({"order_id": "A1003", "reason": "hooked"}))
            } else {
                Decision::Allow
            })
        })
        .after_tool(move |done| {
            seen.lock().unwrap().push(done.result.err());
            async { Ok(()) }
        });
    converse("Refund them.", options).await;
    assert_eq!(
        rig.offered(),
        ["mcp__shop__get_order", "mcp__shop__refund_order"]
    );
    rig.assert_results(&[
        (true, "was denied"),
        (false, "A1003"),
        (true, "is delivered"),
    ]);
    assert_eq!(database.refunds(), ["A1003 hooked"]);
    assert!(
        matches!(&finished.lock().unwrap()[..], [None, Some(error)] if error.contains("is delivered"))
    );
}

async fn until(is_done: impl Fn() -> bool) {
    let done = async {
        while !is_done() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), done)
        .await
        .unwrap();
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn reads_overlap_an_interrupt_cancels_them_and_the_next_turn_works() {
    let rig = Rig::new(json!([
        (["a", "b"].map(|label| uses("lab__read", json!({"label": label})))),
        [says("Still here.")]
    ]));
    let lab = Lab::default();
    let client = Client::connect(
        rig.options()
            .mcp_server("lab", lab::server(&lab))
            .allowed_tools([Rule::read_only("lab")]),
    )
    .await
    .unwrap();
    let finish_turn = async || {
        let mut response = client.receive_response();
        let mut last = None;
        while let Some(message) = response.next().await {
            last = Some(message.unwrap());
        }
        let Some(Message::Result(result)) = last else {
            panic!("no result")
        };
        result
    };
    client.query("Wait twice.").unwrap();
    until(|| lab.has("a: started") && lab.has("b: started")).await;
    client.interrupt().await.unwrap();
    assert_eq!(finish_turn().await.subtype, "error_during_execution");
    until(|| lab.has("a: dropped") && lab.has("b: dropped")).await;
    client.query("Hello?").unwrap();
    assert_eq!(finish_turn().await.text.as_deref(), Some("Still here."));
    client.close().await;
}

/// A whole PNG, because Claude Code decodes it.
const PIXEL: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\0\0\0\x0cIDATx\x9cc\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\0\0\0\0IEND\xaeB`\x82";

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn servers_of_every_kind_share_a_conversation() {
    let order = json!({"order_id": "A1002"});
    let calls =
        ["shop", "piped", "remote"].map(|key| uses(&format!("{key}__get_order"), order.clone()));
    let big = uses(
        "lab__echo",
        json!({"text": "0123456789", "repeat": 1_000_000}),
    );
    let sidecar = format!(
        "TOOLC_TOKEN=sesame {SHOP:?} serve --http 127.0.0.1:8931 </dev/null >/dev/null 2>log &\nuntil grep -qs listening log; do sleep 0.05; done"
    );
    let rig = Rig::with_sidecar(
        json!([
            calls,
            [uses("lab__whoami", json!({}))],
            [big],
            [says("Done.")]
        ]),
        &sidecar,
    );
    let lab = lab::server(&Lab::default()).hook(|call| async move {
        if call.tool().name() == "whoami" {
            call.context()
                .attach(toolc::Block::image(PIXEL, "image/png"));
        }
        call.run().await
    });
    let database = Database::new();
    let options = shop_options(&rig, &database)
        .mcp_server("lab", lab)
        .mcp_server("piped", McpServer::stdio(SHOP, ["serve"]))
        .mcp_server(
            "remote",
            McpServer::http("http://127.0.0.1:8931/mcp").header("Authorization", "Bearer sesame"),
        )
        .allowed_tools(["lab", "piped", "remote"].map(Rule::server))
        .context(toolc::Context::new().with(Caller("li")));
    converse("Use them all.", options).await;
    let shipped = (false, "SF1234567890");
    rig.assert_results(&[
        shipped,
        shipped,
        shipped,
        (false, "li None"),
        (false, "10,000,000 characters"),
    ]);
    assert_has(&rig.results()[3].1, r#""media_type":"image/png""#);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_prompt_reads_no_file_unless_it_is_trusted() {
    let database = Database::new();
    let file = database.0.path().join("private.txt");
    std::fs::write(&file, "swordfish").unwrap();
    for is_trusted in [false, true] {
        let rig = Rig::new(json!([[says("No.")]]));
        let options = if is_trusted {
            rig.options().interpret_prompts()
        } else {
            rig.options()
        };
        converse(&format!("Read @{}", file.display()), options).await;
        assert_eq!(rig.log().contains("swordfish"), is_trusted);
    }
    let rig = Rig::new(json!([[says("No.")]]));
    converse(
        "/context",
        rig.options()
            .keep_default_prompt()
            .system_prompt("Be brief, please."),
    )
    .await;
    assert_has(&rig.requests()[0]["messages"].to_string(), "/context");
    assert_has(
        &rig.requests()[0]["system"].to_string(),
        "Be brief, please.",
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn failures_of_the_api_and_of_a_server_are_typed() {
    let rig = Rig::new(json!([]));
    let mut stream = query("Hello?", rig.options());
    let mut last = None;
    while let Some(message) = stream.next().await {
        last = Some(message);
    }
    assert!(
        matches!(
            last,
            Some(Err(Error::Api {
                status: Some(400),
                ..
            }))
        ),
        "{last:?}"
    );

    let rig = Rig::new(json!([]));
    let error = Client::connect(
        rig.options()
            .mcp_server("broken", McpServer::stdio("false", ["x"])),
    )
    .await
    .unwrap_err();
    assert!(
        matches!(&error, Error::ServerFailed { key, .. } if key == "broken"),
        "{error}"
    );
    assert_eq!(rig.requests(), [] as [Value; 0]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn the_model_reads_resources() {
    let read = |uri| json!({"type": "tool_use", "name": "ReadMcpResourceTool", "input": {"server": "shop", "uri": uri}});
    let rig = Rig::new(json!([
        [read("shop://refund-policy")],
        [read("shop://orders/A1002")],
        [says("Yes.")]
    ]));
    let database = Database::new();
    let options = shop_options(&rig, &database)
        .tools(["ReadMcpResourceTool"])
        .allowed_tools(["ReadMcpResourceTool"]);
    converse("Can it be refunded?", options).await;
    rig.assert_results(&[(false, "refunded in full"), (false, "SF1234567890")]);
}
