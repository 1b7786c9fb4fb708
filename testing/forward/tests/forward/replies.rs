//! From whatever an API does to what the model is told.

use std::io::Write;
use std::net::Shutdown;
use std::time::Duration;

use toolc::{Limits, Status, json};
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, text};

use crate::{JSON, call, get, process, written};

#[tokio::test]
async fn a_reply_is_read_by_its_status_and_type() {
    let long = "x".repeat(100_000);
    for (head, body, status, part) in [
        (
            JSON,
            r#"{"b": 1, "a": 2}"#,
            Status::Ok,
            r#"{"b": 1, "a": 2}"#,
        ),
        (
            "204 No Content",
            "",
            Status::Ok,
            "204 No Content, with no content",
        ),
        ("304 Not Modified", "", Status::Ok, "304"),
        (
            "200 OK\ncontent-type: text/html",
            r#"{"id":1}"#,
            Status::Ok,
            r#"{"id":1}"#,
        ),
        ("200 OK\netag: \"v7\"", "{}", Status::Ok, "etag: \"v7\""),
        (
            "202 Accepted\noperation-location: /jobs/1\nretry-after: 5",
            "{}",
            Status::Ok,
            "is not finished yet.\nHeaders of the reply:\noperation-location: /jobs/1\nretry-after: 5",
        ),
        (
            "200 OK\nlink: <next>; rel=\"next\"\nx-total-count: 9",
            "[]",
            Status::Ok,
            "link: <next>; rel=\"next\"\nx-total-count: 9",
        ),
        (
            "200 OK\ncontent-type: text/html",
            "<p>Sign in",
            Status::ToolError,
            "an HTML page",
        ),
        (
            "422 Nope\ncontent-type: application/problem+json",
            r#"{"title": "taken"}"#,
            Status::ToolError,
            "422 Unprocessable Entity.\n{\"title\": \"taken\"}",
        ),
        ("404 Not Found", &long, Status::ToolError, "x… (cut)"),
        (
            "429 Slow\nretry-after: 30",
            "",
            Status::ToolError,
            "Retry-After: 30",
        ),
        (
            "409 Locked\nretry-after: 30",
            "",
            Status::ToolError,
            "Retry-After: 30",
        ),
        (
            "503 Down\nretry-after: 5",
            "stack trace",
            Status::InternalError,
            "Retry-After: 5",
        ),
    ] {
        let api = Upstream::answering(head, body);
        let outcome = get(&api).await;
        assert_eq!(outcome.status(), status, "{head}");
        assert_has(&outcome.text(), part);
        assert!(outcome.text().len() < 5000 && !outcome.text().contains("stack trace"));
        api.take_one();
    }
    for (media_type, block) in [
        ("image/png", r#""type":"image""#),
        ("application/zip", r#""blob":"AP8=""#),
    ] {
        let api = Upstream::answering(&format!("200 OK\ncontent-type: {media_type}"), [0, 255]);
        assert_has(&get(&api).await.to_json(), block);
    }
}

#[tokio::test]
async fn a_declared_output_keeps_its_fields_at_any_depth() {
    let body = r#"[{"id": 1, "url": "u", "owner": {"login": "a", "email": "e"}}, {"id": 2, "owner": null}]"#;
    let outcome = call(
        &written(&Upstream::answering(JSON, body)),
        "list_things",
        json!({}),
    )
    .await;
    assert_eq!(
        outcome.structured(),
        Some(json!({"result": [{"id": 1, "owner": {"login": "a"}}, {"id": 2}]}))
    );
    for wrong in [r#"[{"id": "one"}]"#, "not JSON"] {
        let outcome = call(
            &written(&Upstream::answering(JSON, wrong)),
            "list_things",
            json!({}),
        )
        .await;
        assert_eq!(outcome.status(), Status::InvalidOutput);
    }
}

#[tokio::test]
async fn a_reply_that_is_not_meant_to_have_the_outputs_shape_is_not_called_malformed() {
    for (head, body, part) in [
        (
            "204 No Content",
            "",
            "204 No Content, so there is no result",
        ),
        (
            "202 Accepted\nlocation: /jobs/1",
            r#"{"job":1}"#,
            "{\"job\":1}\nThe API answered 202 Accepted: the work has been accepted, and is not finished yet.\nHeaders of the reply:\nlocation: /jobs/1",
        ),
    ] {
        let api = Upstream::answering(head, body);
        let said = call(&written(&api), "replace_thing", json!({"id": 1}))
            .await
            .text();
        assert_has(&said, part);
        assert_has(&said, "The API took the write");
    }
}

#[tokio::test]
async fn a_read_that_meets_a_closing_connection_is_repeated_once() {
    let closing = Upstream::start(|request, stream| match request.connection {
        0 => drop(stream.shutdown(Shutdown::Both)),
        _ => respond(stream, JSON, "42"),
    });
    assert_eq!(get(&closing).await.text(), "42");
    let broken = Upstream::start(|_, stream| drop(stream.shutdown(Shutdown::Both)));
    assert_has(
        &get(&broken).await.text(),
        "The connection to the API broke.",
    );
    assert_eq!(broken.take().len(), 2);
}

#[tokio::test]
async fn a_write_that_hangs_or_is_reset_is_sent_once_and_its_outcome_is_unknown() {
    let hanging = Upstream::start(|_, _| {});
    let resetting = Upstream::start(|_, stream| drop(stream.shutdown(Shutdown::Both)));
    for (api, status) in [
        (&hanging, Status::TimedOut),
        (&resetting, Status::InternalError),
    ] {
        let outcome = call(&written(api), "slow_write", json!({})).await;
        assert_eq!(outcome.status(), status);
        assert_has(&outcome.text(), "unknown");
        api.take_one();
    }
    let trickling =
        Upstream::start(|_, stream| drop(stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n[")));
    let hasty =
        written(&trickling).limits(Limits::new().upstream_timeout(Duration::from_millis(100)));
    assert_has(
        &call(&hasty, "get_thing", json!({"id": "a"})).await.text(),
        "timed out",
    );
    let unreachable = call(&toolc_forward::written(), "edit_thing", json!({"id": 1}))
        .await
        .text();
    assert_has(&unreachable, "could not be reached. The write was not sent");
    assert!(!unreachable.contains("127.0.0.1"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_reply_that_never_ends_or_unpacks_to_too_much_takes_bounded_memory() {
    let packed = std::process::Command::new("sh")
        .args(["-c", "head -c 200000000 /dev/zero | gzip -1"])
        .output()
        .unwrap();
    let api = Upstream::start(move |request, stream| {
        if request.line == "GET /packed" {
            return respond(stream, "200 OK\ncontent-encoding: gzip", &packed.stdout);
        }
        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n");
        while stream.write_all(&[b'x'; 1 << 16]).is_ok() {}
    });
    let mut server = process(&[("API_URL", &api.url), ("API_KEY", "k")]);
    for name in ["endless", "packed"] {
        assert_has(
            text(&server.call("get", json!({"name": name}))),
            "past the limit of 8388608 bytes",
        );
    }
    assert!(server.process.memory("VmHWM") < 80 << 20);
}

#[tokio::test]
async fn a_failure_after_a_303_says_that_the_write_was_done() {
    let api = Upstream::start(|request, stream| match request.line.starts_with("GET") {
        true => respond(stream, "404 Not Found", ""),
        false => respond(stream, "303 See Other\nlocation: /made", ""),
    });
    let outcome = call(&written(&api), "edit_thing", json!({"id": 1})).await;
    assert_has(&outcome.text(), "404 Not Found. The API took the write");
}

#[tokio::test]
async fn an_html_page_after_a_write_leaves_its_outcome_unknown() {
    let api = Upstream::answering("200 OK\ncontent-type: text/html", "<p>Saved");
    let outcome = call(&written(&api), "edit_thing", json!({"id": 1})).await;
    assert_has(&outcome.text(), "its outcome is unknown");
}
