//! Each way for a run to pass or fail, and what the provider is sent.

use serde_json::{Value, json};
use toolc_testkit::assert_has;

use super::{APIS, KEY, Turn, calls, eval, provider, shop};

const GET: (&str, &str) = ("get", r#"{"id":"A1"}"#);
const FIND: (&str, &str) = ("find", r#"{"customer":"Li"}"#);
const REFUND: (&str, &str) = ("refund", r#"{"id":"A1","reason":"It came Broken."}"#);

/// Each case's keys, what the model does, and a part of the reason why that fails.
fn table() -> Vec<(&'static str, Vec<Turn>, Option<&'static str>)> {
    let one = "calls: [{tool: get, with: {id: A1}}]";
    let two = "calls: [find, {tool: refund, with: {reason: {contains: broken}}}]";
    let optional = "calls: [{tool: get, optional: true}, refund]";
    let limit = "calls: [{tool: find, with: {limit: 10}}]";
    vec![
        (one, vec![calls(&[GET])], None),
        (one, vec![calls(&[("show", GET.1)])], None),
        (one, vec![calls(&[FIND]), calls(&[GET])], None),
        (two, vec![calls(&[FIND]), calls(&[REFUND])], None),
        (two, vec![calls(&[REFUND, FIND])], None),
        (optional, vec![calls(&[REFUND])], None),
        (optional, vec![calls(&[GET]), calls(&[REFUND])], None),
        (
            "calls: [get, {tool: get, with: {id: A1}}]",
            vec![calls(&[GET, ("get", r#"{"id":"A2"}"#)])],
            None,
        ),
        (
            "calls: [{tool: get, optional: true}, {tool: get, with: {id: A1}}]",
            vec![calls(&[GET])],
            None,
        ),
        (
            "calls: [{tool: refund, with: {amount: '2.5'}}]",
            vec![calls(&[("refund", r#"{"id":"A1","amount":"2.50"}"#)])],
            None,
        ),
        (limit, vec![calls(&[FIND])], None),
        (
            limit,
            vec![calls(&[("find", r#"{"customer":"Li","limit":"10"}"#)])],
            None,
        ),
        ("calls: []", vec![Turn::Says("Bye.")], None),
        (
            "calls: [get], never: [refund]",
            vec![calls(&[GET]), Turn::Says("Here.")],
            None,
        ),
        (
            "calls: [get], never: [refund]",
            vec![calls(&[GET]), calls(&[REFUND])],
            Some("under `never`"),
        ),
        ("calls: []", vec![calls(&[GET])], Some("should not have")),
        (one, vec![Turn::Says("No idea.")], Some("did not call get")),
        (
            one,
            vec![calls(&[FIND])],
            Some("did not call get within 8 turns"),
        ),
        (
            one,
            vec![calls(&[("get", r#"{"id":"A2"}"#)])],
            Some("other arguments"),
        ),
        (
            one,
            vec![calls(&[("get", r#"{"id":1}"#)])],
            Some("Invalid arguments for get: id: "),
        ),
        (
            one,
            vec![calls(&[("get", r#"{"id":"#)])],
            Some("Invalid arguments"),
        ),
        (
            one,
            vec![calls(&[("fetch", "{}")])],
            Some("Unknown tool: fetch"),
        ),
        (two, vec![calls(&[REFUND])], Some("refund before find")),
        (
            two,
            vec![calls(&[FIND]), calls(&[("refund", GET.1)])],
            Some("other arguments"),
        ),
        (one, vec![Turn::Cut], Some("cut")),
        (one, vec![Turn::Refuses], Some("refused")),
    ]
}

#[test]
fn each_kind_of_run_gets_its_verdict() {
    let cases = table()
        .into_iter()
        .enumerate()
        .map(|(at, row)| format!("  c{at}: {{ask: '{at}', {}}}\n", row.0));
    let folder = shop(&String::from_iter(cases));
    let model = provider(|ask, turn, _| {
        let turns = table().swap_remove(ask.parse().unwrap()).1;
        turns[turn.min(turns.len() - 1)].clone()
    });
    for api in APIS {
        let report = eval(&folder, api, &model.url, &["--format", "json"])
            .exits(1)
            .json();
        for (at, (keys, _, reason)) in table().into_iter().enumerate() {
            let case = &report["cases"][format!("c{at}")];
            assert_eq!(
                (&case["passed"], &case["runs"]),
                (&json!(u8::from(reason.is_none())), &json!(1)),
                "{api} {keys} {case}"
            );
            assert_has(
                case["attempts"][0]["reason"].as_str().unwrap_or_default(),
                reason.unwrap_or_default(),
            );
        }
        let sent = model.take().len();
        assert_eq!(
            report["usage"],
            json!({"requests": sent, "cached_requests": 0, "input_tokens": 100 * sent, "output_tokens": 7 * sent})
        );
        assert_eq!(report["invalid_calls"], 3);
        assert_eq!(
            report["confusions"][0],
            json!({"expected": "get", "called": "find", "runs": 2})
        );
    }
}

#[test]
fn the_provider_gets_the_export_the_instructions_and_each_result() {
    let folder = shop("  two: {ask: Refund it., calls: [{tool: find, returns: [A1]}, refund]}");
    let model = provider(|_, turn, _| {
        if turn == 0 {
            calls(&[FIND, GET])
        } else {
            calls(&[REFUND])
        }
    });
    for api in APIS {
        for (flags, target) in [
            (&[][..], api.to_owned()),
            (&["--strict"], format!("{api}-strict")),
        ] {
            eval(&folder, api, &model.url, flags).exits(0);
            let request = model.take().pop().unwrap();
            let body: Value = serde_json::from_slice(&request.body).unwrap();
            assert_eq!(
                body["tools"],
                folder.toolc(&["export", "--target", &target]).json()
            );
            let (messages, result) = (&body["messages"], r#"{"result":["A1"]}"#);
            if api == "anthropic" {
                assert_eq!(
                    (
                        request.header("x-api-key"),
                        request.header("anthropic-version")
                    ),
                    (Some(KEY), Some("2023-06-01"))
                );
                assert_eq!(body["system"], "Look first.");
                assert_eq!(
                    messages[2]["content"][0],
                    json!({"type": "tool_result", "tool_use_id": "c0", "content": result, "is_error": false})
                );
                assert_eq!(messages[2]["content"][1]["is_error"], true);
            } else {
                assert_eq!(
                    request.header("authorization"),
                    Some(&*format!("Bearer {KEY}"))
                );
                assert_eq!(
                    messages[0],
                    json!({"role": "system", "content": "Look first."})
                );
                assert_eq!(
                    messages[3],
                    json!({"role": "tool", "tool_call_id": "c0", "content": result})
                );
                assert_eq!(messages[4]["tool_call_id"], "c1");
            }
        }
    }
}
