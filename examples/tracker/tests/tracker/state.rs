//! A yes counts only with the state that asked for it, and only once.

use std::time::Duration;

use serde_json::{Value, json};
use toolc::{Answer, Caller, Context, HttpOptions, Status, Verifier};
use toolc_testkit::http::{free_address, get, post};
use toolc_testkit::{
    about_task, assert_has, call, eventually, initialize, modern, request, text, with_tasks,
};

use crate::{Database, TOKEN, askable, delete, with_yes};

/// A key is a caller's name. Only those with capitals may delete.
struct Keys;

impl Verifier for Keys {
    async fn verify(&self, token: &str) -> toolc::Result<Option<Caller>> {
        Ok(match token {
            "LI" | "ADA" => Some(Caller::new(token).with_every_scope()),
            "reader" => Some(Caller::new(token).with_scopes(["issues:read"])),
            "guest" => Some(Caller::new(token)),
            "down" => return Err(toolc::ToolError::internal("no database for down")),
            _ => None,
        })
    }
}

fn serve_with_keys(server: toolc::Server) -> (tokio::runtime::Runtime, String) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let address = free_address();
    let url = format!("http://{address}/mcp");
    runtime.spawn(async move {
        server
            .serve_http_until(
                &address,
                HttpOptions::new().verifier(Keys),
                std::future::pending(),
            )
            .await
    });
    eventually("the server is up", || get(&url).is_ok());
    (runtime, url)
}

#[test]
fn a_state_that_is_forged_moved_or_replayed_deletes_nothing() {
    let database = Database::new();
    let (_runtime, url) = serve_with_keys(database.server());
    let send = |token, request: &Value| post(&url, &[("authorization", token)], request).reply();
    let asked = send("Bearer LI", &delete("WEB"));
    assert_eq!(
        asked["result"]["inputRequests"]["confirm"]["params"]["message"],
        r#"Delete project "WEB"? This cannot be undone."#
    );
    let state = asked["result"]["requestState"].as_str().unwrap();
    let (body, tag) = state.split_once('.').unwrap();
    let forged =
        |state: String| with_yes(delete("WEB"), &json!({"result": {"requestState": state}}));
    let other_state = send("Bearer LI", &askable("close_issue", json!({"number": 1})));
    for (token, request) in [
        ("Bearer LI", forged(body.to_owned())),
        (
            "Bearer LI",
            forged(format!("{body}.{}", "A".repeat(tag.len()))),
        ),
        ("Bearer LI", forged(format!("f{}", &state[1..]))),
        ("Bearer LI", with_yes(delete("APP"), &asked)),
        (
            "Bearer LI",
            with_yes(askable("get_issue", json!({"key": "WEB"})), &asked),
        ),
        ("Bearer LI", with_yes(delete("WEB"), &other_state)),
        ("Bearer ADA", with_yes(delete("WEB"), &asked)),
    ] {
        assert_eq!(send(token, &request)["error"]["code"], -32602, "{request}");
    }
    let unasked = send("Bearer LI", &with_yes(delete("WEB"), &Value::Null));
    assert_eq!(unasked["result"]["resultType"], "input_required");
    assert_has(
        text(&send(
            "Bearer LI",
            &modern(call(1, "delete_project", json!({"key": "WEB"}))),
        )),
        "cannot be asked",
    );
    assert_eq!(database.deletions(), [""; 0]);

    let yes = with_yes(delete("WEB"), &asked);
    assert_eq!(text(&send("Bearer LI", &yes)), "Deleted.");
    assert_has(&send("Bearer LI", &yes).to_string(), "has been used");
    assert_eq!(database.deletions(), ["WEB LI"]);
}

#[test]
fn an_expired_state_deletes_nothing() {
    let database = Database::new();
    let limits = toolc::Limits::new().answer_timeout(Duration::from_millis(1));
    let (_runtime, url) = serve_with_keys(database.server().limits(limits));
    let send = |request: &Value| post(&url, &[("authorization", "Bearer LI")], request).reply();
    let asked = send(&delete("WEB"));
    std::thread::sleep(Duration::from_millis(5));
    assert_has(
        &send(&with_yes(delete("WEB"), &asked)).to_string(),
        "has expired",
    );
    assert_eq!(database.deletions(), [""; 0]);
}

#[test]
fn a_rotated_key_still_opens_and_a_dropped_one_does_not() {
    let database = Database::new();
    let serve = |keys| database.serve(&[("TOOLC_STATE_KEY", keys)]);
    let [old, both, new] = ["old", "new, old", "new"].map(serve);
    assert_has(
        &old.0.logged("could be guessed"),
        "could be used once on each replica",
    );
    let yes = with_yes(
        delete("WEB"),
        &post(&old.1, &[TOKEN], &delete("WEB")).reply(),
    );
    assert_eq!(
        post(&new.1, &[TOKEN], &yes).reply()["error"]["code"],
        -32602
    );
    assert_eq!(text(&post(&both.1, &[TOKEN], &yes).reply()), "Deleted.");
    assert_eq!(database.deletions(), ["WEB token"]);
}

#[test]
fn a_used_yes_stays_used_after_a_restart() {
    let database = Database::new();
    let serve = || database.serve(&[("TOOLC_STATE_KEY", "kept")]);
    let (first, url) = serve();
    let asked = post(&url, &[TOKEN], &delete("WEB")).reply();
    let yes = with_yes(delete("WEB"), &asked);
    assert_eq!(text(&post(&url, &[TOKEN], &yes).reply()), "Deleted.");
    drop(first);
    let (_second, url) = serve();
    assert_has(&post(&url, &[TOKEN], &yes).body, "has expired");
    assert_eq!(database.deletions(), ["WEB token"]);
}

#[test]
fn a_verifier_decides_and_too_little_scope_is_403() {
    let database = Database::new();
    let (_runtime, url) = serve_with_keys(
        database
            .server()
            .filter(|tool, _| tool.name() != "create_project"),
    );
    for (token, tool, status, challenge) in [
        ("Bearer reader", "list_projects", 200, ""),
        (
            "Bearer reader",
            "drop_project",
            403,
            r#"Bearer error="insufficient_scope", scope="projects:write issues:read""#,
        ),
        // A 403 would give away that a hidden tool exists.
        ("Bearer reader", "create_project", 200, ""),
        (
            "Bearer stranger",
            "list_projects",
            401,
            r#"Bearer error="invalid_token", error_description="The token is not one that this server knows""#,
        ),
        ("Basic reader", "list_projects", 401, "Bearer"),
        (
            "Bearer two words",
            "list_projects",
            400,
            r#"Bearer error="invalid_request""#,
        ),
        ("Bearer down", "list_projects", 503, ""),
    ] {
        let response = post(&url, &[("authorization", token)], &call(1, tool, json!({})));
        assert_eq!(
            (response.status, response.header("www-authenticate")),
            (status, challenge),
            "{token} {tool}"
        );
    }
    let listed = post(
        &url,
        &[("authorization", "Bearer reader")],
        &toolc_testkit::request(1, "tools/list", json!({})),
    );
    assert_has(&listed.body, "delete_project");
}

#[test]
fn a_session_belongs_to_its_caller() {
    let database = Database::new();
    let (_runtime, url) = serve_with_keys(database.server());
    let opened = post(
        &url,
        &[("authorization", "Bearer LI")],
        &initialize("2025-11-25"),
    );
    let session = opened.header("mcp-session-id");
    for (token, session, status) in [
        ("Bearer LI", session, 200),
        ("Bearer ADA", session, 404),
        ("Bearer LI", "forged", 404),
    ] {
        let headers = [("authorization", token), ("mcp-session-id", session)];
        assert_eq!(
            post(&url, &headers, &call(1, "list_projects", json!({}))).status,
            status
        );
    }
}

#[tokio::test]
async fn a_test_scripts_its_answers_and_its_caller() {
    let database = Database::new();
    let server = database.server();
    let li = Context::new().with(Caller::new("li").with_scopes(["projects:write", "issues:write"]));
    let answering = |key, answer| li.clone().with_answer(key, answer);
    let web = ("delete_project", json!({"key": "WEB"}));
    let close = ("close_issue", json!({"number": 1}));
    let hand_over = ("hand_over", json!({"from": "ada"}));
    for (cx, (tool, arguments), status, part) in [
        (
            Context::new().with_answer("confirm", Answer::yes()),
            &web,
            Status::Forbidden,
            "projects:write",
        ),
        (li.clone(), &web, Status::Unconfirmed, "cannot be asked"),
        (
            answering("confirm", Answer::Declined),
            &close,
            Status::Unconfirmed,
            "declined",
        ),
        (
            li.clone()
                .on_question(|_| async { panic!("the host broke") }),
            &web,
            Status::Unconfirmed,
            "could not be asked",
        ),
        (
            answering("handover", Answer::Accepted(json!({"assignee": ""}))),
            &hand_over,
            Status::ToolError,
            "assignee: expected at least 1",
        ),
        (
            answering("handover", Answer::Accepted(json!({"assignee": "bo"}))),
            &hand_over,
            Status::Ok,
            "[1]",
        ),
        (
            answering("confirm", Answer::yes()),
            &close,
            Status::Ok,
            "closed",
        ),
    ] {
        let outcome = server.call(tool, arguments, &cx).await.unwrap();
        assert_eq!(outcome.status(), status, "{}", outcome.text());
        assert_has(&outcome.text(), part);
    }
    assert_eq!(database.deletions(), [""; 0]);
    assert_eq!(
        database.texts("SELECT text FROM comments"),
        ["Handed over from ada to bo."]
    );
}

#[test]
fn a_task_and_a_resource_are_only_for_those_who_may_have_them() {
    let database = Database::new();
    let (_runtime, url) = serve_with_keys(database.server());
    let send = |key: &str, request: &Value| {
        post(
            &url,
            &[("authorization", &format!("Bearer {key}"))],
            request,
        )
    };

    let report = with_tasks(call(1, "write_report", json!({"project": "APP"})));
    let begun = send("LI", &report).reply();
    for verb in ["get", "cancel"] {
        assert_eq!(
            send("ADA", &about_task(verb, &begun)).reply()["error"]["code"],
            -32602
        );
    }
    eventually("the report", || {
        send("LI", &about_task("get", &begun))
            .body
            .contains("#1 It crashes")
    });

    let read = modern(request(
        1,
        "resources/read",
        json!({"uri": "tracker://issues/1"}),
    ));
    assert_has(&send("reader", &read).body, "It crashes");
    assert_eq!(send("guest", &read).status, 403);
}
