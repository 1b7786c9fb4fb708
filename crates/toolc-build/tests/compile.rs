//! The compiler, through `Config`.

use std::path::Path;

use toolc_build::Config;

/// The generated code, or the diagnostics.
fn compile(manifest: &[u8]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tools.yaml");
    std::fs::write(&path, manifest).unwrap();
    Config::new()
        .out_dir(folder.path())
        .try_compile(&path)
        .map_err(|error| error.to_string())?;
    Ok(std::fs::read_to_string(path.with_extension("rs")).unwrap())
}

fn with_server(rest: &str) -> Result<String, String> {
    compile(format!("server: {{name: s}}\n{rest}").as_bytes())
}

/// Each bad manifest stands beside what it must say. `UPDATE_SNAPSHOTS=1` rewrites those.
#[test]
fn bad_manifests_get_their_diagnostics() {
    let out = tempfile::tempdir().unwrap();
    let paths = std::fs::read_dir("tests/ui")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().unwrap() == "yaml") {
        let said = Config::new()
            .out_dir(out.path())
            .try_compile(&path)
            .unwrap_err()
            .to_string()
            + "\n";
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(path.with_extension("stderr"), &said).unwrap();
        }
        assert_eq!(
            said,
            std::fs::read_to_string(path.with_extension("stderr")).unwrap(),
            "{}",
            path.display()
        );
    }
}

const CLEAN: &str = "server:\n  name: s\ntools:\n  get:\n    description: |\n      两行\n      text\n    input:\n      a: str\n";

#[test]
fn a_manifest_as_people_save_it_gives_the_same_code() {
    let expected = compile(CLEAN.as_bytes());
    assert!(expected.is_ok());
    for saved in [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        format!("---\n{CLEAN}...\n"),
        CLEAN.trim_end().to_owned(),
        format!("{CLEAN}\n---\n"),
    ] {
        assert_eq!(compile(saved.as_bytes()), expected, "{saved:?}");
    }
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert!(compile(&utf16).unwrap_err().contains("save it as UTF-8"));
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let uses_first = "tools: {t: {input: {a: T0}}}\n";
    let union = |n| {
        format!("{{oneOf: [{{properties: {{a{n}: {{}}}}}}, {{properties: {{b{n}: {{}}}}}}]}}, ")
    };
    for (manifest, limit) in [
        (" ".repeat(33 << 20), "file size limit"),
        (format!("x-deep: {}", "[".repeat(100_000)), "nesting limit"),
        (
            format!("types: {{T: '{}'}}", "list[".repeat(100_000)),
            "nesting limit",
        ),
        (
            format!(
                "x-0: &a0 [x]\n{}",
                numbered(40, |n| format!("x-{0}: &a{0} [*a{n}, *a{n}]\n", n + 1))
            ),
            "alias expansion limit",
        ),
        (
            format!(
                "{uses_first}types:\n  T40: str\n{}",
                numbered(40, |n| format!(
                    "  T{n}: {{fields: {{a: T{0}, b: T{0}}}}}\n",
                    n + 1
                ))
            ),
            "inlined size limit",
        ),
        (
            format!(
                "{uses_first}types:\n  T3000: str\n{}",
                numbered(3000, |n| format!("  T{n}: T{}\n", n + 1))
            ),
            "reference depth limit",
        ),
        (
            format!(
                "{uses_first}types:\n  T200: str\n{}",
                numbered(200, |n| format!("  T{n}: list[T{}]\n", n + 1))
            ),
            "nesting limit",
        ),
        (
            "types: {T: {type: str, pattern: '(a{1000}){1000}'}}".to_owned(),
            "pattern size limit",
        ),
        (
            format!(
                "types: {{T: {{type: str, pattern: '{}'}}}}",
                r"\p{L}".repeat(100_000)
            ),
            "pattern size limit",
        ),
        (
            format!(
                "types: {{T: {{schema: {{type: object, allOf: [{}]}}}}}}",
                numbered(24, union)
            ),
            "more Rust types than the limit",
        ),
    ] {
        let said = with_server(&manifest).unwrap_err();
        assert!(said.contains(limit) && said.len() < 4000, "{limit}: {said}");
    }
    let one_anchor = format!(
        "x-t: &t {{description: A tool.}}\ntools:\n{}",
        numbered(200, |n| format!("  t{n}: *t\n"))
    );
    assert!(with_server(&one_anchor).is_ok());
}

#[test]
fn what_claude_code_would_drop_or_cut_is_reported() {
    assert!(with_server(&format!("tools: {{{}: {{}}}}", "x".repeat(120))).is_ok());
    assert!(
        with_server(&format!("tools: {{{}: {{}}}}", "x".repeat(121)))
            .unwrap_err()
            .contains("silently drops")
    );
    let said = with_server(&format!(
        "tools: {{a.b: {{description: {}}}, a_b: {{}}}}",
        "😀".repeat(2049)
    ))
    .unwrap_err();
    assert!(
        said.contains("from 4098 characters") && said.contains("same name as `a.b`"),
        "{said}"
    );
    let many = format!(
        "server: {{name: s, targets: vscode}}\ntools:\n{}",
        numbered(129, |n| format!("  t{n}:\n"))
    );
    assert!(
        compile(many.as_bytes())
            .unwrap_err()
            .contains("at most 128 tools")
    );
}

#[test]
fn names_depend_neither_on_order_nor_on_other_tools() {
    let names = |code: String| {
        let mut lines: Vec<_> = code
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with("pub struct") || line.starts_with("pub foo"))
            .map(str::to_owned)
            .collect();
        lines.sort();
        lines
    };
    let before = names(
        with_server("tools:\n  get: {input: {fooBar: {fields: {}}, foo_bar: {fields: {}}}}")
            .unwrap(),
    );
    let after = names(with_server("tools:\n  add: {}\n  get: {input: {z: {fields: {}}, foo_bar: {fields: {}}, fooBar: {fields: {}}}}").unwrap());
    assert!(
        before.len() == 5 && before.iter().all(|name| after.contains(name)),
        "{before:?} {after:?}"
    );
}

#[test]
fn a_chosen_name_has_an_effect_or_a_warning() {
    let compile = |field: &str| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tools.yaml");
        let types = "types: {Shared: {fields: {}}, Base: {fields: {b: {type: int, x-rust-name: inherited}}}}";
        let tools =
            format!("tools: {{t: {{description: T., extends: Base, input: {{a: {field}}}}}}}");
        std::fs::write(&path, format!("server: {{name: s}}\n{types}\n{tools}")).unwrap();
        let compiled = Config::new()
            .out_dir(folder.path())
            .try_compile(&path)
            .unwrap();
        (
            std::fs::read_to_string(path.with_extension("rs")).unwrap(),
            compiled.warnings,
        )
    };
    for (field, code) in [
        ("{type: Shared, x-rust-name: mine}", "pub mine: Shared"),
        ("{type: str, x-rust-name: Mine}", "pub mine: String"),
        (
            "{fields: {}, nullable: true, x-rust-name: Mine}",
            "pub a: Option<Mine>",
        ),
        (
            "{type: list, items: {fields: {}}, x-rust-name: Mine}",
            "pub a: Vec<MineItem>",
        ),
        (
            "{schema: {type: string, x-rust-name: mine}}",
            "pub mine: String",
        ),
        ("{schema: {enum: [x], x-rust-name: Mine}}", "pub a: Mine"),
        (
            "{schema: {type: string, $defs: {unused: {enum: [x], x-rust-name: Mine}}}}",
            "pub a: String",
        ),
        (
            "{fields: {z: {type: str, x-rust-name: mine}}, x-rust-type: crate::Own}",
            "pub a: crate::Own",
        ),
        (
            "{schema: {allOf: [{properties: {z: {x-rust-name: mine}}}, {properties: {z: {x-rust-name: mine}}}]}}",
            "pub mine: ",
        ),
        (
            "{schema: {oneOf: [{const: x, x-rust-name: Mine}, {const: y}]}}",
            "Self::Mine",
        ),
    ] {
        let (generated, warnings) = compile(field);
        assert!(
            generated.contains(code) && warnings.is_empty(),
            "{field}: {warnings:?}"
        );
    }
    for field in [
        "{type: Shared, x-rust-name: Mine}",
        "{type: 'list[str]', x-rust-name: Mine}",
        "{type: list, items: {type: str, x-rust-name: mine}}",
        "{const: x, x-rust-name: mine}",
        "{schema: {anyOf: [{type: string, minLength: 3}, {type: string, x-rust-name: Merged}, {type: integer}]}}",
    ] {
        let (_, warnings) = compile(field);
        assert!(
            matches!(&warnings[..], [only] if only.contains("nothing here for")),
            "{field}: {warnings:?}"
        );
    }
}

#[test]
fn look_around_is_found_behind_other_rare_keywords() {
    let field = "{type: str, not: {const: x}, pattern: '(?=a)(a)\\1'}";
    let manifest =
        format!("server: {{name: s, targets: openai}}\ntools: {{a.b: {{input: {{a: {field}}}}}}}");
    assert!(
        compile(manifest.as_bytes())
            .unwrap_err()
            .contains("warning[look-around]")
    );
}

#[test]
fn templates_are_rendered_and_their_slips_are_errors() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("in")).unwrap();
    std::fs::write(path("tools.yaml"), CLEAN).unwrap();
    std::fs::write(
        path("in/_each.j2"),
        "{{ tool.name }}: {{ tool.parameters[0].type }}",
    )
    .unwrap();
    let render = |template: &str| {
        std::fs::write(path("in/list.txt.j2"), template).unwrap();
        Config::new()
            .out_dir(path("out"))
            .templates(path("in"))
            .try_compile(path("tools.yaml"))
    };
    let compiled =
        render("\u{feff}{% for tool in tools %}\r\n{% include '_each.j2' %}!\r\n{% endfor %}\r\n")
            .unwrap();
    assert_eq!(
        std::fs::read_to_string(path("out/templates/list.txt")).unwrap(),
        "get: string!\n"
    );
    assert_eq!(compiled.inputs, [path("tools.yaml"), path("in")]);
    assert!(!Path::exists(&path("out/templates/_each")));
    render("[{{ server.title }}]").unwrap();
    assert_eq!(
        std::fs::read_to_string(path("out/templates/list.txt")).unwrap(),
        "[]"
    );
    std::fs::write(path("in/_each.j2"), "{{ tools[0].nmae }}").unwrap();
    let said = render("{% include '_each.j2' %}").unwrap_err().to_string();
    assert!(
        said.contains("_each.j2:1") && said.contains("nmae") && said.lines().count() < 8,
        "{said}"
    );
}

#[test]
fn fields_that_share_a_union_keep_their_own_values_and_secrecy() {
    let manifest = "
server: {name: s}
types:
  Pin: {type: str, secret: true}
  Size: {schema: {oneOf: [{const: 1}, {const: 2}, {const: 3}]}}
tools:
  t:
    description: T.
    input:
      any: Size
      small: {type: Size, maximum: 2}
      hidden: {type: Size, secret: true}
      pins: {type: list, items: Pin}
      card: {fields: {pin: {type: Pin, nullable: true}}}
";
    let template = "{% for field in tools[0].parameters %}
{{ field.name }} {{ field['values'] | join }}{{ '*' if field.secret else '' }}
{% endfor %}";
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("in")).unwrap();
    std::fs::write(path("tools.yaml"), manifest).unwrap();
    std::fs::write(path("in/fields.j2"), template).unwrap();
    Config::new()
        .out_dir(path("out"))
        .templates(path("in"))
        .try_compile(path("tools.yaml"))
        .unwrap();
    assert_eq!(
        std::fs::read_to_string(path("out/templates/fields")).unwrap(),
        "any 123\nsmall 12\nhidden 123*\npins *\ncard \ncard.pin *\n"
    );
}

#[test]
fn an_edit_that_leaves_the_code_the_same_rewrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tools.yaml");
    let is_rewritten_for = |manifest: &str| {
        std::fs::write(&path, manifest).unwrap();
        let config = Config::new().out_dir(folder.path());
        config.try_compile(&path).unwrap();
        let code = path.with_extension("rs");
        let code = std::fs::File::options().write(true).open(code).unwrap();
        let written = code.metadata().unwrap().modified().unwrap();
        let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30);
        code.set_modified(long_ago).unwrap();
        written != long_ago
    };
    assert!(is_rewritten_for(CLEAN));
    assert!(!is_rewritten_for(&format!("# A comment.\n{CLEAN}")));
    assert!(is_rewritten_for(&CLEAN.replace("a: str", "a: int")));
}

#[test]
fn a_newtype_is_made_or_refused_with_a_reason() {
    let with_base = |field: &str| {
        with_server(&format!(
            "types:\n  Base: {{fields: {{id: {field}}}}}\ntools:\n  t: {{description: T., extends: [Base]}}"
        ))
    };
    with_base("{type: str, x-rust-newtype: true}").unwrap();
    with_base("{enum: [a, b], x-rust-derive: [All]}").unwrap();
    for (field, part) in [
        ("{enum: [a, b], x-rust-newtype: true}", "can be a newtype"),
        (
            "{type: str, x-rust-newtype: true, x-rust-name: Some}",
            "cannot be named `Some`",
        ),
    ] {
        let said = with_base(field).unwrap_err();
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn a_header_that_format_1_accepts_is_at_most_a_warning() {
    for input in [
        "input: {a: {type: Tenant, maxLength: 20}}",
        "input: {a: {type: float, enum: [1, 2], x-mcp-header: X}}",
        "input_schema: {type: object, $defs: {unused: {type: string, x-mcp-header: X}}}",
    ] {
        let types = "types:\n  Tenant: {type: str, maxLength: 40, x-mcp-header: Tenant}";
        with_server(&format!(
            "{types}\ntools:\n  t: {{description: T., {input}}}"
        ))
        .unwrap();
    }
}

#[test]
fn rare_uses_of_types_compile_or_name_their_fault() {
    with_server("types: {Code: {fields: {code: str}}, 2FA: Code}\nquestions: [2FA]").unwrap();
    let entity = "Entity: {fields: {history: 'list[Revision[str]]'}}";
    let revision = "Revision[T]: {extends: [Entity], fields: {value: T}}";
    with_server(&format!("types:\n  {entity}\n  {revision}")).unwrap();
    for field in [
        "datetime, default: '9999-12-31T23:59:59Z'",
        "url, default: 'http://'",
    ] {
        let said = with_server(&format!(
            "tools: {{t: {{input: {{a: {{type: {field}}}}}}}}}"
        ));
        assert!(said.unwrap_err().contains("default"), "{field}");
    }
}

#[test]
fn the_query_of_a_request_line_has_the_braces_of_any_text() {
    let route = |query| {
        let tool = format!("t: {{description: T., input: {{a: str}}, http: 'GET /x?{query}'}}");
        compile(
            format!("server: {{name: s, upstream: 'http://127.0.0.1'}}\ntools:\n  {tool}")
                .as_bytes(),
        )
    };
    assert!(route("q={{x}}").unwrap().contains("\"{x}\""));
    assert!(
        route("{a}={a}")
            .unwrap_err()
            .contains("neither fixed nor one field")
    );
}

#[test]
fn a_later_lint_is_denied_only_where_the_manifest_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tools.yaml");
    let later = "{description: Erase., confirm: 'Erase {{a}}?', input: {a: str}}";
    let unguarded = "{description: Erase.}";
    for (warn, tool, warnings) in [
        ("", later, Some(1)),
        ("doubled-braces", later, None),
        ("all", later, None),
        ("unguarded-tool", later, Some(1)),
        ("all", unguarded, Some(0)),
        ("all, unguarded-tool", unguarded, None),
        ("", "{}", None),
    ] {
        let manifest = format!("server: {{name: s, warn: [{warn}]}}\ntools:\n  erase: {tool}\n");
        std::fs::write(&path, &manifest).unwrap();
        let strict = Config::new().out_dir(folder.path()).deny_warnings();
        let compiled = strict.try_compile(&path).ok();
        assert_eq!(
            compiled.map(|compiled| compiled.warnings.len()),
            warnings,
            "{manifest}"
        );
    }
}
