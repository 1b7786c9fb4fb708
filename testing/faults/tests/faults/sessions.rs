//! Sessions of the revisions before 2026-07-28, across replicas and outages.

use serde_json::{Value, json};
use toolc_testkit::http::post;
use toolc_testkit::socket::Socket;
use toolc_testkit::{assert_has, call, eventually, initialize, request};

use crate::fleet::Fleet;
use crate::{send, serve, today};

pub fn open_session(url: &str) -> String {
    let mut opening = initialize("2025-11-25");
    opening["params"]["capabilities"] = json!({"elicitation": {}});
    post(url, &[], &opening).header("mcp-session-id").to_owned()
}

pub struct Events(pub Socket);

impl Events {
    /// The next event that holds `part`.
    pub fn find(&mut self, part: &str) -> Value {
        loop {
            let chunk = String::from_utf8(
                self.0
                    .chunk()
                    .filter(|chunk| !chunk.is_empty())
                    .expect(part),
            )
            .unwrap();
            if chunk.contains(part) {
                return serde_json::from_str(chunk.trim_start_matches("data: ")).unwrap();
            }
        }
    }

    /// Touches a board through `url` until this hears of it, since a stream does not say when it is ready.
    pub fn hear_touches(&mut self, url: &str, board: usize) {
        std::thread::scope(|scope| {
            let hearing = scope.spawn(|| self.find(&format!("boards/{board}")));
            eventually("the change is heard", || {
                send(url, &call(1, "touch", json!({"board": board})));
                hearing.is_finished()
            });
        });
    }
}

/// A call that waits for its confirmation, and the response that would give it.
pub fn ask_live(url: &str, session: &str, tool: &str, arguments: Value) -> (Events, Value) {
    let mut socket = Socket::open(url);
    socket.send(
        "POST /mcp",
        &[("mcp-session-id", session)],
        call(1, tool, arguments).to_string(),
    );
    assert_has(
        socket.response_head().unwrap().header("content-type"),
        "event-stream",
    );
    let mut events = Events(socket);
    let question = events.find("elicitation/create");
    (
        events,
        json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": "accept"}}),
    )
}

pub fn confirm_live(url: &str, session: &str, tool: &str, arguments: Value) -> String {
    let (mut events, yes) = ask_live(url, session, tool, arguments);
    assert_eq!(post(url, &[("mcp-session-id", session)], &yes).status, 202);
    events.find("content").to_string()
}

pub fn subscribe(url: &str, session: &str, board: usize) {
    let message = request(
        1,
        "resources/subscribe",
        json!({"uri": format!("replica://boards/{board}")}),
    );
    assert_eq!(
        post(url, &[("mcp-session-id", session)], &message).reply()["result"],
        json!({})
    );
}

pub fn open_stream(url: &str, session: &str) -> Events {
    let mut socket = Socket::open(url);
    socket.head("GET /mcp", &[("mcp-session-id", session)]);
    assert_eq!(socket.response_head().unwrap().status, 200);
    Events(socket)
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn any_replica_asks_and_only_the_one_that_waits_takes_the_answer() {
    let fleet = Fleet::new();
    let [(_first, here), (_second, there)] = [fleet.replica(), fleet.replica()];
    let session = open_session(&here);
    let headers = [("mcp-session-id", &*session)];
    let (mut events, yes) = ask_live(&there, &session, "confirm", json!({"label": "once"}));
    assert_has(&post(&here, &headers, &yes).body, "route by Mcp-Session-Id");
    assert_eq!(post(&there, &headers, &yes).status, 202);
    events.find("Done once");
    assert_eq!(post(&there, &headers, &yes).status, 400);
    assert_eq!(fleet.effects(), ["once"]);
}

#[test]
fn a_tool_that_was_added_can_be_confirmed_on_replicas_with_no_key() {
    let [(_first, here), (_second, there)] = [(); 2].map(|()| serve(&[("SERVER", "growing")]));
    assert_has(
        &confirm_live(&there, &open_session(&here), "erase", json!({})),
        "Erased.",
    );
}

#[test]
#[ignore = "needs TOOLC_VALKEY and TOOLC_FAKETIME"]
fn an_open_stream_renews_its_watchlist() {
    let fleet = Fleet::new();
    // Ten minutes pass in three seconds.
    let hasty = [
        ("FAKETIME", "+0 x200"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "0"),
    ];
    let [(_first, here), (_second, there)] = [fleet.replica(), fleet.replica_of(today(), &hasty)];
    let session = open_session(&here);
    subscribe(&here, &session, 1);
    let mut stream = open_stream(&there, &session);
    stream.hear_touches(&here, 1);
    let key = fleet.store.ask(&["KEYS", "toolc:1:watchlist:*"]);
    fleet.store.ask(&["EXPIRE", key.trim(), "600"]);
    eventually("it has an hour again", || {
        fleet
            .store
            .ask(&["TTL", key.trim()])
            .trim()
            .parse::<i64>()
            .unwrap()
            > 600
    });
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_change_in_an_outage_is_heard_once_the_store_is_back() {
    let mut fleet = Fleet::new();
    let [(first, here), (_second, there)] = [fleet.replica(), fleet.replica()];
    let session = open_session(&here);
    (1..=3).for_each(|board| subscribe(&here, &session, board));
    let mut stream = open_stream(&there, &session);
    stream.hear_touches(&here, 1);

    // Only the sender is refused, so the listener has no reason to suspect a loss.
    fleet.store.ask(&["ACL", "SETUSER", "default", "-publish"]);
    send(&here, &call(1, "touch", json!({"board": 2})));
    first.logged("once the store is back");
    fleet.store.ask(&["ACL", "SETUSER", "default", "+publish"]);
    stream.find("boards/2");
    stream.find("boards/3");

    fleet.store.kill();
    fleet.store.wipe();
    fleet.store.restart();
    stream.find("boards/3");
    assert_has(&fleet.store.ask(&["KEYS", "*"]), "toolc:1:watchlist:");
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_subscriber_outlives_the_node_of_a_cluster_that_the_url_names() {
    let mut fleet = Fleet::with_nodes(3);
    let (_replica, url) = fleet.replica();
    let session = open_session(&url);
    (1..=2).for_each(|board| subscribe(&url, &session, board));
    let mut stream = open_stream(&url, &session);
    stream.hear_touches(&url, 1);
    fleet.store.kill_first();
    stream.find("boards/2");
}
