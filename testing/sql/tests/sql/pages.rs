//! Pages by key, and lists that stop at their budget.

use toolc::json;
use toolc_testkit::assert_has;
use toolc_testkit::stdio::Client;

use crate::{Database, call, command, result};

on_both!(
    pages_end_within_the_budget_and_need_a_unique_key,
    a_list_with_no_page_stops_at_its_budget
);

/// Follows the cursors while others insert, and gives the server's peak memory after the first pages and at the end.
fn page_through(database: &Database, count: usize) -> [usize; 2] {
    database.add_entries(count);
    let mut server = Client::spawn(&mut command(&database.url()));
    let (mut times, mut arguments, mut early) = (vec![0; count + 1], json!({}), 0);
    for turn in 1.. {
        let page = server.call("entries", arguments)["result"]["structuredContent"].take();
        for id in page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["id"].as_u64().unwrap() as usize)
            .filter(|id| *id <= count)
        {
            times[id] += 1;
        }
        server.call(
            "add",
            json!({"id": count + turn, "label": format!("l{}", turn * 37 % 1000)}),
        );
        if turn == 3 {
            early = server.process.memory("VmHWM");
        }
        let Some(cursor) = page.get("next_cursor") else {
            break;
        };
        arguments = json!({"cursor": cursor});
    }
    assert!(times[1..].iter().all(|times| *times == 1));
    [early, server.process.memory("VmHWM")]
}

#[test]
#[ignore = "needs TOOLC_POSTGRES, and takes a minute"]
fn a_million_rows_come_once_each_in_constant_memory() {
    for database in [Database::sqlite(), Database::postgres()] {
        let [early, last] = page_through(&database, 1_000_000);
        assert!(last < early * 2, "{early} {last}");
    }
}

async fn pages_end_within_the_budget_and_need_a_unique_key(database: Database) {
    database.add_entries(1001);
    let server = database.server();
    let (mut ids, mut arguments) = (Vec::new(), json!({}));
    loop {
        let outcome = call(&server, "newest", arguments).await;
        assert!(outcome.text().len() <= 1000 && !outcome.is_cut());
        let page = result(outcome);
        ids.extend(
            page["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|id| id.as_u64().unwrap()),
        );
        let Some(cursor) = page.get("next_cursor") else {
            break;
        };
        arguments = json!({"cursor": cursor});
    }
    assert_eq!(ids, Vec::from_iter((1..=1001).rev()));
    assert_has(
        &call(&server, "by_label", "{}").await.text(),
        "not as this tool declares",
    );
}

async fn a_list_with_no_page_stops_at_its_budget(database: Database) {
    let server = database.server();
    // More than the pool has, so each connection must have come free.
    for _ in 0..12 {
        let outcome = call(&server, "endless", "{}").await;
        let text = outcome.text();
        assert!(text.len() <= 1000 && outcome.is_cut(), "{text}");
        assert_has(
            &text,
            &format!(
                "Missing: all after the first {} items",
                result(outcome).as_array().unwrap().len()
            ),
        );
    }
}
