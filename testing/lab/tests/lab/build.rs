//! What `cargo build` does and says in a user's project.

use toolc_testkit::assert_has;
use toolc_testkit::project::Project;

const MANIFEST: &str =
    "server: {name: demo}\ninclude: more.yaml\ntools:\n  greet:\n    description: Greet.\n";
const MAIN: &str = r#"
mod tools { toolc::include_tools!(); }
struct Demo;
impl tools::DemoTools for Demo {
    async fn greet(&self, _: tools::GreetArgs, _: &toolc::Context) -> toolc::Result<toolc::Content> { Ok("hello".into()) }
}
fn main() -> std::process::ExitCode { tools::server(Demo).run() }
"#;

#[test]
fn the_build_follows_the_manifest() {
    let project = Project::new("follows", "");
    project.write("src/main.rs", MAIN);
    project.write("more.yaml", "");
    let build = |tools: &str| {
        project.write("tools.yaml", &format!("{MANIFEST}{tools}"));
        project.cargo(&["build"])
    };
    let (succeeded, output) = build("");
    assert!(succeeded && !output.contains("warning"), "{output}");

    project.write("notes.txt", "not an input");
    assert_has(&project.cargo(&["build", "-v"]).1, "Fresh follows");
    project.write("more.yaml", "types: {}");
    assert_has(
        &project.cargo(&["build", "-v"]).1,
        "the file `more.yaml` has changed",
    );

    project.write(
        "more.yaml",
        "resources: {a: {uri: 'a:b', description: A., file: notes.txt}}",
    );
    for text in ["first", "second"] {
        project.write("notes.txt", text);
        assert_has(&project.cargo(&["run", "--", "read", "a:b"]).1, text);
    }

    for (tools, should_succeed, part) in [
        (
            "  wave:\n    description: Wave.\n",
            false,
            "missing: `wave`",
        ),
        (
            "    input: {name: strr}\n",
            false,
            "error: unknown type `strr`\n   --> tools.yaml:6:19",
        ),
        (
            "    input: {name: {type: str, not: {const: x}}}\n",
            false,
            "tools.yaml:6:31: `not` needs the feature `full-schema`",
        ),
        (
            "    input: {day: date}\n",
            false,
            "needs the feature `jiff`",
        ),
        (
            "    annotations: {readOnlyHint: true, destructiveHint: true}\n",
            true,
            "tools.yaml:6:39: a tool cannot be both",
        ),
    ] {
        let (succeeded, output) = build(tools);
        assert_eq!(succeeded, should_succeed, "{output}");
        assert_has(&output, part);
    }
}

#[test]
fn a_large_manifest_builds_under_strict_lints() {
    let project = Project::new("large", "");
    let tool = |n| {
        format!("  t{n}: {{description: T., input: {{a: {{type: str, default: \"x\\ny\"}}}}}}\n")
    };
    let tools: String = (0..60).map(tool).collect();
    project.write(
        "tools.yaml",
        &format!("server: {{name: demo}}\ntools:\n{tools}"),
    );
    let handler = |n| {
        format!(
            "async fn t{n}(&self, args: tools::T{n}Args, _: &toolc::Context) -> toolc::Result<toolc::Content> {{ Ok(args.a.into()) }}\n"
        )
    };
    let handlers: String = (0..60).map(handler).collect();
    project.write(
        "src/main.rs",
        &format!(
            "#![deny(warnings, unreachable_pub)]\nmod tools {{ toolc::include_tools!(); }}\nstruct Demo;\n\
             impl tools::DemoTools for Demo {{ {handlers} }}\n\
             fn main() -> std::process::ExitCode {{ tools::server(Demo).run() }}"
        ),
    );
    let output = project.cargo(&["run", "--", "call", "t59"]).1;
    assert_has(&output, r#""text":"x\ny""#);
}
