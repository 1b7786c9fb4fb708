//! The upstream's own access token, when its issuer is in trouble.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use toolc::{Value, json};
use toolc_testkit::stdio::Client;
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, call, text};

use crate::{JSON, process};

fn granted(api: &str, issuer: &str, more: &[(&str, &str)]) -> Client {
    let variables = [
        ("SERVER", "granted"),
        ("API_URL", api),
        ("API_ISSUER", issuer),
        ("API_KEY", "the-client-secret"),
    ];
    process(&[&variables, more].concat())
}

fn counting_issuer(life: Value) -> Upstream {
    let issued = AtomicUsize::new(0);
    Upstream::start(move |_, stream| {
        let token = format!("token-{}", issued.fetch_add(1, Ordering::Relaxed));
        respond(
            stream,
            JSON,
            json!({"access_token": token, "expires_in": life}).to_string(),
        );
    })
}

fn write_at_once(server: &mut Client, count: usize) -> Vec<Value> {
    for id in 0..count {
        server.send(&call(id, "put", json!({"name": "a"})));
    }
    (0..count).map(|_| server.receive()).collect()
}

#[test]
fn writes_share_one_failed_request_and_say_that_they_were_not_sent() {
    let api = Upstream::answering(JSON, "{}");
    let refusal = r#"{"error":"slow_down","error_description":"Too many for the-client-secret."}"#;
    for (issuer, logged) in [
        (Upstream::start(|_, _| {}), "timed out"),
        (
            Upstream::answering("429 No\nretry-after: 60", refusal),
            "Too many for [redacted].",
        ),
    ] {
        let mut server = granted(&api.url, &issuer.url, &[]);
        for reply in write_at_once(&mut server, 200) {
            assert_has(
                text(&reply),
                "could not sign in to the API. The write was not sent",
            );
        }
        server.process.logged(logged);
        issuer.take_one();
        assert!(api.take().is_empty());
    }
}

#[test]
fn only_the_token_that_was_refused_is_dropped() {
    let refused = AtomicUsize::new(0);
    let api = Upstream::start(
        move |request, stream| match request.header("authorization") {
            // The refusals come one by one, so that most find a new token in place.
            Some("Bearer token-0") => {
                std::thread::sleep(
                    Duration::from_millis(5) * refused.fetch_add(1, Ordering::Relaxed) as u32,
                );
                respond(stream, "401 No", "");
            }
            _ => respond(stream, JSON, "{}"),
        },
    );
    let issuer = counting_issuer(json!(3600));
    let mut server = granted(&api.url, &issuer.url, &[]);
    for id in 0..100 {
        server.send(&call(id, "get", json!({"name": "a"})));
    }
    for id in 100..300 {
        server.receive();
        server.send(&call(id, "get", json!({"name": "a"})));
    }
    server.finish();
    assert_eq!(issuer.take().len(), 2);
}

#[test]
fn a_life_that_is_written_as_text_counts() {
    let api = Upstream::answering(JSON, "{}");
    let issuer = counting_issuer(json!("0"));
    let mut server = granted(&api.url, &issuer.url, &[]);
    for token in ["Bearer token-0", "Bearer token-1"] {
        server.call("get", json!({"name": "a"}));
        assert_eq!(api.take_one().header("authorization"), Some(token));
    }
}

#[test]
fn the_proxy_is_chosen_for_each_url() {
    // The proxy answers in the place of every name, so none is looked up.
    let proxy = Upstream::answering(JSON, r#"{"access_token": "proxied"}"#);
    let through = [("HTTP_PROXY", &*proxy.url)];
    let issuer = counting_issuer(json!(60));
    granted("http://api.invalid", &issuer.url, &through).call("get", json!({"name": "a"}));
    assert_eq!(proxy.take_one().line, "GET http://api.invalid/a");
    issuer.take_one();

    let api = Upstream::answering(JSON, "{}");
    let mut server = granted(&api.url, "http://issuer.invalid", &through);
    server.call("get", json!({"name": "a"}));
    assert_eq!(proxy.take_one().line, "POST http://issuer.invalid/token");
    assert_eq!(
        api.take_one().header("authorization"),
        Some("Bearer proxied")
    );
    server.process.logged("token URL is plain http");
}
