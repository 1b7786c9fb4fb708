//! Well-behaved callers among every kind of bad one, under a cap on memory and descriptors.

use std::collections::VecDeque;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use toolc_testkit::http::{listen, post};
use toolc_testkit::socket::Socket;
use toolc_testkit::{call, text};

use super::limits::{chunked_call, stalled_upload};
use super::open_call;

const CALLERS: usize = 6;
const CALLS: usize = 150;
/// Well past the server's 256 descriptors.
const BAD_CONNECTIONS: usize = 600;

fn misbehave(url: &str, turn: usize) -> Socket {
    match turn % 10 {
        0 => open_call(url, &call(1, "bulk", json!({"bytes": 8_000_000}))),
        1 => stalled_upload(url, 500_000),
        2 | 3 => stalled_upload(url, 1),
        4..=6 => {
            let mut socket = Socket::open(url);
            socket.write(format!(
                "POST /mcp HTTP/1.1\r\ncookie: {}",
                "x".repeat(20_000)
            ));
            socket
        }
        _ => Socket::open(url),
    }
}

#[test]
fn every_well_behaved_call_is_answered_once() {
    let capped = "ulimit -n 256; ulimit -d 1000000; exec \"$0\" serve --http 127.0.0.1:0";
    let mut command = Command::new("sh");
    command
        .args(["-c", capped, env!("CARGO_BIN_EXE_toolc-lab")])
        .env_remove("TOOLC_TOKEN");
    let (server, url) = listen(
        command
            .env("LAB_UNREAD", "50000000")
            .env("TOKIO_WORKER_THREADS", "2"),
    );
    let url = &url;
    let is_crowded = &AtomicBool::new(false);
    let _bad = std::thread::scope(|scope| {
        for caller in 0..CALLERS {
            scope.spawn(move || {
                let mut socket = Socket::open(url);
                for number in 0..CALLS {
                    let label = format!("{caller}-{number}");
                    let message = call(number, "write", json!({"label": label, "ms": 15}));
                    assert!(socket.send("POST /mcp", &[], message.to_string()));
                    let replies = socket.response().expect("an answer").messages();
                    assert_eq!((replies.len(), text(&replies[0])), (1, &*label));
                }
            });
        }
        scope.spawn(move || {
            while !is_crowded.load(Ordering::Relaxed) {
                assert!(chunked_call(url, 1_000_000, Duration::from_millis(2)));
            }
        });
        let mut bad = VecDeque::new();
        for turn in 0..BAD_CONNECTIONS {
            bad.push_back(misbehave(url, turn));
            // The test has a limit on descriptors too.
            if bad.len() > 300 {
                bad.pop_front();
            }
            std::thread::sleep(Duration::from_millis(4));
        }
        is_crowded.store(true, Ordering::Relaxed);
        bad
    });
    let events = post(url, &[], &call(1, "events", json!({}))).reply();
    assert_eq!(text(&events).matches("started").count(), CALLERS * CALLS);
    server.logged("limit of 192 (connections)");
    assert!(
        server.memory("VmHWM") < 400 << 20,
        "{} bytes",
        server.memory("VmHWM")
    );
}
