//! Each way in which a request can end gives exactly one record, on every transport.

use serde_json::{Value, json};
use toolc_testkit::http::{post, post_bytes};
use toolc_testkit::project::printed;
use toolc_testkit::socket::Socket;
use toolc_testkit::stdio::{Client, Process};
use toolc_testkit::{
    about_task, askable, assert_has, call, cancel, initialize, request, with_tasks, with_yes,
};

use crate::{await_records, ops, ops_http, post_as, records_in};

const LOG: (&str, &str) = ("TOOLC_LOG", "json");

/// Each call, and the `name` and `outcome` of its record.
fn calls() -> Vec<(&'static str, Value, &'static str)> {
    let through_search = json!({"name": "echo", "arguments": {"text": "a"}});
    vec![
        ("echo", json!({"text": "a"}), "echo ok"),
        ("say", json!({"text": "a"}), "echo ok"),
        ("sleep", json!({"ms": 1}), "sleep ok"),
        ("echo", json!({"text": []}), "echo invalid_arguments"),
        ("fail", json!({"how": "shown"}), "fail tool_error"),
        ("fail", json!({"how": "masked"}), "fail internal_error"),
        ("fail", json!({"how": "panic"}), "fail panicked"),
        ("fail", json!({"how": "output"}), "fail invalid_output"),
        ("hurry", json!({}), "hurry timed_out"),
        ("vetoed", json!({}), "vetoed refused"),
        ("unseen", json!({}), "unseen hidden"),
        ("audit", json!({}), "audit forbidden"),
        ("erase", json!({}), "erase unconfirmed"),
        ("nothing", json!({}), "nothing not_found"),
        ("search_tools", json!({"query": "echo"}), "search_tools ok"),
        ("call_read_only_tool", through_search, "echo ok"),
        ("once", json!({}), "once ok"),
        ("once", json!({}), "once rate_limited"),
    ]
}

fn summary(record: &Value) -> String {
    let field = |key: &str| {
        record[key]
            .as_str()
            .unwrap_or_else(|| panic!("no {key} in {record}"))
    };
    format!("{} {}", field("name"), field("outcome"))
}

enum Link {
    Lines(Client),
    Http(Process, String),
}

/// A client that holds the server to one record for each thing that it expects.
struct Ledger {
    link: Link,
    seen: usize,
}

impl Ledger {
    fn over_lines(variables: &[(&str, &str)]) -> Self {
        let mut client = Client::spawn(ops(variables).env("OPS_SEARCH", "1"));
        client.ask(&initialize("2025-11-25"));
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Self {
            link: Link::Lines(client),
            seen: 0,
        }
    }

    fn over_http(variables: &[(&str, &str)]) -> Self {
        let (process, url) = ops_http(&[variables, &[LOG, ("OPS_SEARCH", "1")]].concat());
        Self {
            link: Link::Http(process, url),
            seen: 0,
        }
    }

    fn process(&self) -> &Process {
        match &self.link {
            Link::Lines(client) => &client.process,
            Link::Http(process, _) => process,
        }
    }

    fn ask(&mut self, request: &Value) -> Value {
        match &mut self.link {
            Link::Lines(client) => client.ask(request),
            Link::Http(_, url) => post_as("ada", url, request).reply(),
        }
    }

    #[track_caller]
    fn expect(&mut self, expected: &str) -> Value {
        self.seen += 1;
        let mut records = await_records(self.process(), self.seen);
        let new: Vec<_> = records[self.seen - 1..].iter().map(summary).collect();
        assert_eq!(new, [expected], "{records:#?}");
        records.swap_remove(self.seen - 1)
    }

    fn check_calls(&mut self) {
        for (id, (tool, arguments, expected)) in calls().into_iter().enumerate() {
            let reply = self.ask(&call(id, tool, arguments));
            let record = self.expect(expected);
            assert_eq!(
                [&record["method"], &record["caller"]],
                ["tools/call", "ada"]
            );
            assert!(record["duration_ms"].is_number(), "{record}");
            let is_masked = ["internal_error", "panicked", "invalid_output"]
                .map(Value::from)
                .contains(&record["outcome"]);
            assert_eq!(record["error_id"].is_string(), is_masked, "{record}");
            if let Some(error_id) = record["error_id"].as_str() {
                assert_has(&reply.to_string(), error_id);
            }
            let has_no_reason = ["ok", "tool_error"]
                .map(Value::from)
                .contains(&record["outcome"]);
            assert_eq!(record["reason"].is_null(), has_no_reason, "{record}");
        }
    }

    fn check_cancel(&mut self) {
        let long = call("long", "sleep", json!({"ms": 60_000}));
        match &mut self.link {
            Link::Lines(client) => {
                client.send(&long);
                client.process.logged("60000");
                client.send(&cancel("long"));
            }
            Link::Http(process, url) => {
                let _open = begin_as_ada(url, &long);
                process.logged("60000");
            }
        }
        self.expect("sleep cancelled");
    }

    fn check_the_protocol(&mut self) {
        let read = |uri| request(1, "resources/read", json!({"uri": uri}));
        let greet = |name| {
            request(
                1,
                "prompts/get",
                json!({"name": name, "arguments": {"name": "Li"}}),
            )
        };
        for (request, expected) in [
            (read("note://7"), "note ok"),
            (read("none://7"), "none://7 not_found"),
            (greet("greet"), "greet ok"),
            (greet("wave"), "wave not_found"),
            (request(1, "no/such", json!({})), " invalid_request"),
            (request(1, "tools/call", json!({})), " invalid_request"),
        ] {
            self.ask(&request);
            self.expect(expected);
        }

        let erase = askable(call(1, "erase", json!({})));
        let yes = with_yes(erase.clone(), &self.ask(&erase));
        self.expect("erase input_required");
        self.ask(&yes);
        self.expect("erase ok");
        self.ask(&yes);
        self.expect("erase invalid_request");

        // A task's record comes when the task ends. Polls and lists have none.
        self.ask(&request(1, "tools/list", json!({})));
        let begun = self.ask(&with_tasks(call(1, "job", json!({"ms": 400}))));
        self.ask(&about_task("get", &begun));
        assert!(self.expect("job ok")["duration_ms"].as_f64() >= Some(400.0));
        let begun = self.ask(&with_tasks(call(1, "job", json!({"ms": 50_000}))));
        self.ask(&about_task("cancel", &begun));
        self.expect("job cancelled");
    }

    /// A record that came late or twice would stand before this one.
    fn close(mut self) {
        self.ask(&call("last", "quick", json!({})));
        self.expect("quick ok");
    }
}

fn begin_as_ada(url: &str, request: &Value) -> Socket {
    let mut socket = Socket::open(url);
    socket.send(
        "POST /mcp",
        &[("authorization", "Bearer sesame-ada")],
        request.to_string(),
    );
    socket
}

fn check_everything(mut ledger: Ledger) {
    ledger.check_calls();
    ledger.check_cancel();
    ledger.check_the_protocol();
    ledger.close();
}

#[test]
fn on_stdio() {
    check_everything(Ledger::over_lines(&[LOG]));
}

#[test]
fn over_http() {
    check_everything(Ledger::over_http(&[]));
}

#[test]
fn in_process() {
    check_everything(Ledger::over_lines(&[("OPS_HOST", "local")]));
}

#[test]
fn in_an_rmcp_server() {
    let mut ledger = Ledger::over_lines(&[("OPS_HOST", "rmcp")]);
    ledger.check_calls();
    ledger.check_cancel();
    ledger.close();
}

#[test]
fn on_the_command_line() {
    // Each process counts its own rates.
    for (tool, arguments, expected) in calls().into_iter().filter(|call| call.0 != "once") {
        let mut command = ops(&[LOG, ("OPS_SEARCH", "1")]);
        let output = command
            .args(["call", tool, &arguments.to_string()])
            .output()
            .unwrap();
        let records = records_in(&printed(&output).1);
        assert_eq!(records.iter().map(summary).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn at_the_door_of_http() {
    let mut ledger = Ledger::over_http(&[("OPS_PLACES", "1")]);
    let Link::Http(_, url) = &ledger.link else {
        unreachable!()
    };
    let url = url.clone();
    let echo = call(1, "echo", json!({"text": "a"}));
    let ada = ("authorization", "Bearer sesame-ada");
    for (headers, status, expected, reason) in [
        (vec![], 401, " unauthenticated", "bearer token is required"),
        (
            vec![("authorization", "Bearer wrong")],
            401,
            " unauthenticated",
            "not one that this server knows",
        ),
        (
            vec![ada, ("origin", "https://evil.example")],
            403,
            " forbidden",
            "Origin",
        ),
        (
            vec![ada, ("mcp-session-id", "stale")],
            404,
            " invalid_request",
            "unknown session",
        ),
    ] {
        assert_eq!(post(&url, &headers, &echo).status, status);
        assert_has(ledger.expect(expected)["reason"].as_str().unwrap(), reason);
    }

    assert_eq!(post_bytes(&url, &[ada], b"{").unwrap().status, 400);
    ledger.expect(" invalid_request");
    assert_eq!(
        post_as("ada", &url, &call(1, "audit", json!({}))).status,
        403
    );
    ledger.expect("audit forbidden");

    let open = begin_as_ada(&url, &call(1, "sleep", json!({"ms": 60_000})));
    ledger.process().logged("60000");
    assert_eq!(post_as("li", &url, &echo).status, 503);
    assert_has(
        ledger.expect("echo busy")["reason"].as_str().unwrap(),
        "calls_in_flight",
    );
    drop(open);
    ledger.expect("sleep cancelled");
    ledger.close();
}

#[test]
fn each_call_of_a_batch_has_its_own() {
    let (server, url) = ops_http(&[LOG]);
    let batch = json!([
        call(1, "echo", json!({"text": "a"})),
        call(2, "nothing", json!({}))
    ]);
    post_bytes(
        &url,
        &[("authorization", "Bearer sesame-ada")],
        batch.to_string().as_bytes(),
    )
    .unwrap();
    post_as("ada", &url, &call(3, "quick", json!({})));
    let mut records: Vec<_> = await_records(&server, 3).iter().map(summary).collect();
    records.sort();
    assert_eq!(records, ["echo ok", "nothing not_found", "quick ok"]);
}

#[test]
fn a_program_with_its_own_subscriber_keeps_it() {
    let mut ledger = Ledger::over_lines(&[LOG, ("OPS_HOST", "own")]);
    ledger.ask(&call(1, "echo", json!({"text": "a"})));
    ledger.expect("echo ok");
    ledger.process().logged("a subscriber of its own");
    ledger.close();
}

#[tokio::test]
async fn a_program_observes_the_same_records() {
    let (sender, records) = std::sync::mpsc::channel();
    let server = toolc_operator::server()
        .observe(|_| panic!("one observer's fault stops no other"))
        .observe(move |record| sender.send(record.clone()).unwrap());
    let cx = toolc::Context::new().with(toolc::Caller::new("li"));
    assert!(
        server
            .call("say", json!({"text": 5}), &cx)
            .await
            .unwrap()
            .is_error()
    );
    let [record] = &records.try_iter().collect::<Vec<_>>()[..] else {
        panic!("not one record")
    };
    assert_eq!(
        (record.name(), record.requested_name()),
        (Some("echo"), Some("say"))
    );
    assert_eq!(record.status(), toolc::Status::InvalidArguments);
    assert_eq!(record.caller().map(toolc::Caller::subject), Some("li"));
    assert_eq!(
        (record.reason(), record.arguments()),
        (Some("Invalid arguments: text"), None)
    );
}
