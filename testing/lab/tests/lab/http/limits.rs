//! Clients that are slow, silent or too many.

use std::time::Duration;

use serde_json::json;
use toolc_testkit::http::{get, post, post_bytes};
use toolc_testkit::socket::Socket;
use toolc_testkit::{assert_has, call, eventually, initialize, request, subscription, text};

use super::open_call;
use crate::changes::{await_notice, subscribe};
use crate::lab_http;

fn assert_served(url: &str) {
    assert_eq!(
        text(&post(url, &[], &call(1, "echo", json!({"text": "served"}))).reply()),
        "served"
    );
}

fn assert_refused(socket: &mut Socket, status: u16, limit: &str) {
    let response = socket.response().expect(limit);
    assert_eq!(response.status, status, "{}", response.body);
    assert_has(&response.body, limit);
}

/// Announces a body of 16 MiB, and sends only this much of it.
pub fn stalled_upload(url: &str, sent: usize) -> Socket {
    let mut socket = Socket::open(url);
    socket.head("POST /mcp", &[("content-length", "16777216")]);
    socket.write(" ".repeat(sent));
    socket
}

/// Sends a call with this much text in pieces of 64 KB, and says whether it was answered.
pub fn chunked_call(url: &str, size: usize, pause: Duration) -> bool {
    let mut socket = Socket::open(url);
    socket.head("POST /mcp", &[("transfer-encoding", "chunked")]);
    let body = call(1, "echo", json!({"text": "TEXT", "repeat": 0})).to_string();
    let body = body.replace("TEXT", &"x".repeat(size));
    for piece in body.as_bytes().chunks(64_000).chain([&[][..]]) {
        socket.write([format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat());
        std::thread::sleep(pause);
    }
    socket
        .response()
        .is_some_and(|response| response.body.contains(r#""isError":false"#))
}

#[test]
fn an_announced_size_reserves_nothing() {
    let (_server, url) = lab_http(&[("LAB_STALL_MS", "3600000")]);
    let _stalled: Vec<_> = (0..12).map(|_| stalled_upload(&url, 1)).collect();
    assert_served(&url);
    assert!(chunked_call(&url, 1_000_000, Duration::ZERO));

    let mut foreign = Socket::open(&url);
    foreign.head(
        "POST /mcp",
        &[
            ("origin", "https://evil.example"),
            ("content-length", "16777216"),
        ],
    );
    assert_refused(&mut foreign, 403, "Origin");
}

#[test]
fn an_upload_that_stalls_gives_way_to_one_that_does_not() {
    let (_server, url) = lab_http(&[("LAB_STALL_MS", "3600000")]);
    let mut stalled: Vec<_> = (0..4).map(|_| stalled_upload(&url, 16_700_000)).collect();
    let is_answered = |socket: &Socket| {
        let stream = socket.0.get_ref();
        stream.set_nonblocking(true).unwrap();
        let has_bytes = stream.peek(&mut [0]).is_ok();
        stream.set_nonblocking(false).unwrap();
        has_bytes
    };
    // The kernel holds the ends of the uploads for a while, so any of them may be the first to stall.
    eventually("an upload gives way", || {
        assert!(chunked_call(&url, 2_000_000, Duration::ZERO));
        stalled.iter().any(is_answered)
    });
    let evicted = stalled.iter_mut().find(|socket| is_answered(socket));
    assert_refused(evicted.unwrap(), 408, "limit of 67108864 bytes");
}

#[test]
fn uploads_that_together_pass_the_budget_are_all_answered() {
    let (_server, url) = lab_http(&[("LAB_QUEUE_MS", "60000")]);
    for (clients, size, pause) in [(100, 1_000_000, 30), (8, 12 << 20, 1)] {
        std::thread::scope(|scope| {
            for _ in 0..clients {
                scope.spawn(|| assert!(chunked_call(&url, size, Duration::from_millis(pause))));
            }
        });
    }
}

#[test]
fn each_timeout_ends_its_connection() {
    let (_server, url) = lab_http(&[
        ("LAB_HEADER_MS", "500"),
        ("LAB_STALL_MS", "100"),
        ("LAB_IDLE_MS", "500"),
    ]);
    let ping = request(1, "ping", json!({}));
    let mut slow = open_call(&url, &call(1, "read", json!({"label": "slow", "ms": 1000})));
    let mut silent = Socket::open(&url);
    let mut upload = stalled_upload(&url, 1);
    let mut deaf = open_call(&url, &call(1, "bulk", json!({"bytes": 30_000_000})));
    let mut idle = open_call(&url, &ping);
    let mut second = open_call(&url, &ping);
    second.response().unwrap();
    second.write("POST /mcp HT");

    assert_refused(&mut silent, 408, "header_timeout");
    assert_refused(&mut second, 408, "header_timeout");
    assert_refused(&mut upload, 408, "stall_timeout");
    assert!(idle.response().is_some() && idle.response().is_none());
    assert_eq!(text(&slow.response().unwrap().reply()), "slow");
    eventually("the deaf client is dropped", || !deaf.write(" "));
}

#[test]
fn headers_past_their_limit_are_refused() {
    let (_server, url) = lab_http(&[("LAB_HEADER_SIZE", "2000")]);
    for (size, status) in [(1500, 200), (2000, 431)] {
        let mut socket = Socket::open(&url);
        socket.head("GET /health", &[("cookie", &"x".repeat(size))]);
        assert_eq!(socket.response().unwrap().status, status);
    }
}

#[test]
fn at_the_cap_a_silent_connection_gives_way_and_a_served_one_does_not() {
    let (_server, url) = lab_http(&[("LAB_CONNECTIONS", "4"), ("LAB_KEEP_ALIVE_MS", "10")]);
    let mut silent: Vec<_> = (0..4).map(|_| Socket::open(&url)).collect();
    let stream = |_| {
        let mut socket = open_call(&url, &call(1, "read", json!({})));
        assert_eq!(socket.response_head().unwrap().status, 200);
        socket
    };
    let mut served: Vec<_> = (0..4).map(stream).collect();
    assert_refused(&mut silent[0], 503, "limit of 4 (connections)");
    assert_refused(&mut Socket::open(&url), 503, "limit of 4 (connections)");
    assert!(served.iter_mut().all(|socket| socket.chunk().is_some()));
}

#[test]
fn unread_replies_have_a_budget_that_a_stalled_reader_loses() {
    let (_server, url) = lab_http(&[("LAB_UNREAD", "40000000"), ("LAB_STALL_MS", "3600000")]);
    let large = call(1, "bulk", json!({"bytes": 30_000_000}));
    let mut deaf = open_call(&url, &large);
    deaf.0.get_ref().peek(&mut [0]).unwrap();
    assert_served(&url);
    eventually("the stalled reader gives way", || {
        let body = post(&url, &[], &large).body;
        assert!(
            body.len() > 30_000_000 || body.contains("limit of 40000000 bytes (unread_replies)")
        );
        body.len() > 30_000_000
    });
    assert!(
        deaf.response().is_none(),
        "a reply that was cut must not look whole"
    );
}

#[test]
fn a_call_that_waits_too_long_gets_503_and_health_says_so() {
    let (server, url) = lab_http(&[("LAB_CALLS", "1"), ("LAB_QUEUE_MS", "20")]);
    let health = || get(&url.replace("/mcp", "/health")).unwrap().status;
    let held = open_call(&url, &call(1, "read", json!({"label": "held"})));
    server.logged("held started");
    let response = post(&url, &[], &call(7, "echo", json!({})));
    assert_eq!(
        (response.status, response.header("retry-after"), health()),
        (503, "1", 503)
    );
    assert_eq!(response.reply()["id"], 7);
    assert_has(&response.body, "calls_in_flight");
    drop(held);
    eventually("there is room again", || health() == 200);
}

/// Opens a session that can be asked, and gives its id.
fn session(url: &str) -> String {
    let mut request = initialize("2025-11-25");
    request["params"]["capabilities"] = json!({"elicitation": {}});
    post(url, &[], &request).header("mcp-session-id").to_owned()
}

/// A call that is waiting for its confirmation.
fn unanswered(url: &str, session: &str, id: u32) -> Socket {
    let mut socket = Socket::open(url);
    let erase = call(id, "erase", json!({"what": id}));
    socket.send(
        "POST /mcp",
        &[("mcp-session-id", session)],
        erase.to_string(),
    );
    socket.response_head().unwrap();
    await_notice(&mut socket, "elicitation/create");
    socket
}

#[test]
fn unanswered_questions_leave_half_of_the_slots() {
    let (_server, url) = lab_http(&[("LAB_EVERYTHING", "1"), ("LAB_CALLS", "4")]);
    let session = session(&url);
    let mut asked: Vec<_> = (0..6).map(|id| unanswered(&url, &session, id)).collect();
    await_notice(&mut asked[0], "notifications/cancelled");
    await_notice(&mut asked[3], "limit of 2 (half of calls_in_flight)");
    let greeted = post(&url, &[], &call(1, "greet", json!({"name": "Li"})));
    assert_eq!(text(&greeted.reply()), "Hello, Li!");
}

#[test]
fn a_session_cannot_use_an_id_twice_at_once() {
    let (_server, url) = lab_http(crate::EVERYTHING);
    let sessions = [session(&url), session(&url)];
    let _asked = unanswered(&url, &sessions[0], 1);
    let greet = call(1, "greet", json!({"name": "Li"}));
    let status = |id: String| post(&url, &[("mcp-session-id", &id)], &greet).status;
    assert_eq!(sessions.map(status), [400, 200]);
}

#[test]
fn subscribers_leave_a_quarter_of_the_connections() {
    let (_server, url) = lab_http(&[("LAB_EVERYTHING", "1"), ("LAB_CONNECTIONS", "4")]);
    let uri = "test://watched-resource";
    let _streams = [uri; 3].map(|uri| subscribe(&url, uri));
    let mut last = open_call(&url, &subscription(uri));
    assert_has(&last.response().unwrap().body, "limit of 3 (subscriptions)");
}

#[test]
fn a_batch_holds_only_the_slots_of_its_running_calls() {
    let (server, url) = lab_http(&[("LAB_CALLS", "3"), ("LAB_QUEUE_MS", "20")]);
    let read = |id, ms: Option<u32>| call(id, "read", json!({"label": format!("r{id}"), "ms": ms}));
    let mut held = Socket::open(&url);
    let batch = json!([read(1, Some(1)), read(2, Some(1)), read(3, None)]);
    held.send("POST /mcp", &[], batch.to_string());
    server.logged("r3 started");
    eventually("two slots are free again", || {
        let batch = json!([read(4, Some(50)), read(5, Some(50)), read(6, Some(50))]);
        let replies = post_bytes(&url, &[], batch.to_string().as_bytes()).unwrap();
        let refusals = replies.body.matches("(calls_in_flight)").count();
        assert_ne!(refusals, 0, "{}", replies.body);
        refusals == 1 && replies.status == 200
    });
}

#[cfg(unix)]
#[test]
fn silent_connections_do_not_delay_the_exit() {
    let hour = "3600000";
    let (mut server, url) = lab_http(&[
        ("LAB_GRACE_MS", hour),
        ("LAB_HEADER_MS", hour),
        ("LAB_STALL_MS", hour),
    ]);
    let mut halfway = Socket::open(&url);
    halfway.write("POST /mcp HT");
    let _others = (Socket::open(&url), stalled_upload(&url, 1));
    assert_served(&url);
    server.signal("TERM");
    assert!(server.wait().success());
}
