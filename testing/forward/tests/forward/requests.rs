//! From arguments to the bytes of a request.

use toolc::{Context, Status, Value, json};
use toolc_testkit::assert_has;
use toolc_testkit::upstream::{Received, Upstream};

use crate::{JSON, call, written};

async fn sent(tool: &str, arguments: Value) -> Received {
    let api = Upstream::answering(JSON, "{}");
    let outcome = call(&written(&api), tool, arguments).await;
    assert!(!outcome.is_error(), "{}", outcome.text());
    api.take_one()
}

#[tokio::test]
async fn only_what_the_caller_sent_is_sent() {
    assert_eq!(
        sent("get_thing", json!({"id": "a"})).await.line,
        "GET /v1/things/a"
    );
    let query = json!({"id": "a/b?c#d%2e", "count": 2.0, "tags": ["x&y", "é"]});
    assert_eq!(
        sent("get_thing", query).await.line,
        "GET /v1/things/a%2Fb%3Fc%23d%252e?count=2&tags=x%26y&tags=%C3%A9"
    );
    for (arguments, body) in [
        (json!({"id": i64::MAX}), "{}"),
        (json!({"id": i64::MAX, "name": null}), r#"{"name":null}"#),
        (json!({"id": i64::MAX, "size": 3}), r#"{"size":3}"#),
    ] {
        let request = sent("edit_thing", arguments).await;
        assert_eq!(request.line, "PATCH /v1/things/9223372036854775807");
        assert_eq!(request.header("content-type"), Some("application/json"));
        assert_eq!(request.text(), body);
    }
}

#[tokio::test]
async fn each_style_escapes_its_items_before_it_joins_them() {
    let list = json!(["a,b", "c"]);
    let request = sent("styles", json!({
        "simple": list, "label": list, "matrix": list, "csv": list, "spaces": list, "pipes": list,
        "deep": {"a": {"b": [1]}}, "json": {"a": 1}, "reserved": "a/b&c", "spread": {"k": "v"},
        "trace": [1, 2], "session": "a; b=c",
    })).await;
    assert_eq!(
        request.line,
        "GET /v1/a%2Cb,c/.a%2Cb,c/;matrix=a%2Cb;matrix=c?csv=a%2Cb,c&spaces=a%2Cb%20c&pipes=a%2Cb%7Cc\
         &deep%5Ba%5D%5Bb%5D%5B0%5D=1&%24json=%7B%22a%22%3A1%7D&reserved=a/b%26c&k=v"
    );
    let headers = ["x-trace", "x-version", "cookie"].map(|name| request.header(name).unwrap());
    assert_eq!(headers, ["1,2", "2", "session=a%3B%20b=c"]);
    let request = sent("styles", json!({
        "simple": 1, "label": 1, "matrix": 1, "csv": [], "tabs": ["a", "b"], "reserved": "a%2Fb;100%",
        "trace": [], "session": "dG9r/ZW4=", "raw": "a%20b",
    })).await;
    assert_eq!(
        request.line,
        "GET /v1/1/.1/;matrix=1?tabs=a%09b&reserved=a%2Fb;100%25"
    );
    assert_eq!(
        request.header("cookie"),
        Some("session=dG9r/ZW4=; raw=a%20b")
    );
    assert_eq!(request.header("x-trace"), None);
    let compared = sent(
        "compare",
        json!({"base": "a", "head": "b/c", "file": "docs/a b.txt"}),
    )
    .await;
    assert_eq!(
        compared.line,
        "GET /v1/compare/a...b%2Fc/docs/a%20b.txt?fixed=1"
    );
}

#[tokio::test]
async fn each_body_is_encoded_for_its_type() {
    let form = sent(
        "form",
        json!({"name": "a b", "card": {"exp": {"year": 2030}}}),
    )
    .await;
    assert_eq!(form.text(), "name=a%20b&card%5Bexp%5D%5Byear%5D=2030");
    assert_eq!(
        form.header("content-type"),
        Some("application/x-www-form-urlencoded")
    );
    let text = sent("text", json!({"text": "# \"Hi\"\n"})).await;
    assert_eq!(text.text(), "# \"Hi\"\n");
    assert_eq!(text.header("content-type"), Some("text/markdown"));
    assert_eq!(sent("binary", json!({"data": "AP8="})).await.body, [0, 255]);
    let file = json!({"file": "aGk=", "filename": "a\".png", "meta": {"a": 1}, "note": "n"});
    let parts = sent("upload", file).await.text();
    for part in [
        "name=\"attachment\"; filename=\"a\\\".png\"\r\nContent-Type: image/png\r\n\r\nhi\r\n",
        "name=\"meta\"\r\nContent-Type: application/json\r\n\r\n{\"a\":1}\r\n",
        "name=\"note\"\r\n\r\nn\r\n",
    ] {
        assert_has(&parts, part);
    }
}

#[tokio::test]
async fn no_value_can_change_the_shape_of_a_request() {
    let api = Upstream::answering(JSON, "{}");
    let server = written(&api);
    let path = |file| json!({"base": "a", "head": "b", "file": file});
    for (tool, arguments, part) in [
        ("get_thing", json!({"id": ""}), "cannot be empty"),
        ("get_thing", json!({"id": ".."}), "`..`"),
        ("get_thing", json!({"id": "a/../../admin"}), "`..`"),
        ("get_thing", json!({"id": "a", "count": "many"}), "count"),
        ("compare", path("a/./b"), "file"),
        ("compare", path("/etc"), "file"),
        (
            "styles",
            json!({"simple": 1, "label": ".", "matrix": 1}),
            "path",
        ),
        (
            "styles",
            json!({"simple": 1, "label": 1, "matrix": 1, "trace": "a\r\nHost: b"}),
            "line break",
        ),
        (
            "styles",
            json!({"simple": 1, "label": 1, "matrix": 1, "raw": "a; admin=1"}),
            "`;`",
        ),
        ("binary", json!({"data": "/etc/passwd.txt"}), "base64"),
        (
            "upload",
            json!({"file": "", "filename": "a\nb", "meta": {}, "note": ""}),
            "control character",
        ),
    ] {
        let outcome = call(&server, tool, arguments).await;
        assert_eq!(
            outcome.status(),
            Status::InvalidArguments,
            "{}",
            outcome.text()
        );
        assert_has(&outcome.text(), part);
    }
    assert!(
        call(&server, "rename", json!({"id": ".."}))
            .await
            .is_error()
    );
    assert!(
        call(&server, "delete_thing", json!({"id": 1}))
            .await
            .is_error()
    );
    assert!(api.take().is_empty());
}

#[tokio::test]
async fn a_handler_shares_the_upstream_and_its_connection() {
    let api = Upstream::answering(JSON, r#"{"name": "new"}"#);
    let server = written(&api);
    assert_eq!(
        call(&server, "rename", json!({"id": "a/b"})).await.text(),
        "200 \"new\""
    );
    let cx = Context::new().on_question(|_| async { Ok(toolc::Answer::yes()) });
    server
        .call("delete_thing", json!({"id": 1}), &cx)
        .await
        .unwrap();
    let requests = api.take();
    let seen: Vec<_> = requests
        .iter()
        .map(|request| (&*request.line, request.connection))
        .collect();
    assert_eq!(
        seen,
        [
            ("PATCH /v1/things/a%2Fb?why=a%26b", 0),
            ("DELETE /v1/things/1", 0)
        ]
    );
    assert_eq!(requests[0].text(), r#"{"name":"new"}"#);
}

#[tokio::test]
async fn an_undeclared_argument_takes_no_name_that_the_route_uses() {
    let api = Upstream::answering(JSON, "{}");
    for (tool, arguments) in [
        ("open_query", json!({"hidden": "yes"})),
        ("open_query", json!({"limit": 99})),
        ("open_query", json!({"spread": {"hidden": "yes"}})),
        ("open_body", json!({"hidden": "yes"})),
        ("open_body", json!({"limit": 99})),
    ] {
        let outcome = call(&written(&api), tool, arguments).await;
        assert_has(&outcome.text(), "uses for something else");
    }
    assert!(api.take().is_empty());
    let free = sent("open_query", json!({"size": 9, "more": 1})).await;
    assert_eq!(free.line, "GET /v1/open?hidden=no&limit=9&more=1");
}
