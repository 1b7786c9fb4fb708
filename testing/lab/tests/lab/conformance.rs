//! The official conformance runner, against a generated server.

use std::process::Command;

use toolc_testkit::project::printed;
use toolc_testkit::required_path;

#[test]
#[ignore = "needs TOOLC_CONFORMANCE, and Node 22 on PATH"]
fn only_the_expected_checks_fail() {
    let (_server, url) = crate::lab_http(&[("LAB_EVERYTHING", "1")]);
    for version in ["2025-11-25", "2026-07-28"] {
        let expected = format!("{}/conformance/{version}.yaml", env!("CARGO_MANIFEST_DIR"));
        let mut runner = Command::new(required_path("TOOLC_CONFORMANCE"));
        runner.args([
            "server",
            "--url",
            &url,
            "--suite",
            "all",
            "--spec-version",
            version,
            "--expected-failures",
            &expected,
        ]);
        let (succeeded, output) = printed(&runner.output().unwrap());
        assert!(succeeded, "{output}");
        println!(
            "{version}: {}",
            output
                .lines()
                .find(|line| line.starts_with("Total:"))
                .unwrap()
        );
    }
}
