//! No message makes the protocol core panic, on a stream or over HTTP, and what comes back is JSON.
//!
//! The input's last line is the body, and the lines before it are headers.
#![no_main]

use std::sync::LazyLock;

use http::{HeaderName, HeaderValue, Request};
use http_body_util::BodyExt;
use tokio::runtime::{Builder, Runtime};
use toolc::{Context, HttpOptions, Server};
use toolc_lab::lab::{self, Lab};
use tower_service::Service;

/// The tools that neither panic, wait nor allocate on request.
const HARMLESS: [&str; 5] = ["add", "absorb", "locate", "measure", "whoami"];

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());
static SERVER: LazyLock<Server> = LazyLock::new(|| {
    lab::server(&Lab::default()).filter(|tool, _| HARMLESS.contains(&tool.name()))
});

fn assert_json(text: &[u8]) {
    // Skipping a value takes any number and any half of a surrogate pair that an id may hold.
    serde_json::from_slice::<serde::de::IgnoredAny>(text).unwrap();
}

async fn on_a_stream(input: &[u8]) {
    let mut output = Vec::new();
    SERVER
        .serve(input, &mut output, &Context::new())
        .await
        .unwrap();
    output
        .split_inclusive(|&byte| byte == b'\n')
        .for_each(assert_json);
}

async fn over_http(input: &[u8]) {
    let mut lines = input.trim_ascii_end().split(|&byte| byte == b'\n');
    let body = lines.next_back().unwrap_or_default().to_vec();
    let request = Request::post("/mcp")
        .header("host", "localhost")
        .header("content-type", "application/json");
    let mut request = request.body(http_body_util::Full::from(body)).unwrap();
    for line in lines {
        let mut halves = line.splitn(2, |&byte| byte == b':').map(<[u8]>::trim_ascii);
        if let (Some(Ok(name)), Some(Ok(value))) = (
            halves.next().map(HeaderName::from_bytes),
            halves.next().map(HeaderValue::from_bytes),
        ) {
            request.headers_mut().insert(name, value);
        }
    }
    let Ok(response) = SERVER.http_service(HttpOptions::new()).call(request).await;
    assert!(!response.status().is_server_error());
    if response
        .headers()
        .get("content-type")
        .is_some_and(|sent| sent == "application/json")
    {
        assert_json(&response.into_body().collect().await.unwrap().to_bytes());
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    RUNTIME.block_on(async {
        on_a_stream(input).await;
        over_http(input).await;
    });
});
