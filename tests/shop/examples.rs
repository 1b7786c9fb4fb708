//! The shop's example programs, against the real Claude Code. The model is scripted.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;
use toolc_agent::testing::Turn;
use toolc_testkit::clients::succeed;
use toolc_testkit::project::printed;
use toolc_testkit::rig::{Rig, says, uses};
use toolc_testkit::{assert_has, manual};

use crate::agent::refund;
use crate::{Database, SHOP};

/// `cargo test` builds the examples beside the shop.
fn example(name: &str) -> std::path::PathBuf {
    std::path::Path::new(SHOP)
        .with_file_name("examples")
        .join(name)
}

fn as_in_the_manual(name: &str) -> Command {
    let line = manual::line("docs/agents.md", &format!("--example {name}"));
    manual::cargo_run(&line, example(name))
}

#[test]
#[ignore = "needs TOOLC_CLAUDE"]
fn the_manuals_question_is_answered() {
    let find = uses("shop__get_order", json!({"order_id": "A1002"}));
    let rig = Rig::new(json!([[find], [says("On its way.")]]));
    let mut command = as_in_the_manual("support_agent");
    assert_has(
        &succeed(command.arg("--claude").arg(rig.cli())),
        "On its way.",
    );
    rig.assert_results(&[(false, "A1002")]);
}

fn support_agent(rig: &Rig, database: &Database, flags: &[&str], typed: &str) -> String {
    let mut command = Command::new(example("support_agent"));
    command
        .arg("--claude")
        .arg(rig.cli())
        .args(flags)
        .env("SHOP_DB", database.path());
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(typed.as_bytes())
        .unwrap();
    let (succeeded, output) = printed(&child.wait_with_output().unwrap());
    assert!(succeeded, "{output}");
    output
}

#[test]
#[ignore = "needs TOOLC_CLAUDE"]
fn one_example_chats_and_the_other_gives_a_typed_answer() {
    let rig = Rig::new(json!([
        [says("Hello to you.")],
        [refund("A1003")],
        [says("It is done.")]
    ]));
    let database = Database::new();
    let output = support_agent(
        &rig,
        &database,
        &["--confirm-refunds"],
        "Hi.\nRefund A1003.\ny\n",
    );
    assert_has(&output, "> Hello to you.\n($");
    assert_has(&output, "It is done.\n($");
    assert_eq!(database.refunds(), ["A1003 asked"]);

    let answer = |urgency| {
        Turn::new().answer(json!({"wish": "refund", "urgency": urgency, "order_id": "A1002"}))
    };
    let rig = Rig::of([answer(9), answer(4)]);
    let (_, output) = printed(&as_in_the_manual("triage").arg(rig.cli()).output().unwrap());
    assert_eq!(output, "refund, urgency 4, order Some(\"A1002\")\n");
    rig.assert_results(&[(true, "urgency")]);
}

#[test]
#[ignore = "needs TOOLC_CLAUDE"]
fn a_host_name_reaches_the_log_and_not_the_api() {
    let rig = Rig::new(json!([[refund("A1003")], [says("Sorry.")]]));
    let database = Database::new();
    database.sabotage();
    assert_has(
        &support_agent(&rig, &database, &["--allow-refunds", "Refund it."], ""),
        "refund_order failed: no route to db.internal",
    );
    rig.assert_results(&[(true, "internal error")]);
    assert!(!rig.log().contains("db.internal"));
}

#[test]
#[ignore = "needs TOOLC_CLAUDE"]
fn the_example_refunds_only_when_it_may() {
    for (flags, typed, refunds) in [
        (&["Refund it."][..], "", &[][..]),
        (
            &["--confirm-refunds", "Refund it."],
            "n\ny\n",
            &["A1003 asked"],
        ),
    ] {
        let rig = Rig::new(json!([
            [refund("A1002")],
            [refund("A1003")],
            [says("All done.")]
        ]));
        let database = Database::new();
        let output = support_agent(&rig, &database, flags, typed);
        [
            "→ mcp__shop__refund_order",
            "← error: ",
            "All done.\nCost: $",
        ]
        .iter()
        .for_each(|part| assert_has(&output, part));
        assert_eq!(database.refunds(), refunds);
    }
}
