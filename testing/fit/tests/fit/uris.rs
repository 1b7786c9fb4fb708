//! URIs that mean the same, queries, and variables that are no paths.

use toolc::{Context, Item, json};
use toolc_testkit::{call, initialize, request};

use crate::process;

#[test]
fn a_resource_is_found_under_each_spelling_of_its_uri() {
    let mut server = process();
    for (uri, text) in [
        ("docs://menus/caf%c3%A9", Some("Soup.")),
        ("fieldnotes://guide", Some("Walk north.")),
        ("https://DOCS.example.com:443/", Some("Welcome.")),
        ("s://caf%C3%A9/foo%2Fbar", Some("foo/bar")),
        ("s://café/%2541", Some("%41")),
        ("s://café/a%0Ab", None),
        ("file:///1:1%20notes.md", Some("1:1 notes.md")),
        ("file:///C:/x", None),
        ("file:///a/%2E%2E/b", None),
        ("file:///a/%%32E%%32E/b", Some("a/%2E%2E/b")),
        ("timetable://stops/quay", Some("quay None 5")),
        (
            "timetable://stops/quay?limit=2&line=a%2Fb",
            Some("quay Some(\"a/b\") 2"),
        ),
        (
            "timetable://stops/quay?line=7&limit=",
            Some("quay Some(\"7\") 5"),
        ),
        ("timetable://stops/quay?other=1", None),
        ("timetable://stops/quay?line=1&line=2", None),
    ] {
        let read = server.ask(&request(1, "resources/read", json!({"uri": uri})));
        assert_eq!(
            read["result"]["contents"][0]["text"].as_str(),
            text,
            "{uri}: {read}"
        );
    }
}

#[tokio::test]
async fn no_spelling_gets_past_a_guard() {
    let server =
        toolc_fit::server().guard(|item: Item<'_>, _| item.uri() != Some("s://café/secret"));
    for (uri, is_read) in [
        ("S://caf%C3%A9/s%65cret", false),
        ("s://café/secret", false),
        ("s://café/open", true),
    ] {
        assert_eq!(
            server.read(uri, &Context::new()).await.is_ok(),
            is_read,
            "{uri}"
        );
    }
}

#[test]
fn a_subscriber_hears_of_a_change_under_its_own_spelling() {
    let mut server = process();
    server.ask(&initialize("2025-11-25"));
    let uri = "s://caf%C3%A9/Zo%C3%AB";
    server.ask(&request(1, "resources/subscribe", json!({"uri": uri})));
    server.send(&call(2, "say", json!({"lines": 1})));
    assert!(
        [server.receive(), server.receive()]
            .iter()
            .any(|message| message["params"]["uri"] == uri)
    );
}
