//! The manifest that `toolc import` made of a description full of traps, run.

use toolc::json;
use toolc_testkit::upstream::Upstream;
use toolc_testkit::{assert_has, text};

use crate::{JSON, process};

#[test]
fn arguments_go_back_to_their_places_and_names() {
    let api = Upstream::answering(JSON, "{}");
    let url = format!("{}/api/v1/", api.url);
    let mut server = process(&[
        ("SERVER", "imported"),
        ("TOOLC_UPSTREAM", &url),
        ("IMPORTED_API_KEY", "k"),
    ]);
    let pet = json!({"kind": "cat", "lives": 9, "friends": [{"kind": "dog"}]});
    for (tool, arguments, line, body) in [
        (
            "actions_update_variable",
            json!({"name": "p", "query_name": "q", "body_name": "new", "body": "b", "level": null, "owner": null}),
            "PATCH /api/v1/orgs/p/variables?name=q&body=b",
            r#"{"name":"new","level":null,"owner":null}"#,
        ),
        (
            "get_orgs_by_name_variables",
            json!({"name": "p", "filter_id": ["a", "b"], "top": 1, "meta": {}, "created": {"gt": 1}}),
            "GET /api/v1/orgs/p/variables?filter%5Bid%5D=a,b&%24top=1&meta=%7B%7D&created%5Bgt%5D=1",
            "",
        ),
        (
            "put_files_by_path",
            json!({"path": "a/b", "body": "aGk="}),
            "PUT /api/v1/files/a/b",
            "hi",
        ),
        (
            "delete_file",
            json!({"path": "a"}),
            "DELETE /api/v1/files/a",
            "{}",
        ),
        (
            "post_note",
            json!({"body": "hi"}),
            "POST /api/v1/note",
            "\"hi\"",
        ),
        (
            "add_pets",
            json!({"body": [pet]}),
            "POST /api/v1/pets",
            &json!([pet]).to_string(),
        ),
    ] {
        let reply = server.call(tool, arguments);
        assert_eq!(text(&reply), "{}", "{tool}");
        let request = api.take_one();
        assert_eq!((&*request.line, &*request.text()), (line, body));
        assert_eq!(
            request.header("api_key"),
            (tool != "post_note").then_some("k")
        );
    }
    server.call(
        "post_files_by_path",
        json!({"path": "a", "files_0": "aGk=", "files_0_filename": "a.txt"}),
    );
    assert_has(
        &api.take_one().text(),
        "name=\"files[0]\"; filename=\"a.txt\"",
    );
    for (wrong, part) in [
        (json!({"limit": 0}), "limit"),
        (json!({"body_name": "too long"}), "body_name"),
        (json!({"id": 1}), "id"),
        (json!({"api_key": "mine"}), "api_key"),
        (json!({"owner": 5}), "owner"),
    ] {
        let mut arguments = json!({"name": "p", "body_name": "new"});
        arguments
            .as_object_mut()
            .unwrap()
            .extend(wrong.as_object().unwrap().clone());
        assert_has(
            text(&server.call("actions_update_variable", arguments)),
            part,
        );
    }
    assert!(api.take().is_empty());
}
