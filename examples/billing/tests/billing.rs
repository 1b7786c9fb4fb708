//! The billing tools, on a real PostgreSQL.
#![cfg(target_os = "linux")]

use std::process::Command;

use toolc::{Caller, Context, json};
use toolc_testkit::assert_has;
use toolc_testkit::clients::succeed;
use toolc_testkit::http::free_address;
use toolc_testkit::postgres::Postgres;
use toolc_testkit::project::printed;

const BILLING: &str = env!("CARGO_BIN_EXE_billing");
const SCHEMA: &str = include_str!("../schema.sql");

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES"]
async fn no_valid_arguments_break_a_tool() {
    let postgres = Postgres::start(SCHEMA);
    let server = billing::server().setting("DATABASE_URL", postgres.url());
    server.check().await.unwrap();
    let cx = Context::new().with(Caller::new("test").with_claims(json!({"tenant": "acme"})));
    let report = toolc::testing::exercise(&server)
        .context(cx)
        .cases(30)
        .with_writes()
        .await;
    report.assert_ok();
    assert_eq!(report.skipped, []);
}

#[test]
#[ignore = "needs TOOLC_POSTGRES"]
fn a_credit_note_needs_a_yes_and_reaches_one_tenant() {
    let postgres = Postgres::start(SCHEMA);
    let credit = |amount: &str, flags: &[&str]| {
        let arguments = format!(r#"{{"number": "INV-1", "amount": {amount}, "reason": "Late"}}"#);
        let mut command = Command::new(BILLING);
        command
            .env_clear()
            .env("DATABASE_URL", postgres.url())
            .args([
                "--claim",
                "tenant=acme",
                "call",
                "issue_credit_note",
                &arguments,
            ]);
        printed(&command.args(flags).output().unwrap()).1
    };
    assert_has(&credit("20", &[]), "\"isError\":true");
    assert_has(&credit("20.10", &["--yes"]), "\"amount\":\"20.10\"");
    assert_has(
        &credit("100", &["--yes"]),
        "That is more than is left of invoice INV-1.",
    );
    assert_has(&credit("0.001", &["--yes"]), "is never rounded");
    assert_eq!(
        postgres.ask("select tenant, credited from invoices where number = 'INV-1' order by 1"),
        "acme|20.10\nglobex|0.00"
    );
    assert_eq!(postgres.ask("select count(*) from credit_notes"), "1");
}

#[test]
#[ignore = "needs TOOLC_POSTGRES"]
fn the_readmes_command_makes_a_call() {
    let mut demo = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/demo"));
    demo.env("BILLING", BILLING)
        .env("PORT", free_address().split_once(':').unwrap().1);
    assert_has(&succeed(&mut demo), "\"total\":\"120.00\"");
}
