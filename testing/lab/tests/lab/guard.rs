//! What `Server::guard`, the operator's flags and the page size do to every kind of item.

use std::sync::mpsc::channel;

use serde_json::{Value, json};
use toolc::__private::Local;
use toolc::{Context, ItemKind, Limits, Server};
use toolc_testkit::project::printed;
use toolc_testkit::{assert_has, modern, request};

fn ask(server: &Server, method: &str, params: Value) -> Value {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let local = runtime.block_on(async { Local::new(server, &Context::new(), |_| {}) });
    let (sender, replies) = channel();
    local.send(
        modern(request(1, method, params)).to_string(),
        move |reply| {
            sender.send(reply.unwrap().to_owned()).unwrap();
        },
    );
    serde_json::from_str(&replies.recv().unwrap()).unwrap()
}

#[test]
fn a_guard_hides_an_item_from_every_method() {
    let open = toolc_lab::everything::server();
    let guarded = open.clone().guard(|item, _| match item.kind() {
        ItemKind::Resource => item.name() != "data",
        _ => !["greet", "test_prompt_with_arguments"].contains(&item.name()),
    });
    let complete =
        |of: Value, name: &str| json!({"ref": of, "argument": {"name": name, "value": "f"}});
    let prompt = json!({"type": "ref/prompt", "name": "test_prompt_with_arguments"});
    let template = json!({"type": "ref/resource", "uri": "test://template/{id}/data"});
    let get =
        json!({"name": "test_prompt_with_arguments", "arguments": {"arg1": "a", "arg2": "b"}});
    for (method, params, part) in [
        ("tools/list", json!({}), "greet"),
        ("resources/list", json!({}), "thing 1"),
        ("resources/templates/list", json!({}), "{id}"),
        ("prompts/list", json!({}), "test_prompt_with_arguments"),
        (
            "resources/read",
            json!({"uri": "test://template/1/data"}),
            "Data for",
        ),
        ("prompts/get", get, "warm tone"),
        ("completion/complete", complete(prompt, "tone"), "formal"),
        ("completion/complete", complete(template, "id"), "f99"),
    ] {
        assert_has(&ask(&open, method, params.clone()).to_string(), part);
        let hidden = ask(&guarded, method, params);
        assert!(!hidden.to_string().contains(part), "{hidden}");
        if method.ends_with("list") {
            assert_eq!(hidden["result"]["cacheScope"], "private");
        }
    }
}

#[test]
fn pages_hold_each_item_once() {
    let whole = toolc_lab::everything::server();
    let paged = whole.clone().limits(Limits::new().page_size(2));
    let collect = |server: &Server, list: &str| {
        let (mut items, mut pages, mut params) = (Vec::new(), 1, json!({}));
        loop {
            let page = ask(server, &format!("{list}/list"), params)["result"].take();
            items.extend(page[list].as_array().unwrap().iter().cloned());
            let Some(cursor) = page.get("nextCursor") else {
                return (items, pages);
            };
            (pages, params) = (pages + 1, json!({"cursor": cursor}));
        }
    };
    for list in ["tools", "prompts", "resources"] {
        let (few, many) = (collect(&whole, list), collect(&paged, list));
        assert_eq!(few.0, many.0);
        assert!(many.1 >= 3, "{list}");
        let forged = ask(
            &paged,
            &format!("{list}/list"),
            json!({"cursor": "nonsense"}),
        );
        assert_eq!(forged["error"]["code"], -32602);
    }
}

#[test]
fn the_binary_reads_and_prompts_within_the_operators_flags() {
    for (arguments, succeeds, part) in [
        (
            &["read", "test://static-text"][..],
            true,
            "static text resource",
        ),
        (&["--help"], true, "test://template/{id}/data"),
        (&["--tools", "greet", "--help"], true, "Tools: greet\n"),
        (&["read", "test://nothing"], false, "not found"),
        (
            &["read", "test://static-text", "--tools", "greet"],
            false,
            "not found",
        ),
        (
            &[
                "prompt",
                "test_prompt_with_arguments",
                r#"{"arg1": "a", "arg2": "b"}"#,
            ],
            true,
            "arg1='a'",
        ),
        (&["prompt", "test_prompt_with_arguments"], false, "arg1"),
    ] {
        let output = crate::lab_command(crate::EVERYTHING)
            .args(arguments)
            .output();
        let (succeeded, output) = printed(&output.unwrap());
        assert_eq!(succeeded, succeeds, "{output}");
        assert_has(&output, part);
    }
}

#[test]
fn a_hidden_tool_looks_absent_to_a_retry_too() {
    let server = toolc_lab::everything::server().filter(|tool, _| tool.name() != "greet");
    let refusal = |name| {
        let reply = ask(
            &server,
            "tools/call",
            json!({"name": name, "requestState": "x"}),
        );
        reply["error"].to_string().replace(name, "")
    };
    assert_eq!(refusal("greet"), refusal("absent"));
}

#[tokio::test]
async fn the_limit_on_results_holds_for_the_hosts_own_calls() {
    let server = toolc_lab::everything::server().limits(Limits::new().result_size(500));
    let outcome = server
        .call("greet", json!({"name": "a".repeat(500)}), &Context::new())
        .await;
    assert_has(&outcome.unwrap().text(), "(result_size)");
}
