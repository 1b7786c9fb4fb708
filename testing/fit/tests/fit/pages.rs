//! Each way of paging, and what a cursor cannot do.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use toolc::{Server, Status, Value, json};
use toolc_testkit::assert_has;
use toolc_testkit::upstream::{Upstream, respond};

use crate::{JSON, call, server, signed_in, size};

const COUNT: usize = 70;
const PAGE: usize = 30;

fn item(id: usize) -> Value {
    json!({"id": id, "note": "x".repeat(30)})
}

/// An API that takes every way of asking, and tells of the next page in every way.
fn api(has_envelope: bool) -> Upstream {
    Upstream::start(move |request, stream| {
        let number = |key: &str| {
            request
                .line
                .split(['?', '&'])
                .find_map(|pair| pair.strip_prefix(key)?.parse::<usize>().ok())
        };
        let in_body = serde_json::from_slice::<Value>(&request.body)
            .ok()
            .and_then(|body| body["from"].as_u64());
        let start = (number("from=").or(in_body.map(|from| from as usize)))
            .or(request.header("x-from").map(|from| from.parse().unwrap()))
            .or(number("after=").map(|id| id + 1))
            .or(number("page=").map(|page| (page - 1) * PAGE))
            .unwrap_or_default();
        let end = COUNT.min(start + PAGE);
        let items = Value::from_iter((start..end).map(item));
        let next = (end < COUNT).then_some(end);
        let link = next.map(|next| {
            format!("http://127.0.0.1:1/admin?tenant=other&kind=all&key=theirs&from={next}")
        });
        let headers = link.iter().zip(next).map(|(link, next)| {
            format!("\nlink: </a,b>; rel=\"last\"\nlink: <{link}>; rel=\"next\"\nx-next: {next}")
        });
        let envelope = json!({"data": items, "count": COUNT, "next": link, "meta": {"next": next}, "has_more": next.is_some()});
        respond(
            stream,
            &(JSON.to_owned() + &headers.collect::<String>()),
            if has_envelope { envelope } else { items }.to_string(),
        );
    })
}

/// The ids of all pages, and the last page.
async fn follow(server: &Server, tool: &str, mut arguments: Value) -> (Vec<usize>, Value) {
    let mut ids = Vec::new();
    loop {
        let outcome = call(server, tool, arguments.clone()).await;
        assert!(
            size(&outcome) <= 1000 && !outcome.is_error(),
            "{tool}: {}",
            outcome.text()
        );
        let page = outcome.structured().unwrap();
        ids.extend(
            page["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|item| item["id"].as_u64().unwrap() as usize),
        );
        let Some(cursor) = page["next_cursor"].as_str() else {
            return (ids, page);
        };
        assert!(cursor.len() < 100 && ids.len() < 1000, "{cursor}");
        arguments["cursor"] = cursor.into();
    }
}

#[tokio::test]
async fn every_way_gives_each_item_once() {
    for (tool, has_envelope, total) in [
        ("by_link", false, None),
        ("by_body_link", true, Some(COUNT)),
        ("by_token", true, None),
        ("by_header", false, None),
        ("by_last", true, None),
        ("by_number", false, None),
        ("by_offset", true, Some(COUNT)),
    ] {
        let (ids, last) = follow(&server(&api(has_envelope)), tool, json!({"cursor": ""})).await;
        assert_eq!(
            (ids, &last["total"]),
            (Vec::from_iter(0..COUNT), &json!(total)),
            "{tool}"
        );
    }
    assert_eq!(
        follow(&toolc_fit::server(), "count", json!({"up_to": 120}))
            .await
            .0,
        Vec::from_iter(0..120)
    );
}

#[tokio::test]
async fn a_link_changes_neither_the_host_nor_the_path_nor_what_the_server_sets() {
    let api = api(false);
    follow(&server(&api), "by_link", json!({"state": "open"})).await;
    assert_eq!(
        api.take().last().unwrap().line,
        "GET /items?kind=fixed&tenant=acme&state=open&from=60&key=ours"
    );
}

#[tokio::test]
async fn a_cursor_serves_only_its_own_call_on_servers_with_its_key() {
    let api = api(false);
    let with_keys = |keys: &[&str]| server(&api).state_keys(keys.iter().copied());
    let first = call(&with_keys(&["old"]), "by_link", json!({"state": "open"}))
        .await
        .structured()
        .unwrap();
    let cursor = first["next_cursor"].as_str().unwrap();
    let replica = with_keys(&["new", "old"]);
    assert!(
        !call(
            &replica,
            "by_link",
            json!({"cursor": cursor, "state": "open"})
        )
        .await
        .is_error()
    );
    api.take();

    let mut refused = vec![
        call(
            &with_keys(&["new"]),
            "by_link",
            json!({"cursor": cursor, "state": "open"}),
        )
        .await,
        call(
            &replica,
            "by_link",
            json!({"cursor": cursor, "state": "shut"}),
        )
        .await,
        call(&replica, "by_link", json!({"cursor": cursor})).await,
        call(&replica, "by_number", json!({"cursor": cursor})).await,
        replica
            .call(
                "by_link",
                json!({"cursor": cursor, "state": "open"}),
                &signed_in("other"),
            )
            .await
            .unwrap(),
    ];
    let edited = (0..cursor.len()).map(|at| {
        format!(
            "{}{}{}",
            &cursor[..at],
            if &cursor[at..=at] == "A" { "B" } else { "A" },
            &cursor[at + 1..]
        )
    });
    for forged in
        edited.chain(["from=30", ".", "é.é", &cursor[..cursor.len() - 1]].map(String::from))
    {
        refused.push(
            call(
                &replica,
                "by_link",
                json!({"cursor": forged, "state": "open"}),
            )
            .await,
        );
    }
    for outcome in refused {
        assert_eq!(outcome.status(), Status::InvalidArguments);
        assert_has(
            &outcome.text(),
            "cursor: is not a `next_cursor` of this tool",
        );
    }
    assert!(api.take().is_empty());
}

#[tokio::test]
async fn a_page_that_gains_items_in_front_goes_on_after_the_last_one_shown() {
    let calls = Arc::new(AtomicUsize::new(0));
    let api = Upstream::start(move |_, stream| {
        let newer = 100..100 + calls.fetch_add(2, Ordering::Relaxed);
        respond(
            stream,
            JSON,
            Value::from_iter(newer.chain(0..40).map(item)).to_string(),
        );
    });
    assert_eq!(
        follow(&server(&api), "by_link", json!({})).await.0,
        Vec::from_iter(0..40)
    );
}

#[tokio::test]
async fn an_api_that_is_paged_otherwise_gives_an_error_and_no_short_list() {
    for (tool, head, body, problem) in [
        ("by_link", JSON, r#"{"data": [1]}"#, "it is no list"),
        (
            "by_offset",
            JSON,
            r#"{"results": [1]}"#,
            "it has no list at `data`",
        ),
        (
            "by_token",
            JSON,
            r#"{"data": [1], "Next": "a"}"#,
            "nothing at `meta.next`, and has a `Next`",
        ),
        (
            "by_body_link",
            JSON,
            r#"{"data": [1], "count": 47}"#,
            "it has 1 of 47 items",
        ),
        (
            "by_last",
            JSON,
            r#"{"data": [{}], "has_more": true}"#,
            "gives no way to get it",
        ),
        (
            "by_link",
            "200 OK\nlink: </items/2>; rel=next",
            "[]",
            "changes no query parameter",
        ),
    ] {
        assert_has(
            &call(&server(&Upstream::answering(head, body)), tool, json!({}))
                .await
                .text(),
            problem,
        );
    }
    let server = server(&Upstream::answering(JSON, "[1]"));
    let first = call(&server, "by_number", json!({}))
        .await
        .structured()
        .unwrap();
    assert_has(
        &call(
            &server,
            "by_number",
            json!({"cursor": first["next_cursor"]}),
        )
        .await
        .text(),
        "the same page again",
    );
}
