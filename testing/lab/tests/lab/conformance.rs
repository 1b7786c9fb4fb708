//! The official conformance runner, against a generated server.

use std::process::Command;

use toolc_testkit::clients::succeed;
use toolc_testkit::required_path;

fn runner(arguments: &[&str]) -> String {
    succeed(Command::new(required_path("TOOLC_CONFORMANCE")).args(arguments))
}

#[test]
#[ignore = "needs TOOLC_CONFORMANCE, and Node 22 on PATH"]
fn every_scenario_of_both_revisions_passes() {
    let (_server, url) = crate::lab_http(crate::EVERYTHING);
    for version in ["2025-11-25", "2026-07-28"] {
        let output = runner(&[
            "server",
            "--url",
            &url,
            "--suite",
            "all",
            "--spec-version",
            version,
        ]);
        let total = output
            .lines()
            .find(|line| line.starts_with("Total:"))
            .unwrap();
        assert!(total.ends_with(" 0 failed"), "{output}");
    }
}

#[test]
#[ignore = "needs TOOLC_CONFORMANCE, and Node 22 on PATH"]
fn every_scenario_of_the_tasks_extension_passes() {
    let (_server, url) = crate::lab_http(crate::EVERYTHING);
    let list = runner(&["list"]);
    let scenarios = list
        .split_whitespace()
        .filter(|word| word.starts_with("tasks-"));
    let scenarios: Vec<_> = scenarios.collect();
    assert_eq!(scenarios.len(), 10, "{list}");
    for scenario in scenarios {
        let output = runner(&["server", "--url", &url, "--scenario", scenario]);
        assert!(output.contains(" 0 failed, 0 warnings"), "{output}");
    }
}
