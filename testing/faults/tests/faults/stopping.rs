//! What each client is told when its server gets SIGTERM.

use serde_json::json;
use toolc_testkit::http::mirrored;
use toolc_testkit::socket::Socket;
use toolc_testkit::{askable, assert_has, call, text, with_yes};

use crate::fleet::{Fleet, settled};
use crate::sessions::{ask_live, open_session};
use crate::{send, serve};

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_task_is_told_in_time_and_its_record_says_that_the_server_stopped() {
    let fleet = Fleet::new();
    let [(mut owner, here), (_second, there)] = [fleet.replica(), fleet.replica()];
    let begin = |tool: &str, ms: u32| {
        send(
            &here,
            &askable(call(1, tool, json!({"label": tool, "ms": ms}))),
        )
    };
    let [willing, stubborn, asking, brief] = [
        begin("work", 600_000),
        begin("work_on", 600_000),
        begin("work_and_ask", 0),
        begin("work", 500),
    ];
    assert_eq!(settled(&there, &asking)["status"], "input_required");
    owner.signal("TERM");
    assert!(owner.wait().success());
    let willing = settled(&there, &willing);
    assert_has(text(&willing), "It was told to stop");
    assert_has(
        willing["statusMessage"].as_str().unwrap(),
        "The server stopped",
    );
    assert_has(
        &settled(&there, &stubborn)["error"].to_string(),
        "The server stopped before the task ended",
    );
    assert_has(
        text(&settled(&there, &asking)),
        "The server stopped before an answer came",
    );
    assert_eq!(text(&settled(&there, &brief)), "Done work");
}

#[test]
fn an_open_question_and_a_call_past_the_grace_period_are_told_what_happened() {
    let (mut server, url) = serve(&[("GRACE_MS", "500")]);
    let write = askable(call(1, "confirm", json!({"label": "long", "ms": 600_000})));
    let yes = with_yes(write.clone(), &send(&url, &write));
    let mut long = Socket::open(&url);
    long.send("POST /mcp", &mirrored(&yes, ""), yes.to_string());
    let (mut asked, _) = ask_live(
        &url,
        &open_session(&url),
        "confirm",
        json!({"label": "asked"}),
    );
    server.signal("TERM");
    asked.find("The server stopped before an answer came, so the request was not carried out");
    assert_has(&long.response().unwrap().body, "its outcome is unknown");
    assert!(server.wait().success());
}

#[test]
fn a_busy_kept_connection_never_ends_with_a_bare_reset() {
    let (mut server, url) = serve(&[]);
    let touch = call(1, "touch", json!({"board": 1})).to_string();
    let ready = std::sync::Barrier::new(17);
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                let mut socket = Socket::open(&url);
                for count in 0.. {
                    socket.send("POST /mcp", &[], &touch);
                    let response = socket.response().expect("an answer");
                    assert_has(
                        &response.body,
                        if response.status == 200 {
                            "Touched."
                        } else {
                            "did not run"
                        },
                    );
                    if response.header("connection") == "close" {
                        break;
                    } else if count == 20 {
                        ready.wait();
                    }
                }
            });
        }
        ready.wait();
        server.signal("TERM");
    });
    assert!(server.wait().success());
}
