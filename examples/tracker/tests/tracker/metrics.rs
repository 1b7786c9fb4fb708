//! A real Prometheus scrapes the tracker.

use std::process::Command;

use serde_json::{Value, json};
use toolc_testkit::clients::succeed;
use toolc_testkit::http::{free_address, get, post};
use toolc_testkit::servers::Valkey;
use toolc_testkit::stdio::Process;
use toolc_testkit::{assert_has, call, eventually, manual, required_path, with_yes};

use crate::{Database, TOKEN, delete};

#[test]
#[ignore = "needs TOOLC_PROMETHEUS and TOOLC_VALKEY"]
fn prometheus_counts_what_the_clients_did() {
    let (database, valkey) = (Database::new(), Valkey::start());
    let [metrics, queries] = [(); 2].map(|()| free_address());
    let (_tracker, url) =
        database.serve(&[("TOOLC_METRICS", &metrics), ("TOOLC_STORE", &valkey.url)]);
    let send = |request: Value| post(&url, &[TOKEN], &request).reply();
    for number in [1, 1, 1, 99, 99, 0] {
        send(call(1, "get_issue", json!({"number": number})));
    }
    send(with_yes(delete("WEB"), &send(delete("WEB"))));
    send(call(1, "made_up", json!({})));
    post(&url, &[], &delete("APP"));

    let folder = database.0.path();
    let rules = manual::block("docs/observability.md", "yml", "alert:");
    let job = json!({"job_name": "tracker", "scrape_interval": "200ms", "static_configs": [{"targets": [metrics]}]});
    let config = json!({"rule_files": ["rules.yml"], "scrape_configs": [job]});
    let page = get(&format!("http://{metrics}/metrics")).unwrap().body;
    for (name, text) in [
        ("rules.yml", &rules),
        ("prometheus.yml", &config.to_string()),
        ("page", &page),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let prometheus = required_path("TOOLC_PROMETHEUS");
    let promtool = || Command::new(prometheus.with_file_name("promtool"));
    succeed(
        promtool()
            .args(["check", "rules"])
            .arg(folder.join("rules.yml")),
    );
    succeed(
        promtool()
            .args(["check", "metrics"])
            .stdin(std::fs::File::open(folder.join("page")).unwrap()),
    );
    let words = rules.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
    for metric in words.filter(|word| word.starts_with("mcp_") || word.starts_with("toolc_")) {
        assert_has(&page, &format!("\n{metric}"));
    }

    let listen = format!("--web.listen-address={queries}");
    let _prometheus = Process::spawn(
        Command::new(&prometheus)
            .args([
                &listen,
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=data",
            ])
            .current_dir(folder),
    );
    let query = |expression: &str| -> Option<String> {
        let encoded: String = expression
            .bytes()
            .map(|byte| format!("%{byte:02X}"))
            .collect();
        let reply = get(&format!("http://{queries}/api/v1/query?query={encoded}")).ok()?;
        let reply: Value = serde_json::from_str(&reply.body).ok()?;
        Some(reply["data"]["result"][0]["value"][1].as_str()?.to_owned())
    };
    eventually("Prometheus has scraped", || {
        query("toolc_calls_in_flight").is_some()
    });
    for (labels, count) in [
        (r#"gen_ai_tool_name="get_issue",outcome="ok""#, "3"),
        (r#"gen_ai_tool_name="get_issue",outcome="tool_error""#, "2"),
        (
            r#"gen_ai_tool_name="get_issue",outcome="invalid_arguments""#,
            "1",
        ),
        (
            r#"gen_ai_tool_name="delete_project",outcome=~"input_required|ok""#,
            "2",
        ),
        (r#"gen_ai_tool_name="",outcome="not_found""#, "1"),
        (r#"outcome="unauthenticated""#, "1"),
        ("", "10"),
    ] {
        let sum = format!("sum(mcp_server_operation_duration_seconds_count{{{labels}}})");
        assert_eq!(query(&sum).as_deref(), Some(count), "{labels}");
    }
    let to_the_store =
        r#"toolc_service_request_duration_seconds_count{service="store",outcome="ok"} >= bool 2"#;
    assert_eq!(query(to_the_store).as_deref(), Some("1"));
    assert_eq!(query("toolc_calls_in_flight").as_deref(), Some("0"));
}
