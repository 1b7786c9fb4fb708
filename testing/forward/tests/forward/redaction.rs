//! A credential that a reply echoes is taken out, and nothing else is touched.

use toolc::{Context, Credentials, Outcome, Status, json};
use toolc_testkit::upstream::Upstream;
use toolc_testkit::{assert_has, text};

use crate::{JSON, process, written};

const NOTICE: &str = "was replaced with [redacted]";
const KEY: &str = "0123456789/abcdefgh";

async fn seen(
    credentials: Credentials,
    tool: &str,
    head: &str,
    body: impl Into<Vec<u8>>,
) -> Outcome {
    let api = Upstream::answering(head, body);
    let arguments = if tool == "get_thing" {
        json!({"id": "a"})
    } else {
        json!({})
    };
    let cx = Context::new().with(credentials);
    written(&api).call(tool, arguments, &cx).await.unwrap()
}

#[tokio::test]
async fn only_a_value_that_is_the_secret_changes_and_the_result_says_so() {
    let credentials = || {
        Credentials::new()
            .basic("ada", "123456")
            .header("Sudo", "martin")
            .query("key", KEY)
    };
    for (body, expected) in [
        (r#"{"id": 91234567, "n": 123456, "by": "@martinez"}"#, None),
        ("id,ratio\n91234567,0.123456\n", None),
        ("{\"n\":123456}\n{\"n\":123456}\n", None),
        (
            r#"{"n": 123456, "pin": "123456"}"#,
            Some(r#"{"n": 123456, "pin": "[redacted]"}"#),
        ),
        (
            r#"["x0123456789\u002fabcdefghx"]"#,
            Some(r#"["x[redacted]x"]"#),
        ),
        (
            r#"["a\n123456", "\"martin\""]"#,
            Some(r#"["a\n[redacted]", "\"[redacted]\""]"#),
        ),
        (
            "/next?key=0123456789%2Fabcdefgh&pin=a%20123456.",
            Some("/next?key=[redacted]&pin=a%20[redacted]."),
        ),
    ] {
        let outcome = seen(credentials(), "get_thing", JSON, body).await;
        match expected {
            None => assert_eq!(outcome.text(), body),
            Some(expected) => {
                assert_has(&outcome.text(), &format!("{expected}\n"));
                assert_has(&outcome.text(), NOTICE);
            }
        }
    }
    let wide: Vec<_> = KEY.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for status in ["200 OK", "400 No"] {
        let head = format!("{status}\ncontent-type: text/plain; charset=utf-16le");
        let outcome = seen(credentials(), "get_thing", &head, &*wide).await;
        assert_has(&outcome.text(), "[redacted]\n");
        assert_has(&outcome.text(), NOTICE);
    }
}

#[tokio::test]
async fn a_handlers_result_says_so_and_one_that_was_trimmed_of_it_does_not() {
    let credentials = || Credentials::new().bearer(KEY);
    let thing = json!({"id": 1, "token": KEY});
    let trimmed = seen(
        credentials(),
        "list_things",
        JSON,
        json!([thing]).to_string(),
    )
    .await;
    assert_eq!(trimmed.text(), r#"{"result":[{"id":1}]}"#);
    assert_has(
        &seen(credentials(), "owner_of", JSON, thing.to_string())
            .await
            .text(),
        NOTICE,
    );
}

#[tokio::test]
async fn a_binary_file_is_never_altered() {
    let file = [b"\xff\x00", KEY.as_bytes()].concat();
    let head = "200 OK\ncontent-type: application/zip";
    let outcome = seen(Credentials::new().bearer(KEY), "get_thing", head, file).await;
    assert_eq!(outcome.status(), Status::InvalidOutput);
    assert_has(&outcome.text(), "holds a credential");
}

#[tokio::test]
async fn a_header_that_is_no_secret_is_sent_and_comes_back_whole() {
    let body = r#"["acme-corp/website", "martin"]"#;
    let own = Credentials::new().plain_header("Sudo", "martin");
    assert_eq!(seen(own, "get_thing", JSON, body).await.text(), body);
    let api = Upstream::answering(JSON, body);
    let mut server = process(&[
        ("API_URL", &api.url),
        ("API_KEY", "k"),
        ("API_TENANT", "acme-corp"),
    ]);
    assert_eq!(text(&server.call("get", json!({"name": "a"}))), body);
    assert_eq!(api.take_one().header("x-tenant"), Some("acme-corp"));
}
