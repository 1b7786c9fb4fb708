//! `call` and `list`, as a person types and reads them.

use toolc_testkit::assert_has;
use toolc_testkit::project::printed;

use crate::lab_command;

fn piped(words: &[&str]) -> String {
    printed(&lab_command(&[]).args(words).output().unwrap()).1
}

#[test]
fn arguments_can_be_words_and_a_slip_gets_advice() {
    assert_eq!(
        piped(&["call", "count", "to=2", "pause_ms=0"]),
        piped(&["call", "count", r#"{"to": 2}"#])
    );
    for (words, part) in [
        (&["call", "count", "to=two"][..], "to: expected an integer"),
        (
            &["call", "count", "to=1,\"pause_ms\":1"],
            "to: expected an integer",
        ),
        (&["call", "count", "to", "2"], "KEY=VALUE"),
        (&["call", "cuont"], "did you mean \"count\"?"),
        (&["call", "count", "--help"], "integer, required"),
        (&["help", "count"], "integer, 0 by default"),
        (
            &["call", "count", "to=2", "--progress"],
            "[2 of 2] Counting",
        ),
    ] {
        assert_has(&piped(words), part);
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs TOOLC_PYTHON"]
fn a_terminal_gets_text_and_a_pipe_gets_json() {
    for (words, part) in [
        (&["list"][..], "tools:\n  "),
        (
            &["call", "count", "to=1"],
            "[1 of 1] Counting\n{\n  \"result\": [\n    1",
        ),
        (
            &["call", "count"],
            "error: Invalid arguments for count:\n- to: ",
        ),
    ] {
        let mut terminal = std::process::Command::new(toolc_testkit::required_path("TOOLC_PYTHON"));
        terminal
            .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"])
            .arg(lab_command(&[]).get_program());
        assert_has(
            &printed(&terminal.args(words).output().unwrap())
                .1
                .replace('\r', ""),
            part,
        );
        serde_json::from_str::<serde_json::Value>(&piped(words)).unwrap();
    }
}
