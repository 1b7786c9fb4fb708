//! What is left of a result that is too long.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use toolc::{Call, Status, Value, json};
use toolc_fit::tools::{ReadFileArgs, calls};
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, request};

use crate::{JSON, call, process, server, signed_in, size};

fn value(schema: &Value, rng: &mut Rng, scale: usize) -> Value {
    let inner = (scale / 8).max(3);
    match schema["type"].as_str().unwrap() {
        "integer" => json!(rng.u32(..)),
        "string" if schema.get("pattern").is_some() => json!("x".repeat(rng.usize(..scale * 8))),
        "string" => json!(String::from_iter((0..rng.usize(..scale * 8)).map(|_| {
            rng.choice("abc de\n\"\\é😀\u{1}\u{2028}".chars().collect::<Vec<_>>())
                .unwrap()
        }))),
        "array" => (0..rng.usize(3..=scale.min(40)))
            .map(|_| value(&schema["items"], rng, inner))
            .collect(),
        _ => Value::Object(
            ["a", "b", "c"]
                .iter()
                .map(|key| {
                    (
                        key.to_string(),
                        value(&schema["properties"][key], rng, scale),
                    )
                })
                .collect(),
        ),
    }
}

/// Whether the part lacks anything. It must be a true start of the whole.
fn lacks(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        _ if part == whole => false,
        (Value::String(part), Value::String(whole)) => {
            let (start, mark) = part.rsplit_once("[cut: ").unwrap();
            let missing = whole.strip_prefix(start).unwrap().encode_utf16().count();
            assert_eq!(mark, format!("{missing} more characters]"));
            true
        }
        (Value::Array(part), Value::Array(whole)) => {
            let cut_items = part
                .iter()
                .zip(whole)
                .filter(|(part, whole)| lacks(part, whole))
                .count();
            assert!(part.len() <= whole.len() && (cut_items == 0 || part.len() == 1));
            true
        }
        (Value::Object(part), Value::Object(whole)) => {
            whole
                .iter()
                .filter(|(key, whole)| lacks(&part[*key], whole))
                .count()
                > 0
        }
        _ => panic!("{part} is no part of {whole}"),
    }
}

#[tokio::test]
async fn a_cut_result_is_valid_and_within_its_budget_and_says_what_is_missing() {
    let reply = Arc::new(Mutex::new(String::new()));
    let given = Arc::clone(&reply);
    let api = Upstream::start(move |_, stream| respond(stream, JSON, &*given.lock().unwrap()));
    let server = toolc_fit::seeded::server().upstream_url(&api.url);
    let rng = &mut Rng::with_seed(24);
    let [mut whole_count, mut cut_count, mut refused] = [0; 3];
    for tool in server.current_tools(&signed_in("acme")) {
        let schema = tool.output_schema().unwrap();
        let validator = jsonschema::validator_for(&schema).unwrap();
        let budget: usize = tool.name().rsplit('_').next().unwrap().parse().unwrap();
        let key = ["items", "result"]
            .into_iter()
            .find(|key| schema["properties"].get(key).is_some());
        for scale in [3, 10, 40, 100, 300, 1000] {
            let whole = value(
                key.map_or(&schema, |key| &schema["properties"][key]),
                rng,
                scale,
            );
            *reply.lock().unwrap() = if rng.bool() {
                format!("{whole:#}")
            } else {
                whole.to_string()
            };
            let outcome = call(&server, tool.name(), json!({})).await;
            assert!(
                size(&outcome) <= budget,
                "{} {}",
                tool.name(),
                size(&outcome)
            );
            let Some(result) = outcome.structured() else {
                assert_has(
                    &outcome.text(),
                    "did run, but its result is past the budget",
                );
                let is_rigid = ["pattern", "minItems"]
                    .iter()
                    .any(|word| schema.to_string().contains(word));
                assert!(is_rigid || budget < 2000, "{} {schema}", tool.name());
                refused += 1;
                continue;
            };
            assert!(validator.is_valid(&result), "{} {result}", tool.name());
            assert_eq!(
                outcome.is_cut(),
                lacks(key.map_or(&result, |key| &result[key]), &whole)
            );
            if outcome.is_cut() {
                assert_has(
                    outcome.text().lines().last().unwrap(),
                    "Cut to fit. Missing: the last ",
                );
                assert!(
                    result
                        .get("truncated")
                        .or(result.get("next_cursor"))
                        .is_some(),
                    "{result}"
                );
            }
            *(if outcome.is_cut() {
                &mut cut_count
            } else {
                &mut whole_count
            }) += 1;
        }
    }
    assert!(
        whole_count > 50 && cut_count > 100 && refused < cut_count / 2,
        "{whole_count} {cut_count} {refused}"
    );
}

#[tokio::test]
async fn text_is_cut_at_a_line_and_hooks_and_records_can_tell() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (by_hook, by_record) = (Arc::clone(&seen), Arc::clone(&seen));
    let server =
        toolc_fit::server().observe(move |record| by_record.lock().unwrap().push(record.is_cut()));
    let server = server.hook(move |call: Call| {
        let seen = Arc::clone(&by_hook);
        async move {
            let outcome = call.run().await;
            seen.lock().unwrap().push(outcome.is_cut());
            outcome
        }
    });
    assert_eq!(
        call(&server, "say", json!({"lines": 1})).await.text(),
        "line 0 😀\n\nMind the gap."
    );
    let cut = call(&server, "say", json!({"lines": 1000})).await;
    assert_has(
        &cut.text(),
        "😀\n\nMind the gap.\nCut to fit. Missing: the last 11",
    );
    assert!((700..=1000).contains(&size(&cut)));
    assert_eq!(*seen.lock().unwrap(), [false, false, true, true]);
}

#[tokio::test]
async fn a_long_field_is_cut_and_its_neighbours_stay() {
    let file = calls::READ_FILE
        .call(
            &toolc_fit::server(),
            ReadFileArgs { lines: 1000 },
            &signed_in("acme"),
        )
        .await
        .unwrap();
    assert_eq!(file.name, "a.txt");
    assert_has(&file.content, "😀\n[cut: 11");
}

#[tokio::test]
async fn json_with_no_declared_shape_stays_json_and_an_error_is_cut_too() {
    let list = Value::from_iter((0..200_000).map(|id| json!({"id": id, "name": "someone"})));
    let api = Upstream::answering(JSON, list.to_string());
    let text = call(&server(&api), "get_anything", json!({})).await.text();
    let (json, note) = text.split_once('\n').unwrap();
    let kept: Vec<Value> = serde_json::from_str(json).unwrap();
    assert_eq!(kept, list.as_array().unwrap()[..kept.len()]);
    assert_eq!(
        note,
        format!(
            "Cut to fit. Missing: the last {} of 200000 items. Ask for less at once.",
            200_000 - kept.len()
        )
    );
    assert!(size(&call(&server(&api), "refresh_view", json!({})).await) > 5_000_000);

    let refusal = call(
        &server(&Upstream::answering("422 No", "x".repeat(3000))),
        "get_anything",
        json!({}),
    )
    .await;
    assert!(refusal.status() == Status::ToolError && size(&refusal) <= 1000);
}

#[test]
fn a_resource_has_the_note_as_a_second_entry() {
    let read = process().ask(&request(1, "resources/read", json!({"uri": "logs://1000"})));
    let contents = &read["result"]["contents"];
    assert!(contents[0]["text"].as_str().unwrap().ends_with("😀\n"));
    assert_has(
        contents[1]["text"].as_str().unwrap(),
        "Cut to fit. Missing: the last 11",
    );
}
