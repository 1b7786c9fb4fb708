//! What real frameworks write in a description, and what the import makes of it.

use serde_json::{Value, json};
use toolc_testkit::assert_has;
use toolc_testkit::upstream::Upstream;

use crate::{Folder, Run};

const FRAMEWORKS: &str = r##"
openapi: 3.0.3
paths:
  /parcels/{id:[0-9]{4}}:
    get: {operationId: parcel, parameters: [{name: id, in: path, schema: {type: integer}}, {name: gone, in: path}]}
  /drivers/:id/<int:shift>:
    delete: {operationId: driver, parameters: [{name: id, in: path}, {name: shift, in: path}]}
  /v1/{name}:
    get: {operationId: crate, parameters: [{name: name, in: path, schema: {type: string, pattern: "racks/[^/]+"}}]}
  /v1/{parent=racks/*}/crates/{id}:
    get: {operationId: crates, parameters: [{name: parent, in: path}, {name: id, in: path, schema: {pattern: "[^/]+"}}]}
  /seeds:
    get:
      operationId: lookup
      parameters: [{name: state, in: query, schema: {type: string, enum: [open, shut, open], default: open}}]
      requestBody: {required: true, content: {application/json: {schema: {properties: {codes: {type: array}}}}}}
      responses: {"200": {headers: {X-Next-Token: {}, Set-Cookie: {}}}}
    post:
      operationId: sow
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Seed"}}}}
    patch:
      operationId: mend
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Seed"}}}}
  /vehicles:
    post:
      operationId: vehicle
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Vehicle"}}}}
components:
  schemas:
    Seed:
      required: [id, name]
      properties:
        id: {type: string, default: gen_random_uuid()}
        name: {type: string, pattern: '^\w+$'}
        nickname: {type: object, nullable: true, example: Kit}
    Vehicle:
      required: [kind]
      properties: {kind: {type: string}}
      discriminator: {propertyName: kind, mapping: {ROAD: "#/components/schemas/Bus"}}
      oneOf: [{$ref: "#/components/schemas/Bus"}, {$ref: "#/components/schemas/Tram"}]
    Bus: {allOf: [{$ref: "#/components/schemas/Vehicle"}, {required: [seats], properties: {seats: {type: integer}}}]}
    Tram: {allOf: [{$ref: "#/components/schemas/Vehicle"}, {required: [cars], properties: {cars: {type: integer}}}]}
"##;

fn import(description: &str) -> (Run, Folder) {
    let folder = Folder::with(&[("api.yaml", description)]);
    let run = folder.toolc(&["import", "api.yaml"]).exits(0);
    folder.write("tools.yaml", &run.out);
    (run, folder)
}

#[test]
fn routers_paths_and_headers_are_read_as_they_are_meant() {
    let (run, _) = import(FRAMEWORKS);
    for part in [
        "GET /parcels/{id}\n",
        "DELETE /drivers/{id}/{shift}\n",
        "GET /v1/{+name}\n",
        "GET /v1/{+parent}/crates/{id}\n",
        "body: json",
        "replyHeaders: [X-Next-Token]",
        "enum: [open, shut]",
        "Default: \\\"open\\\".",
        "sendDefaults: true",
        "budget: 40000",
    ] {
        assert_has(
            &run.out
                .replace('\'', "\"")
                .replace("\"open\".", "\\\"open\\\"."),
            part,
        );
    }
    assert_has(
        &run.err,
        "left out `gone`, for which the path has no place: parcel",
    );
    assert_has(&run.err, "`\\w` takes only ASCII");
}

#[test]
fn inputs_take_what_the_api_takes() {
    let exported = import(FRAMEWORKS)
        .1
        .toolc(&["export", "--target", "mcp"])
        .exits(0)
        .json();
    for (name, arguments, is_valid) in [
        ("lookup", json!({"codes": ["a"]}), true),
        ("sow", json!({"name": "Fern", "nickname": "Kit"}), true),
        ("sow", json!({}), false),
        ("mend", json!({"nickname": null}), true),
        (
            "vehicle",
            json!({"body": {"kind": "ROAD", "seats": 3}}),
            true,
        ),
        (
            "vehicle",
            json!({"body": {"kind": "Tram", "cars": 3}}),
            true,
        ),
        (
            "vehicle",
            json!({"body": {"kind": "Bus", "seats": 3}}),
            false,
        ),
        (
            "vehicle",
            json!({"body": {"kind": "ROAD", "cars": 3}}),
            false,
        ),
    ] {
        let tool = exported["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap();
        assert_eq!(
            jsonschema::is_valid(&tool["inputSchema"], &arguments),
            is_valid,
            "{name} {arguments}"
        );
    }
}

#[test]
fn paging_is_found_and_a_guess_is_reported() {
    let list = json!({"type": "array", "items": {"properties": {"id": {}}}});
    let envelope = |others: Value| {
        let mut schema = json!({"properties": others});
        schema["properties"]["data"] = list.clone();
        schema
    };
    for (parameter, kind, header, schema, page, note) in [
        (
            "page",
            "integer",
            "Link",
            list.clone(),
            "page: link",
            "paged by the link in `header:Link`",
        ),
        (
            "page",
            "integer",
            "A",
            list.clone(),
            "number: page",
            "guessed that `page` counts pages from 1",
        ),
        (
            "nextToken",
            "string",
            "X-Next-Token",
            list.clone(),
            "header:X-Next-Token",
            "guessed that `nextToken` takes",
        ),
        (
            "cursor",
            "string",
            "A",
            envelope(json!({"meta": {"properties": {"next_cursor": {}}}})),
            "next: meta.next_cursor",
            "guessed",
        ),
        (
            "starting_after",
            "string",
            "A",
            envelope(json!({"has_more": {}})),
            "data[-1].id",
            "guessed",
        ),
        (
            "page",
            "integer",
            "Link",
            envelope(json!({"incomplete_results": {}})),
            "page: int",
            "left paging to the model",
        ),
    ] {
        let response =
            json!({"headers": {header: {}}, "content": {"application/json": {"schema": schema}}});
        let get = json!({"parameters": [{"name": parameter, "in": "query", "required": true, "schema": {"type": kind}}], "responses": {"200": response}});
        let (run, _) =
            import(&json!({"openapi": "3.1.0", "paths": {"/a": {"get": get}}}).to_string());
        assert_has(&run.out, page);
        assert_has(&run.err, note);
    }
}

#[test]
fn a_server_is_found_from_where_its_description_is() {
    for (start, end) in [
        ("openapi: 3.0.3\nservers: [{url: v3}]", "/docs/v3"),
        ("openapi: 3.0.3\nservers: [{url: ../v3/}]", "/v3"),
        ("swagger: '2.0'\nbasePath: /b", "/b"),
    ] {
        let site = Upstream::answering("200 OK", format!("{start}\npaths: {{/a: {{get: {{}}}}}}"));
        let run = Folder::with(&[])
            .toolc(&["import", &format!("{}/docs/api.yaml", site.url)])
            .exits(0);
        assert_has(
            &run.out.replace('"', ""),
            &format!("url: {}{end}\n", site.url),
        );
    }
}

#[test]
fn types_that_all_refer_to_each_other_are_loosened_and_imported() {
    const TYPES: usize = 400;
    let to = |number: usize| json!({"$ref": format!("#/components/schemas/T{}", number % TYPES)});
    let own = json!({"type": "string", "description": "A long story. ".repeat(100)});
    let types = (0..TYPES).map(|at| {
        (
            format!("T{at}"),
            json!({"properties": {"own": own, "a": to(at + 1), "b": to(at * 7)}}),
        )
    });
    let paths = (0..200).map(|at| {
        (
            format!("/t{at}"),
            json!({"post": {"requestBody": {"content": {"application/json": {"schema": to(at)}}}}}),
        )
    });
    let description = json!({"openapi": "3.1.0", "paths": Value::from_iter(paths), "components": {"schemas": Value::from_iter(types)}});
    let (run, _) = import(&description.to_string());
    assert_has(&run.err, "Imported 200 of 200 operations.");
    assert_has(
        &run.err,
        "loosened what lies deep in types that refer to very many others: post_t0",
    );
}

#[test]
fn diff_finds_a_place_of_paging_that_the_api_lacks() {
    let schema = json!({"type": "object", "properties": {"data": {"type": "array"}, "next_token": {"type": "string"}}});
    let response = json!({"content": {"application/json": {"schema": schema}}});
    let get = json!({"parameters": [{"name": "page_token", "in": "query"}], "responses": {"200": response}});
    let (run, folder) =
        import(&json!({"openapi": "3.1.0", "paths": {"/a": {"get": get}}}).to_string());
    folder.toolc(&["diff", "tools.yaml", "api.yaml"]).exits(0);
    folder.write("tools.yaml", &run.out.replace("next_token", "nextToken"));
    assert_has(
        &folder
            .toolc(&["diff", "tools.yaml", "api.yaml"])
            .exits(1)
            .out,
        "page, at `nextToken`: the API does not give it",
    );
}
