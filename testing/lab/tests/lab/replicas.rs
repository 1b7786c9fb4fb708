//! Tasks and notices, on two processes that share a Valkey, or a cluster of three.

use serde_json::{Value, json};
use toolc_testkit::http::post;
use toolc_testkit::servers::Valkey;
use toolc_testkit::stdio::Process;
use toolc_testkit::{about_task, assert_has, call, eventually, with_tasks};

use crate::changes::{await_notice, subscribe};

fn replicas(valkey: &Valkey) -> [(Process, String); 2] {
    let shared = [
        ("LAB_EVERYTHING", "1"),
        ("TOOLC_STATE_KEY", "0123456789abcdef0123456789abcdef"),
        ("TOOLC_STORE", &valkey.url),
    ];
    [crate::lab_http(&shared), crate::lab_http(&shared)]
}

fn send(url: &str, request: &Value) -> Value {
    post(url, &[], request).reply()
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_task_is_served_by_either_and_fails_with_its_own() {
    [Valkey::start(), Valkey::cluster()]
        .into_iter()
        .for_each(serve_tasks);
}

fn serve_tasks(valkey: Valkey) {
    let [(first, here), (_second, there)] = replicas(&valkey);
    let begin = |seconds: f64| {
        send(
            &here,
            &with_tasks(call(1, "slow_compute", json!({"seconds": seconds}))),
        )
    };
    let poll = |task: &Value| send(&there, &about_task("get", task))["result"].clone();
    let await_status =
        |task: &Value, status: &str| eventually(status, || poll(task)["status"] == status);

    await_status(&begin(0.2), "completed");

    let long = begin(600.0);
    assert_eq!(poll(&long)["status"], "working");
    send(&there, &about_task("cancel", &long));
    await_status(&long, "cancelled");

    // Were it run again, it would complete before its lease lapsed.
    let orphan = begin(3.0);
    first.signal("KILL");
    await_status(&orphan, "failed");
    assert_has(&poll(&orphan)["error"].to_string(), "unknown");
    assert_has(&poll(&orphan)["statusMessage"].to_string(), "unknown");
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_change_on_one_reaches_a_subscriber_of_the_other() {
    [Valkey::start(), Valkey::cluster()]
        .into_iter()
        .for_each(announce_a_change);
}

fn announce_a_change(valkey: Valkey) {
    let [(_first, here), (_second, there)] = replicas(&valkey);
    let mut stream = subscribe(&there, "test://watched-resource");
    send(
        &here,
        &call(1, "touch", json!({"uri": "test://watched-resource"})),
    );
    await_notice(&mut stream, "notifications/resources/updated");
}
