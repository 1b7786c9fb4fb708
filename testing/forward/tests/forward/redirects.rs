//! Which redirects are followed, and with what.

use toolc::json;
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, text};

use crate::{JSON, call, get, process, written};

fn moved(status: &'static str) -> Upstream {
    Upstream::start(
        move |request, stream| match request.line.ends_with("/new") {
            true => respond(stream, JSON, "42"),
            false => respond(stream, &format!("{status} Moved\nlocation: /new"), ""),
        },
    )
}

#[tokio::test]
async fn a_read_is_redirected_within_its_origin() {
    assert_eq!(get(&moved("301")).await.text(), "42");
    let endless = Upstream::answering("302 Found\nlocation: /again", "");
    assert_has(&get(&endless).await.text(), "more than 5 times");
}

#[tokio::test]
async fn a_write_goes_on_only_where_the_api_says_that_it_has_not_acted() {
    let file = json!({"file": "aGk=", "filename": "a.txt", "meta": {}, "note": "n"});
    for status in ["307", "308"] {
        let api = moved(status);
        assert_eq!(
            call(&written(&api), "upload", file.clone()).await.text(),
            "42"
        );
        let requests = api.take();
        assert_eq!(requests[1].line, "POST /new");
        assert_eq!(requests[1].body, requests[0].body);
        assert_eq!(
            requests[1].header("content-type"),
            requests[0].header("content-type")
        );
    }
    let api = moved("301");
    let outcome = call(&written(&api), "edit_thing", json!({"id": 1})).await;
    assert_has(
        &outcome.text(),
        "a write is never sent twice. The request may have taken effect",
    );
    api.take_one();

    let elsewhere = Upstream::answering(JSON, "{}");
    let api = Upstream::answering(&format!("307 Moved\nlocation: {}/new", elsewhere.url), "");
    let outcome = call(&written(&api), "edit_thing", json!({"id": 1})).await;
    assert_has(&outcome.text(), "another origin. The write was not sent");
    assert!(elsewhere.take().is_empty());
}

#[test]
fn a_download_follows_a_listed_origin_with_no_credentials() {
    let files = Upstream::answering("200 OK\ncontent-type: text/csv", "a,b");
    let api = Upstream::answering(
        &format!("302 Found\nlocation: {}/report?sig=abc", files.url),
        "",
    );
    let variables = [
        ("API_URL", &*api.url),
        ("API_KEY", "secret-one"),
        ("API_QUERY_KEY", "secret-two"),
        ("API_USER", "secret-three"),
        ("API_FILES", &files.url),
    ];
    let download = |variables| process(variables).call("get", json!({"name": "report"}));
    assert_has(
        text(&download(&variables[..4])),
        "`redirects` does not list",
    );
    assert!(files.take().is_empty());
    assert_eq!(text(&download(&variables)), "a,b");
    let mut request = files.take_one();
    assert_eq!(request.line, "GET /report?sig=abc");
    request.headers.sort();
    let names: Vec<_> = request.headers.iter().map(|header| &*header.0).collect();
    assert_eq!(names, ["accept", "accept-encoding", "host", "user-agent"]);
}
