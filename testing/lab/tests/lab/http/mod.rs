//! What is particular to HTTP.

mod early;
mod limits;
#[cfg(target_os = "linux")]
mod load;
mod released;

use serde_json::{Value, json};
use toolc::HttpOptions;
use toolc_lab::lab::{self, Caller, Lab};
use toolc_testkit::http::{get, mirrored, post, post_bytes};
use toolc_testkit::project::printed;
use toolc_testkit::socket::Socket;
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
            r#""isError":false"#,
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
    for (tool, arguments, part) in crate::memory::costly_arguments(size) {
        let (server, url) = lab_http(&[("LAB_SIZE", &(size + 200).to_string())]);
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
fn mount(server: &toolc::Server, options: HttpOptions) -> (tokio::runtime::Runtime, String) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let url = format!("http://{}/api/tools", listener.local_addr().unwrap());
    let router = axum::Router::new()
        .route_service("/api/tools", server.http_service(options))
        .layer(axum::Extension(Caller("li")));
    runtime.spawn(axum::serve(listener, router).into_future());
    (runtime, url)
}

#[test]
fn middleware_of_a_mounting_router_reaches_handlers_and_filters() {
    let (_runtime, url) = mount(&lab::with_policies(&Lab::default()), HttpOptions::new());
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
    let (_runtime, url) = mount(&server, HttpOptions::new());
    let response = post(
        &format!("{url}?a=1"),
        &[("x-tenant", "acme")],
        &call(1, "echo", json!({})),
    );
    assert_eq!(text(&response.reply()), r#"POST /api/tools?a=1 "acme" li"#);
}

fn open_call(url: &str, message: &Value) -> Socket {
    let mut socket = Socket::open(url);
    socket.send(
        "POST /mcp",
        &mirrored(message, "2025-11-25"),
        message.to_string(),
    );
    socket
}

#[test]
fn only_pages_at_allowed_origins_may_read_responses() {
    let mut command = lab_command(&[("TOOLC_TOKEN", "sesame")]);
    command.args([
        "serve",
        "--http=127.0.0.1:0",
        "--allow-origin=https://app.example",
        "--allow-origin=http://dev.example:*",
    ]);
    let (_server, url) = toolc_testkit::http::listen(&mut command);
    for (origin, is_allowed) in [
        ("https://app.example", true),
        ("HTTPS://APP.example:443", true),
        ("http://dev.example:5173", true),
        ("https://localhost", true),
        ("https://app.example:8443", false),
        ("http://app.example", false),
        ("https://app.example.evil.example", false),
        ("https://app.example@evil.example", false),
        ("https://app.example:99999", false),
    ] {
        let shared = if is_allowed { origin } else { "" };
        let mut socket = Socket::open(&url);
        let asking = [
            ("origin", origin),
            ("access-control-request-method", "POST"),
            ("access-control-request-headers", "mcp-param-zone"),
        ];
        socket.head("OPTIONS /mcp", &asking);
        let preflight = socket.response().unwrap();
        assert_eq!(
            preflight.status,
            if is_allowed { 204 } else { 403 },
            "{origin}"
        );
        assert_eq!(preflight.header("access-control-allow-origin"), shared);
        assert_eq!(
            preflight.header("access-control-allow-headers") == "mcp-param-zone",
            is_allowed
        );
        for token in ["Bearer sesame", "Bearer wrong"] {
            let response = post(
                &url,
                &[("origin", origin), ("authorization", token)],
                &initialize("2025-11-25"),
            );
            assert_eq!(response.header("access-control-allow-origin"), shared);
        }
    }
}

#[test]
fn a_value_that_is_no_origin_is_an_error() {
    for value in [
        "app.example",
        "https://app.example/page",
        "*",
        "https://*.example",
        "https://app.example:1:*",
    ] {
        let flags = ["serve", "--http", "127.0.0.1:0", "--allow-origin", value];
        assert_has(
            &printed(&lab_command(&[]).args(flags).output().unwrap()).1,
            "is no origin",
        );
    }
}

#[test]
fn a_slow_call_becomes_a_stream_unless_the_client_takes_only_json() {
    let (_server, url) = lab_http(&[("LAB_KEEP_ALIVE_MS", "10")]);
    let mut endless = open_call(&url, &call(1, "read", json!({})));
    let head = endless.response_head().unwrap();
    assert_eq!(
        head.header("content-type"),
        "text/event-stream; charset=utf-8"
    );
    assert_eq!(head.header("x-accel-buffering"), "no");
    for _ in 0..3 {
        assert_eq!(endless.chunk().unwrap(), b":\n\n");
    }
    let label = "é".repeat(100_000);
    let slow = call(1, "read", json!({"label": label, "ms": 60}));
    for (accept, message, media_type) in [
        ("*/*", &slow, "text/event-stream"),
        ("application/json", &slow, "application/json"),
        ("*/*, text/event-stream;q=0", &slow, "application/json"),
        (
            "text/event-stream",
            &call(1, "echo", json!({"text": label})),
            "text/event-stream",
        ),
    ] {
        let mut socket = Socket::open(&url);
        socket.send("POST /mcp", &[("accept", accept)], message.to_string());
        let response = socket.response().unwrap();
        assert_has(response.header("content-type"), media_type);
        assert!(text(&response.reply()) == label);
    }
}

#[test]
fn parameter_headers_are_compared_after_repair() {
    let (_server, url) = lab_http(&[]);
    for place in [
        json!({"zone": 7}),
        json!(r#"{"zone": 7}"#),
        json!({"zone": "7"}),
    ] {
        let message = modern(call(1, "locate", json!({"place": place})));
        for header in ["7", "7.0"] {
            assert_eq!(
                text(&post(&url, &[("mcp-param-zone", header)], &message).reply()),
                "Some(7)"
            );
        }
        for headers in [&[][..], &[("mcp-param-zone", "8")]] {
            let response = post(&url, headers, &message);
            assert_eq!(
                (response.status, &response.reply()["error"]["code"]),
                (400, &json!(-32020))
            );
        }
    }
}

#[tokio::test]
async fn a_host_can_bring_its_own_stop() {
    let server = lab::server(&Lab::default());
    server
        .serve_http_until("127.0.0.1:0", HttpOptions::new(), async {})
        .await
        .unwrap();
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let caught = status
            .lines()
            .find_map(|line| line.strip_prefix("SigCgt:"))
            .unwrap();
        assert_eq!(
            u64::from_str_radix(caught.trim(), 16).unwrap() & 0b10,
            0,
            "SIGINT is captured"
        );
    }
}
