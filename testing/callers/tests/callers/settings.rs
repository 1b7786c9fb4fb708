//! Settings are read and checked at start, and state is made only after that.

use serde_json::json;
use toolc::Context;
use toolc_callers::{Desk, desk};
use toolc_testkit::assert_has;
use toolc_testkit::project::printed;

use crate::command;

fn run(variables: &[(&str, &str)], arguments: &[&str]) -> (bool, String) {
    printed(&command(variables).args(arguments).output().unwrap())
}

#[test]
fn every_fault_is_named_at_once() {
    let wrong = [
        ("DESK_REGION", " "),
        ("DESK_KEY", "hunter2"),
        ("DESK_SEATS", "many"),
        ("DESK_OPEN", "maybe"),
    ];
    for arguments in [
        &[][..],
        &["call", "read"],
        &["read", "desk://payroll"],
        &["serve", "--http", "127.0.0.1:0"],
    ] {
        let (succeeded, said) = run(&wrong, arguments);
        assert!(
            !succeeded && !said.contains("hunter2") && !said.contains("making"),
            "{said}"
        );
        for part in [
            "- DESK_REGION: it is not set. Where the desk is.",
            "- DESK_KEY: its value, which is secret",
            "- DESK_SEATS: ",
            "many",
            "- DESK_OPEN: ",
        ] {
            assert_has(&said, part);
        }
    }
    assert_has(
        &run(&[("DESK_REGION", "northeast")], &[]).1,
        "DESK_REGION has no value that fits the field `region` of closed",
    );
}

#[test]
fn help_and_list_need_neither_settings_nor_state() {
    let unset = [("DESK_REGION", ""), ("DESK_KEY", "")];
    let (succeeded, help) = run(&unset, &["--help"]);
    assert!(succeeded && !help.contains("making"), "{help}");
    for part in [
        "Where the desk is. [required]",
        "[default: 4]",
        "DESK_TAGS",
        "Tools: closed, open",
    ] {
        assert_has(&help, part);
    }
    let (succeeded, list) = run(&unset, &["list"]);
    assert!(succeeded && !list.contains("making"), "{list}");
    assert_has(&list, "desk://tickets/{id}");
}

#[test]
fn a_handler_gets_them_typed() {
    assert_has(
        &run(&[], &["call", "settings"]).1,
        r#"[\"north\",4,null,false]"#,
    );
    for tags in ["a, b,", r#"["a", "b"]"#] {
        let set = [
            ("DESK_REGION", "south\r\n"),
            ("DESK_SEATS", "12"),
            ("DESK_TAGS", tags),
            ("DESK_OPEN", "Yes"),
        ];
        assert_has(
            &run(&set, &["call", "settings"]).1,
            r#"[\"south\",12,[\"a\",\"b\"],true]"#,
        );
    }
}

#[test]
fn state_that_cannot_be_made_stops_the_start() {
    let (succeeded, said) = run(&[("DESK_REGION", "mars")], &[]);
    assert!(!succeeded);
    assert_has(
        &said,
        "error: the server's state could not be made: no route to mars",
    );
}

#[tokio::test]
async fn a_host_with_no_start_makes_the_state_once_at_the_first_calls() {
    let (made, count) = std::sync::mpsc::channel();
    let server = desk::server_with(move |cx| async move {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        made.send(desk::settings(&cx)?.desk_region)?;
        Ok(Desk)
    });
    let server = server
        .setting("DESK_REGION", "west")
        .setting("DESK_KEY", "12345678");
    let cx = Context::new();
    let dropped = tokio::time::timeout(
        std::time::Duration::from_millis(1),
        server.call("settings", "{}", &cx),
    );
    assert!(dropped.await.is_err());
    let (first, second) = tokio::join!(
        server.call("settings", "{}", &cx),
        server.call("settings", "{}", &cx)
    );
    for outcome in [first, second] {
        assert_eq!(
            outcome.unwrap().text(),
            json!(["west", 4, null, false]).to_string()
        );
    }
    assert_eq!(count.try_iter().collect::<Vec<_>>(), ["west"]);
}

#[test]
fn a_cause_is_logged_once() {
    assert_has(
        &run(&[], &["call", "purge"]).1,
        "purge failed: the database said: no such table\n",
    );
}
