//! Resources and prompts, through the official clients.

use toolc_testkit::clients::{script, shell, succeed};
use toolc_testkit::manual::curl_block;

#[test]
#[ignore = "needs TOOLC_PYTHON and TOOLC_NPM"]
fn they_list_read_complete_get_and_subscribe() {
    let (_server, url) = crate::lab_http(crate::EVERYTHING);
    for client in ["tests/clients/offers.cjs", "tests/clients/offers.py"] {
        for target in [env!("CARGO_BIN_EXE_toolc-lab"), &url] {
            succeed(script(client).arg(target).env("LAB_EVERYTHING", "1"));
        }
    }
}

#[test]
#[ignore = "needs curl"]
fn the_manuals_curl_line_begins_a_task() {
    let (_server, url) = crate::lab_http(crate::EVERYTHING);
    let line = curl_block("docs/resources.md", &url).replace("reprice", "failing_job");
    toolc_testkit::assert_has(&shell(&line), "taskId");
}
