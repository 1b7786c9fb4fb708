//! What is particular to HTTP.

mod released;

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};
use toolc::HttpOptions;
use toolc_lab::lab::{self, Caller, Lab};
use toolc_testkit::http::{get, post, post_bytes};
use toolc_testkit::project::printed;
use toolc_testkit::{assert_has, call, eventually, initialize, modern, request, text};

use crate::{lab_command, lab_http};

fn await_event(url: &str, event: &str) {
    eventually(event, || {
        post(url, &[], &call(1, "events", json!({})))
            .body
            .contains(event)
    });
}

#[test]
fn host_origin_and_token_are_checked() {
    let flags = [
        "serve",
        "--http=127.0.0.1:0",
        "--allow-host",
        "tools.example",
        "--allow-origin",
        "https://app.example:443",
    ];
    let (_server, url) =
        toolc_testkit::http::listen(lab_command(&[("TOOLC_TOKEN", "sesame")]).args(flags));
    let token = ("authorization", "Bearer sesame");
    for (headers, status) in [
        (&[][..], 401),
        (&[("authorization", "Bearer sesam")], 401),
        (&[("authorization", "Basic sesame")], 401),
        (&[token], 200),
        (&[token, ("host", "evil.example")], 403),
        (&[token, ("host", "tools.example")], 200),
        (&[token, ("origin", "https://evil.example")], 403),
        (&[token, ("origin", "https://app.example")], 200),
    ] {
        assert_eq!(
            post(&url, headers, &initialize("2025-11-25")).status,
            status,
            "{headers:?}"
        );
    }
    assert_eq!(
        post_bytes(&url, &[token, ("host", "evil.example")], b"{")
            .unwrap()
            .status,
        403
    );
    assert_eq!(get(&url.replace("/mcp", "/health")).unwrap().body, "ok\n");
}

#[test]
fn an_unguarded_public_address_is_refused_before_it_is_bound() {
    let (succeeded, output) = printed(
        &lab_command(&[])
            .args(["serve", "--http", "0.0.0.0:0"])
            .output()
            .unwrap(),
    );
    assert!(!succeeded);
    assert_has(&output, "set TOOLC_TOKEN, or pass --behind-proxy");
    let empty = lab_command(&[("TOOLC_TOKEN", "")])
        .args(["serve", "--http", "127.0.0.1:0"])
        .output()
        .unwrap();
    assert_has(&printed(&empty).1, "TOOLC_TOKEN is set, but empty");
}

#[test]
fn bad_bodies_get_json_rpc_errors() {
    let (_server, url) = lab_http(&[("LAB_SIZE", "1000")]);
    for (body, status, code) in [
        ("{".to_owned(), 400, -32700),
        ("[".repeat(200), 400, -32600),
        ("5".to_owned(), 400, -32600),
        (" ".repeat(1001), 413, -32600),
    ] {
        let response = post_bytes(&url, &[], body.as_bytes()).unwrap();
        assert_eq!(
            (response.status, &response.reply()["error"]["code"]),
            (status, &json!(code))
        );
    }
}

#[test]
fn definitions_keep_their_key_order_and_numbers_their_digits() {
    let (_server, url) = lab_http(&[]);
    assert_has(
        &post(&url, &[], &modern(request(1, "tools/list", json!({})))).body,
        r#""properties":{"b":{"type":"integer","minimum":0},"a":"#,
    );
    let body = call(1, "add", json!({"a": 0, "b": "B"}))
        .to_string()
        .replace("\"B\"", "9007199254740993.0");
    assert_eq!(
        text(&post_bytes(&url, &[], body.as_bytes()).unwrap().reply()),
        "9007199254740993"
    );
}

#[test]
fn a_call_means_the_same_however_its_envelope_is_written() {
    let (_server, url) = lab_http(&[]);
    let many = format!("[{}0]", "0,".repeat(30_000));
    for (params, part) in [
        (
            r#"{ "arguments" : { "text" : "hi" } , "name" : "echo" }"#.to_owned(),
            r#""text":"hi""#,
        ),
        (
            r#"{"name":"\u0065cho","\u0061rguments":{"text":"hi"}}"#.to_owned(),
            r#""text":"hi""#,
        ),
        (
            r#"{"name":"echo","arguments":null}"#.to_owned(),
            r#""isError":false"#,
        ),
        (
            format!(r#"{{"name":"absorb","arguments":{{"numbers":{many}}}}}"#),
            "30001 numbers",
        ),
        (
            format!(r#"{{"name":"echo","_meta":{{"k":{many}}}}}"#),
            "limit of 20000 values",
        ),
    ] {
        let body = format!(
            "\u{feff}{{\"params\":{params},\"method\":\"tools/call\",\"jsonrpc\":\"2.0\",\"id\":\"é\"}}"
        );
        let response = post_bytes(&url, &[], body.as_bytes()).unwrap();
        assert_has(&response.body, part);
        assert_eq!(response.reply()["id"], "é");
    }
}

#[test]
fn progress_is_streamed_in_both_eras() {
    let (_server, url) = lab_http(&[]);
    let counting = request(
        1,
        "tools/call",
        json!({"name": "count", "arguments": {"to": 2}, "_meta": {"progressToken": 5}}),
    );
    for request in [counting.clone(), modern(counting)] {
        let progress: Vec<_> = post(&url, &[], &request)
            .messages()
            .iter()
            .map(|message| message["params"]["progress"].clone())
            .collect();
        assert_eq!(progress, [json!(1.0), json!(2.0), Value::Null]);
    }
}

fn open_call(url: &str, message: &Value) -> TcpStream {
    let mut stream =
        TcpStream::connect(url.trim_start_matches("http://").trim_end_matches("/mcp")).unwrap();
    let mut headers =
        "Host: localhost\r\nAccept: application/json, text/event-stream\r\nContent-Type: application/json"
            .to_owned();
    if message["params"].get("_meta").is_some() {
        headers += &format!(
            "\r\nMcp-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: {}",
            message["params"]["name"].as_str().unwrap()
        );
    }
    write!(
        stream,
        "POST /mcp HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{message}",
        message.to_string().len()
    )
    .unwrap();
    stream
}

#[test]
fn hanging_up_cancels_in_both_eras() {
    for era in [std::convert::identity, modern] {
        let (_server, url) = lab_http(&[]);
        for (tool, end) in [("read", "dropped"), ("write", "finished, though cancelled")] {
            let stream = open_call(&url, &era(call(1, tool, json!({"label": tool}))));
            await_event(&url, &format!("{tool}: started"));
            drop(stream);
            await_event(&url, &format!("{tool}: {end}"));
        }
    }
}

#[test]
fn calls_past_the_limit_wait_their_turn() {
    let (_server, url) = lab_http(&[("LAB_CALLS", "1")]);
    std::thread::scope(|scope| {
        for label in ["a", "b", "c"] {
            let url = &url;
            scope.spawn(move || {
                post(
                    url,
                    &[],
                    &call(1, "write", json!({"label": label, "ms": 30})),
                )
            });
        }
    });
    let events =
        post(&url, &[], &call(1, "events", json!({}))).reply()["result"]["structuredContent"]["result"]
            .clone();
    let steps: Vec<_> = events
        .as_array()
        .unwrap()
        .iter()
        .map(|event| &event.as_str().unwrap()[3..])
        .collect();
    assert_eq!(steps, ["started", "finished"].repeat(3));
}

#[cfg(unix)]
#[test]
fn a_signal_finishes_the_writes_in_flight() {
    let (mut server, url) = lab_http(&[]);
    std::thread::scope(|scope| {
        let write = scope.spawn(|| {
            post(
                &url,
                &[],
                &call(1, "write", json!({"label": "w", "ms": 700})),
            )
        });
        await_event(&url, "w: started");
        server.signal("TERM");
        assert_eq!(text(&write.join().unwrap().reply()), "w");
    });
    assert!(server.wait().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_message_takes_bounded_memory() {
    let size = std::env::var("TOOLC_MESSAGE_SIZE").map_or(2_000_000, |size| size.parse().unwrap());
    for (tool, arguments, part) in crate::faults::costly_arguments(size) {
        let (server, url) = lab_http(&[]);
        post(&url, &[], &call(1, "absorb", json!({"numbers": ["x"]})));
        let before = server.memory("VmHWM");
        let body = call(1, tool, json!("ARGUMENTS"))
            .to_string()
            .replace("\"ARGUMENTS\"", &arguments);
        assert_has(&post_bytes(&url, &[], body.as_bytes()).unwrap().body, part);
        let factor = (server.memory("VmHWM") - before) as f64 / size as f64;
        println!("http, {}: {factor:.1}", &arguments[..20]);
        assert!(
            factor <= 12.0,
            "{factor} times the size for {}",
            &arguments[..20]
        );
    }
}

/// Serves the endpoint at `/api/tools` of an axum router, whose middleware names the caller.
fn mount(server: &toolc::Server) -> (tokio::runtime::Runtime, String) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let url = format!("http://{}/api/tools", listener.local_addr().unwrap());
    let router = axum::Router::new()
        .route_service("/api/tools", server.http_service(HttpOptions::new()))
        .layer(axum::Extension(Caller("li")));
    runtime.spawn(axum::serve(listener, router).into_future());
    (runtime, url)
}

#[test]
fn middleware_of_a_mounting_router_reaches_handlers_and_filters() {
    let (_runtime, url) = mount(&lab::with_policies(&Lab::default()));
    assert_has(
        text(&post(&url, &[], &call(1, "whoami", json!({}))).reply()),
        "li ",
    );
    assert_eq!(
        text(&post(&url, &[], &call(1, "secret", json!({}))).reply()),
        "the secret"
    );
    assert_has(
        &post(&url, &[], &request(1, "tools/list", json!({}))).body,
        "\"secret\"",
    );
}

#[test]
fn the_context_has_the_parts_of_the_request() {
    let server = lab::server(&Lab::default()).hook(|call: toolc::Call| async move {
        let parts = call.context().get::<axum::http::request::Parts>().unwrap();
        let caller = parts.extensions.get::<Caller>().unwrap().0;
        let tenant = &parts.headers["x-tenant"];
        toolc::Outcome::refused(format!(
            "{} {} {tenant:?} {caller}",
            parts.method, parts.uri
        ))
    });
    let (_runtime, url) = mount(&server);
    let response = post(
        &format!("{url}?a=1"),
        &[("x-tenant", "acme")],
        &call(1, "echo", json!({})),
    );
    assert_eq!(text(&response.reply()), r#"POST /api/tools?a=1 "acme" li"#);
}

#[test]
fn stalled_uploads_of_unknown_length_hold_up_no_one() {
    let (_server, url) = lab_http(&[]);
    let stall = |_| {
        let mut stream =
            TcpStream::connect(url.trim_start_matches("http://").trim_end_matches("/mcp")).unwrap();
        stream
            .write_all(
                b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n",
            )
            .unwrap();
        stream
    };
    let stalled: Vec<_> = (0..8).map(stall).collect();
    assert_eq!(post(&url, &[], &call(1, "echo", json!({}))).status, 200);
    for stream in stalled {
        stream.set_nonblocking(true).unwrap();
        assert!(
            stream.peek(&mut [0]).is_err(),
            "the call had to wait until an upload timed out"
        );
    }
}
