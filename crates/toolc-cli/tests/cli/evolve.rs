//! What `diff`, `stubs`, `docs` and `check` say as a manifest changes.

use toolc_testkit::assert_has;

use crate::{Folder, Run};

fn diff(old: &str, new: &str) -> Run {
    let [old, new] = [old, new].map(|text| format!("server: {{name: s}}\n{text}"));
    Folder::with(&[("old.yaml", &old), ("tools.yaml", &new)]).toolc(&["diff", "old.yaml"])
}

#[test]
fn a_change_to_a_shared_type_is_one_line() {
    let kinds: String = (0..5)
        .map(|n| format!("  K{n}: {{fields: {{op: {{const: k{n}}}, left: Expr, right: Expr}}}}\n"))
        .collect();
    let manifest = |leaf: &str| {
        format!(
            "types:\n  Leaf: {{fields: {{op: {{const: leaf}}{leaf}}}}}\n  Expr: Leaf | K0 | K1 | K2 | K3 | K4\n{kinds}tools: {{run: {{input: {{e: Expr}}}}, show: {{input: {{e: 'list[Expr]'}}}}}}"
        )
    };
    let said = |leaf| diff(&manifest(""), &manifest(leaf));
    assert_eq!(
        said(", note: 'str?'").exits(0).out,
        "compatible: type Leaf: input.note: now allowed (in run, show)\n"
    );
    assert_eq!(
        said(", note: str").exits(1).out,
        "breaking: type Leaf: input.note: now required (in run, show)\n"
    );

    let doubling = |bound: usize| {
        let levels: String = (0..30)
            .map(|n| {
                format!(
                    "d{n}: {{allOf: [{{$ref: '#/$defs/d{0}'}}, {{$ref: '#/$defs/d{0}'}}]}}, ",
                    n + 1
                )
            })
            .collect();
        format!(
            "tools: {{t: {{input_schema: {{type: object, properties: {{a: {{$ref: '#/$defs/d0'}}}}, $defs: {{{levels}d30: {{type: integer, maximum: {bound}}}}}}}}}}}"
        )
    };
    assert_eq!(
        diff(&doubling(5), &doubling(6))
            .exits(0)
            .out
            .lines()
            .count(),
        1
    );
}

#[test]
fn the_everyday_keys_are_compared() {
    for (old, new, code, said) in [
        (
            "{q: str}",
            "{query: {type: str, aliases: [q]}}",
            0,
            "compatible: t: input.query: now allowed",
        ),
        (
            "{query: {type: str, aliases: [q]}}",
            "{query: str}",
            1,
            "breaking: t: input.q: no longer allowed",
        ),
        (
            "{a: 'str?', b: 'str?'}",
            "{a: {type: 'str?', aliases: [b]}}",
            1,
            "input.b: no longer allows a value beside one for a",
        ),
        (
            "{a: {type: str, format: uuid}}",
            "{a: uuid}",
            1,
            "breaking: t: input.a: now needs format \"uuid\"",
        ),
        (
            "{a: date}",
            "{a: str}",
            0,
            "input.a: no longer needs format",
        ),
        (
            "{a: str}",
            "{a: {type: str, format: email}}",
            0,
            "input.a: its format changed",
        ),
        (
            "{a: str}",
            "{a: {type: str, deprecated: true}}",
            0,
            "input.a: its deprecation changed",
        ),
        (
            "{a: str}",
            "{a: {type: str, x-rust-type: crate::Name}}",
            1,
            "unknown: t: input.a: cannot tell, because its `x-rust-type`",
        ),
        (
            "{a: {schema: {type: integer}}}",
            "{a: {schema: {type: integer, x-rust-type: u8}}}",
            1,
            "now needs a value that fits u8",
        ),
        (
            "{a: {type: int, x-rust-type: u64}}",
            "{a: {type: int, minimum: 0}}",
            1,
            "now needs a value that fits i64",
        ),
        (
            "{a: {type: int, x-rust-type: u8}}",
            "{a: {type: int, x-rust-type: u16}}",
            0,
            "its x-rust-type changed",
        ),
        (
            "{}",
            "{}, deprecated: Use u.",
            0,
            "compatible: t: now deprecated",
        ),
        ("{}", "{}, group: g", 0, "`group` changed"),
    ] {
        let [old, new] = [old, new].map(|input| format!("tools: {{t: {{input: {input}}}}}"));
        assert_has(&diff(&old, &new).exits(code).out, said);
    }
}

#[test]
fn accepted_breaks_pass_and_others_do_not() {
    let folder = Folder::with(&[
        (
            "old.yaml",
            "server: {name: s, repair: loose, ignore_arguments: [id]}\ntools: {t: {}}",
        ),
        ("tools.yaml", "server: {name: s}\ntools: {t: {}}"),
    ]);
    let lines = folder.toolc(&["diff", "old.yaml"]).exits(1).out;
    let accept = |text: &str| {
        folder.write("accepted.txt", text);
        folder.toolc(&["diff", "old.yaml", "--accept", "accepted.txt"])
    };
    assert_has(
        &accept(lines.lines().next().unwrap()).exits(1).out,
        "accepted: breaking: server: `repair` is no longer loose",
    );
    let run =
        accept(&format!("\u{feff}# For 2.0\n{lines}breaking: u: removed \n").replace('\n', "\r\n"))
            .exits(0);
    assert_eq!(
        run.err,
        "warning: this is accepted, and is no longer a change: breaking: u: removed\n"
    );
}

#[test]
fn stubs_says_what_to_rename_and_to_retype() {
    let code = "impl tools::STools for S {
        async fn old(&self, _: tools::OldArgs, _: &Context) -> Result<Content> { todo!() }
        async fn count(&self, _: CountArgs, _: &Context) -> toolc::Result<toolc::Content> { todo!() }
        async fn keys(&self, _: KeysArgs, _: &Context) -> Result<std::vec::Vec<tools::Key>> { todo!() }
    }";
    let manifest = "server: {name: s}\ntypes: {Key: str}\ntools: {new: {aliases: [old]}, count: {output: 'list[int]'}, keys: {output: 'list[Key]'}}";
    let folder = Folder::with(&[("tools.yaml", manifest), ("src/lib.rs", code)]);
    let said = folder.toolc(&["stubs"]).exits(0).err;
    assert_has(
        &said,
        "`old` handles a tool that was renamed; rename it to `new`, which takes `NewArgs`",
    );
    assert_has(&said, "`count` must now return `Vec<i64>`; retype it");
    assert_eq!(
        (said.lines().count(), folder.read("src/lib.rs")),
        (2, code.to_owned())
    );
}

#[test]
fn docs_show_examples_and_aliases_and_no_raw_control_character() {
    let manifest = r#"
server: {name: s}
tools:
  t:
    description: "Red \e[31m and \u202e reversed."
    input: {query: {type: str, aliases: [q], deprecated: true}}
    examples: [{query: crash}]
"#;
    for format in ["markdown", "html"] {
        let page = Folder::with(&[("tools.yaml", manifest)])
            .toolc(&["docs", "--format", format])
            .exits(0)
            .out;
        for part in ["U+001B", "U+202E", "Also called q", "crash", "eprecated"] {
            assert_has(&page, part);
        }
        assert!(!page.contains(['\u{1b}', '\u{202e}']));
    }
}

#[test]
fn check_renders_the_templates_that_the_build_does() {
    let folder = Folder::with(&[
        ("tools.yaml", "server: {name: s}"),
        ("prompts/a.md.j2", "{{ servre.name }}"),
    ]);
    folder.toolc(&["check"]).exits(0);
    folder.toolc(&["check", "--templates", "prompts"]).exits(1);
    folder.write(
        "build.rs",
        "fn main() {\n Config::new()\n .templates(\"prompts\")\n .compile(\"tools.yaml\");\n}",
    );
    assert_has(&folder.toolc(&["check"]).exits(1).out, "a.md.j2");
}
