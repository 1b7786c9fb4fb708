//! Many callers at once, on a few connections.

use toolc::{Context, Status, json};
use toolc_testkit::clients::succeed;
use toolc_testkit::required_path;

use crate::{Database, call, result, signed_in, start_postgres};

on_both!(no_tenant_sees_anothers_row);

async fn keep_apart(url: &str) {
    let server = toolc_sql_tests::server(url);
    server.check().await.unwrap();
    let mut callers = tokio::task::JoinSet::new();
    for caller in 0..50 {
        let (server, tenant) = (server.clone(), format!("tenant {}'", caller % 5));
        callers.spawn(async move {
            for _ in 0..4 {
                let written = server
                    .call("write_note", json!({"text": tenant}), &signed_in(&tenant))
                    .await
                    .unwrap();
                assert_eq!(written.text(), "Changed 1 row.");
                let notes = result(
                    server
                        .call("notes", "{}", &signed_in(&tenant))
                        .await
                        .unwrap(),
                );
                assert!(
                    notes[0] == *tenant
                        && notes
                            .as_array()
                            .unwrap()
                            .iter()
                            .all(|note| *note == *tenant),
                    "{tenant}: {notes}"
                );
            }
        });
    }
    callers.join_all().await;
    assert_eq!(result(call(&server, "notes", "{}").await), json!([]));
    assert_eq!(
        server
            .call("notes", "{}", &Context::new())
            .await
            .unwrap()
            .status(),
        Status::Forbidden
    );
}

async fn no_tenant_sees_anothers_row(database: Database) {
    keep_apart(&database.url()).await;
    assert_eq!(
        database.ask("select count(*) from notes where tenant = text"),
        "200"
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs TOOLC_POSTGRES and TOOLC_PGBOUNCER"]
async fn behind_pgbouncer_no_setting_reaches_the_next_user() {
    let postgres = start_postgres();
    let (_pgbouncer, url) = postgres.pgbouncer();
    keep_apart(&url).await;
    let mut psql = std::process::Command::new(required_path("TOOLC_POSTGRES").join("psql"));
    assert_eq!(
        succeed(psql.args([&url, "-XAtc", "select current_setting('app.tenant', true)"])).trim(),
        ""
    );
    assert_eq!(
        call(&toolc_sql_tests::server(&url), "slow_read", "{}")
            .await
            .status(),
        Status::TimedOut
    );
    crate::faults::await_no_statement(&postgres);
}
