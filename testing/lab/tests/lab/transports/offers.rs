//! Resources, prompts, logs, subscriptions and tasks.

use serde_json::{Value, json};
use toolc_testkit::{
    about_task, assert_has, call, eventually, initialize, modern, request, subscription, text,
    with_tasks,
};

use super::link::{Connect, Link};
use crate::EVERYTHING;

fn read(client: &mut Link, uri: &str) -> Value {
    client.ask(&request(1, "resources/read", json!({"uri": uri})))
}

pub fn a_uri_reaches_a_handler_only_if_it_is_sound(connect: Connect) {
    let mut client = connect(EVERYTHING);
    for (uri, expected) in [
        ("test://files/a/b/c.txt", "a | b/c.txt"),
        ("test://files/caf%C3%A9/a%20b", "café | a b"),
        ("test://files/a..b/...", "a..b | ..."),
    ] {
        let reply = read(&mut client, uri);
        let contents = &reply["result"]["contents"][0];
        assert_eq!(
            (&contents["text"], &contents["uri"]),
            (&json!(expected), &json!(uri))
        );
    }
    let long = format!("files/a/{}", "b/".repeat(50_000));
    for end in [
        "files/../b",
        "files/%2e%2e/b",
        "files/a%2Fb/c",
        "files/a/b/../c",
        "files/a/b%2F..%2Fc",
        "files/a//etc",
        "files/a/b%5Cc",
        "files/a/c:/d",
        "files/a/b%00",
        "files/a/%FF",
        "files/a/",
        "template/0/data",
        "template/one/data",
        "template/1/2/data",
        "template/404/data",
        "nothing",
        &long,
    ] {
        let reply = read(&mut client, &format!("test://{end}"));
        assert_eq!(reply["error"]["code"], -32002, "{end:.40}: {reply}");
    }
}

pub fn a_resources_internal_errors_are_masked(connect: Connect) {
    let mut client = connect(EVERYTHING);
    for id in [500, 666] {
        let reply = read(&mut client, &format!("test://template/{id}/data"));
        assert_eq!(reply["error"]["code"], -32603, "{reply}");
        assert!(!reply.to_string().contains("hunter2"), "{reply}");
    }
}

pub fn a_prompts_arguments_are_checked_and_stay_text(connect: Connect) {
    let mut client = connect(EVERYTHING);
    let mut get = |arguments| {
        let params = json!({"name": "test_prompt_with_arguments", "arguments": arguments});
        client.ask(&request(1, "prompts/get", params))
    };
    assert_eq!(
        get(json!({"arg1": "{arg2}", "arg2": "\"7\""}))["result"]["messages"][0]["content"]["text"],
        "Prompt with arguments: arg1='{arg2}', arg2='\"7\"', in a warm tone"
    );
    let refused = get(json!({"arg1": "", "tone": "rude"}));
    assert_eq!(refused["error"]["code"], -32602);
    for part in ["arg2", "formal"] {
        assert_has(&refused.to_string(), part);
    }
}

pub fn logs_come_only_at_the_level_asked_for(connect: Connect) {
    let mut client = connect(EVERYTHING);
    for (level, count) in [(None, 0), (Some("error"), 0), (Some("info"), 3)] {
        let mut request = modern(call(1, "test_tool_with_logging", json!({})));
        if let Some(level) = level {
            request["params"]["_meta"]["io.modelcontextprotocol/logLevel"] = level.into();
        }
        client.send(&request);
        for _ in 0..count {
            assert_eq!(client.receive()["method"], "notifications/message");
        }
        assert_eq!(text(&client.receive()), "Logged.");
    }
}

pub fn a_subscription_hears_of_its_own_resource(connect: Connect) {
    let mut client = connect(EVERYTHING);
    let acknowledged = client.ask(&subscription("test://template/7/data"));
    assert_has(&acknowledged.to_string(), "test://template/7/data");
    let touch = |id| {
        modern(call(
            1,
            "touch",
            json!({"uri": format!("test://template/{id}/data")}),
        ))
    };
    assert_eq!(text(&client.ask(&touch(8))), "Said.");
    let both = [client.ask(&touch(7)), client.receive()];
    let notice = both.iter().find(|message| message["id"].is_null()).unwrap();
    assert_eq!(notice["params"]["uri"], "test://template/7/data");
    assert_eq!(
        notice["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
        "sub"
    );
}

pub fn a_task_is_polled_and_a_plain_client_gets_a_plain_call(connect: Connect) {
    let mut client = connect(EVERYTHING);
    let work = call(1, "slow_compute", json!({"seconds": 0.2, "label": "done"}));
    let poll = about_task("get", &client.ask(&with_tasks(work.clone())));
    eventually("the task's end", || {
        client.ask(&poll)["result"]["status"] == "completed"
    });
    assert_has(text(&client.ask(&poll)["result"]), "done");

    client.ask(&initialize("2025-11-25"));
    assert_has(text(&client.ask(&work)), "done");
}

pub fn a_caller_runs_only_so_many_tasks(connect: Connect) {
    let mut client = connect(&[EVERYTHING, &[("LAB_TASKS", "1")]].concat());
    let work = with_tasks(call(1, "slow_compute", json!({"seconds": 600})));
    let first = client.ask(&work);
    assert_has(text(&client.ask(&work)), "tasks_per_caller");
    client.ask(&about_task("cancel", &first));
    assert_eq!(client.ask(&work)["result"]["status"], "working");
}

pub fn both_eras_hear_that_the_tools_have_changed(connect: Connect) {
    let trigger = call(1, "test_trigger_tool_change", json!({}));
    for (opening, trigger) in [
        (
            subscription("test://watched-resource"),
            modern(trigger.clone()),
        ),
        (initialize("2025-11-25"), trigger),
    ] {
        let mut client = connect(EVERYTHING);
        client.ask(&opening);
        if opening["method"] == "initialize" {
            client.listen();
        }
        let both = json!([client.ask(&trigger), client.receive()]);
        assert_has(&both.to_string(), "notifications/tools/list_changed");
    }
}

pub fn a_completion_says_that_there_are_more(connect: Connect) {
    let template = json!({"type": "ref/resource", "uri": "test://template/{id}/data"});
    let params = json!({"ref": template, "argument": {"name": "id", "value": "1"}});
    let reply = connect(EVERYTHING).ask(&request(1, "completion/complete", params));
    let completion = &reply["result"]["completion"];
    assert_eq!(completion["values"].as_array().unwrap().len(), 100);
    assert_eq!(completion["hasMore"], true);
}

pub fn a_task_ends_with_its_lifetime(connect: Connect) {
    let mut client = connect(&[EVERYTHING, &[("LAB_TASK_MS", "1000")]].concat());
    let work = with_tasks(call(1, "slow_compute", json!({"seconds": 600})));
    let begun = client.ask(&work);
    assert_eq!(begun["result"]["status"], "working");
    eventually("the task is gone", || {
        client.ask(&about_task("get", &begun))["error"]["code"] == -32602
    });
}
