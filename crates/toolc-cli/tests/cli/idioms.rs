//! The ways in which other tools write schemas, through `import` and `export`.

use serde_json::{Value, json};
use toolc_testkit::assert_has;

use crate::{Folder, Run};

fn import(definition: &Value) -> Run {
    Folder::with(&[("tools.json", &json!([definition]).to_string())])
        .toolc(&["import", "tools.json"])
}

fn exported(manifest: &str, target: &str) -> Value {
    Folder::with(&[("tools.yaml", manifest)])
        .toolc(&["export", "--target", target])
        .exits(0)
        .json()
}

fn object(property: Value) -> Value {
    json!({"type": "object", "properties": {"a": property}})
}

#[test]
fn each_idiom_is_mended_with_a_warning_at_any_depth() {
    let text = json!({"type": "string"});
    let room = json!({"type": "object", "properties": {"a": text}, "required": ["a"]});
    let anywhere = [
        (
            json!({"type": "number", "minimum": 0, "exclusiveMinimum": true}),
            json!({"type": "number", "exclusiveMinimum": 0}),
        ),
        (
            object(json!({"type": "string", "required": true})),
            room.clone(),
        ),
        (
            json!({"type": "object", "properties": null, "required": null, "description": null}),
            json!({"type": "object"}),
        ),
        (
            json!({"type": "STRING", "nullable": true, "maxLength": "5"}),
            json!({"type": ["string", "null"], "maxLength": 5}),
        ),
        (
            json!({"anyOf": [{"not": {}}, text], "description": "A."}),
            json!({"type": "string", "description": "A."}),
        ),
    ];
    let nested = |schema| {
        object(json!({"type": "array", "items": {"anyOf": [schema, {"type": "boolean"}]}}))
    };
    let mut cases: Vec<_> = anywhere
        .into_iter()
        .flat_map(|(from, to)| {
            [
                (object(from.clone()), object(to.clone())),
                (nested(from), nested(to)),
            ]
        })
        .collect();
    cases.extend(["json", "schema", "jsonSchema"].map(|key| (json!({key: room}), room.clone())));
    cases.push((json!({"properties": {}, "json": room}), room.clone()));
    cases.push((
        json!([{"name": "a", "required": true, "schema": room}]),
        json!({"type": "object", "properties": {"a": room}, "required": ["a"]}),
    ));
    cases.push((
        json!([{"name": "a", "type": "string", "required": true}]),
        room,
    ));
    let mut stamped = object(json!({"type": "array", "items": [text], "additionalItems": false}));
    stamped["$schema"] = json!("https://json-schema.org/draft/2019-09/schema");
    cases.push((
        stamped,
        object(json!({"type": "array", "prefixItems": [text], "items": false})),
    ));
    for (written, meant) in cases {
        let run =
            import(&json!({"name": "t", "description": "T.", "parameters": written})).exits(0);
        assert_has(&run.err, "warning: in \"t\", ");
        assert_eq!(exported(&run.out, "mcp")["tools"][0]["inputSchema"], meant);
    }
    let wide = import(
        &json!({"name": "t", "description": "T.", "inputSchema": object(json!({"type": "integer", "format": "uint64"}))}),
    );
    assert!(wide.out.contains("x-rust-type: u64") && !wide.err.contains("narrow-integer"));
}

#[test]
fn parameters_that_cannot_be_found_are_an_error() {
    let text = json!({"type": "string"});
    for (key, value, shape) in [
        (
            "args_schema",
            object(text.clone()),
            "seem to be under `args_schema`",
        ),
        (
            "parameters",
            json!({"room": text}),
            "has `room` and no `properties`",
        ),
        (
            "parameters",
            json!({"room": "string"}),
            "has `room` and no `properties`",
        ),
        (
            "parameters",
            json!({"type": "object", "fields": {"room": text}}),
            "has `fields` and no `properties`",
        ),
        (
            "parameters",
            json!({"type": "object", "room": "string"}),
            "has `room`",
        ),
        (
            "parameters",
            json!({"properties": {}, "room": text}),
            "has `room`",
        ),
        ("parameters", json!({"pattern": text}), "has `pattern`"),
        ("parameters", json!({"default": text}), "has `default`"),
        ("parameters", json!({"title": "string"}), "has `title`"),
        (
            "parameters",
            json!([{"name": "a", "schema": "string"}]),
            "`schema` of \"a\"",
        ),
        ("parameters", json!(["room"]), "are a list"),
        ("parameters", json!("{}"), "its schema is text"),
    ] {
        assert_has(
            &import(&json!({"name": "t", key: value})).exits(2).err,
            shape,
        );
    }
    let both = json!({"name": "t", "inputSchema": {}, "parameters": object(text)});
    assert_has(
        &import(&both).exits(2).err,
        "both `inputSchema` and `parameters`",
    );
}

#[test]
fn exports_are_in_the_dialect_and_the_patterns_that_providers_take() {
    let manifest = |schema: Value| {
        json!({"server": {"name": "s"}, "tools": {"t": {"input_schema": schema}}}).to_string()
    };
    let number = json!({"type": "number"});
    let old = json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "dependencies": {"a": ["b"]}, "properties": {
        "a": {"type": "array", "items": [number], "additionalItems": false},
        "b": {"$ref": "#/properties/a/items/0", "maximum": 1},
    }});
    let new = json!({"type": "object", "dependentRequired": {"a": ["b"]}, "properties": {
        "a": {"type": "array", "prefixItems": [number], "items": false},
        "b": {"$ref": "#/properties/a/prefixItems/0"},
    }});
    assert_eq!(
        exported(&manifest(old), "anthropic")[0]["input_schema"],
        new
    );

    let letters = manifest(object(json!({"type": "string", "pattern": r"^\p{L}+$"})));
    for target in ["openai", "openai-strict"] {
        let field =
            exported(&letters, target)[0]["function"]["parameters"]["properties"]["a"].to_string();
        assert!(
            field.contains("Must also satisfy") && !field.contains("\"pattern\":"),
            "{field}"
        );
    }
    let keyed = json!({"type": "object", "patternProperties": {r"^\p{L}+$": number}, "additionalProperties": false});
    let keyed = &exported(&manifest(object(keyed)), "openai")[0]["function"]["parameters"];
    let keys: Vec<_> = keyed["properties"]["a"]
        .as_object()
        .unwrap()
        .keys()
        .collect();
    assert_eq!(keys, ["description", "properties", "type"]);
    let optional = exported(
        &manifest(object(json!({"anyOf": [{"not": {}}, {"type": "string"}]}))),
        "openai-strict",
    );
    let function = &optional[0]["function"];
    assert_eq!(
        (
            &function["strict"],
            &function["parameters"]["properties"]["a"]
        ),
        (
            &json!(true),
            &json!({"anyOf": [{"type": "string"}, {"type": "null"}]})
        )
    );

    let referred =
        manifest(json!({"$ref": "#/$defs/args", "$defs": {"args": object(number.clone())}}));
    for (target, pointer) in [
        ("anthropic", "/0/input_schema"),
        ("openai", "/0/function/parameters"),
    ] {
        let schema = exported(&referred, target)
            .pointer(pointer)
            .unwrap()
            .clone();
        assert_eq!(
            (
                &schema["type"],
                &schema["properties"]["a"],
                schema.get("$ref")
            ),
            (&json!("object"), &number, None)
        );
    }
}

#[cfg(unix)]
#[test]
fn a_server_that_pings_first_is_imported() {
    let server = r#"read -r _; echo '{"jsonrpc":"2.0","id":"p","method":"ping"}'; read -r pong
        case $pong in *'"result":{}'*) echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25"}}';; *) exit;; esac
        read -r _; read -r _; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"late","description":"L."}]}}'"#;
    assert_has(
        &Folder::with(&[])
            .toolc(&["import", "--", "sh", "-c", server])
            .exits(0)
            .out,
        "late:",
    );
}
