//! Hostile and broken clients on stdio.

use std::io::Write;

use serde_json::{Value, json};
use toolc_testkit::stdio::Client;
use toolc_testkit::{assert_has, call, cancel, text};

use crate::{await_event, lab};

pub fn assert_alive(client: &mut Client) {
    assert_eq!(
        text(&client.call("echo", json!({"text": "alive"}))),
        "alive"
    );
}

#[test]
fn a_first_line_of_any_size_around_the_first_buffer_is_read_whole() {
    let empty = line("echo", r#"{"text":""}"#).len();
    for size in [4095, 4096, 4097, 8192] {
        let mut client = lab(&[]);
        let sent = "x".repeat(size - empty);
        client.write(line("echo", &json!({"text": sent}).to_string()).as_bytes());
        assert_eq!(text(&client.receive()), sent);
        assert_alive(&mut client);
    }
}

#[test]
fn a_reused_id_is_refused_and_the_first_call_goes_on() {
    let mut client = lab(&[]);
    client.send(&call("a", "read", json!({"label": "first"})));
    client.write(br#"{"jsonrpc":"2.0","id":"\u0061","method":"ping"}"#);
    client.write(b"\n");
    assert_eq!(client.receive()["error"]["code"], -32600);
    assert_eq!(
        text(&client.call("events", json!({}))),
        r#"{"result":["first: started"]}"#
    );
}

/// With the id last, as the TypeScript client writes it.
pub fn line(tool: &str, arguments: &str) -> String {
    format!(
        "{{\"method\":\"tools/call\",\"params\":{{\"name\":\"{tool}\",\"arguments\":{arguments}}},\"jsonrpc\":\"2.0\",\"id\":7}}\n"
    )
}

#[test]
fn a_client_that_stops_reading_meets_backpressure_and_can_cancel() {
    const CALLS: usize = 20_000;
    let mut client = lab(&[]);
    client.send(&call("held", "write", json!({"label": "held"})));
    await_event(&mut client, "held: started");
    let mut input = client.input.take().unwrap();
    let flood = std::thread::spawn(move || {
        for id in 0..CALLS {
            let message = if id == 1000 {
                cancel("held")
            } else {
                call(id, "echo", json!({"text": "x", "repeat": 10_000}))
            };
            input.write_all(format!("{message}\n").as_bytes()).unwrap();
        }
        input
    });
    client.process.logged("held finished");
    assert!(!flood.is_finished());
    for _ in 1..CALLS {
        assert!(client.line().unwrap().len() > 10_000);
    }
    assert!(
        !cfg!(target_os = "linux") || client.process.memory("VmHWM") < 48 << 20,
        "200 MB of replies must not pile up"
    );
    client.input = Some(flood.join().unwrap());
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn a_flood_of_calls_that_never_end_cannot_hide_a_cancel() {
    let mut client = lab(&[("LAB_CALLS", "2")]);
    let mut input = client.input.take().unwrap();
    let flood = std::thread::spawn(move || {
        let calls = (0..4200).map(|id| call(id, "write", json!({"label": format!("call {id}")})));
        for message in calls.chain([cancel(0)]) {
            input.write_all(format!("{message}\n").as_bytes()).unwrap();
        }
        input
    });
    assert_has(
        client.receive()["error"]["message"].as_str().unwrap(),
        "busy",
    );
    client.process.logged("call 0 finished");
    drop(flood.join());
}

#[test]
fn calls_past_the_limit_wait_their_turn() {
    let mut client = lab(&[("LAB_CALLS", "1")]);
    for (id, ms) in [("a", 3_600_000), ("b", 0), ("c", 0)] {
        client.send(&call(id, "read", json!({"label": id, "ms": ms})));
    }
    assert_eq!(
        client.ask(&call("b", "read", json!({})))["error"]["code"],
        -32600,
        "a waiting id is in use"
    );
    client.send(&cancel("b"));
    client.send(&cancel("a"));
    assert_eq!(text(&client.receive()), "c");
    assert_eq!(
        text(&client.call("events", json!({}))),
        r#"{"result":["a: started","a: dropped","c: started","c: finished"]}"#
    );
}

#[test]
fn prints_and_children_cannot_touch_the_stream() {
    let mut client = lab(&[]);
    assert_eq!(text(&client.call("noisy", json!({}))), "quiet");
    assert_has(
        &client.process.logged("noise from a child"),
        "noise from println",
    );
    assert_alive(&mut client);
}

#[test]
fn the_end_of_input_waits_for_a_write_that_a_hook_stopped_awaiting() {
    let mut client = lab(&[("LAB_POLICIES", "1")]);
    assert_eq!(
        text(&client.call("write", json!({"label": "left behind"}))),
        "It goes on."
    );
    client.finish();
    client.process.logged("left behind finished");
}

#[test]
fn a_call_that_outlasts_the_grace_period_still_gets_a_reply() {
    let mut client = lab(&[("LAB_GRACE_MS", "50")]);
    client.send(&call(1, "block", json!({})));
    assert_has(
        client.finish()[0]["error"]["message"].as_str().unwrap(),
        "outcome is unknown",
    );
}

#[test]
fn a_ping_that_waited_for_the_output_needs_no_call_slot() {
    let mut client = lab(&[("LAB_CALLS", "1")]);
    let big = call(1, "echo", json!({"text": "x", "repeat": 2_000_000}));
    let ping = toolc_testkit::request(3, "ping", json!({}));
    client.write(format!("{big}\n{}\n{ping}\n", call(2, "read", json!({}))).as_bytes());
    assert_eq!(
        [client.receive()["id"].take(), client.receive()["id"].take()],
        [1, 3]
    );
}

/// Sends the calls and ends the input, with nothing read yet.
pub fn piped(settings: &[(&str, &str)], calls: usize, tool: &str, arguments: &Value) -> Client {
    let mut client = lab(settings);
    let lines: String = (0..calls)
        .map(|id| format!("{}\n", call(id, tool, arguments.clone())))
        .collect();
    client.write(lines.as_bytes());
    client
}

#[test]
fn a_reader_that_pauses_past_the_grace_period_gets_every_reply() {
    let mut client = piped(
        &[("LAB_GRACE_MS", "20")],
        400,
        "echo",
        &json!({"text": "x", "repeat": 10_000}),
    );
    client.input = None;
    std::thread::sleep(std::time::Duration::from_millis(600));
    assert!(
        client
            .finish()
            .iter()
            .map(|reply| text(reply).len())
            .eq([10_000; 400])
    );
}

#[test]
fn unread_replies_stay_within_their_budget() {
    let mut client = piped(
        &[("LAB_UNREAD", "3500000")],
        20,
        "bulk",
        &json!({"bytes": 1_000_000}),
    );
    std::thread::sleep(std::time::Duration::from_millis(500));
    let replies = client.finish();
    let dropped: Vec<_> = replies
        .iter()
        .filter_map(|reply| reply["error"]["message"].as_str())
        .collect();
    assert_eq!(replies.len(), 20);
    assert!((1..=17).contains(&dropped.len()), "{}", dropped.len());
    assert_has(dropped[0], "limit of 3500000 bytes (unread_replies)");
}

#[test]
fn the_end_of_input_does_not_wait_for_a_cancelled_read() {
    for policies in ["no", "1"] {
        let mut client = lab(&[("LAB_POLICIES", policies), ("LAB_GRACE_MS", "3600000")]);
        client.send(&call(1, "stuck", json!({"label": "s"})));
        client.process.logged("s started");
        client.send(&cancel(1));
        assert_eq!(client.finish(), [] as [Value; 0]);
    }
}

#[test]
fn a_session_that_unsubscribes_from_its_last_resource_hears_no_more() {
    use toolc_testkit::{initialize, request};

    let mut client = crate::lab(crate::EVERYTHING);
    client.ask(&initialize("2025-11-25"));
    let [first, second] = [1, 2].map(|id| json!({"uri": format!("test://template/{id}/data")}));
    client.ask(&request(1, "resources/subscribe", first.clone()));
    client.ask(&request(1, "resources/unsubscribe", first.clone()));
    assert_eq!(text(&client.call("touch", first)), "Said.");
    assert_eq!(
        client.ask(&request(1, "resources/subscribe", second.clone()))["id"],
        1
    );
    let both = [client.call("touch", second.clone()), client.receive()];
    assert!(
        both.iter().any(|message| message["params"] == second),
        "{both:?}"
    );
}
