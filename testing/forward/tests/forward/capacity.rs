//! Bursts of forwarded calls, within the process's descriptors and memory.

use std::process::Command;
use std::time::Duration;

use toolc::json;
use toolc_testkit::http::{listen, post};
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{call, text};

use crate::{JSON, process};

#[test]
fn calls_wait_for_a_socket_when_descriptors_are_short() {
    let api = Upstream::start(|_, stream| {
        std::thread::sleep(Duration::from_millis(200));
        respond(stream, JSON, "42");
    });
    let mut command = Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -n 256; exec "$0" serve --http 127.0.0.1:0"#,
        env!("CARGO_BIN_EXE_toolc-forward"),
    ]);
    command
        .env_clear()
        .envs([("API_URL", &*api.url), ("API_KEY", "k")]);
    let (_server, url) = listen(&mut command);
    std::thread::scope(|scope| {
        for _ in 0..190 {
            scope.spawn(|| {
                let response = post(&url, &[], &call(1, "get", json!({"name": "a"})));
                assert_eq!(text(&response.reply()), "42");
            });
        }
    });
}

#[test]
fn large_replies_share_a_budget() {
    const SIZE: usize = 4 << 20;
    const CALLS: usize = 60;
    let body = json!([{"id": 1, "padding": "x".repeat(SIZE)}]).to_string();
    let api = Upstream::start(move |_, stream| {
        // Each stops short of its end for a while, so that all would be in memory at once.
        let head = format!(
            "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n",
            body.len() + 1
        );
        for piece in [&head, &body, " "] {
            let _ = std::io::Write::write_all(stream, piece.as_bytes());
            std::thread::sleep(Duration::from_millis(100));
        }
    });
    let mut server = process(&[
        ("SERVER", "written"),
        ("TOOLC_UPSTREAM", &api.url),
        ("MALLOC_MMAP_THRESHOLD_", "131072"),
    ]);
    for id in 0..CALLS {
        server.send(&call(id, "list_things", json!({})));
    }
    for _ in 0..CALLS {
        assert_eq!(text(&server.receive()), r#"{"result":[{"id":1}]}"#);
    }
    let [peak, after] = ["VmHWM", "VmRSS"].map(|field| server.process.memory(field) >> 20);
    assert!(
        peak < 140 && after < 70,
        "{peak} MiB at the peak, and {after} MiB after"
    );
}
