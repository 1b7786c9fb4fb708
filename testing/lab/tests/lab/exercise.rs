//! `toolc::testing::exercise`.

use serde_json::{Value, json};
use toolc::Status;
use toolc::testing::{arguments, exercise};
use toolc_lab::{everyday, planted};
use toolc_testkit::assert_has;

#[tokio::test]
async fn each_planted_fault_is_found_and_shrunk() {
    for seed in 0..3 {
        let report = exercise(&planted::server()).seed(seed).await;
        let find = |cause: &str| {
            let found = report
                .findings
                .iter()
                .find(|finding| finding.cause.contains(cause));
            found
                .unwrap_or_else(|| panic!("no {cause} in {report}"))
                .clone()
        };
        assert_eq!(find("unwrap").arguments, json!({"name": "", "count": 0}));
        assert_eq!(
            find("overflow").arguments,
            json!({"name": "", "count": 1_i64 << 62})
        );
        assert_eq!(
            find("no mode").arguments,
            json!({"key": "ABC-1", "mode": null})
        );
        let score = find("at most 100, got 101");
        assert_eq!(
            (score.status, score.arguments.get("note")),
            (Status::InvalidOutput, None)
        );
        assert_eq!(report.findings.len(), 4, "{report}");
        assert_has(&report.to_string(), "skipped wipe: it is not read-only");
    }
}

#[tokio::test]
async fn a_write_is_called_only_on_request() {
    let report = exercise(&planted::server())
        .only(["wipe", "sound"])
        .with_writes()
        .await;
    assert_eq!(
        (report.findings.len(), &*report.findings[0].cause),
        (1, "wipe failed: the disk is gone")
    );
    exercise(&planted::server())
        .only(["sound"])
        .await
        .assert_ok();
}

#[test]
fn arguments_are_seeded_and_reach_the_edges() {
    let server = everyday::server();
    let cases = |name, seed| arguments(server.tool(name).unwrap(), seed, 100);
    let found = cases("find_notes", 1);
    assert_eq!(found[0], json!({"query": "crash", "since": "2026-01-31"}));
    assert!(found == cases("find_notes", 1) && found != cases("find_notes", 2));
    let has = |test: &dyn Fn(&Value) -> bool| found.iter().any(test);
    assert!(
        has(&|case| case["query"] == "")
            && has(&|case| case["query"].as_str().unwrap().len() >= 5000)
    );
    assert!(has(&|case| case["limit"] == i64::MIN) && has(&|case| case.get("limit").is_none()));
    let echoed = json!(cases("echo", 1)).to_string();
    for part in [
        "\"kilos\"",
        "\"owner\":null",
        "\"children\"",
        "\"wait\":\"P",
        "\"name\"",
    ] {
        assert_has(&echoed, part);
    }
}

#[tokio::test]
#[should_panic(expected = "skipped renamed: there is no such tool")]
async fn a_name_that_no_tool_has_fails_the_test() {
    exercise(&planted::server())
        .only(["renamed"])
        .await
        .assert_ok();
}
