//! `from` in an output, `errors`, defaults and base64.

use toolc::json;
use toolc_testkit::assert_has;
use toolc_testkit::upstream::Upstream;

use crate::{JSON, call, server};

#[tokio::test]
async fn fields_are_read_from_paths_and_headers() {
    let full = json!({"author": 1, "user": {"login": "li"}, "labels": [{"name": "bug"}], "milestone": {"title": "v1"}, "@odata.type": "issue"});
    for (head, reply, result) in [
        (
            "200 OK\netag: 7\nx-left: 12",
            full,
            json!({"author": "li", "labels": ["bug"], "milestone": "v1", "type": "issue", "version": "7", "left": 12}),
        ),
        (
            JSON,
            json!({"user": {"login": "li"}, "labels": null, "milestone": null}),
            json!({"author": "li", "labels": []}),
        ),
    ] {
        let outcome = call(
            &server(&Upstream::answering(head, reply.to_string())),
            "get_issue",
            json!({"repo": "a"}),
        )
        .await;
        assert_eq!(outcome.structured(), Some(result));
    }
    let lacking = Upstream::answering(JSON, r#"{"author": "li", "labels": []}"#);
    assert_has(
        &call(&server(&lacking), "get_issue", json!({"repo": "a"}))
            .await
            .text(),
        "malformed",
    );
}

#[tokio::test]
async fn an_expected_failure_has_the_manifests_words() {
    for (head, said) in [
        ("404 Not Found", "There is no repository a{b}."),
        ("503 Down", "The forge is down."),
        ("409 Conflict", "409 Conflict.\nwhy"),
    ] {
        let outcome = call(
            &server(&Upstream::answering(head, "why")),
            "get_issue",
            json!({"repo": "a{b}"}),
        )
        .await;
        assert!(
            outcome.is_error() && outcome.text().ends_with(said),
            "{}",
            outcome.text()
        );
    }
}

#[tokio::test]
async fn defaults_are_sent_and_text_goes_in_base64() {
    let api = Upstream::answering(JSON, "{}");
    for (arguments, line, body) in [
        (
            json!({"content": "hé"}),
            "PUT /file?depth=3&key=ours",
            r#"{"content":"aMOp","branch":"main"}"#,
        ),
        (
            json!({"content": "", "branch": "dev", "depth": 0}),
            "PUT /file?depth=0&key=ours",
            r#"{"content":"","branch":"dev"}"#,
        ),
    ] {
        call(&server(&api), "put_file", arguments).await;
        let sent = api.take_one();
        assert_eq!((&*sent.line, &*sent.text()), (line, body));
    }
}

#[tokio::test]
async fn no_content_is_an_empty_list_and_named_headers_are_shown() {
    for (head, body) in [("204 No Content", ""), (JSON, "null")] {
        assert_eq!(
            call(
                &server(&Upstream::answering(head, body)),
                "get_list",
                json!({})
            )
            .await
            .structured(),
            Some(json!({"result": []}))
        );
    }
    let api = Upstream::answering("200 OK\nx-next-token: page-2\nx-other: 1", "[]");
    assert_eq!(
        call(&server(&api), "get_anything", json!({})).await.text(),
        "[]\nHeaders of the reply:\nx-next-token: page-2"
    );
}
