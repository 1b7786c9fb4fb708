use serde_json::{Value, json};
use toolc::FromCall;
use toolc_testkit::generate::Generator;
use toolc_testkit::{assert_has, workspace};

use crate::{Folder, real_servers, toolc};

#[test]
fn what_a_target_cannot_take_moves_into_the_description() {
    let manifest = "server: {name: s}\ntools:\n  t:\n    description: T.\n    input:\n      n: {type: 'int?', maximum: 9, description: N.}\n";
    let export = |target| {
        Folder::with(&[("tools.yaml", manifest)])
            .toolc(&["export", "--target", target])
            .exits(0)
            .json()
    };
    let published = json!({"type": "integer", "maximum": 9, "description": "N."});
    assert_eq!(
        export("mcp")["tools"][0]["inputSchema"]["properties"]["n"],
        published
    );
    assert_eq!(
        export("anthropic")[0]["input_schema"]["properties"]["n"],
        published
    );
    assert_eq!(
        export("openai")[0]["function"]["parameters"]["properties"]["n"],
        published
    );
    assert_eq!(
        export("gemini")["functionDeclarations"][0]["parametersJsonSchema"]["properties"]["n"],
        published
    );
    assert_eq!(
        export("anthropic-strict")[0]["input_schema"]["properties"]["n"],
        json!({"type": "integer", "description": "N. Must also satisfy: {\"maximum\":9}"})
    );
    let nullable = json!({"anyOf": [{"type": "integer", "maximum": 9}, {"type": "null"}], "description": "N."});
    let parameters = json!({"type": "object", "properties": {"n": nullable}, "required": ["n"], "additionalProperties": false});
    assert_eq!(
        export("openai-strict")[0]["function"],
        json!({"name": "t", "description": "T.", "strict": true, "parameters": parameters})
    );
}

fn exported_input(schema: &Value, target: &str) -> Value {
    let manifest =
        json!({"server": {"name": "s"}, "tools": {"t": {"input_schema": schema}}}).to_string();
    let mut tools = Folder::with(&[("tools.yaml", &manifest)])
        .toolc(&["export", "--target", target])
        .exits(0)
        .json();
    tools[0]["function"]["parameters"].take()
}

#[test]
fn no_bound_or_value_is_lost_where_schemas_combine() {
    let number = json!({"type": "integer", "allOf": [{"maximum": 20, "multipleOf": 2}, {"maximum": 10, "multipleOf": 3}]});
    let word = json!({"type": "string", "allOf": [{"enum": ["a", "b"]}, {"enum": ["b", "c"]}]});
    let schema =
        json!({"type": "object", "properties": {"n": number, "w": word}, "required": ["n", "w"]});
    assert_eq!(
        exported_input(&schema, "openai-strict")["properties"],
        json!({
            "n": {"type": "integer", "maximum": 10, "multipleOf": 2, "description": "Must also satisfy: {\"multipleOf\":3}"},
            "w": {"type": "string", "enum": ["b"]},
        })
    );
}

#[test]
fn patterns_and_pointers_are_read_and_not_guessed_at() {
    let ahead = json!({"type": "string", "pattern": "^(?=a)"});
    let alike = json!({"type": "string", "pattern": "[(?=]"});
    let form = json!({"properties": {"ahead": ahead, "alike": alike}});
    let schema = json!({"type": "object", "allOf": [{"$ref": "#/$defs/a~1b%20c"}], "$defs": {"a/b c": form}});
    let properties = &exported_input(&schema, "openai")["properties"];
    assert_eq!(
        (&properties["alike"], properties["ahead"].get("pattern")),
        (&alike, None)
    );
}

#[test]
fn a_root_union_is_flattened_and_a_bad_name_is_a_finding() {
    let manifest = "server: {name: s}\ntypes:\n  A: {fields: {k: {const: a}, x: int}}\n  B: {fields: {k: {const: b}}}\ntools:\n  t: {input: A | B}\n";
    let folder = Folder::with(&[
        ("tools.yaml", manifest),
        ("dots.yaml", "server: {name: s}\ntools: {a.b: {}}"),
    ]);
    let exported = folder
        .toolc(&["export", "--target", "anthropic-strict"])
        .exits(0);
    let tool = &exported.json()[0];
    assert_eq!(
        (
            &tool["strict"],
            tool["input_schema"].get("anyOf"),
            &tool["input_schema"]["properties"]["x"]
        ),
        (&json!(false), None, &json!({"type": "integer"}))
    );
    assert_has(&exported.err, "its input is a union");
    folder
        .toolc(&["export", "dots.yaml", "--target", "openai"])
        .exits(1);
}

#[test]
fn arguments_that_fit_a_strict_schema_reach_the_handler() {
    let exported = toolc(
        workspace(),
        &[
            "export",
            "testing/lab/manifests/shapes.yaml",
            "--target",
            "openai-strict",
        ],
    )
    .exits(0)
    .json();
    let mut rng = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for function in exported
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| &tool["function"])
        .filter(|tool| tool["name"] == "search" || tool["name"] == "draw")
    {
        let validator = jsonschema::validator_for(&function["parameters"]).unwrap();
        for value in (0..100)
            .map(|_| {
                Generator {
                    rng: &mut rng,
                    root: &function["parameters"],
                }
                .value()
            })
            .filter(|value| validator.is_valid(value))
        {
            toolc_lab::shapes::ToolCall::from_call(
                function["name"].as_str().unwrap(),
                &value.to_string(),
            )
            .unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}

fn assert_strict(schema: &Value, is_openai: bool) {
    let common = [
        "type",
        "description",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "anyOf",
        "enum",
        "format",
        "pattern",
        "minItems",
    ];
    let bounds = [
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "maxItems",
    ];
    assert!(
        schema
            .as_object()
            .unwrap()
            .keys()
            .all(|key| common.contains(&&**key) || is_openai && bounds.contains(&&**key)),
        "{schema}"
    );
    if schema["type"] == "object" {
        let properties = schema["properties"].as_object().unwrap();
        let required = schema["required"].as_array().unwrap();
        assert!(
            schema["additionalProperties"] == false
                && (!is_openai || properties.len() == required.len()),
            "{schema}"
        );
        for inner in properties.values() {
            assert_strict(inner, is_openai);
        }
    }
    for inner in schema["anyOf"]
        .as_array()
        .into_iter()
        .flatten()
        .chain(schema.get("items"))
    {
        assert_strict(inner, is_openai);
    }
}

#[test]
#[ignore = "needs TOOLC_DATA"]
fn real_tools_export_within_the_strict_rules() {
    let mut strict = [0, 0];
    for path in real_servers() {
        let folder = Folder::with(&[]);
        folder
            .toolc(&["import", &path, "-o", "tools.yaml"])
            .exits(0);
        for (count, (target, key)) in strict.iter_mut().zip([
            ("anthropic-strict", "input_schema"),
            ("openai-strict", "parameters"),
        ]) {
            let exported = folder
                .toolc(&["export", "--target", target])
                .exits(0)
                .json();
            for tool in exported
                .as_array()
                .unwrap()
                .iter()
                .map(|tool| tool.get("function").unwrap_or(tool))
                .filter(|tool| tool["strict"] == true)
            {
                assert_strict(&tool[key], key == "parameters");
                *count += 1;
            }
        }
    }
    println!("strict: {strict:?}");
    assert!(strict.iter().all(|count| *count > 950), "{strict:?}");
}
