//! A client's text stays text in every output, and no secret is in any.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use toolc_testkit::http::{free_address, get, post};
use toolc_testkit::upstream::Upstream;
use toolc_testkit::{assert_has, call, request};

use crate::{API_KEY, await_records, ops_http, post_as, records_in};

const FORGERIES: [&str; 4] = [
    "x\n{\"target\":\"toolc::call\",\"outcome\":\"FORGED\"}",
    "x\r\n2026-01-01T00:00:00Z  INFO toolc::call: outcome=\"FORGED\"",
    "x\",\"outcome\":\"FORGED\u{2028}FORGED\u{85}FORGED\u{1b}[2KFORGED",
    "x\"} 1\nFORGED{a=\"",
];

/// Each place where a client's text can reach a log.
fn requests_with(text: &str) -> [Value; 9] {
    [
        call(1, text, json!({})),
        call(1, "echo", json!({"text": text})),
        call(1, "echo", json!({text: 1})),
        call(1, "fail", json!({"how": "masked", "text": text})),
        call(1, "fail", json!({"how": "panic", "text": text})),
        request(1, text, json!({})),
        request(
            1,
            "resources/read",
            json!({"uri": format!("note://{text}")}),
        ),
        request(1, "prompts/get", json!({"name": text})),
        request(
            1,
            "tools/call",
            json!({"name": "echo", "_meta": {"traceparent": text}}),
        ),
    ]
}

#[test]
fn a_client_forges_no_line_and_adds_no_label() {
    for format in ["json", "text"] {
        let metrics = free_address();
        let flags = [
            ("TOOLC_LOG", format),
            ("TOOLC_LOG_ARGUMENTS", "1"),
            ("TOOLC_METRICS", &metrics),
        ];
        let (server, url) = ops_http(&flags);
        let requests: Vec<_> = FORGERIES.into_iter().flat_map(requests_with).collect();
        for request in &requests {
            post_as("x\",\"outcome\":\"FORGED", &url, request);
        }
        post_as("last", &url, &call(1, "quick", json!({})));
        let log = server.logged("quick");

        assert!(
            !log.contains(['\r', '\u{1b}', '\u{85}', '\u{2028}']),
            "{log}"
        );
        if format == "json" {
            let lines = log
                .lines()
                .map(|line| serde_json::from_str::<Value>(line).expect(line));
            assert!(lines.into_iter().all(|line| line["outcome"] != "FORGED"));
            assert_eq!(records_in(&log).len(), requests.len() + 1);
        } else {
            let entries = log.lines().filter(|line| !line.starts_with("    "));
            let is_record = |line: &&str| line.split_whitespace().nth(2) == Some("toolc::call:");
            assert_eq!(
                entries.filter(is_record).count(),
                requests.len() + 1,
                "{log}"
            );
        }

        let page = get(&format!("http://{metrics}/metrics")).unwrap().body;
        assert!(!page.contains("FORGED"), "{page}");
        let names = page
            .split("_name=\"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next());
        let expected = [
            "_OTHER",
            "echo",
            "fail",
            "note",
            "prompts/get",
            "quick",
            "resources/read",
            "tools/call",
        ];
        assert!(
            names.collect::<BTreeSet<_>>().is_subset(&expected.into()),
            "{page}"
        );
    }
}

#[test]
fn no_token_or_secret_is_in_any_output() {
    let api = Upstream::answering("500 Oops", format!("bad key {API_KEY}"));
    let collector = Upstream::answering("200 OK", "");
    let metrics = free_address();
    let (mut server, url) = ops_http(&[
        ("TOOLC_LOG", "json"),
        ("TOOLC_LOG_ARGUMENTS", "1"),
        ("TOOLC_METRICS", &metrics),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url),
        ("OPS_API", &api.url),
    ]);
    let device = json!({"name": "phone", "pin": 48_151_623});
    let whole = json!({"user": "li", "password": "hunter2hunter2", "codes": ["hunter2-again"], "device": device});
    let requests = [
        call(1, "log_in", whole),
        call(1, "log_in", json!({"user": "li", "pass": "hunter2hunter2"})),
        call(1, "log_in", json!({"user": "li", "password": "hunter2"})),
        call(
            1,
            "log_in",
            json!({"user": "li", "pasword": "hunter2hunter2"}),
        ),
        call(
            1,
            "log_in",
            json!({"user": "li", "password": "hunter2hunter2", "device": device.to_string()}),
        ),
        request(
            1,
            "resources/read",
            json!({"uri": "share://hunter2hunter2"}),
        ),
        request(1, "resources/read", json!({"uri": "share://hunter2"})),
        call(1, "fetch", json!({})),
    ];
    for request in &requests {
        post_as("ada", &url, request);
    }
    post(
        &url,
        &[("authorization", "Bearer hunter2-token")],
        &requests[0],
    );
    let records = await_records(&server, requests.len() + 1);
    assert_eq!(
        records[0]["arguments"],
        r#"{"device":{"name":"phone"},"user":"li"}"#
    );

    let page = get(&format!("http://{metrics}/metrics")).unwrap().body;
    server.signal("TERM");
    server.wait();
    let spans: String = collector
        .take()
        .iter()
        .map(|export| export.text())
        .collect();
    assert_has(&spans, "tools/call log_in");
    for output in [server.logged(""), page, spans] {
        for secret in ["hunter2", "48151623", "sesame", API_KEY] {
            assert!(!output.contains(secret), "{secret} is in {output}");
        }
    }
}
