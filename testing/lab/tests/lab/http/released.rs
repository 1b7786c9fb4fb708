//! The statuses and bodies of the release, from `released.txt`.

use serde_json::{Value, json};
use toolc_testkit::http::listen;
use toolc_testkit::socket::Socket;

use crate::lab_command;

/// What a client can rely on in a body: all of it, but for the wording of an error.
fn essence(body: &str) -> Value {
    let mut value = serde_json::from_str(body).unwrap_or_else(|_| json!(body.trim()));
    if let Some(error) = value.get_mut("error") {
        error["message"].take();
    }
    for list in ["/result/supportedVersions", "/error/data/supported"] {
        if let Some(Value::Array(versions)) = value.pointer_mut(list) {
            versions.sort_by_key(Value::to_string);
        }
    }
    value
}

#[test]
fn requests_are_answered_as_the_release_answered_them() {
    let mut command = lab_command(&[("LAB_CONFORMANCE", "1"), ("TOOLC_TOKEN", "sesame")]);
    command.args([
        "serve",
        "--http",
        "127.0.0.1:0",
        "--allow-host",
        "tools.example",
    ]);
    let (_server, url) = listen(command.args(["--allow-origin", "https://app.example:443"]));
    let mut wrong = Vec::new();
    for case in include_str!("released.txt").split("\n\n").skip(1) {
        let fields = |key| case.lines().filter_map(move |line| line.strip_prefix(key));
        let field = |key| fields(key).next();
        let pairs = fields("with ").filter_map(|header| header.split_once(':'));
        let mut headers: Vec<_> = pairs.map(|(name, value)| (name, value.trim())).collect();
        if headers.iter().all(|(name, _)| *name != "authorization") {
            headers.push(("authorization", "Bearer sesame"));
        }
        let line = field("send ").unwrap();
        let mut socket = Socket::open(&url);
        socket.send(line, &headers, field("body ").unwrap_or_default());
        let response = if line.starts_with("HEAD") {
            socket.response_head()
        } else {
            socket.response()
        }
        .unwrap();

        assert_eq!(field("now ").is_some(), field("why ").is_some(), "{case}");
        let (status, body) = field("now ").or(field("released ")).unwrap().split_at(3);
        if (status.parse(), essence(body)) != (Ok(response.status), essence(&response.body)) {
            wrong.push(format!("{case}\ngot {} {}", response.status, response.body));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
