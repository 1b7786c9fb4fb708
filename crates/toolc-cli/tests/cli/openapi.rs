//! `import` and `diff` of OpenAPI descriptions. `testing/forward` runs what is imported.

use toolc_testkit::{assert_has, workspace};

use crate::{Folder, Run, toolc};

/// Imports a description, and requires that the manifest passes `check`.
fn import(files: &[(&str, &str)], flags: &[&str]) -> Run {
    let folder = Folder::with(files);
    let run = folder
        .toolc(&[&["import", files[0].0], flags].concat())
        .exits(0);
    folder.write("tools.yaml", &run.out);
    folder.toolc(&["check"]).exits(0);
    run
}

#[track_caller]
fn assert_all(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert_has(text, part));
}

/// `UPDATE_SNAPSHOTS=1` rewrites it.
#[test]
fn the_traps_give_the_manifest_that_the_forwarder_is_tested_on() {
    let folder = workspace().join("testing/forward/manifests");
    let run = toolc(
        &folder,
        &["import", "imported.openapi.yaml", "--name", "imported"],
    )
    .exits(0);
    assert_has(&run.err, "Imported 7 of 7 operations.");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(folder.join("imported.yaml"), &run.out).unwrap();
    }
    assert_eq!(
        run.out,
        std::fs::read_to_string(folder.join("imported.yaml")).unwrap()
    );
}

#[test]
fn swagger_2_has_its_own_bodies_lists_and_base() {
    let description = r#"
swagger: "2.0"
info: {title: Old, version: 1}
host: old.example.com
basePath: /api/
schemes: [https]
securityDefinitions: {basic: {type: basic}}
security: [{basic: []}]
paths:
  /a:
    get:
      operationId: listA
      parameters:
        - {name: ids, in: query, type: array, items: {type: integer}}
        - {name: tags, in: query, type: array, items: {type: string}, collectionFormat: pipes}
    post:
      operationId: upload
      consumes: [multipart/form-data]
      parameters: [{name: file, in: formData, type: file, required: true}]
    put:
      operationId: putA
      parameters: [{name: it, in: body, schema: {type: object, properties: {n: {type: integer, x-nullable: true}}}}]
"#;
    let run = import(&[("api.yaml", description)], &[]);
    assert_all(
        &run.out,
        &[
            "https://old.example.com/api",
            "${UPSTREAM_USER?}",
            "explode: false",
            "pipeDelimited",
            "style: file",
            "nullable: true",
        ],
    );
}

#[test]
fn openapi_3_2_in_several_files_skips_only_what_it_must() {
    let description = r##"
openapi: 3.2.0
info: {title: New, version: "1"}
servers: [{url: "https://example.com/${SECRET}"}]
webhooks: {ping: {post: {operationId: onPing}}}
paths:
  /a: {$ref: "paths/a.yaml"}
  /remote:
    get: {operationId: remote, parameters: [{$ref: "https://example.com/p.yaml"}]}
  /outside:
    get: {operationId: outside, parameters: [{$ref: "/etc/passwd"}]}
  /b/{id}:
    additionalOperations:
      COPY: {operationId: copyB, parameters: [{name: id, in: path, required: true, schema: {enum: []}}]}
"##;
    let path = "query: {operationId: findA, requestBody: {content: {application/json: {schema: {$ref: '../types.json#/Query'}}}}}";
    let types = r#"{"Query": {"type": "object", "properties": {"text": {"type": "string", "pattern": "(?=a)"}}}}"#;
    let run = import(
        &[
            ("api.yaml", description),
            ("paths/a.yaml", path),
            ("types.json", types),
        ],
        &[],
    );
    assert_all(&run.out, &["QUERY /a", "COPY /b/{id}", "text:"]);
    assert!(
        !run.out.contains("on_ping") && !run.out.contains("/${SECRET}"),
        "{}",
        run.out
    );
    assert_all(
        &run.err,
        &[
            "skipped remote",
            "skipped outside",
            "loosened find_a",
            "loosened copy_b",
            "Imported 2 of 4",
        ],
    );
}

const PETS: &str = r##"
openapi: 3.1.0
info: {title: Pets, version: "1"}
servers: [{url: "https://example.com"}]
paths:
  /pets:
    get:
      operationId: listPets
      tags: [pets]
      parameters: [{name: limit, in: query, schema: {type: integer, maximum: 100}}]
      responses:
        "200":
          content:
            application/json:
              schema: {type: object, properties: {name: {type: string}, password: {type: string, writeOnly: true}}}
    post: {operationId: addPet, tags: [pets]}
  /users: {get: {operationId: listUsers, tags: [users]}}
"##;

#[test]
fn operations_are_chosen_by_tag_path_method_or_name() {
    for (flags, count) in [
        (&["--tag", "pets"][..], 2),
        (&["--path", "/users"], 1),
        (&["--tag", "pets", "--method", "get"], 1),
        (&["--operation", "listPets,list_users"], 2),
    ] {
        assert_eq!(
            import(&[("api.yaml", PETS)], flags)
                .out
                .matches("http:")
                .count(),
            count,
            "{flags:?}"
        );
    }
    let folder = Folder::with(&[("api.yaml", PETS)]);
    assert_has(
        &folder
            .toolc(&["import", "api.yaml", "--tag", "pest"])
            .exits(2)
            .err,
        "pest",
    );
    assert!(!import(&[("api.yaml", PETS)], &[]).out.contains("output"));
    let typed = import(&[("api.yaml", PETS)], &["--outputs"]).out;
    assert!(
        typed.contains("output") && !typed.contains("password"),
        "{typed}"
    );
}

#[test]
fn diff_sees_an_api_drift_from_a_pruned_manifest() {
    let pruned = import(&[("api.yaml", PETS)], &["--operation", "listPets"])
        .out
        .replace("list_pets", "pets");
    let folder = Folder::with(&[
        ("tools.yaml", &pruned),
        ("same.yaml", PETS),
        ("narrow.yaml", &PETS.replace("100", "50")),
        ("moved.yaml", &PETS.replace("/pets:", "/animals:")),
    ]);
    folder.toolc(&["diff", "tools.yaml", "same.yaml"]).exits(0);
    for old in ["tools.yaml", "same.yaml"] {
        assert_has(
            &folder.toolc(&["diff", old, "narrow.yaml"]).exits(1).out,
            "limit",
        );
    }
    folder.toolc(&["diff", "tools.yaml", "moved.yaml"]).exits(1);
}

#[test]
fn a_drift_goes_by_the_wire_and_not_by_names() {
    let api = "openapi: 3.0.3
info: {title: Books, version: '1'}
servers: [{url: 'https://books.example'}]
paths:
  /shelves/{shelfId}/books:
    get:
      parameters:
        - {name: shelfId, in: path, required: true, schema: {type: string}}
        - {name: q, in: query, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, maximum: 100}}
      responses:
        '200':
          description: Found.
          content: {application/json: {schema: {type: array, items: {type: object, properties: {id: {type: string}, year: {type: integer}}}}}}
  /health: {get: {responses: {}}}
";
    let manifest = "server: {name: s, upstream: 'https://books.example'}
types: {Book: {fields: {id: str}}}
tools:
  find:
    http: 'GET /shelves/{shelf}/books?q={words}&limit=50'
    input: {shelf: str, words: str}
    output: list[Book]
";
    for (from, to, said) in [
        ("shelfId", "id", "no changes"),
        (
            "maximum: 100",
            "maximum: 10",
            "breaking: find: the API does not take `limit=50`",
        ),
        (
            "name: q,",
            "name: search,",
            "breaking: find: the API takes no `q` in the query",
        ),
        (
            "name: q,",
            "name: search,",
            "breaking: find: the API requires `search` in the query",
        ),
        (
            "true, schema: {type: string}}",
            "true, schema: {type: string, minLength: 2}}",
            "breaking: find: input.words: now needs minLength 2",
        ),
        (
            "id: {type: string}",
            "id: {type: integer}",
            "breaking: find: output[].id: the API gives the type integer",
        ),
        (
            "{id: {",
            "{isbn: {",
            "breaking: find: output[].id: the API does not give it",
        ),
        (
            "application/json",
            "text/csv",
            "find: output: the API does not describe",
        ),
        (
            "/books:",
            "/titles:",
            "breaking: find: the API has no GET /shelves/{shelf}/books",
        ),
    ] {
        let folder = Folder::with(&[
            ("tools.yaml", manifest),
            ("api.yaml", &api.replace(from, to)),
        ]);
        assert_has(
            &folder
                .toolc(&["diff", "tools.yaml", "api.yaml"])
                .exits(i32::from(said != "no changes"))
                .out,
            said,
        );
    }
}

#[test]
fn a_reference_cannot_leave_the_descriptions_folder() {
    let description =
        "openapi: 3.1.0\npaths:\n  /a: {get: {operationId: a}}\n  /b: {$ref: '../private.yaml'}";
    let folder = Folder::with(&[
        ("api/api.yaml", description),
        ("private.yaml", "get: {operationId: leaked}"),
    ]);
    for run in [
        folder.toolc(&["import", "./api/api.yaml"]),
        toolc(&folder.0.path().join("api"), &["import", "api.yaml"]),
    ] {
        assert_has(&run.err, "outside the description's folder");
        assert!(!run.exits(0).out.contains("leaked"));
    }
}

#[test]
fn a_parameter_named_like_a_key_is_loosened_like_any() {
    let parameter = "{name: fields, in: query, schema: {type: string, pattern: '('}}";
    let description = format!(
        "openapi: 3.1.0\npaths:\n  /a: {{get: {{operationId: a, parameters: [{parameter}]}}}}"
    );
    assert_has(
        &import(&[("api.yaml", &description)], &[]).err,
        "Imported 1 of 1",
    );
}

#[test]
fn diff_checks_outputs_whichever_side_the_description_is_on() {
    let reply = "{description: A., content: {application/json: {schema: {type: object, properties: {id: {type: integer}}}}}}";
    let description = format!(
        "openapi: 3.1.0\npaths:\n  /a: {{get: {{operationId: a, responses: {{'200': {reply}}}}}}}"
    );
    let manifest = "server: {name: s, upstream: 'http://127.0.0.1'}\ntools:\n  a: {description: A., http: GET /a, output: {gone: str}}";
    let folder = Folder::with(&[("api.yaml", &description), ("tools.yaml", manifest)]);
    for line in [
        &["diff", "tools.yaml", "api.yaml"][..],
        &["diff", "api.yaml"],
    ] {
        assert_has(&folder.toolc(line).exits(1).out, "gone");
    }
}

/// A description whose one operation, `a`, has these keys.
fn with_operation(method: &str, keys: &str, components: &str) -> String {
    format!(
        "openapi: 3.2.0\nservers: [{{url: 'https://example.com'}}]\ncomponents: {{{components}}}\n\
         paths: {{/a: {{{method}: {{operationId: a, {keys}}}}}, /b: {{get: {{operationId: b}}}}}}"
    )
}

#[test]
fn a_file_is_found_however_its_schema_is_put_together() {
    let file = "{$ref: '#/components/schemas/File'}";
    let holding = |member: &str| format!("{{type: object, properties: {{f: {member}}}}}");
    for body in [
        holding(&format!("{{type: array, items: {file}}}")),
        holding(&format!("{{allOf: [{file}], description: It.}}")),
        holding(&format!("{{anyOf: [{file}, {{type: 'null'}}]}}")),
        holding("{type: array, items: {type: string, contentMediaType: image/png}}"),
        format!("{{allOf: [{}, {{required: [f]}}]}}", holding(file)),
    ] {
        let keys = format!("requestBody: {{content: {{multipart/form-data: {{schema: {body}}}}}}}");
        let description = with_operation(
            "post",
            &keys,
            "schemas: {File: {type: string, format: binary}}",
        );
        let run = import(&[("api.yaml", &description)], &[]);
        assert_all(&run.out, &["style: file", "f_filename", "base64"]);
    }
}

#[test]
fn what_an_operation_loses_is_reported() {
    let body =
        |schema| format!("requestBody: {{content: {{application/json: {{schema: {schema}}}}}}}");
    let whole_query = "parameters: [{name: q, in: querystring, content: {application/json: {}}}]";
    for (method, keys, said) in [
        (
            "get",
            &*body("{type: array}"),
            "loosened a: a GET is sent without its body",
        ),
        (
            "put",
            &body("{type: object, properties: {n: {}}, minProperties: 1}"),
            "loosened a: which of",
        ),
        (
            "get",
            "servers: [{url: 'https://{region}.example.com'}]",
            "loosened a: its own server",
        ),
        ("get", whole_query, "skipped a"),
    ] {
        let description = with_operation(method, keys, "");
        assert_has(&import(&[("api.yaml", &description)], &[]).err, said);
    }
}

#[test]
fn each_operation_gets_its_credentials_or_a_report() {
    let description = "openapi: 3.1.0
components:
  securitySchemes:
    grant: {type: oauth2, flows: {clientCredentials: {tokenUrl: 'https://example.com/token'}}}
    password: {type: http, scheme: basic}
    unused: {type: apiKey, in: query, name: token}
paths:
  /a: {get: {operationId: a, security: [{grant: [read, '${HOME}']}]}}
  /b: {get: {operationId: b, security: [{password: []}]}}
  /c: {get: {operationId: c, security: [{}], parameters: [{name: token, in: query, required: true}]}}
";
    let run = import(&[("api.yaml", description)], &[]);
    assert_all(
        &run.out,
        &["$${HOME}", "read", "credentials: false", "token: any"],
    );
    assert_has(
        &run.err,
        r#"loosened b: it needs the credentials of "password""#,
    );
    assert_eq!(run.err.matches("loosened").count(), 1);
}

#[test]
fn a_parent_with_a_discriminator_takes_its_childrens_fields() {
    let pet = "{$ref: '#/components/schemas/Pet'}";
    let schemas = format!(
        "schemas: {{Pet: {{type: object, properties: {{kind: {{type: string}}}}, discriminator: {{propertyName: kind}}}}, \
         Dog: {{allOf: [{pet}, {{properties: {{barks: {{type: boolean}}}}}}]}}}}"
    );
    let keys = format!("requestBody: {{content: {{application/json: {{schema: {pet}}}}}}}");
    let run = import(
        &[("api.yaml", &with_operation("post", &keys, &schemas))],
        &[],
    );
    assert_all(&run.out, &["body: Pet", "Dog", "barks"]);
}
