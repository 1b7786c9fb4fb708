//! Replies that come before a request is whole, and clients that are slow or leave.

use std::io::Read;
use std::net::Shutdown;
use std::time::Duration;

use serde_json::json;
use toolc::{HttpOptions, Limits};
use toolc_lab::lab::{self, Lab};
use toolc_testkit::socket::Socket;
use toolc_testkit::{assert_has, call};

use super::{await_event, mount, open_call};
use crate::lab_http;

const TOKEN: (&str, &str) = ("authorization", "Bearer sesame");

#[test]
fn after_a_refusal_a_connection_is_usable_or_declared_closed() {
    let (_server, url) = lab_http(&[("TOOLC_TOKEN", "sesame")]);
    let body = call(1, "echo", json!({"text": "again"})).to_string();
    let length = body.len().to_string();
    // Python's http.client writes the head and the body apart.
    for pause in [0, 0, 0, 1, 20].map(Duration::from_millis) {
        let mut socket = Socket::open(&url);
        socket.head("POST /mcp", &[("content-length", &length)]);
        std::thread::sleep(pause);
        socket.write(&body);
        let refusal = socket.response().unwrap();
        assert_eq!(refusal.status, 401);
        if refusal.header("connection") != "close" {
            socket.send("POST /mcp", &[TOKEN], &body);
            assert_has(&socket.response().unwrap().body, "again");
        }
    }
}

#[test]
fn a_client_can_send_all_of_a_large_body_and_then_read_its_refusal() {
    let (_server, own) = lab_http(&[("TOOLC_TOKEN", "sesame"), ("LAB_SIZE", "1000")]);
    let small = lab::server(&Lab::default()).limits(Limits::new().message_size(1000));
    let (_runtime, mounted) = mount(&small, HttpOptions::new().token("sesame"));
    for (url, line) in [(own, "POST /mcp"), (mounted, "POST /api/tools")] {
        for (headers, status) in [(&[][..], 401), (&[TOKEN], 413)] {
            let mut socket = Socket::open(&url);
            assert!(
                socket.send(line, headers, vec![b' '; 12 << 20]),
                "{url} {status}"
            );
            assert_eq!(socket.response().unwrap().status, status);
        }
    }
}

#[test]
fn a_steady_reader_is_not_taken_for_a_stalled_one() {
    let (_server, url) = lab_http(&[("LAB_STALL_MS", "2000")]);
    let mut socket = open_call(
        &url,
        &call(1, "echo", json!({"text": "x", "repeat": 8_000_000})),
    );
    let length = socket
        .response_head()
        .unwrap()
        .header("content-length")
        .parse()
        .unwrap();
    let mut body = vec![0; length];
    let (start, rest) = body.split_at_mut(1_200_000);
    for piece in start.chunks_mut(30_000) {
        socket.0.read_exact(piece).unwrap();
        std::thread::sleep(Duration::from_millis(100));
    }
    socket.0.read_exact(rest).unwrap();
}

#[test]
fn closing_the_sending_half_is_a_cancel() {
    let (_server, url) = lab_http(&[]);
    let mut socket = open_call(&url, &call(1, "block", json!({"label": "half"})));
    await_event(&url, "half: started");
    socket.0.get_ref().shutdown(Shutdown::Write).unwrap();
    await_event(&url, "half: finished, though cancelled");
    assert!(socket.response().is_none());
}
