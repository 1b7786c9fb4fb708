//! An API that breaks at each point of an exchange, and knows what it received. A checker holds the
//! model's result to that.

use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::json;
use toolc_testkit::stdio::Client;
use toolc_testkit::text;
use toolc_testkit::upstream::{Upstream, respond};

use crate::{command, release, today};

/// What the API does with a request that it has read.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Turn {
    Answer,
    Refuse,
    FailBeforeActing,
    FailAfterActing,
    HangUpBeforeActing,
    HangBeforeActing,
    HangUpAfterActing,
    HangInTheHead,
    HangUpInTheBody,
    HangInTheBody,
    GarbleTheBody,
    /// It has not acted, and sends the request elsewhere with a 307.
    Relocate,
    /// It has acted, and points at the result with a 303.
    PointAtResult,
}

use Turn::*;

const LAST_TURNS: [Turn; 11] = [
    Answer,
    Refuse,
    FailBeforeActing,
    FailAfterActing,
    HangUpBeforeActing,
    HangBeforeActing,
    HangUpAfterActing,
    HangInTheHead,
    HangUpInTheBody,
    HangInTheBody,
    GarbleTheBody,
];
const BODY: &str = r#"{"made":"all of it"}"#;
const OK: &str = "200 OK\ncontent-type: application/json";

impl Turn {
    fn acts(self) -> bool {
        !matches!(
            self,
            Refuse | FailBeforeActing | HangUpBeforeActing | HangBeforeActing | Relocate
        )
    }

    /// Whether the head of its reply says that it has acted.
    fn confirms(self) -> bool {
        matches!(
            self,
            Answer | HangUpInTheBody | HangInTheBody | GarbleTheBody | PointAtResult
        )
    }

    fn take(self, stream: &mut TcpStream, body: &str) {
        let half = format!(
            "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{}",
            body.len(),
            &body[..5]
        );
        match self {
            Answer => respond(stream, OK, body),
            Refuse => respond(stream, "409 Conflict", ""),
            FailBeforeActing | FailAfterActing => respond(stream, "503 Down", ""),
            HangInTheHead => drop(stream.write_all(b"HTTP/1.1 20")),
            HangUpInTheBody | HangInTheBody => drop(stream.write_all(half.as_bytes())),
            GarbleTheBody => respond(stream, &format!("{OK}\ncontent-encoding: br"), "garbled"),
            Relocate => respond(stream, "307 Elsewhere\nlocation: /second", ""),
            PointAtResult => respond(stream, "303 See Other\nlocation: /second", ""),
            HangUpBeforeActing | HangBeforeActing | HangUpAfterActing => {}
        }
        if matches!(
            self,
            HangUpBeforeActing | HangUpAfterActing | HangUpInTheBody
        ) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}

/// How far the server gets before it can send anything.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    Fresh,
    /// On a connection that an earlier call has left open.
    Reused,
    NoListener,
    /// It accepts a connection, and never answers the TLS handshake.
    NoHandshake,
}

#[derive(Debug, Clone, Copy)]
struct Case {
    tool: &'static str,
    issuer: Turn,
    way: Way,
    /// At the first URL, and at the one that it redirects to.
    turns: [Turn; 2],
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for tool in ["post", "delete", "get"] {
        let sound = Case {
            tool,
            issuer: Answer,
            way: Way::Fresh,
            turns: [Answer; 2],
        };
        cases.extend([Way::NoListener, Way::NoHandshake].map(|way| Case { way, ..sound }));
        for turn in LAST_TURNS {
            cases.push(Case {
                issuer: turn,
                ..sound
            });
            cases.extend([Way::Fresh, Way::Reused].map(|way| Case {
                way,
                turns: [turn; 2],
                ..sound
            }));
            cases.extend([Relocate, PointAtResult].map(|first| Case {
                turns: [first, turn],
                ..sound
            }));
        }
    }
    cases
}

/// What is wrong with the result of this case, if anything.
fn judge(program: &Path, case: Case) -> Option<&'static str> {
    let issuer =
        Upstream::start(move |_, stream| case.issuer.take(stream, r#"{"access_token":"t"}"#));
    let writes = Arc::new(Mutex::new(Vec::new()));
    let taken = Arc::clone(&writes);
    let api = Upstream::start(move |request, stream| {
        let turn = match &request.line {
            line if line.ends_with("/warm") => Answer,
            line => case.turns[usize::from(line.contains("/second"))],
        };
        if !request.line.starts_with("GET") {
            taken.lock().unwrap().push(turn);
        }
        turn.take(stream, BODY);
    });
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = match case.way {
        Way::NoListener => "http://127.0.0.1:1".to_owned(),
        Way::NoHandshake => format!("https://{}", silent.local_addr().unwrap()),
        Way::Fresh | Way::Reused => api.url.clone(),
    };
    let mut server = Client::spawn(&mut command(
        program,
        &[
            ("SERVER", "gateway"),
            ("API_URL", &url),
            ("TOKEN_URL", &issuer.url),
        ],
    ));
    if case.way == Way::Reused {
        server.call("warm", json!({}));
    }
    let reply = server.call(case.tool, json!({"label": "a"}));
    let (said, is_error) = (text(&reply), reply["result"]["isError"] == true);
    let writes = writes.lock().unwrap();
    let says =
        ["was not sent", "outcome is unknown", "took the write"].map(|words| said.contains(words));
    let [not_sent, unknown, done] = says;
    let acted = writes.iter().any(|turn| turn.acts());
    let arrivals = writes.iter().filter(|turn| **turn != Relocate).count();
    let is_confirmed = writes.iter().any(|turn| turn.confirms());
    let is_refused = said.contains("409") && !is_confirmed;
    Some(match case.tool {
        _ if !is_error && said != BODY => "a success that is not the API's reply",
        "get" if says.contains(&true) => "a read that speaks of a write",
        "get" => return None,
        _ if arrivals > 1 => "a write that was sent twice",
        _ if not_sent && arrivals > 0 => "`not sent` of a write that arrived",
        _ if (done || !is_error) && !acted => "`done` of a write that was not",
        _ if unknown && arrivals == 0 => "`unknown` of a write that was not sent",
        _ if unknown && is_confirmed => "`unknown` of a write that the API confirmed",
        _ if is_error && !is_refused && says.iter().filter(|said| **said).count() != 1 => {
            "an error that does not give one state"
        }
        _ => return None,
    })
}

fn violations(program: &Path) -> Vec<(&'static str, Case)> {
    let cases = Mutex::new(cases());
    let next = || cases.lock().unwrap().pop();
    let found = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| {
                while let Some(case) = next() {
                    let violation = judge(program, case);
                    found
                        .lock()
                        .unwrap()
                        .extend(violation.map(|violation| (violation, case)));
                }
            });
        }
    });
    found.into_inner().unwrap()
}

#[test]
fn whatever_breaks_the_result_is_true_and_says_all_that_is_known() {
    let found = violations(today());
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
#[ignore = "needs git's history"]
fn the_checker_finds_the_wrong_results_of_1afed82() {
    let found = violations(release::program());
    for kind in [
        "a success that is not the API's reply",
        "`unknown` of a write that was not sent",
        "`unknown` of a write that the API confirmed",
    ] {
        assert!(
            found.iter().any(|(violation, _)| *violation == kind),
            "{kind}"
        );
    }
}
