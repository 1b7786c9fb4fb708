//! A provider that fails, the cache, and the key.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use toolc_testkit::assert_has;
use toolc_testkit::upstream::{Upstream, respond};

use super::{APIS, KEY, Turn, eval, provider, reply, shop};

const QUIET: &str = "  quiet: {ask: Bye., calls: []}\n";

#[test]
fn an_overloaded_provider_is_asked_again_after_its_pause() {
    for api in APIS {
        let turn = AtomicUsize::new(0);
        let model = Upstream::start(move |request, stream| match turn.fetch_add(1, SeqCst) {
            0 => drop(stream.shutdown(std::net::Shutdown::Both)),
            1 => respond(stream, "429 Too Many Requests\nretry-after: 2", "{}"),
            2 => respond(
                stream,
                "529 Overloaded\nretry-after-ms: 1\nretry-after: 9000",
                "{}",
            ),
            _ => respond(stream, "200 OK", reply(&request.line, Turn::Says("Bye."))),
        });
        let start = Instant::now();
        eval(&shop(QUIET), api, &model.url, &[]).exits(0);
        assert!(start.elapsed() > Duration::from_millis(2500) && model.take().len() == 4);
    }
}

#[test]
fn a_failure_of_the_provider_is_no_verdict_and_shows_no_key() {
    let error = format!(r#"{{"error": {{"message": "No such model for {KEY}"}}}}"#);
    for (head, body, attempts, said) in [
        ("503 Unavailable\nretry-after: 0", "", 4, "503"),
        ("500 Error\nx-should-retry: false", "", 1, "500"),
        (
            "429 Slow\nretry-after: Fri, 31 Dec 2100 00:00:00 GMT",
            "",
            1,
            "429",
        ),
        ("404 Not Found", &*error, 1, "No such model for [redacted]"),
        ("401 Unauthorized", "sk-made***test is wrong", 1, "_API_KEY"),
        ("307 Moved\nlocation: /elsewhere", "", 1, "307"),
        ("200 OK", "<html>", 1, "no reply of this API"),
    ] {
        for api in APIS {
            let (model, folder) = (Upstream::answering(head, body), shop(QUIET));
            let run = eval(
                &folder,
                api,
                &model.url,
                &["--format", "json", "--min", "0"],
            )
            .exits(2);
            assert_has(&run.err, said);
            assert_eq!(run.json()["cases"]["quiet"]["runs"], 0);
            assert!(
                !(run.out + &run.err).contains("sk-made")
                    && !folder.0.path().join(".toolc").exists()
            );
            assert_eq!(model.take().len(), attempts, "{head}");
        }
    }
}

#[test]
fn a_provider_that_is_down_is_not_asked_for_every_run() {
    let model = Upstream::answering("400 Bad Request", "");
    eval(
        &shop(QUIET),
        "openai",
        &model.url,
        &["--repeat", "50", "--jobs", "1"],
    )
    .exits(2);
    assert_eq!(model.take().len(), 8);
}

#[test]
fn only_what_has_changed_is_sent_and_a_replay_sends_nothing() {
    for api in APIS {
        let (model, folder) = (provider(|_, _, _| Turn::Says(KEY)), shop(QUIET));
        let sent = |flags: &[&str], code| {
            eval(&folder, api, &model.url, flags).exits(code);
            model.take().len()
        };
        assert_eq!(sent(&["--replay"], 2), 0);
        assert_eq!(
            [
                sent(&[], 0),
                sent(&[], 0),
                sent(&["--repeat", "3"], 0),
                sent(&["--no-cache"], 0)
            ],
            [1, 0, 2, 1]
        );
        folder.write(
            "evals.yaml",
            &format!("evals:\n{QUIET}  other: {{ask: Hi., calls: []}}"),
        );
        let plan = eval(&folder, api, &model.url, &["--dry-run", "--format", "json"])
            .exits(0)
            .json();
        assert_eq!(
            (&plan["requests"][0]["times"], &plan["tokens"]),
            (&0.into(), &plan["requests"][1]["tokens"])
        );
        eval(&folder, api, &model.url, &[]).exits(0);
        assert_eq!(
            serde_json::from_slice::<serde_json::Value>(&model.take_one().body).unwrap(),
            plan["requests"][1]["body"]
        );
        assert_eq!(sent(&["--replay"], 0), 0);
        for file in folder
            .0
            .path()
            .join(".toolc/evals")
            .read_dir()
            .unwrap()
            .flatten()
        {
            let text = std::fs::read_to_string(file.path()).unwrap();
            assert!(
                text.contains("\"format\":1") && !text.contains(KEY),
                "{text}"
            );
            std::fs::write(file.path(), &text[..20]).unwrap();
        }
        assert_eq!(sent(&[], 0), 2);
    }
}

#[test]
fn no_more_requests_are_open_than_jobs() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let model = provider(move |_, _, _| {
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        toolc_testkit::eventually("three are open", || seen.load(SeqCst) >= 3);
        open.fetch_sub(1, SeqCst);
        Turn::Says("Bye.")
    });
    let run = eval(
        &shop(QUIET),
        "openai",
        &model.url,
        &["--repeat", "20", "--jobs", "3"],
    )
    .exits(0);
    assert_has(&run.err, "20 of 20 runs");
    assert_eq!(most.load(SeqCst), 3);
}
