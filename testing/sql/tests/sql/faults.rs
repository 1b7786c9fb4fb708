//! Timeouts, cancels, conflicts and crashes.

use std::collections::BTreeSet;
use std::time::Duration;

use toolc::{Status, json};
use toolc_testkit::postgres::Postgres;
use toolc_testkit::stdio::Client;
use toolc_testkit::{assert_has, eventually, text};

use crate::{Database, call, command, signed_in};

on_both!(
    a_timeout_or_a_cancel_stops_the_statement,
    a_killed_server_leaves_no_half_of_a_transaction
);

pub fn await_no_statement(postgres: &Postgres) {
    let running = "select count(*) from pg_stat_activity where usename = 'app' and state <> 'idle'";
    eventually("the statement has stopped", || postgres.ask(running) == "0");
}

async fn a_timeout_or_a_cancel_stops_the_statement(database: Database) {
    let server = database.server();
    assert_eq!(
        call(&server, "slow_read", "{}").await.status(),
        Status::TimedOut
    );
    let cx = signed_in("acme");
    let cancel = async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        cx.cancel();
    };
    let (outcome, ()) = tokio::join!(server.call("slow_write", "{}", &cx), cancel);
    assert_eq!(
        outcome.unwrap().text(),
        "The call was cancelled. Nothing was changed."
    );
    if let Database::Postgres(postgres) = &database {
        await_no_statement(postgres);
    }
    assert_eq!(
        call(&server, "transfer", json!({"id": 1})).await.text(),
        "Changed 1 row."
    );
    assert_eq!(
        database.ask("select label from entries order by id"),
        "in\nout"
    );
}

/// Each transfer is there whole or not at all, and as its reply said.
fn check_transfers(database: &Database, replies: &[(i64, String)]) {
    let stored: BTreeSet<i64> = database
        .ask("select id from entries")
        .lines()
        .map(|id| id.parse().unwrap())
        .collect();
    assert!(stored.len() > 20 && stored.iter().all(|id| stored.contains(&-id)));
    for (id, said) in replies
        .iter()
        .filter(|(_, said)| !said.contains("outcome is unknown"))
    {
        assert!(
            said == "Changed 1 row." || said.ends_with("Nothing was changed."),
            "{said}"
        );
        assert_eq!(
            stored.contains(id),
            said == "Changed 1 row.",
            "{id}: {said}"
        );
    }
}

/// Sends 300 transfers at once, and calls `fault` after 30 replies.
fn transfers(database: &Database, round: i64, fault: impl Fn(&Client)) -> Vec<(i64, String)> {
    let mut server = Client::spawn(&mut command(&database.url()));
    for id in 1000 * round + 1..=1000 * round + 300 {
        server.send(&toolc_testkit::call(id, "transfer", json!({"id": id})));
    }
    let mut replies = Vec::new();
    while let Some(reply) = (replies.len() < 300)
        .then(|| serde_json::from_str::<toolc::Value>(&server.line()?).ok())
        .flatten()
    {
        replies.push((reply["id"].as_i64().unwrap(), text(&reply).to_owned()));
        if replies.len() == 30 {
            fault(&server);
        }
    }
    replies
}

async fn a_killed_server_leaves_no_half_of_a_transaction(database: Database) {
    let replies = (0..3)
        .flat_map(|round| transfers(&database, round, |server| server.process.signal("KILL")));
    check_transfers(&database, &Vec::from_iter(replies));
}

#[test]
#[ignore = "needs TOOLC_POSTGRES"]
fn a_killed_postgres_keeps_each_acknowledged_write() {
    let database = Database::postgres();
    let Database::Postgres(postgres) = &database else {
        unreachable!()
    };
    for round in 0..3 {
        let replies = transfers(&database, round, |_| postgres.kill());
        postgres.restart();
        assert_eq!(replies.len(), 300);
        check_transfers(&database, &replies);
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES"]
async fn a_connection_that_breaks_in_the_commit_is_unknown_and_not_repeated() {
    let database = Database::postgres();
    database.ask(
        "create sequence tries; grant all on tries to app;
         create function die() returns trigger language plpgsql as
             'begin perform nextval(''tries''); perform pg_terminate_backend(pg_backend_pid()); perform pg_sleep(5); return null; end';
         create constraint trigger die after insert on entries initially deferred for each row execute function die()",
    );
    assert_has(
        &call(&database.server(), "add", json!({"id": 1, "label": "a"}))
            .await
            .text(),
        "the outcome is unknown",
    );
    assert_eq!(database.ask("select last_value from tries"), "1");
}

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES"]
async fn the_loser_of_a_deadlock_is_run_again() {
    let database = Database::postgres();
    database.add_entries(2);
    let server = database.server();
    let both = tokio::join!(
        call(&server, "swap", json!({"first": 1, "second": 2})),
        call(&server, "swap", json!({"first": 2, "second": 1}))
    );
    assert_eq!([both.0.text(), both.1.text()], ["Changed 1 row."; 2]);
    assert_eq!(
        database.ask("select label from entries order by id"),
        "l1xx\nl2xx"
    );
}
