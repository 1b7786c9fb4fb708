//! No one caller holds every call slot, subscription or open question.

use serde_json::{Value, json};
use toolc_testkit::http::{free_address, get, mirrored, post};
use toolc_testkit::socket::Socket;
use toolc_testkit::{assert_has, call, eventually, initialize, subscription, text};

use crate::{ops_http, post_as};

fn begin(caller: &str, url: &str, session: &str, request: &Value) -> Socket {
    let token = format!("Bearer sesame-{caller}");
    let own = [("authorization", &*token), ("mcp-session-id", session)];
    let mut socket = Socket::open(url);
    socket.send(
        "POST /mcp",
        &[&own, &*mirrored(request, "2025-11-25")].concat(),
        request.to_string(),
    );
    socket
}

fn first_event(socket: &mut Socket) -> String {
    assert_eq!(socket.response_head().unwrap().status, 200);
    String::from_utf8(socket.chunk().unwrap()).unwrap()
}

fn await_gauges(metrics: &str, in_flight: usize, waiting: usize) {
    eventually(&format!("{in_flight} run and {waiting} wait"), || {
        let page = get(&format!("http://{metrics}/metrics")).unwrap().body;
        page.contains(&format!("toolc_calls_in_flight {in_flight}\n"))
            && page.contains(&format!("toolc_calls_waiting {waiting}\n"))
    });
}

/// The slow calls never end, so another's call is answered only if it waits for none of them.
#[test]
fn a_call_does_not_wait_behind_800_of_another_callers() {
    let metrics = free_address();
    let (_server, url) = ops_http(&[("TOOLC_METRICS", &metrics)]);
    let slow = call(1, "sleep", json!({"ms": 600_000}));
    let mut flood: Vec<_> = (0..800).map(|_| begin("ada", &url, "", &slow)).collect();
    await_gauges(&metrics, 224, 576);
    for _ in 0..3 {
        assert_eq!(
            text(&post_as("li", &url, &call(1, "echo", json!({"text": "a"}))).reply()),
            "a"
        );
    }

    // Slots that come free go to the caller who holds fewer, though ada's calls have waited longer.
    let _second: Vec<_> = (0..40).map(|_| begin("li", &url, "", &slow)).collect();
    await_gauges(&metrics, 252, 588);
    flood.drain(..100).for_each(drop);
    eventually("all of li's calls run", || {
        let li = post_as("li", &url, &call(1, "echo", json!({"text": "a"})));
        li.status == 200
    });
    drop(flood);
    await_gauges(&metrics, 40, 0);
}

#[test]
fn holders_of_one_shared_token_may_take_every_slot() {
    let metrics = free_address();
    let (_server, url) = ops_http(&[
        ("TOOLC_METRICS", &metrics),
        ("OPS_PLACES", "8"),
        ("TOOLC_TOKEN", "sesame-all"),
    ]);
    let slow = call(1, "sleep", json!({"ms": 600_000}));
    let _calls: Vec<_> = (0..8).map(|_| begin("all", &url, "", &slow)).collect();
    await_gauges(&metrics, 8, 0);
}

#[test]
fn one_caller_leaves_subscriptions_for_another() {
    let (_server, url) = ops_http(&[("OPS_PLACES", "16")]);
    let listen = subscription("note://1");
    let subscribe = |caller| {
        let mut socket = begin(caller, &url, "", &listen);
        assert_has(&first_event(&mut socket), "acknowledged");
        socket
    };
    let _held: Vec<_> = (0..14).map(|_| subscribe("ada")).collect();
    assert_has(
        &post_as("ada", &url, &listen).body,
        "this caller's share of the limit of 16",
    );
    subscribe("li");
}

#[test]
fn a_flood_of_questions_voids_only_the_flooders_own() {
    let (_server, url) = ops_http(&[("OPS_PLACES", "16")]);
    let session_of = |caller| {
        let mut hello = initialize("2025-11-25");
        hello["params"]["capabilities"] = json!({"elicitation": {}});
        post_as(caller, &url, &hello)
            .header("mcp-session-id")
            .to_owned()
    };
    let [li, ada] = ["li", "ada"].map(session_of);
    let ask = |caller, session: &str, id: usize| {
        let mut socket = begin(caller, &url, session, &call(id, "erase", json!({})));
        let event = first_event(&mut socket);
        let question: Value = serde_json::from_str(event.split_once("data: ").unwrap().1).unwrap();
        (socket, question)
    };
    let (mut waiting, question) = ask("li", &li, 0);
    let mut flood: Vec<_> = (0..30).map(|id| ask("ada", &ada, id).0).collect();
    assert_has(
        &String::from_utf8(flood[0].chunk().unwrap()).unwrap(),
        "notifications/cancelled",
    );

    let yes = json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": "accept"}});
    let headers = [
        ("authorization", "Bearer sesame-li"),
        ("mcp-session-id", &*li),
    ];
    assert_eq!(post(&url, &headers, &yes).status, 202);
    assert_has(
        &String::from_utf8(waiting.chunk().unwrap()).unwrap(),
        "done",
    );
}
