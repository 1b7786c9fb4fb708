//! The shop's own rules.

use serde_json::{Value, json};
use toolc::{Context, Outcome, Server};
use toolc_testkit::assert_has;
use toolc_testkit::project::printed;

use crate::Database;

async fn call(shop: &Server, tool: &str, arguments: Value) -> Outcome {
    shop.call(tool, arguments, &Context::new()).await.unwrap()
}

#[tokio::test]
async fn orders_are_found_by_customer_and_by_number() {
    let database = Database::new();
    let shop = database.server();
    for (arguments, expected) in [
        (json!({"customer": "张三"}), &["A1001", "A1002"][..]),
        (
            json!({"customer": "ALICE@example.com", "status": "paid"}),
            &["A1003"],
        ),
        (json!({"customer": "' OR 1=1 --"}), &[]),
    ] {
        let found = call(&shop, "find_orders", arguments)
            .await
            .structured()
            .unwrap();
        assert_eq!(
            found["result"]
                .as_array()
                .unwrap()
                .iter()
                .map(|order| &order["id"])
                .collect::<Vec<_>>(),
            expected
        );
    }
    assert_eq!(
        call(&shop, "get_order", json!({"order_id": "a1002"}))
            .await
            .structured()
            .unwrap()["tracking"],
        "SF1234567890"
    );
    assert_has(
        &call(&shop, "get_order", json!({"order_id": "A9"}))
            .await
            .text(),
        "find_orders",
    );
}

#[tokio::test]
async fn only_a_paid_or_shipped_order_is_refunded() {
    let database = Database::new();
    let shop = database.server();
    for (order, is_error, part) in [
        ("A1001", true, "is delivered"),
        ("A1002", false, "refunded"),
        ("A1003", false, "refunded"),
        ("A1004", true, "already been refunded"),
        ("A9", true, "find_orders"),
    ] {
        let outcome = call(
            &shop,
            "refund_order",
            json!({"order_id": order, "reason": "不想要了"}),
        )
        .await;
        assert_eq!(outcome.is_error(), is_error);
        assert_has(&outcome.text(), part);
    }
    assert_eq!(database.refunds(), ["A1002 不想要了", "A1003 不想要了"]);
}

#[tokio::test]
async fn concurrent_refunds_succeed_once() {
    let database = Database::new();
    let shops = [database.server(), database.server()];
    let refund = |number: usize| {
        shops[number % 2].call(
            "refund_order",
            json!({"order_id": "A1003", "reason": "race"}),
            &Context::new(),
        )
    };
    let outcomes = (0..20)
        .map(refund)
        .collect::<tokio::task::JoinSet<_>>()
        .join_all()
        .await;
    let texts: Vec<_> = outcomes
        .into_iter()
        .map(|outcome| outcome.unwrap().text())
        .collect();
    assert_eq!(
        texts
            .iter()
            .filter(|text| text.contains("already been refunded"))
            .count(),
        19,
        "{texts:?}"
    );
    assert_eq!(database.refunds(), ["A1003 race"]);
}

#[test]
fn a_database_failure_reveals_nothing_and_changes_nothing() {
    let database = Database::new();
    database.sabotage();
    let output = database
        .command()
        .args([
            "call",
            "refund_order",
            r#"{"order_id":"A1003","reason":"x"}"#,
        ])
        .output()
        .unwrap();
    let shown = String::from_utf8_lossy(&output.stdout);
    let logged = String::from_utf8_lossy(&output.stderr);
    assert!(
        shown.contains("internal error")
            && !shown.contains("db.internal")
            && logged.contains("db.internal"),
        "{shown} {logged}"
    );
    assert_eq!(
        (output.status.code(), database.refunds().len()),
        (Some(1), 0)
    );
}

#[test]
fn a_database_of_a_later_format_is_left_alone() {
    let database = Database::new();
    database.execute("PRAGMA user_version = 2");
    assert_has(
        &printed(&database.command().arg("list").output().unwrap()).1,
        "it has format 2",
    );
}

#[test]
fn the_system_prompt_names_every_tool() {
    for line in [
        "- find_orders(customer, status): List",
        "- get_order(order_id): Get",
        "undone.\n  It changes data",
    ] {
        assert_has(shop::SYSTEM_PROMPT, line);
    }
}

#[tokio::test]
async fn a_name_is_found_in_any_case_and_form() {
    let database = Database::new();
    database.execute("UPDATE orders SET customer = 'Émile Straße' WHERE id = 'A1003'");
    for name in ["émile straße", "E\u{301}MILE STRASSE"] {
        assert_has(
            &call(&database.server(), "find_orders", json!({"customer": name}))
                .await
                .text(),
            "A1003",
        );
    }
}

#[tokio::test]
async fn an_outside_reader_stops_no_refund_and_a_writer_no_read() {
    let database = Database::new();
    let outside = rusqlite::Connection::open(database.path()).unwrap();
    let shop = database.server();
    let refund = |order| {
        shop.call(
            "refund_order",
            json!({"order_id": order, "reason": "x"}),
            &Context::new(),
        )
    };
    outside
        .execute_batch("BEGIN; SELECT * FROM orders")
        .unwrap();
    assert!(!refund("A1002").await.unwrap().is_error());

    outside.execute_batch("COMMIT; BEGIN EXCLUSIVE").unwrap();
    let waiting = tokio::spawn(refund("A1003"));
    tokio::task::yield_now().await;
    for shop in [&shop, &database.server()] {
        assert!(
            !call(shop, "get_order", json!({"order_id": "A1003"}))
                .await
                .is_error()
        );
    }
    outside.execute_batch("COMMIT").unwrap();
    assert!(!waiting.await.unwrap().unwrap().is_error());
}

#[test]
fn a_released_file_and_a_restored_dump_open_and_another_programs_does_not() {
    let tables = include_str!("../../src/schema.sql");
    for (sql, part) in [
        (format!("{tables} PRAGMA user_version = 1"), "SF1234567890"),
        (tables.to_owned(), "SF1234567890"),
        (
            "CREATE TABLE notes (text)".to_owned(),
            "not a shop's database",
        ),
        (
            "CREATE TABLE orders (id); PRAGMA user_version = 1".to_owned(),
            "not a shop's database",
        ),
    ] {
        let database = Database(tempfile::tempdir().unwrap());
        database.execute(&sql);
        let before = std::fs::read(database.path()).unwrap();
        let output = database
            .command()
            .args(["call", "get_order", r#"{"order_id":"A1002"}"#])
            .output();
        let (succeeded, output) = printed(&output.unwrap());
        assert_has(&output, part);
        assert!(succeeded || std::fs::read(database.path()).unwrap() == before);
    }
}

#[test]
fn help_opens_no_database() {
    let database = Database(tempfile::tempdir().unwrap());
    assert_has(
        &printed(&database.command().arg("--help").output().unwrap()).1,
        "refund_order",
    );
    assert!(!database.path().exists());
}
