//! The lints that say "loses every tool", with the TypeScript client as the oracle.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::{Value, json};
use toolc_testkit::clients::{script, succeed};

use crate::{Folder, real_servers};

/// The numbers of the tools that have such a lint, and what the client can list.
fn verdicts(tools: &[Value], flags: &[&str]) -> (HashSet<usize>, Vec<bool>) {
    let lines = tools.iter().enumerate().map(|(number, tool)| {
        let mut tool = tool.clone();
        tool.as_object_mut().unwrap().remove("name");
        format!("  t{number}: {tool}\n")
    });
    let folder = Folder::with(&[(
        "tools.yaml",
        &format!("server: {{name: s}}\ntools:\n{}", lines.collect::<String>()),
    )]);
    let report = folder.toolc(&["check", "--format", "json"]).json();
    let diagnostics = report["diagnostics"].as_array().unwrap().iter();
    let fatal = diagnostics.filter(|each| {
        each["message"]
            .as_str()
            .unwrap()
            .contains("loses every tool")
    });
    let linted: HashSet<_> = fatal
        .map(|each| each["line"].as_u64().unwrap() as usize - 3)
        .collect();
    folder.write(
        "listed.json",
        &folder.toolc(&["export", "--target", "mcp"]).exits(0).out,
    );
    let said = succeed(
        script("tests/cli/listing.cjs")
            .arg(folder.0.path().join("listed.json"))
            .args(flags),
    );
    (linted, serde_json::from_str(&said).unwrap())
}

/// Requires that just the tools which the client cannot list have such a lint, and counts them.
fn compare(tools: &[Value]) -> usize {
    let (linted, listed) = verdicts(tools, &[]);
    assert_eq!(listed.len(), tools.len());
    let wrong = (0..tools.len()).filter(|number| listed[*number] == linted.contains(number));
    let wrong: Vec<_> = wrong
        .map(|number| format!("listed: {}: {}", listed[number], tools[number]))
        .collect();
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    linted.len()
}

#[test]
#[ignore = "needs TOOLC_DATA and TOOLC_NPM"]
fn real_tools_agree() {
    let read =
        |path| serde_json::from_str::<Value>(&std::fs::read_to_string(path).unwrap()).unwrap();
    let tools: Vec<_> = real_servers()
        .into_iter()
        .flat_map(|path| read(path)["tools"].as_array().unwrap().clone())
        .collect();
    compare(&tools);
    // Few have outputs, so each input stands in for one too.
    let turned: Vec<_> = tools
        .iter()
        .map(|tool| json!({"outputSchema": tool["inputSchema"]}))
        .collect();
    compare(&turned);
}

fn pattern(rng: &mut Rng) -> String {
    const PIECES: &[&str] = &[
        "a",
        r"\d+",
        r"\-",
        r"\.",
        r"\:",
        r"\_",
        r"\/",
        "[a-z]{2}",
        r"[\w-.]",
        r"[\w.-]",
        r"[.-\d]",
        r"[a\-z]",
        r"[\:]",
        "[a[]",
        "[^-a]",
        "{",
        "}",
        "]",
        "a{,3}",
        "a{1,}",
        "(b|c)",
        r"\p{L}",
        r"\p{Greek}",
        r"\p{Script=Greek}",
        r"\p{lu}",
        r"\u{1F600}",
        r"\u00e9",
        "[[:alpha:]]",
        r"\ ",
        "(?<n>a)?",
        "é",
        r"\p{Script=greek}",
        r"\p{gc=Lu}",
        r"\p{LU}",
        r"\p{UppercaseLetter}",
        r"\p{Uppercase_Letter}",
        r"\p{ASCII}",
        r"\p{ID_Start}",
        r"\p{alphabetic}",
        r"\p{Age=6.0}",
        "(?<a-b>a)",
        "(?=a)",
        "(?=a)+",
        r"\b",
        r"\b?",
        r"\1",
        r"\k<n>",
    ];
    (0..rng.usize(1..3))
        .map(|_| *rng.choice(PIECES).unwrap())
        .collect()
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    if depth == 0 {
        let leaves = [
            json!(true),
            json!({"type": "string"}),
            json!({"type": "integer", "format": "uint64"}),
            json!({"id": "Room"}),
            json!({"nullable": rng.bool()}),
            json!({"type": ["string", "null"], "nullable": rng.bool()}),
            json!({"enum": []}),
            json!({"type": "string", "format": rng.choice(["date", "email"]), "formatMinimum": "2026-01-01"}),
            json!({"type": "string", "$async": true}),
            json!({"type": "object", "properties": {"id": {"type": "string"}, "nullable": {}}}),
            json!({"const": {"id": 1}, "default": {"id": 1}}),
        ];
        let leaf = rng.choice(leaves).unwrap();
        return if rng.bool() {
            leaf
        } else {
            json!({"type": "string", "pattern": pattern(rng)})
        };
    }
    let inner = schema(rng, depth - 1);
    let holders = [
        json!({"type": "object", "properties": {"a": inner}}),
        json!({"type": "object", "additionalProperties": inner}),
        json!({"type": "object", "patternProperties": {pattern(rng): {"type": "string"}, "^b": inner}}),
        json!({"type": "object", "propertyNames": inner}),
        json!({"type": "object", "dependentSchemas": {"a": inner}}),
        json!({"type": "object", "dependencies": {"a": inner}}),
        json!({"type": "array", "items": inner}),
        json!({"type": "array", "prefixItems": [inner]}),
        json!({"type": "array", "contains": inner}),
        json!({"anyOf": [inner, {"type": "null"}]}),
        json!({"oneOf": [inner, {"type": "null"}]}),
        json!({"allOf": [inner]}),
        json!({"not": inner}),
        json!({"if": inner}),
        json!({"if": {"type": "string"}, "then": inner}),
    ];
    rng.choice(holders).unwrap()
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn generated_outputs_agree() {
    let mut rng = Rng::with_seed(16);
    let output = |number: usize| {
        let inner = schema(&mut rng, number % 3);
        let output = match number % 7 {
            0 => {
                json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/used"}}, "$defs": {"used": inner}})
            }
            2 => {
                json!({"type": "object", "properties": {"a": {"$ref": "#it"}}, "$defs": {"used": {"$anchor": "it", "allOf": [inner]}}})
            }
            3 => {
                let id = format!("https://example.com/{number}");
                json!({"type": "object", "properties": {"a": {"$ref": id}}, "$defs": {"used": {"$id": id, "allOf": [inner]}}})
            }
            1 => json!({"type": "object", "$defs": {"unused": inner}}),
            _ => json!({"type": "object", "properties": {"a": inner}}),
        };
        json!({"description": "T.", "outputSchema": output})
    };
    let mut tools: Vec<_> = (0..2000).map(output).collect();
    tools.extend([
        json!({"execution": {"taskSupport": "always"}}),
        json!({"icons": [{"src": "data:,", "sizes": "48x48"}]}),
        json!({"outputSchema": {"type": "object", "properties": {"a": {"$id": "urn:a:b"}, "b": {"$id": "urn:a:b", "type": "string"}}}}),
    ]);
    assert!((400..1600).contains(&compare(&tools)));
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn outputs_that_share_an_id_agree() {
    for id in ["urn:a:b", "thing"] {
        let whole = |key: &str| json!({"$id": id, "type": "object", "properties": {key: {"type": "string"}}});
        let part = |key| json!({"type": "object", "properties": {"part": whole(key)}});
        for first in [whole("a"), part("a")] {
            for second in [whole("a"), whole("b"), part("a"), part("b")] {
                let tools = [&first, &second].map(|output| json!({"outputSchema": output}));
                let (linted, listed) = verdicts(&tools, &["--together"]);
                assert_eq!(listed, [linted.is_empty()], "{first} and {second}");
            }
        }
    }
}
