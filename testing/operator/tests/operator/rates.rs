//! `rate` and `--rate`, in one process and across replicas.

use std::time::Duration;

use serde_json::{Value, json};
use toolc::{Caller, Context, Status};
use toolc_testkit::servers::Valkey;
use toolc_testkit::{askable, assert_has, call, eventually, request, text, with_tasks, with_yes};

use crate::{ops_http, post_as};

fn echo() -> Value {
    call(1, "echo", json!({"text": "admitted"}))
}

fn is_limited(reply: &Value) -> bool {
    reply.to_string().contains("The rate limit of")
}

#[test]
fn each_caller_has_a_count_for_each_rate() {
    let (_server, url) = ops_http(&[("TOOLC_RATE", "3/d")]);
    let ask = |caller, request: &Value| post_as(caller, &url, request).reply();
    let once = call(1, "once", json!({}));
    assert_eq!(text(&ask("ada", &once)), "done");
    for _ in 0..5 {
        let refusal = ask("ada", &once);
        assert_eq!(refusal["result"]["isError"], true);
        assert_eq!(
            text(&refusal),
            "The rate limit of once, 1 call an hour, is reached, so the tool did not run. Try again in 60 min."
        );
    }
    assert_eq!(text(&ask("li", &once)), "done");

    // Neither a refused call nor a resource has used the server's rate.
    ask("ada", &call(1, "audit", json!({})));
    ask(
        "ada",
        &request(1, "resources/read", json!({"uri": "note://1"})),
    );
    assert_eq!(
        [(); 3].map(|()| is_limited(&ask("ada", &echo()))),
        [false, false, true]
    );
    assert_has(
        text(&ask("ada", &once)),
        "of this server, 3 calls a day, is reached, so the tool did not run. Try again in 24 h.",
    );
    assert_has(
        &ask("ada", &call(1, "unseen", json!({}))).to_string(),
        "Unknown tool",
    );
}

#[test]
fn a_rate_starts_again_after_its_period() {
    let (_server, url) = ops_http(&[]);
    let is_admitted = || !is_limited(&post_as("ada", &url, &call(1, "quick", json!({}))).reply());
    eventually("the rate is reached", || !is_admitted());
    eventually("the rate starts again", is_admitted);
}

#[test]
fn a_retry_is_not_counted_again_and_cannot_be_made_up() {
    let (_server, url) = ops_http(&[]);
    let ask = |request: &Value| post_as("ada", &url, request).reply();
    let shred = askable(call(1, "shred", json!({})));
    for _ in 0..2 {
        assert_eq!(text(&ask(&with_yes(shred.clone(), &ask(&shred)))), "done");
    }
    assert!(is_limited(&ask(&shred)));
    let mut unasked = shred.clone();
    unasked["params"]["inputResponses"] = json!({});
    assert!(is_limited(&ask(&unasked)));

    let mut unanswered = shred.clone();
    let is_stopped = (0..25).any(|_| {
        let asked = post_as("li", &url, &unanswered).reply();
        unanswered["params"]["requestState"] = asked["result"]["requestState"].clone();
        is_limited(&asked)
    });
    assert!(is_stopped);

    let job = with_tasks(call(1, "rationed_job", json!({})));
    assert!(ask(&job)["result"]["taskId"].is_string());
    assert!(is_limited(&ask(&job)));
}

#[tokio::test]
async fn a_flood_of_callers_is_forgotten_before_a_heavy_one() {
    let server = toolc_operator::server().rate(3, Duration::from_secs(3600));
    let status_of = async |caller: &str| {
        let cx = Context::new().with(Caller::new(caller));
        server.call("vetoed", "{}", &cx).await.unwrap().status()
    };
    for caller in ["heavy", "heavy", "heavy"]
        .into_iter()
        .chain(["0", "1", "2", "3"])
    {
        assert_eq!(status_of(caller).await, Status::Refused);
    }
    for caller in 4..70_000 {
        status_of(&caller.to_string()).await;
    }
    assert_eq!(status_of("heavy").await, Status::RateLimited);

    // One who was not forgotten has two calls left.
    let mut forgotten = 0;
    for caller in (0..100).map(|caller: u32| caller.to_string()) {
        status_of(&caller).await;
        status_of(&caller).await;
        forgotten += usize::from(status_of(&caller).await == Status::Refused);
    }
    assert!(forgotten > 0);
}

#[tokio::test]
async fn exercise_is_held_to_no_rate() {
    let server = toolc_operator::server().rate(1, Duration::from_secs(3600));
    let (sender, statuses) = std::sync::mpsc::channel();
    let server = server.observe(move |record| sender.send(record.status()).unwrap());
    toolc::testing::exercise(&server)
        .only(["echo"])
        .with_upstream()
        .cases(5)
        .await
        .assert_ok();
    let statuses: Vec<_> = statuses.try_iter().collect();
    assert!(
        statuses.len() > 1 && statuses.iter().all(|status| *status == Status::Ok),
        "{statuses:?}"
    );
}

/// How many of `calls` calls to each replica are admitted, with four clients at once.
fn admitted(urls: [&str; 2], caller: &str, calls: usize) -> usize {
    let client = |url| {
        (0..calls / 2)
            .filter(|_| text(&post_as(caller, url, &echo()).reply()) == "admitted")
            .count()
    };
    std::thread::scope(|scope| {
        let clients = [urls, urls]
            .concat()
            .into_iter()
            .map(|url| scope.spawn(move || client(url)));
        clients
            .collect::<Vec<_>>()
            .into_iter()
            .map(|client| client.join().unwrap())
            .sum()
    })
}

#[test]
#[cfg(unix)]
#[ignore = "needs TOOLC_VALKEY"]
fn replicas_count_together_and_by_themselves_while_the_store_is_down() {
    for valkey in [Valkey::start(), Valkey::cluster()] {
        let shared = [("TOOLC_RATE", "100/h"), ("TOOLC_STORE", &*valkey.url)];
        let [(first, first_url), (_second, second_url)] = [(); 2].map(|()| ops_http(&shared));
        let urls = [&*first_url, &*second_url];
        for caller in ["ada", "{li}"] {
            let count = admitted(urls, caller, 150);
            assert!((100..=110).contains(&count), "{count} were admitted");
        }
        let once = call(1, "once", json!({}));
        assert_eq!(
            urls.map(|url| is_limited(&post_as("kim", url, &once).reply())),
            [false, true]
        );

        valkey.signal("STOP");
        assert_eq!(admitted(urls, "max", 150), 200);
        first.logged("counts rates by itself");
        assert!(is_limited(&post_as("kim", urls[0], &once).reply()));

        valkey.signal("CONT");
        eventually("the store counts again", || {
            text(&post_as("ada", urls[0], &call(1, "quick", json!({}))).reply())
                .contains("of this server")
        });
    }
}
