//! What is accepted, what is repaired, and what a refusal says.

use serde_json::{Value, json};
use toolc::FromCall;
use toolc_lab::shapes::ToolCall;
use toolc_testkit::assert_has;

/// The arguments as the handler would get them, in JSON, or the refusal.
fn read(tool: &str, arguments: &str) -> Result<String, String> {
    let json = match ToolCall::from_call(tool, arguments).map_err(|refusal| refusal.to_string())? {
        ToolCall::Loose(args) => serde_json::to_string(&args),
        ToolCall::Draw(args) => serde_json::to_string(&args),
        ToolCall::Plain(args) => serde_json::to_string(&args),
        ToolCall::Patterns(args) => serde_json::to_string(&args),
        ToolCall::Plant(args) => serde_json::to_string(&args),
        ToolCall::Search(args) => serde_json::to_string(&args),
    };
    Ok(json.unwrap())
}

#[test]
fn valid_values_are_exact_and_never_repaired() {
    for (sent, got) in [
        (r#""int":30.0"#, r#""int":30"#),
        (r#""int":1.5e1"#, r#""int":15"#),
        (r#""int":-0.0"#, r#""int":0"#),
        (
            r#""\u0069nt":9007199254740993.0"#,
            r#""int":9007199254740993"#,
        ),
        (r#""wide":1e30"#, r#""wide":1e+30"#),
        (r#""text":"\ud83d\ude00\/""#, r#""text":"😀/""#),
    ] {
        assert_eq!(
            read("loose", &format!("{{{sent}}}")),
            Ok(format!("{{{got}}}"))
        );
    }
    for member in [
        r#""int":-9223372036854775808"#,
        r#""big":18446744073709551615"#,
        r#""any":18446744073709551615"#,
        r#""any":1.8446744097730145e+18"#,
        r#""price":19.99"#,
        r#""short":"😀é""#,
        r#""either":"5""#,
        r#""text":"""#,
        r#""text":"null""#,
        r#""any":"[1]""#,
        r#""any":null"#,
        r#""code":"007""#,
        r#""code":"1.0""#,
        r#""code":"no""#,
        r#""id":"123e4567-e89b-12d3-a456-426614174000""#,
    ] {
        let arguments = format!("{{{member}}}");
        assert_eq!(read("loose", &arguments), Ok(arguments));
    }
}

#[test]
fn a_value_with_one_lossless_reading_is_repaired() {
    for (sent, got) in [
        (
            json!({"int": "5", "float": "2.5", "flag": "true"}),
            json!({"int": 5, "float": 2.5, "flag": true}),
        ),
        (
            json!({"list": "[1, \"2\"]", "either": "5"}),
            json!({"list": [1, 2], "either": "5"}),
        ),
        (
            json!({"page": "{\"limit\": \"3\", \"cursor\": null}"}),
            json!({"page": {"limit": 3}}),
        ),
        (
            json!({"text": null, "pages": "[{\"limit\": null}]"}),
            json!({"pages": [{"limit": 20}]}),
        ),
        (json!({"wide": "7"}), json!({"wide": 7})),
    ] {
        assert_eq!(
            serde_json::from_str::<Value>(&read("loose", &sent.to_string()).unwrap()).unwrap(),
            got
        );
    }
    assert_eq!(
        read(
            "draw",
            r#"{"shape":"{\"kind\":\"square\",\"side\":\"1\"}"}"#
        )
        .unwrap(),
        r#"{"shape":{"kind":"square","side":1.0}}"#
    );
}

#[test]
fn each_fault_is_named_with_its_path() {
    for (tool, sent, fault) in [
        (
            "loose",
            r#"{"int":0.5}"#,
            "int: expected an integer, got 0.5",
        ),
        (
            "loose",
            r#"{"int":1.00000000000000000001}"#,
            "int: expected an integer",
        ),
        (
            "loose",
            r#"{"int":"007"}"#,
            r#"int: expected an integer, got "007""#,
        ),
        ("loose", r#"{"int":" 7"}"#, "int: expected an integer"),
        ("loose", r#"{"int":"null"}"#, "int: expected an integer"),
        ("loose", r#"{"text":5}"#, "text: expected a string, got 5"),
        (
            "loose",
            r#"{"int":9223372036854775808}"#,
            "int: 9223372036854775808 does not fit",
        ),
        ("loose", r#"{"float":1e999}"#, "float: 1e999 does not fit"),
        (
            "loose",
            r#"{"any":[18446744073709551617]}"#,
            "any[0]: 18446744073709551617 does not fit",
        ),
        (
            "loose",
            r#"{"byte":"256"}"#,
            "byte: expected at most 255, got 256",
        ),
        (
            "loose",
            r#"{"price":19.999}"#,
            "price: expected a multiple of 0.01",
        ),
        (
            "loose",
            r#"{"short":"abc"}"#,
            "short: expected at most 2 characters, got 3",
        ),
        (
            "loose",
            r#"{"long":"😀😀"}"#,
            "long: expected at least 3 characters, got 2",
        ),
        (
            "loose",
            r#"{"long":"\u0061\u0062"}"#,
            "long: expected at least 3 characters, got 2",
        ),
        ("loose", r#"{"id":"x"}"#, "id: UUID parsing failed"),
        (
            "loose",
            r#"{"page":{"limt":1}}"#,
            r#"page.limt: unknown key; did you mean "limit"?"#,
        ),
        (
            "loose",
            r#"{"int":1,"\u0069nt":2}"#,
            "int: this key is given twice",
        ),
        (
            "loose",
            r#"{"text":"\ud800"}"#,
            "text: has half of a surrogate pair",
        ),
        (
            "draw",
            r#"{"shape":{"kind":"circel"}}"#,
            r#"shape.kind: expected one of "circle", "square", got "circel"; did you mean "circle"?"#,
        ),
        (
            "draw",
            r#"{"shape":{}}"#,
            r#"shape.kind: is required; expected one of "circle", "square""#,
        ),
        (
            "plant",
            r#"{"name":"a","children":[{"name":"b"},{}]}"#,
            "children[1].name: is required; expected a string",
        ),
        (
            "plain",
            r#"{"money":{"currency":"EUR","parts":[1,2]}}"#,
            "money.parts[1]: is not allowed",
        ),
        (
            "plain",
            r#"{"money":{"currency":"EUR","note":"free"}}"#,
            "money.note: ",
        ),
    ] {
        assert_has(
            &read(tool, sent).unwrap_err(),
            &format!("Invalid arguments for {tool}:\n- {fault}"),
        );
    }
    let only_its_branch =
        "Invalid arguments for draw:\n- shape.radius: expected more than 0, got 0";
    assert_eq!(
        read("draw", r#"{"shape":{"kind":"circle","radius":0}}"#).unwrap_err(),
        only_its_branch
    );
}

#[test]
fn a_refusal_stays_short() {
    let many: serde_json::Map<_, _> = (0..5000)
        .map(|n| (format!("{n}{}", "k".repeat(500)), json!(1)))
        .collect();
    let deep = (0..60).fold(json!({}), |twin, _| json!({"name": "x", "twin": twin}));
    for (tool, arguments) in [
        ("loose", json!(many)),
        ("loose", json!({"list": vec!["x".repeat(1000); 1000]})),
        ("plant", deep),
    ] {
        assert!(read(tool, &arguments.to_string()).unwrap_err().len() < 4000);
    }
}

#[test]
fn patterns_mean_what_ecma_262_says() {
    let evil = "a".repeat(50_000) + "!";
    for (field, good, bad) in [
        ("digits", "42", "٤٢"),
        ("digits", "42", "42\n"),
        ("word", "aé", "é"),
        ("dot", "😀", "\r"),
        ("space", "\u{feff}", "\u{85}"),
        ("class", "[a&-{x}\n", "b{x}\n"),
        ("letters", "中😀", "1😀"),
        ("properties", "Ωa\u{2028}1", "Ω1\u{2028}1"),
        ("properties", "ω中\u{2028}-", "a中\u{2028}-"),
        ("properties", "Ωa\u{2028}1", "Ωa\u{2028}A"),
        ("evil", "aaa", &evil),
        ("ahead", "user", "administrator"),
        ("inside", "aa", "aéa"),
    ] {
        let accepts = |text| read("patterns", &json!({field: text}).to_string()).is_ok();
        assert!(accepts(good) && !accepts(bad), "{field}");
    }
}

/// `long` is too large for a table, and the other patterns are tables.
#[test]
fn patterns_agree_with_another_validator_on_random_text() {
    let manifest = include_str!("../../manifests/shapes.yaml");
    let mut rng = fastrand::Rng::with_seed(7);
    for field in ["anywhere", "counted", "empty", "long", "evil"] {
        let line = manifest.split_once(&format!("  {field}: {{type: \"str?\", pattern: '"));
        let pattern = line.unwrap().1.split('\'').next().unwrap();
        let oracle = jsonschema::validator_for(&json!({"pattern": pattern})).unwrap();
        let mut verdicts = [0; 2];
        for _ in 0..2000 {
            let length = rng.usize(..7);
            let characters =
                (0..length).filter_map(|_| rng.choice(['a', 'a', 'é', '1', ' ', '😀']));
            let text = json!(String::from_iter(characters));
            let is_taken = read("patterns", &json!({field: text}).to_string()).is_ok();
            assert_eq!(is_taken, oracle.is_valid(&text), "{pattern} on {text}");
            verdicts[usize::from(is_taken)] += 1;
        }
        assert!(!verdicts.contains(&0), "{pattern}");
    }
}

#[test]
fn the_parser_agrees_with_serde_json_on_damaged_text() {
    let sample = r#"{"any": [1, -2.5e-3, true, null, "a\n\u00e9 long enough text", {"k": {}, "list": [[], 3]}]}"#;
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let mut text = sample.to_owned();
        let at = rng.usize(8..text.len());
        text.replace_range(
            at..at + rng.usize(..2),
            rng.choice([
                "", " ", ",", "\"", "\\", "[", "]", "{", "}", ":", "0", "-", ".", "\t", "é",
            ])
            .unwrap(),
        );
        let got = read("loose", &text).map(|json| serde_json::from_str::<Value>(&json).unwrap());
        assert_eq!(
            got.ok(),
            serde_json::from_str::<Value>(&text).ok(),
            "{text}"
        );
    }
}

#[test]
fn defaults_count_against_the_memory_limit() {
    let rows = |count| format!("{{\"rows\":[{}]}}", vec!["{}"; count].join(","));
    assert!(read("loose", &rows(1000)).is_ok());
    assert_has(
        &read("loose", &rows(1_500_000)).unwrap_err(),
        "memory limit",
    );
}

#[test]
fn a_hook_can_read_whatever_any_limits_let_through() {
    let deep = format!("{{\"any\":{}{}}}", "[".repeat(200), "]".repeat(200));
    assert!(ToolCall::from_call("loose", &deep).is_ok());
}
