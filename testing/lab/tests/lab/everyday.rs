//! Built-in and generic types, derives, aliases, loose repair, typed calls, and what hooks can do.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use toolc::{Call, Context, Outcome, Patch, Provider, Server, Status};
use toolc_lab::everyday::server;
use toolc_lab::everyday::tools::{self, calls};
use toolc_testkit::assert_has;

async fn call(server: &Server, tool: &str, arguments: Value) -> Outcome {
    server.call(tool, arguments, &Context::new()).await.unwrap()
}

async fn echoed(key: &str, value: Value) -> Result<Value, String> {
    let outcome = call(&server(), "echo", json!({key: value})).await;
    serde_json::from_str::<Value>(&outcome.text())
        .map(|echo| echo[key].clone())
        .map_err(|_| outcome.text())
}

async fn found(arguments: Value) -> String {
    let outcome = call(&server(), "find_notes", arguments).await;
    outcome.structured().map_or(outcome.text(), |page| {
        page["items"][0]["text"].as_str().unwrap().to_owned()
    })
}

const ID: &str = "123e4567-e89b-12d3-a456-426614174000";

#[tokio::test]
async fn built_in_types_are_enforced_and_show_their_form() {
    for (key, sent, kept) in [
        ("id", &*ID.to_uppercase(), ID),
        ("at", "2026-01-31T10:30:00+01:00", "2026-01-31T09:30:00Z"),
        ("wait", "P1DT90S", "PT24H1M30S"),
        ("wait", "P2W", "PT336H"),
        ("wait", "PT3605S", "PT1H0M5S"),
        ("link", "https://example.com", "https://example.com/"),
        (
            "link",
            "http://[::1]/a|b?c[]=5%#d#%41",
            "http://[::1]/a%7Cb?c%5B%5D=5%25#d%23%41",
        ),
        ("when", "2024-02-29", "2024-02-29"),
        ("when", "2024-02-29T00:00:00Z", "2024-02-29T00:00:00Z"),
    ] {
        assert_eq!(echoed(key, json!(sent)).await, Ok(json!(kept)));
    }
    for (key, form, refused) in [
        (
            "id",
            "a UUID such as",
            &["123e4567e89b12d3a456426614174000", "7"][..],
        ),
        (
            "at",
            "a time with its offset",
            &[
                "2026-01-31 09:30:00",
                "2026-01-31T09:30Z",
                "+002026-01-31T09:30Z",
                "2026-01-31 09:30:00Z",
                "2026-01-31T09:30:00+01:00:30",
                "2026-01-31",
                "2026-01-31T09:30:00+01",
                "2026-01-31T09:30:00Z[UTC]",
            ],
        ),
        (
            "wait",
            "a duration such as",
            &["P1M", "1h", "-PT1S", "PT0.5S", "P"],
        ),
        ("link", "a URL such as", &["example.com", "https://a b"]),
        (
            "when",
            "a date such as",
            &["2026-02-29", "20260131", "31.01.2026"],
        ),
    ] {
        for sent in refused {
            assert_has(
                &echoed(key, json!(sent)).await.unwrap_err(),
                &format!("{key}: expected {form}"),
            );
        }
    }
    let schema = server().tool("echo").unwrap().input_schema();
    assert_eq!(
        schema["properties"]["link"],
        json!({"type": "string", "format": "uri"})
    );
}

#[tokio::test]
async fn each_instance_of_a_generic_type_is_checked() {
    let tree = json!({"value": ID, "children": [{"value": ID}]});
    assert_eq!(echoed("tree", tree.clone()).await, Ok(tree.clone()));
    let typed: tools::TreeNoteId = serde_json::from_value(tree).unwrap();
    assert_eq!(typed.value.to_string(), ID);
    let wrong = json!({"value": ID, "children": [{"value": "x"}]});
    assert_has(
        &echoed("tree", wrong).await.unwrap_err(),
        "tree.children[0].value: expected a UUID",
    );
}

#[tokio::test]
async fn a_large_pattern_and_an_empty_branch_keep_their_meaning() {
    for (name, fits) in [
        ("Zoë 中文_٣", true),
        ("a😀", false),
        ("a·b", false),
        (&*"é".repeat(2000), true),
        (&*"é".repeat(2001), false),
    ] {
        assert_eq!(echoed("name", json!(name)).await.is_ok(), fits, "{name}");
    }
    assert_eq!(echoed("wing", json!("east")).await, Ok(json!("east")));
    assert_has(
        &echoed("wing", json!([])).await.unwrap_err(),
        "wing: expected a string",
    );
}

#[test]
fn derives_fill_in_the_manifests_defaults() {
    let note = tools::Note::default();
    assert_eq!(
        (note.stars, note.colour, &note.owner),
        (tools::Stars(3), tools::Colour::Green, &Patch::Absent)
    );
    assert_eq!(HashSet::from([note.clone(), note]).len(), 1);
    assert_eq!(tools::Colour::ALL.iter().max(), Some(&tools::Colour::Green));
    let built = tools::FindNotesArgs::new("a").with_folder("b");
    assert_eq!(
        json!(built),
        json!({"query": "a", "folder": "b", "limit": 20})
    );
    assert_eq!(tools::EchoArgs::new().paging.limit, 20);
}

#[test]
fn a_patch_and_a_lenient_read_work_in_a_users_own_type() {
    #[derive(Debug, PartialEq, serde::Deserialize, serde::Serialize)]
    struct Edit {
        #[serde(default, skip_serializing_if = "Patch::is_absent")]
        owner: Patch<u8>,
    }
    #[derive(Debug, serde::Deserialize, serde::Serialize)]
    struct Careless {
        owner: Patch<u8>,
    }
    for (json, owner) in [
        (json!({}), Patch::Absent),
        (json!({"owner": null}), Patch::Null),
        (json!({"owner": 1}), Patch::Value(1)),
    ] {
        assert_eq!(json!(Edit { owner }), json);
        assert_eq!(
            serde_json::from_str::<Edit>(&json.to_string())
                .unwrap()
                .owner
                .map(u32::from),
            owner.map(u32::from)
        );
    }
    assert!(
        serde_json::from_str::<Careless>("{}").is_err()
            && serde_json::to_string(&Careless {
                owner: Patch::Absent
            })
            .is_err()
    );

    let theirs = json!([{"items": [{"id": ID, "body": "a", "etag": 1}], "next": null, "total": 1}]);
    let pages: Vec<tools::PageNote> = toolc::lenient(&theirs).unwrap();
    assert_eq!(pages[0].items[0].text, "a");
    assert!(serde_json::from_value::<Vec<tools::PageNote>>(theirs).is_err());
    assert!(toolc::lenient::<tools::Note, _>(json!({"id": 1, "text": "a"})).is_err());
}

#[tokio::test]
async fn aliases_added_keys_and_blanks_are_read() {
    assert_eq!(
        found(json!({"q": "a", "limit": "5", "toolCallId": "1", "folder": 2026})).await,
        "a 5 Some(\"2026\") None"
    );
    assert_eq!(
        found(json!({"words": "", "limit": "", "archived": "null", "folder": "null"})).await,
        " 20 Some(\"null\") None"
    );
    assert_eq!(
        found(json!({"q": "a", "query": "b"})).await,
        "Invalid arguments for find_notes:\n- q: is another name for \"query\"; give only \"query\""
    );
    assert_has(
        &found(json!({"q": "a", "words": "b"})).await,
        "is another name",
    );
    assert_has(&found(json!({"query": 1.5})).await, "expected a string");
    let pair = echoed(
        "pair",
        json!({"left": "red", "right": [{"id": ID, "body": "deep"}]}),
    )
    .await;
    assert_eq!(pair.unwrap()["right"][0]["text"], "deep");
    assert_has(
        &echoed("tree", json!({"value": ID, "toolCallId": "1"}))
            .await
            .unwrap_err(),
        "unknown key",
    );
    assert!(
        !server()
            .tool("find_notes")
            .unwrap()
            .definition()
            .contains("words")
    );
}

#[test]
fn deprecations_and_examples_are_published() {
    let server = server();
    let description = server.tool("echo").unwrap().description().unwrap();
    assert_eq!(
        description,
        "Deprecated: Use find_notes.\n\nAnswer with the arguments."
    );
    let since = &server.tool("find_notes").unwrap().input_schema()["properties"]["since"];
    assert_eq!(
        (&since["deprecated"], &since["description"]),
        (&json!(true), &json!("Deprecated: Use query."))
    );
    let exported = server
        .definitions(Provider::Anthropic, &Context::new())
        .unwrap();
    assert_eq!(
        exported[0]["input_examples"],
        json!([{"query": "crash", "since": "2026-01-31"}])
    );
}

#[tokio::test]
async fn a_typed_call_goes_through_checks_and_hooks() {
    let server = server().hook(|call: Call| async move {
        if call.arguments().contains("secret") {
            Outcome::refused("No.")
        } else {
            call.run().await
        }
    });
    let cx = Context::new();
    let day = |text: &str| tools::NextDayArgs::new(text.parse().unwrap());
    assert_eq!(
        calls::NEXT_DAY
            .call(&server, day("2024-02-28"), &cx)
            .await
            .unwrap()
            .day(),
        29
    );
    let page = calls::FIND_NOTES
        .call(&server, tools::FindNotesArgs::new("markdown"), &cx)
        .await;
    assert_eq!(page.unwrap().items.len(), 1);
    let refused = calls::FIND_NOTES
        .call(&server, tools::FindNotesArgs::new("secret"), &cx)
        .await;
    assert_eq!(refused.unwrap_err().status(), Status::Refused);
    let invalid = calls::ECHO
        .call(&server, tools::EchoArgs::new().with_name("!"), &cx)
        .await;
    assert_eq!(invalid.unwrap_err().status(), Status::InvalidArguments);
}

#[tokio::test]
async fn a_hook_reads_rewrites_and_answers() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let noted = Arc::clone(&seen);
    let server = server().hook(move |call: Call| {
        let tool = call.tool();
        let outputs = tool
            .output_schema()
            .map(|schema| schema["required"].clone());
        noted.lock().unwrap().push(json!([
            call.name(),
            tool.hint("idempotentHint"),
            tool.is_destructive(),
            tool.meta("team"),
            outputs
        ]));
        async move {
            match serde_json::from_str::<Value>(call.arguments()).unwrap()["query"]
                .as_str()
                .unwrap()
            {
                "rewrite" => {
                    call.with_arguments(json!({"query": "rewritten"}))
                        .run()
                        .await
                }
                "spoil" => call.with_arguments(json!({"query": []})).run().await,
                "cached" => call.answer_structured("{\n\"items\": []}"),
                "stale" => call.answer_structured(json!({"items": 1})),
                "bare" => call.answer("Text."),
                _ => call.run().await.with_content("Replaced."),
            }
        }
    });
    let ask = async |query: &str| call(&server, "search", json!({"query": query})).await;
    assert_has(&ask("rewrite").await.text(), "rewritten");
    assert_eq!(
        seen.lock().unwrap()[0],
        json!(["search", true, false, "search", ["items"]])
    );
    assert_eq!(ask("cached").await.text(), r#"{"items":[]}"#);
    for (query, status) in [
        ("spoil", Status::InvalidArguments),
        ("stale", Status::InvalidOutput),
        ("bare", Status::InvalidOutput),
    ] {
        assert_eq!(ask(query).await.status(), status);
    }
    let replaced = ask("other").await;
    assert!(replaced.text() == "Replaced." && replaced.structured().is_some());
    assert_eq!(
        call(&server, "echo", json!({"query": "bare"})).await.text(),
        "Text."
    );
}

#[tokio::test]
async fn a_handler_gives_its_own_text_beside_its_output() {
    let outcome = call(&server(), "find_notes", json!({"query": "markdown"})).await;
    let result: Value = serde_json::from_str(&outcome.to_json()).unwrap();
    assert_eq!(
        (
            &*outcome.text(),
            &result["structuredContent"]["items"][0]["stars"]
        ),
        ("# One note\nAfter.", &json!(3))
    );
}

#[tokio::test]
async fn an_output_check_can_only_log() {
    let long = json!({"text": "a".repeat(31)});
    assert_eq!(
        call(&server(), "last_visit", long.clone()).await.status(),
        Status::InvalidOutput
    );
    assert_eq!(
        call(&server().log_invalid_outputs(), "last_visit", long)
            .await
            .status(),
        Status::Ok
    );
}

#[test]
fn a_false_format_in_an_output_is_logged_and_sent() {
    let mut client = crate::lab(&[("LAB_EVERYDAY", "1")]);
    let reply = client.call("last_visit", json!({"text": "2026-01-02 03:04:05"}));
    assert_eq!(
        reply["result"]["structuredContent"],
        json!({"visits": ["2026-01-02 03:04:05"]})
    );
    client
        .process
        .logged("in a result of last_visit, visits[] is not a date-time");
}
