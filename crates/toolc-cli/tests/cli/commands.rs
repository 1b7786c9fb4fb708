//! `check`, `docs`, `generate`, `schema` and `stubs`.

use serde_json::{Value, json};
use toolc_build::__private::{
    ANNOTATION_KEYS, DATABASE_KEYS, PAGE_KEYS, PROMPT_KEYS, RESOURCE_KEYS, ROUTE_KEYS, Report,
    SERVER_KEYS, TOOL_KEYS, TOP_KEYS, UPSTREAM_KEYS, field_keys, names, yaml,
};
use toolc_testkit::{assert_has, workspace};

use crate::Folder;

const MANIFEST: &str = "server: {name: demo}\ntools:\n  a.b: {}\n  big:\n    description: 中文 <script>alert(1)</script> *a* | [b](c)\n    input:\n      n: {type: int, maximum: 9, default: 1}\n    output: {ok: bool}\n";

#[test]
fn check_reports_findings_and_sizes() {
    let folder = Folder::with(&[("tools.yaml", MANIFEST), ("bad.yaml", "server: {}")]);
    assert_has(
        &folder.toolc(&["check"]).exits(0).out,
        "0 errors, 1 warning\n",
    );
    folder.toolc(&["check", "--deny-warnings"]).exits(1);
    folder.toolc(&["check", "bad.yaml"]).exits(1);
    folder.toolc(&["check", "absent.yaml"]).exits(2);
    folder.toolc(&["check", "--target", "nobody"]).exits(2);
    let github = folder
        .toolc(&["check", "--target", "openai", "--format", "github"])
        .exits(1)
        .out;
    assert_has(
        &github,
        "::error file=tools.yaml,line=3,col=3,title=tool-name::openai does not take the name `a.b`%0Ahelp: ",
    );

    let report = folder.toolc(&["check", "--format", "json"]).exits(0).json();
    assert_eq!(
        (&report["tools"][1], &report["diagnostics"][0]["line"]),
        (
            &json!({"name": "a.b", "bytes": 91, "tokens": 23}),
            &json!(3)
        )
    );
    folder
        .toolc(&["check", "--max-tokens", &report["tokens"].to_string()])
        .exits(0);
    assert_has(
        &folder.toolc(&["check", "--max-tokens", "30"]).exits(1).out,
        "the budget is 30",
    );
}

#[test]
fn docs_keep_markup_as_text() {
    let folder = Folder::with(&[("tools.yaml", MANIFEST)]);
    let markdown = folder.toolc(&["docs"]).exits(0).out;
    assert_has(
        &markdown,
        "中文 &lt;script\\>alert(1)&lt;/script\\> \\*a\\* \\| \\[b\\](c)",
    );
    assert_has(
        &markdown,
        "| n | integer | no | Default: 1.<br>maximum: 9 |\n\n| Output |",
    );
    let html = folder.toolc(&["docs", "--format", "html"]).exits(0).out;
    assert_has(&html, "中文 &lt;script&gt;");
    assert_eq!(
        (
            html.matches("<script").count(),
            html.matches("<table>").count(),
            html.contains(" src=")
        ),
        (1, 2, false)
    );
}

#[test]
fn docs_give_only_the_values_and_bounds_that_count() {
    let types = "types:\n  Size: {type: int, minimum: 1, maximum: 20}\n  Colour: {enum: [red, green, blue]}\n";
    let fields = "size: {type: Size, maximum: 10}, warm: {type: Colour, enum: [red, pink]}, all: 'list[Colour]'";
    let manifest = format!("server: {{name: s}}\n{types}tools: {{t: {{input: {{{fields}}}}}}}");
    let markdown = Folder::with(&[("tools.yaml", &manifest)])
        .toolc(&["docs"])
        .exits(0)
        .out;
    assert_has(
        &markdown,
        "| size | integer | yes | maximum: 10, minimum: 1 |",
    );
    assert_has(&markdown, "| warm | string | yes | One of \"red\". |");
    assert_has(
        &markdown,
        "| all | array of string | yes | One of \"red\", \"green\", \"blue\". |",
    );
}

#[test]
fn generate_writes_and_checks_only_its_own_file() {
    let folder = Folder::with(&[("tools.yaml", MANIFEST), ("mine.rs", "fn main() {}")]);
    for (arguments, code) in [
        (&["--check"][..], 1),
        (&[], 0),
        (&["--check"], 0),
        (&["-o", "mine.rs"], 2),
    ] {
        folder
            .toolc(&[&["generate"], arguments].concat())
            .exits(code);
    }
    assert_has(&folder.read("src/tools.rs"), "pub trait DemoTools");
    folder.write("tools.yaml", &MANIFEST.replace("9", "8"));
    folder.toolc(&["generate", "--check"]).exits(1);
    assert_has(
        &folder.toolc(&["completions", "bash"]).exits(0).out,
        "--deny-warnings",
    );
}

#[test]
fn the_schema_has_exactly_the_readers_keys() {
    let schema = Folder::with(&[]).toolc(&["schema"]).exits(0).json();
    let definition = |name: &str| &schema["definitions"][name];
    for (described, read) in [
        (&schema, TOP_KEYS),
        (definition("Server"), SERVER_KEYS),
        (definition("Tool"), TOOL_KEYS),
        (definition("Resource"), RESOURCE_KEYS),
        (definition("Prompt"), PROMPT_KEYS),
        (definition("Annotations"), ANNOTATION_KEYS),
        (definition("HttpMap"), ROUTE_KEYS),
        (definition("PageMap"), PAGE_KEYS),
        (definition("DatabaseMap"), DATABASE_KEYS),
        (definition("UpstreamMap"), UPSTREAM_KEYS),
        (
            definition("FieldMap"),
            &field_keys::all().collect::<Vec<_>>(),
        ),
    ] {
        let snake = read
            .iter()
            .filter(|key| key.contains(char::is_uppercase))
            .map(|key| names::snake(key));
        let expected: std::collections::BTreeSet<_> = read
            .iter()
            .map(|key| key.to_string())
            .chain(snake)
            .collect();
        assert_eq!(
            described["properties"]
                .as_object()
                .unwrap()
                .keys()
                .cloned()
                .collect::<std::collections::BTreeSet<_>>(),
            expected
        );
    }
    let validator = jsonschema::validator_for(&schema).unwrap();
    let is_valid = |path: &str| {
        let node = yaml::parse(
            0,
            &std::fs::read_to_string(workspace().join(path)).unwrap(),
            &mut Report::default(),
        )
        .unwrap();
        validator.is_valid(&serde_json::from_str::<Value>(&node.to_string()).unwrap())
    };
    assert!(is_valid("tools.yaml") && is_valid("examples/calculator/tools.yaml"));
    for name in ["written", "secured", "granted", "imported"] {
        assert!(
            is_valid(&format!("testing/forward/manifests/{name}.yaml")),
            "{name}"
        );
    }
    for name in ["lab", "shapes", "hazards", "conformance"].iter() {
        assert!(
            is_valid(&format!("testing/lab/manifests/{name}.yaml")),
            "{name}"
        )
    }
    for name in ["keys", "fields", "future"].iter() {
        assert!(
            !is_valid(&format!("crates/toolc-build/tests/ui/{name}.yaml")),
            "{name}"
        )
    }
}

#[test]
fn stubs_only_insert() {
    let manifest = "server: {name: demo}\ntools:\n  type: {}\n  wave: {blocking: true}\n  wipe: {group: admin}\n";
    let before = "\u{feff}use crate::api::DemoTools; // 中文 }\r\nimpl<T> DemoTools for App<T> {\r\n\tasync fn r#type( ) { \"}\" }\r\n";
    let folder = Folder::with(&[
        ("tools.yaml", manifest),
        ("src/deep/app.rs", &format!("{before}}} // end")),
        ("src/other.rs", "not rust"),
    ]);
    assert_has(
        &folder.toolc(&["stubs"]).exits(0).out,
        &"added wave to src/deep/app.rs".replace('/', std::path::MAIN_SEPARATOR_STR),
    );
    let after = folder.read("src/deep/app.rs");
    let added = after
        .strip_prefix(before)
        .unwrap()
        .strip_suffix("} // end")
        .unwrap();
    [
        "\r\n    fn wave(",
        "_args: crate::api::WaveArgs",
        "}\r\n\r\nimpl<T> crate::api::AdminTools for App<T> {\r\n    async fn wipe(",
    ]
    .iter()
    .for_each(|part| assert_has(added, part));
    assert_eq!(
        folder.toolc(&["stubs"]).exits(0).out,
        "every tool has a handler\n"
    );
    assert_eq!(folder.read("src/deep/app.rs"), after);
    folder.write("src/deep/app.rs", "");
    assert_has(
        &folder.toolc(&["stubs"]).exits(1).err,
        "impl tools::DemoTools for YourType {}",
    );
}

#[test]
fn stubs_point_out_the_handlers_that_no_longer_fit() {
    let manifest = "server: {name: demo}\ntools: {a: {blocking: true}, b: {}, c: {}}";
    let code = "impl DemoTools for App { async fn a() {} fn b() {} fn c() -> impl Future {} async fn old() {} }";
    let said = Folder::with(&[("tools.yaml", manifest), ("src/lib.rs", code)])
        .toolc(&["stubs"])
        .exits(0)
        .err;
    for part in [
        "`a` must be a plain `fn`",
        "`b` must be an `async fn`",
        "`old` handles no tool of DemoTools",
    ] {
        assert_has(&said, part);
    }
    assert_eq!(said.lines().count(), 3);
}

#[test]
fn a_project_as_windows_saves_and_names_it_gives_the_same_code() {
    let files = [
        (
            "tools.yaml",
            "server:\n  name: s\ninclude: [more/tools.yaml]\nprompts:\n  p:\n    description: P.\n    file: more/p.md\n",
        ),
        (
            "more/tools.yaml",
            "tools:\n  t:\n    description: |\n      Two\n      lines.\n",
        ),
        ("more/p.md", "Two\nlines.\n"),
    ];
    let generated = |line_end: &str| {
        let folder = Folder::with(&[]);
        for (name, text) in files {
            folder.write(&format!("my tools/{name}"), &text.replace('\n', line_end));
        }
        let manifest = folder.0.path().join("my tools").join("tools.yaml");
        let manifest = manifest.to_str().unwrap();
        let code = ["out", "tools.rs"].join(std::path::MAIN_SEPARATOR_STR);
        folder
            .toolc(&["check", manifest, "--deny-warnings"])
            .exits(0);
        folder.toolc(&["generate", manifest, "-o", &code]).exits(0);
        let written = folder.read(&code);
        // Git may check committed code out with CRLF too.
        folder.write(&code, &written.replace('\n', line_end));
        folder
            .toolc(&["generate", manifest, "-o", &code, "--check"])
            .exits(0);
        written
    };
    assert_eq!(generated("\r\n"), generated("\n"));
}

#[test]
fn generate_replaces_its_own_file_of_any_size() {
    let folder = Folder::with(&[("tools.yaml", MANIFEST)]);
    folder.toolc(&["generate"]).exits(0);
    let code = folder.read("src/tools.rs");
    folder.write("src/tools.rs", &(code.clone() + &" ".repeat(40 << 20)));
    folder.toolc(&["generate"]).exits(0);
    assert_eq!(folder.read("src/tools.rs"), code);
}
