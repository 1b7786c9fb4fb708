//! The tracker's command line, which is clap's with toolc's flags flattened in.

use std::io::Write;
use std::process::{Command, Stdio};

use toolc_testkit::assert_has;
use toolc_testkit::project::printed;

use crate::{Database, TRACKER};

const WEB: &str = r#"{"key":"WEB"}"#;

fn typing(command: &mut Command, typed: &str) -> String {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
    printed(&child.wait_with_output().unwrap()).1
}

#[test]
fn a_tool_that_the_operator_hides_cannot_be_called() {
    let database = Database::new();
    for (flags, variable) in [
        (&["--read-only"][..], ("TOOLC_GROUPS", "")),
        (&[], ("TOOLC_READ_ONLY", "1")),
        (
            &["--groups", "issues, comments"],
            ("TOOLC_GROUPS", "projects"),
        ),
        (&["--groups=comments"], ("TOOLC_TOOLS", "get_issue")),
    ] {
        let run = |words: &[&str]| {
            typing(
                database
                    .command()
                    .args(flags)
                    .args(words)
                    .env(variable.0, variable.1),
                "",
            )
        };
        let listed = run(&["list"]);
        assert!(
            listed.contains("\"get_issue\"")
                && listed.contains("list_comments")
                && !listed.contains("delete_project"),
            "{listed}"
        );
        for name in ["delete_project", "drop_project"] {
            assert_has(&run(&["call", name, WEB, "--yes"]), "Unknown tool");
        }
    }
    assert_eq!(database.deletions(), [""; 0]);
}

#[test]
fn a_flag_that_can_have_no_effect_is_an_error() {
    let database = Database::new();
    for (words, part) in [
        (
            &["--groups", "isues"][..],
            "none of [projects, issues, comments]",
        ),
        (&["--tools", "get_issue,"], "names \"\""),
        (&["--store", "valkey"], "redis://"),
        (&["serve", "--yes"], "another command"),
        (
            &["serve", "--http", "127.0.0.1:0", "--behind-proxy"],
            "nothing says who is calling",
        ),
        (
            &[
                "serve",
                "--http",
                "127.0.0.1:0",
                "--issuer",
                "http://127.0.0.1:1",
            ],
            "go together",
        ),
        (
            &[
                "serve",
                "--http",
                "127.0.0.1:0",
                "--issuer",
                "http://id.example",
                "--resource",
                "http://localhost/mcp",
            ],
            "must be https",
        ),
    ] {
        let (succeeded, output) = printed(&database.command().args(words).output().unwrap());
        assert!(!succeeded);
        assert_has(&output, part);
    }
    let help = typing(database.command().arg("--help"), "");
    assert!(
        help.contains("--db") && help.contains("--read-only"),
        "{help}"
    );
}

#[test]
fn call_takes_yes_and_reads_a_form_but_trusts_no_pipe_to_confirm() {
    let database = Database::new();
    assert_has(
        &typing(
            database.command().args(["call", "delete_project", WEB]),
            "y\n",
        ),
        "no --yes",
    );
    assert_eq!(database.deletions(), [""; 0]);
    assert_has(
        &typing(
            database
                .command()
                .args(["call", "drop_project", WEB, "--yes"]),
            "",
        ),
        "Deleted.",
    );
    assert_eq!(database.deletions(), ["WEB local"]);
    let asked = typing(
        database
            .command()
            .args(["call", "hand_over", r#"{"from":"ada"}"#]),
        "bo\nfalse\n",
    );
    assert_has(&asked, "Who takes the open issues?");
    assert_eq!(
        database.texts("SELECT assignee FROM issues UNION ALL SELECT text FROM comments"),
        ["bo"]
    );
}

#[test]
#[ignore = "needs TOOLC_PYTHON"]
fn call_asks_at_a_terminal() {
    let database = Database::new();
    for (typed, part, deletions) in [("\n", "declined", 0), ("y\n", "Deleted.", 1)] {
        let mut terminal = Command::new(toolc_testkit::required_path("TOOLC_PYTHON"));
        terminal.args([
            "-c",
            "import pty, sys; pty.spawn(sys.argv[1:])",
            TRACKER,
            "call",
            "delete_project",
            WEB,
        ]);
        let shown = typing(terminal.env("TRACKER_DB", database.path()), typed);
        assert_has(&shown, "This cannot be undone. [y/N]");
        assert_has(&shown, part);
        assert_eq!(database.deletions().len(), deletions);
    }
}
