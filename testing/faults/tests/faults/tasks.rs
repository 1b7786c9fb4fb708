//! Tasks and confirmations, one fault at a time.

use serde_json::{Value, json};
use toolc_testkit::http::{mirrored, post_bytes};
use toolc_testkit::{about_task, askable, assert_has, call, modern, request, text, with_yes};

use crate::fleet::{Fleet, settled};
use crate::{send, serve};

fn work(label: &str, ms: u32, size: usize) -> Value {
    askable(call(
        1,
        "work",
        json!({"label": label, "ms": ms, "size": size}),
    ))
}

#[test]
fn an_unread_result_keeps_its_place_and_the_newcomer_is_told_to_wait() {
    let (_server, url) = serve(&[("TASKS", "2")]);
    let [first, second] = ["first", "second"].map(|label| send(&url, &work(label, 0, 0)));
    assert_eq!(text(&settled(&url, &second)), "Done second");
    let third = send(&url, &work("third", 0, 0));
    assert_has(
        text(&send(&url, &work("fourth", 0, 0))),
        "did not run. Wait for one and get its result",
    );
    assert_eq!(text(&settled(&url, &first)), "Done first");
    assert_eq!(text(&settled(&url, &third)), "Done third");
    assert_has(
        &send(&url, &about_task("get", &second)).to_string(),
        "no such task",
    );
}

#[test]
#[ignore = "takes a gigabyte"]
fn a_result_that_finds_the_memory_full_is_said_to_have_run() {
    let (_server, url) = serve(&[]);
    let too_much = send(&url, &work("large", 0, 257 << 20));
    assert_has(
        text(&settled(&url, &too_much)),
        "did run, but its result of",
    );
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_full_store_refuses_new_tasks_and_running_ones_say_how_they_ended() {
    let fleet = Fleet::new();
    let (_replica, url) = fleet.replica();
    let [small, large] = [("small", 0), ("large", 100_000)]
        .map(|(label, size)| send(&url, &work(label, 2000, size)));
    fleet.store.set_full(true);
    assert_has(text(&send(&url, &work("refused", 0, 0))), "store is full");
    assert_eq!(text(&settled(&url, &small)), "Done small");
    assert_has(text(&settled(&url, &large)), "did run, but its result of");
    assert!(!fleet.effects().contains(&"refused".to_owned()));
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn the_owner_writes_again_what_the_store_has_lost() {
    let mut fleet = Fleet::new();
    let [(owner, here), (_second, there)] = [fleet.replica(), fleet.replica()];
    let [unread, running] =
        [("unread", 0), ("running", 3000)].map(|(label, ms)| send(&here, &work(label, ms, 0)));
    fleet.store.kill();
    assert_has(
        text(&send(&here, &work("refused", 0, 0))),
        "so the tool did not run",
    );
    fleet.store.wipe();
    fleet.store.restart();
    assert_eq!(text(&settled(&there, &running)), "Done running");
    assert_eq!(text(&settled(&there, &unread)), "Done unread");
    owner.logged("the store had lost a task of work");
    assert_eq!(fleet.effects(), ["unread", "running"]);
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_yes_that_meets_a_paused_store_is_told_to_ask_again() {
    let fleet = Fleet::new();
    let (_replica, url) = fleet.replica();
    let write = askable(call(1, "confirm", json!({"label": "once"})));
    let yes = with_yes(write.clone(), &send(&url, &write));
    fleet.store.signal("STOP");
    assert_has(
        text(&send(&url, &yes)),
        "make the call anew without any answer",
    );
    fleet.store.signal("CONT");
    assert_eq!(
        text(&send(&url, &with_yes(write.clone(), &send(&url, &write)))),
        "Done once"
    );
    assert_eq!(fleet.effects(), ["once"]);
}

#[test]
fn a_retry_may_spell_a_number_another_way_and_cannot_change_it() {
    let (_server, url) = serve(&[]);
    let write = askable(call(
        1,
        "confirm",
        json!({"label": "a", "weight": "WEIGHT"}),
    ));
    let with = |message: &Value, weight: &str| {
        let body = message.to_string().replace("\"WEIGHT\"", weight);
        let headers = mirrored(message, "");
        post_bytes(&url, &headers, body.as_bytes()).unwrap().reply()
    };
    for (first, second, is_same) in [
        ("1.0", "1", true),
        ("1", "1.0", true),
        ("0.50", "5e-1", true),
        ("100", "1E2", true),
        ("1.0", "10", false),
        ("0.1", "0.10000000000000000001", false),
        ("-0.5", "0.5", false),
    ] {
        let reply = with(&with_yes(write.clone(), &with(&write, first)), second);
        assert_eq!(
            reply.to_string().contains("Done a"),
            is_same,
            "{first} {second}: {reply}"
        );
    }
}

#[test]
fn a_task_outlives_its_tool() {
    let (_server, url) = serve(&[]);
    let begun = send(&url, &work("orphan", 500, 0));
    assert_eq!(
        text(&send(&url, &call(1, "remove", json!({"name": "work"})))),
        "true"
    );
    assert_eq!(text(&settled(&url, &begun)), "Done orphan");
}

#[test]
fn listening_to_tasks_needs_their_capability() {
    for server in ["plain", "replica"] {
        let (_server, url) = serve(&[("SERVER", server)]);
        let listen = modern(request(
            1,
            "subscriptions/listen",
            json!({"notifications": {"taskIds": ["a"]}}),
        ));
        assert_eq!(send(&url, &listen)["error"]["code"], -32021);
    }
}
