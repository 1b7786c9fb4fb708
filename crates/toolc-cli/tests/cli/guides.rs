//! The guides that start servers. Each is run as the shell script that its blocks add up to.

use std::fmt::Write;
use std::process::Command;

use serde_json::json;
use toolc_testkit::clients::succeed;
use toolc_testkit::http::free_address;
use toolc_testkit::project::{scratch, share_target};
use toolc_testkit::rig::{Rig, says, uses};
use toolc_testkit::{assert_has, workspace};

const PRELUDE: &str = r#"
trap 'kill $(jobs -p)' EXIT
exec 2>&1
toolc() { "$TOOLC" "$@"; if [ "$1" = new ]; then cp "$CHECKOUT/Cargo.lock" "$2"; fi; }
"#;
const NEXT_BLOCK: &str = "-- next block --";

/// Saves each block that names a file, runs each `sh` block, and finds each `text` block in what that printed.
fn follow(page: &str, mut shell: Command) {
    let mut text = std::fs::read_to_string(workspace().join(page)).unwrap();
    text = text.replace("../toolc/", "\"$CHECKOUT\"/");
    for port in ["8080", "9000", "9464"] {
        text = text.replace(port, free_address().rsplit(':').next().unwrap());
    }
    let mut script = PRELUDE.to_owned();
    let mut expected: Vec<Option<&str>> = Vec::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (label, body) = block.split_once('\n').unwrap();
        if let Some((_, file)) = label.split_once(' ') {
            writeln!(script, "install -D /dev/stdin {file} <<'END'\n{body}\nEND").unwrap();
        } else if label == "sh" {
            writeln!(script, "{body}\necho '{NEXT_BLOCK}'").unwrap();
            expected.push(None);
        } else if label == "text" {
            *expected.last_mut().unwrap() = Some(body);
        }
    }
    std::fs::create_dir_all(scratch()).unwrap();
    let folder = tempfile::tempdir().unwrap();

    share_target(&mut shell)
        .args(["-ec", &script])
        .current_dir(&folder)
        .env("TOOLC", env!("CARGO_BIN_EXE_toolc"))
        .env("CHECKOUT", workspace())
        .env("no_proxy", "127.0.0.1");
    let printed = succeed(&mut shell);
    assert!(expected.iter().flatten().count() >= 2);
    for (printed, expected) in printed.split(NEXT_BLOCK).zip(expected) {
        assert_has(printed, expected.unwrap_or_default());
    }
}

#[test]
#[ignore = "needs curl and Python"]
fn an_api_becomes_tools_with_metrics() {
    follow("docs/guide-api.md", Command::new("bash"));
}

#[test]
#[ignore = "needs curl, sqlite3 and TOOLC_CLAUDE"]
fn sql_tools_answer_in_a_chat() {
    let list = uses("helpdesk__list_tickets", json!({}));
    let rig = Rig::new(json!([[list], [says("One ticket is open.")]]));
    let mut shell = Command::new("bash");
    shell
        .env("CLAUDE_PATH", rig.cli())
        .env_remove("ANTHROPIC_API_KEY");
    follow("docs/guide-chat.md", shell);
    rig.assert_results(&[(false, "printer")]);
    assert!(!rig.log().contains("Reset my password"));
}
