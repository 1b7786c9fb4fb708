//! Code that 1afed82 generated, on today's runtime.

use std::process::Command;

use toolc::{Answer, Caller, Context, Server, Status, json};
use toolc_released::of_1afed82::{committed, rebuilt};
use toolc_testkit::stdio::Client;
use toolc_testkit::upstream::Upstream;
use toolc_testkit::{assert_has, text};

#[tokio::test]
async fn committed_and_rebuilt_code_both_work() {
    for [access, offers, _, everyday] in [committed::servers(), rebuilt::servers()] {
        let nobody = Context::new();
        let allowed = nobody
            .clone()
            .with(Caller::new("li").with_scopes(["keys:write"]));
        let willing = allowed
            .clone()
            .with_answer("confirm", Answer::yes())
            .with_answer("reason", Answer::Accepted(json!({"text": "old"})));
        for (cx, status, part) in [
            (&nobody, Status::Forbidden, "keys:write"),
            (&allowed, Status::Unconfirmed, "confirmation"),
            (&willing, Status::Ok, r#"a is gone from here: Some("old")"#),
        ] {
            let outcome = access
                .call("delete", json!({"key": "a"}), cx)
                .await
                .unwrap();
            assert_eq!(outcome.status(), status);
            assert_has(&outcome.text(), part);
        }
        for (uri, content) in [
            ("desk://motto", "Be brief."),
            ("desk://books/7/a/b", "a/b of book 7"),
        ] {
            let read = offers.read(uri, &nobody).await.unwrap();
            assert_eq!(read["contents"][0]["text"], content);
        }
        for (name, arguments, content) in [
            ("greet", json!({"name": "Li"}), "Greet Li in a warm tone."),
            ("review", json!({}), "Review it."),
        ] {
            let prompt = offers.prompt(name, arguments, &nobody).await.unwrap();
            assert_eq!(prompt["messages"][0]["content"]["text"], content);
        }
        assert_eq!(
            offers.call("rebuild", "{}", &nobody).await.unwrap().text(),
            "Rebuilt."
        );
        let arguments = json!({"q": "crash", "since": "2026-01-31", "toolCallId": 1});
        let found = everyday.call("search", arguments, &nobody).await.unwrap();
        assert_eq!(found.text(), r#"{"items":[],"next":"crash"}"#);
    }
}

#[test]
fn a_released_manifest_publishes_the_same_definitions() {
    let definitions = |servers: [Server; 4]| -> Vec<String> {
        let tools = servers.iter().flat_map(Server::all_tools);
        tools.map(|tool| tool.definition().to_owned()).collect()
    };
    assert_eq!(
        definitions(rebuilt::servers()),
        definitions(committed::servers())
    );
}

#[test]
fn released_routes_send_the_same_requests() {
    let api = Upstream::answering(
        "200 OK\ncontent-type: application/json",
        r#"{"title":"A","id":1}"#,
    );
    for build in ["COMMITTED", "REBUILT"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolc-released"));
        command.envs([
            (build, "1"),
            ("FORGE_TOKEN", "sesame"),
            ("TOOLC_UPSTREAM", &api.url),
        ]);
        let mut server = Client::spawn(&mut command);
        let issue = server.call("get_issue", json!({"repo": "a b", "index": 3}));
        assert_eq!(text(&issue), r#"{"title":"A"}"#);
        assert_eq!(api.take_one().line, "GET /repos/a%20b/issues/3");
        server.call(
            "label",
            json!({"index": 3, "labels": ["bug"], "trace": "t"}),
        );
        let mut request = api.take_one();
        request.headers.retain(|(name, _)| name != "host");
        request.headers.sort();
        let headers = request
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}"));
        assert_eq!(request.line, "POST /issues/3/labels");
        assert_eq!(request.text(), r#"{"labels":["bug"]}"#);
        assert_eq!(
            headers.collect::<Vec<_>>(),
            [
                "accept: application/json, */*;q=0.8",
                "accept-encoding: gzip",
                "authorization: token sesame",
                "content-length: 18",
                "content-type: application/json",
                concat!("user-agent: toolc/", env!("CARGO_PKG_VERSION")),
                "x-trace: t",
            ]
        );
    }
}
