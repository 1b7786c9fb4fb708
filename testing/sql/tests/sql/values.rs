//! Values both ways, and what a tool makes of its rows.

use fastrand::Rng;
use toolc::{Status, Value, json};
use toolc_testkit::assert_has;

use crate::{Database, call, result};

on_both!(
    every_type_comes_back_the_same,
    what_cannot_be_stored_is_the_models_mistake,
    the_output_decides_and_a_misfit_is_rolled_back
);

fn thing(id: usize, rng: &mut Rng) -> Value {
    let text = |rng: &mut Rng| {
        String::from_iter((0..rng.usize(..8)).map(|_| {
            rng.choice(Vec::from_iter("a '\"\\,{}:;%\né😀".chars()))
                .unwrap()
        }))
    };
    let big = |rng: &mut Rng| [i64::MIN, i64::MAX, 0, (1 << 53) + 1, rng.i64(..)][rng.usize(..5)];
    let fraction = format!(".{:012}", rng.u64(..1_000_000_000_000) >> rng.u32(..40));
    let price = format!(
        "{}{}{}",
        ["", "-"][rng.usize(..2)],
        1 + (rng.u64(..1_000_000_000_000_000) >> rng.u32(..50)),
        &fraction[..[0, 2, 5, 13][rng.usize(..4)]]
    );
    let day = format!(
        "{:04}-{:02}-{:02}",
        rng.u16(1..9999),
        rng.u8(1..=12),
        rng.u8(1..=28)
    );
    let mut thing = json!({
        "id": id,
        "big": big(rng),
        "ratio": ([0.1, -1e300, 5e-324, f64::from(rng.i32(..)) / 8.0][rng.usize(..4)]),
        "price": if id.is_multiple_of(9) { "0.00001200" } else { &price },
        "code": format!("{:08x}-0000-4000-8000-{:012x}", rng.u32(..), rng.u32(..)),
        "at": format!("{day}T23:59:59{}Z", ["", ".5", ".000001"][rng.usize(..3)]),
        "day": day,
        "flag": rng.bool(),
        "mood": (["glad", "sad"][rng.usize(..2)]),
        "extra": {"tags": [text(rng)], "cost": price},
        "numbers": Vec::from_iter((0..rng.usize(..3)).map(|_| big(rng))),
        "words": [text(rng), "NULL", ""],
        "data": (["", "AA==", "/wAKXA=="][rng.usize(..3)]),
    });
    if rng.bool() {
        thing["note"] = text(rng).into();
    }
    thing
}

async fn every_type_comes_back_the_same(database: Database) {
    let (server, rng) = (database.server(), &mut Rng::with_seed(25));
    for id in 0..150 {
        let thing = thing(id, rng);
        assert_eq!(result(call(&server, "store", &thing).await), thing);
    }
    let mut spelt = thing(999, rng);
    (spelt["price"], spelt["at"]) = (json!("PRICE"), json!("2026-01-01T01:00:00+02:00"));
    let stored = result(
        call(
            &server,
            "store",
            spelt
                .to_string()
                .replace("\"PRICE\"", "12345678901234567.890"),
        )
        .await,
    );
    assert_eq!(
        [&stored["price"], &stored["at"]],
        ["12345678901234567.890", "2025-12-31T23:00:00Z"]
    );
    assert_eq!(
        call(&server, "store", thing(999, rng)).await.text(),
        "There is a thing 999 already."
    );
}

async fn what_cannot_be_stored_is_the_models_mistake(database: Database) {
    let server = database.server();
    for (field, value, problem) in [
        ("note", json!("a\0"), "note: has a NUL"),
        ("words", json!(["\0"]), "words: has a NUL"),
        ("big", json!(u64::MAX), "big: is past the 64 bits"),
        ("data", json!("?"), "data: must be in base64"),
        ("price", json!("1e3"), "a decimal number"),
    ] {
        let mut thing = thing(1, &mut Rng::with_seed(1));
        thing[field] = value;
        let outcome = call(&server, "store", thing).await;
        assert_has(&outcome.text(), problem);
        assert_eq!(outcome.status(), Status::InvalidArguments);
    }
    assert_eq!(
        call(
            &server,
            "quoting",
            json!({"text": "", "mail": "not an email"})
        )
        .await
        .status(),
        Status::InvalidArguments
    );
}

async fn the_output_decides_and_a_misfit_is_rolled_back(database: Database) {
    let server = database.server();
    database.add_entries(5);
    assert_eq!(
        result(
            call(
                &server,
                "quoting",
                json!({"text": "'; drop table entries; --"})
            )
            .await
        ),
        ":a;''; drop table entries; --"
    );
    assert_eq!(
        result(
            call(
                &server,
                "quoting",
                json!({"text": "", "mail": "a@example.com"})
            )
            .await
        ),
        ":a;'!"
    );
    assert_eq!(
        result(call(&server, "among", json!({"ids": [4, 2, 9]})).await),
        json!([2, 4])
    );
    assert_eq!(
        result(call(&server, "rename", json!({"id": 2, "label": "two"})).await),
        json!({"id": 2, "label": "two"})
    );
    assert_eq!(
        call(&server, "remove", json!({"id": 5})).await.text(),
        "Changed 1 row."
    );
    assert_eq!(
        call(&server, "remove", json!({"id": 5})).await.text(),
        "There is no entry 5."
    );
    assert_has(
        &call(
            &server,
            "add",
            json!({"id": 6, "label": "far too long to show"}),
        )
        .await
        .text(),
        "Nothing was changed.",
    );
    let repeated = call(&server, "transfer", json!({"id": -1})).await;
    assert!(
        repeated.text().contains("such a value is there already")
            && !repeated.text().contains("entries")
    );
    assert_eq!(
        database.ask("select id from entries order by id"),
        "1\n2\n3\n4"
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES"]
async fn postgres_is_never_left_to_round() {
    let database = Database::postgres();
    let server = database.server();
    for (arguments, said) in [
        (json!({"amount": "1.005"}), "amount: is more precise"),
        (
            json!({"amount": "1", "at": "2026-01-01T00:00:00.5Z"}),
            "at: is more precise",
        ),
        (json!({"amount": "123456789012"}), "refused a value"),
        (json!({"amount": "-1"}), "The amount must be positive."),
        (
            json!({"amount": "1.500", "at": "2026-01-01T02:00:00+02:00"}),
            "\"1.50\"",
        ),
    ] {
        assert_has(&call(&server, "charge", arguments).await.text(), said);
    }
    for (arguments, said) in [
        (json!({"old": "1", "new": "2.001"}), "new: is more precise"),
        (
            json!({"old": "1", "new": "2", "fees": ["0.0001"]}),
            "fees: is more precise",
        ),
        (
            json!({"old": "1", "new": "2", "cents": "0.25"}),
            "cents: is more precise",
        ),
        // A value that is only compared is not stored.
        (
            json!({"old": "1.49999", "new": "2.25", "fees": ["0.125"], "cents": "0.5"}),
            "\"2.25\"",
        ),
    ] {
        assert_has(&call(&server, "reprice", arguments).await.text(), said);
    }
    assert_eq!(
        database.ask("select * from charges"),
        "2.25|2026-01-01 00:00:00|{0.125}|0.5"
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES"]
async fn sqlx_reads_rows_into_a_generated_type() {
    let database = Database::postgres();
    database.add_entries(1);
    let pool = sqlx::PgPool::connect(&database.url()).await.unwrap();
    let row: toolc_sql_tests::prepared::Label = sqlx::query_as("select * from entries")
        .fetch_one(&pool)
        .await
        .unwrap();
    assert_eq!(row.label, "l1");
}
