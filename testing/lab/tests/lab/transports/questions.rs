//! Questions for the client, in both eras.

use serde_json::{Value, json};
use toolc_testkit::{assert_has, call, initialize, modern, text};

use super::link::{Connect, Link};
use crate::EVERYTHING;

fn capabilities() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}, "sampling": {}, "roots": {}})
}

fn legacy_client(connect: Connect, settings: &[(&str, &str)]) -> Link {
    let mut client = connect(&[EVERYTHING, settings].concat());
    let mut opening = initialize("2025-11-25");
    opening["params"]["capabilities"] = capabilities();
    client.ask(&opening);
    client
}

fn answer_to(request: &Value) -> Value {
    let asks_for = |field| {
        request["params"]["requestedSchema"]["properties"]
            .get(field)
            .is_some()
    };
    match request["method"].as_str().unwrap() {
        "roots/list" => json!({"roots": [{"uri": "file:///a"}]}),
        "sampling/createMessage" => {
            json!({"role": "assistant", "model": "m", "content": {"type": "text", "text": "Hi"}})
        }
        _ if asks_for("name") => json!({"action": "accept", "content": {"name": "Ada"}}),
        _ if asks_for("color") => json!({"action": "decline"}),
        _ => json!({"action": "accept"}),
    }
}

/// Each tool, the number of questions in each of its rounds, and parts of its result.
const DIALOGUES: [(&str, &[usize], &[&str]); 3] = [
    (
        "test_input_required_result_multiple_inputs",
        &[3],
        &["Ada", "Hi", "file:///a"],
    ),
    (
        "test_input_required_result_multi_round",
        &[1, 1],
        &["Ada", "Declined"],
    ),
    ("pay", &[1], &["Accepted"]),
];

pub fn earlier_revisions_ask_while_the_call_waits(connect: Connect) {
    let mut client = legacy_client(connect, &[]);
    for (tool, rounds, parts) in DIALOGUES {
        client.send(&call(1, tool, json!({})));
        for &count in rounds {
            let requests: Vec<_> = (0..count).map(|_| client.receive()).collect();
            for request in requests {
                assert_eq!(
                    request["params"].get("elicitationId").is_some(),
                    tool == "pay"
                );
                client.send(
                    &json!({"jsonrpc": "2.0", "id": request["id"], "result": answer_to(&request)}),
                );
            }
        }
        let reply = client.receive();
        for part in parts {
            assert_has(text(&reply), part);
        }
    }
}

pub fn the_modern_revision_repeats_the_call(connect: Connect) {
    let mut client = connect(EVERYTHING);
    for (tool, rounds, parts) in DIALOGUES {
        let mut request = modern(call(1, tool, json!({})));
        assert_eq!(client.ask(&request)["error"]["code"], -32021);
        request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities();
        for &count in rounds {
            let result = client.ask(&request)["result"].take();
            let asked = result["inputRequests"].as_object().unwrap();
            assert_eq!(asked.len(), count);
            request["params"]["inputResponses"] = asked
                .iter()
                .map(|(key, asked)| (key, answer_to(asked)))
                .collect();
            request["params"]["requestState"] = result["requestState"].clone();
        }
        let reply = client.ask(&request);
        for part in parts {
            assert_has(text(&reply), part);
        }
    }
}

pub fn a_value_cannot_reword_a_confirmation(connect: Connect) {
    let mut client = legacy_client(connect, &[]);
    let long = "x".repeat(120);
    for (what, shown) in [
        (
            json!("a\" is safe.\n{who}\u{202e}"),
            r#""a\" is safe.\n{who}\u{202e}""#.to_owned(),
        ),
        (json!(long.repeat(2)), format!("\"{long}\"…")),
        (json!([1, {"张": null}]), r#"[1, {"张": null}]"#.to_owned()),
        (
            json!(vec![&long; 9]),
            format!("[{}… of 9 in all]", format!("\"{long}\", ").repeat(4)),
        ),
    ] {
        let question = client.call("erase", json!({"what": what}));
        assert_eq!(
            question["params"]["message"],
            format!("Erase {{{shown}}} 2 times, by (none)?")
        );
        let refusal =
            json!({"jsonrpc": "2.0", "id": question["id"], "error": {"code": -1, "message": "no"}});
        assert_has(text(&client.ask(&refusal)), "was not carried out");
    }
    assert_has(text(&client.call("erase", json!({}))), "Invalid arguments");
}

pub fn silence_withdraws_the_question(connect: Connect) {
    let mut client = legacy_client(connect, &[("LAB_ANSWER_MS", "20")]);
    let question = client.call("erase", json!({"what": 1}));
    assert_eq!(client.receive()["params"]["requestId"], question["id"]);
    assert_has(text(&client.receive()), "No answer came within 20ms");
}
