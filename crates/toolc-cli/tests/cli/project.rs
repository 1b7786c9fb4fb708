//! `toolc new`, and the way from there to a call.

use std::path::Path;

use toolc_testkit::project::{Project, scratch};
use toolc_testkit::{assert_has, workspace};

use crate::{Folder, Run, run, toolc};

#[track_caller]
pub fn cargo(project: &Project, arguments: &[&str]) -> String {
    let (succeeded, output) = project.cargo(arguments);
    assert!(succeeded && !output.contains("warning"), "{output}");
    output
}

pub fn start(name: &str, toolc: &dyn Fn(&Path, &[&str]) -> Run, flags: &[&str]) -> Project {
    let project = Project(scratch().join(name));
    let _ = std::fs::remove_dir_all(&project.0);
    std::fs::create_dir_all(scratch()).unwrap();
    toolc(&scratch(), &[&["new", name], flags].concat()).exits(0);
    project.pin_versions();
    project
}

fn new_edit_stubs_build_call(
    name: &str,
    toolc: &dyn Fn(&Path, &[&str]) -> Run,
    flags: &[&str],
) -> Project {
    let project = start(name, toolc, flags);
    assert_has(
        &cargo(
            &project,
            &["run", "--", "call", "greet", r#"{"name": "Ada"}"#],
        ),
        "Hello, Ada!",
    );
    let more = "  count:\n    description: Count.\n    output: dict[str, int]\n  wipe:\n    description: Wipe.\n    group: admin\n    blocking: true\n";
    project.write("tools.yaml", &(project.read("tools.yaml") + more));
    toolc(&project.0, &["stubs"]).exits(0);
    let tested = cargo(&project, &["test"]);
    assert_has(&tested, "greet_answers_by_name ... ok");
    assert_has(&tested, "no_valid_arguments_break_a_tool ... ok");
    assert_has(
        &project.cargo(&["run", "--", "call", "wipe"]).1,
        "not implemented",
    );
    project
}

#[test]
fn a_new_project_grows_by_stubs() {
    new_edit_stubs_build_call("my-tools", &toolc, &[]);
}

#[test]
fn so_does_a_split_one_and_a_handler_edit_leaves_its_generated_crate_alone() {
    let project = new_edit_stubs_build_call("two", &toolc, &["--split"]);
    let handlers = project.read("src/two_tools.rs");
    project.write("src/two_tools.rs", &handlers.replace("Hello", "Howdy"));
    let built = cargo(&project, &["build", "--verbose"]);
    assert_has(&built, "Fresh two-generated");
    assert_has(&built, "Compiling two v");
    project.write("templates/broken.j2", "{{ nothing }}");
    project.write(
        "generated/build.rs",
        r#"fn main() { toolc_build::Config::new().templates("../templates").compile("../tools.yaml"); }"#,
    );
    assert_has(&toolc(&project.0, &["check"]).exits(1).out, "broken.j2");
}

#[test]
fn more_than_a_hundred_handlers_are_split_by_group() {
    let manifest = |count: usize| {
        let tool = |n| format!("  t{n}: {{description: T., group: g{}}}\n", n % 2);
        format!(
            "server: {{name: s}}\ntools:\n{}",
            String::from_iter((0..count).map(tool))
        )
    };
    let folder = Folder::with(&[("100.yaml", &manifest(100)), ("101.yaml", &manifest(101))]);
    folder.toolc(&["new", "a", "--from", "100.yaml"]).exits(0);
    folder.toolc(&["new", "b", "--from", "101.yaml"]).exits(0);
    folder
        .toolc(&["new", "c", "--from", "101.yaml", "--no-split"])
        .exits(0);
    for file in ["a/src/lib.rs", "b/src/g1_tools.rs", "c/src/lib.rs"] {
        assert_has(&folder.read(file), "impl tools::G1Tools for Handlers");
    }
}

#[test]
fn a_new_crate_joins_the_workspace_that_lists_it_and_breaks_none() {
    let folder = Folder::with(&[(
        "Cargo.toml",
        "[workspace]\nmembers = [\"crates/*\"]\nresolver = \"3\"\n",
    )]);
    for (arguments, part) in [
        (&["new", "crates/one"][..], "It is a member"),
        (&["new", "crates/two", "--split"], "It is a member"),
        (&["new", "elsewhere"], "it stands alone"),
    ] {
        assert_has(&folder.toolc(arguments).exits(0).out, part);
    }
    let members = |path: &str| {
        let arguments = ["metadata", "--no-deps", "--format-version=1"];
        let found = run(Path::new("cargo"), &folder.0.path().join(path), &arguments).exits(0);
        assert_eq!(found.err, "");
        found.json()["packages"].as_array().unwrap().len()
    };
    assert_eq!((members("."), members("elsewhere")), (3, 1));
}

#[cfg(unix)]
#[test]
fn setup_gives_each_client_the_full_path() {
    let folder = Folder::with(&[]);
    folder.toolc(&["new", "it's here/desk"]).exits(0);
    let project = folder
        .0
        .path()
        .canonicalize()
        .unwrap()
        .join("it's here/desk");
    let all = toolc(&project, &["setup"]).exits(0);
    assert_has(&all.err, "cargo build --release");
    let command = |client, section: &str| {
        let printed = toolc(&project, &["setup", client]).exits(0);
        assert_has(&all.out, &printed.out);
        printed.json()[section]["desk"]["command"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let binary = command("vscode", "servers");
    assert!(
        binary.starts_with('/') && binary.ends_with("/release/desk"),
        "{binary}"
    );
    assert_eq!(command("cursor", "mcpServers"), binary);
    assert_eq!(command("claude-desktop", "mcpServers"), binary);

    let line = toolc(&project, &["setup", "claude-code", "--binary", "desk"])
        .exits(0)
        .out;
    let words = line.strip_prefix("claude mcp add desk -- ").unwrap();
    let read = run(
        Path::new("sh"),
        &project,
        &["-c", &format!("printf %s {words}")],
    );
    assert_eq!(Path::new(&read.out), project.join("desk"));
    assert_has(&folder.toolc(&["setup"]).exits(2).err, "pass --binary");
}

#[test]
fn new_refuses_what_could_not_work_and_overwrites_nothing() {
    let folder = Folder::with(&[("taken/src/main.rs", "mine")]);
    for (arguments, part) in [
        (&["new", "taken"][..], "nothing is overwritten"),
        (&["new", "toolc"], "cannot name a crate"),
        (&["new", "9lives"], "cannot name a crate"),
        (
            &["new", "fine", "--source", "taken"],
            "does not hold the crate toolc",
        ),
        (
            &["new", "fine", "--source", "file:///nowhere"],
            "cannot clone",
        ),
    ] {
        assert_has(&folder.toolc(arguments).exits(2).err, part);
    }
    assert_eq!(
        (
            folder.0.path().read_dir().unwrap().count(),
            folder.0.path().join("taken").read_dir().unwrap().count()
        ),
        (1, 1)
    );
}

#[test]
#[ignore = "builds the jsonschema crate again"]
fn a_project_from_a_manifest_gets_its_files_and_features() {
    let folder = Folder::with(&[
        ("api.yaml", "server: {name: api}\ninclude: sub/more.yaml\n"),
        (
            "sub/more.yaml",
            "tools:\n  t: {description: T., input: {a: {type: int, not: {const: 1}}}}",
        ),
    ]);
    let project = start(
        "from-manifest",
        &toolc,
        &["--from", folder.0.path().join("api.yaml").to_str().unwrap()],
    );
    assert_has(
        &cargo(&project, &["test"]),
        "every_tool_checks_its_arguments ... ok",
    );
    assert_has(
        &project.cargo(&["run", "--", "call", "t", r#"{"a": 2}"#]).1,
        "not implemented",
    );
}

#[test]
#[ignore = "builds the command again, from git's index"]
fn installed_from_git_it_needs_no_source() {
    let root = Folder::with(&[]);
    let repository = Folder::with(&[]);
    let prefix = format!("--prefix={}/", repository.0.path().display());
    run(
        Path::new("git"),
        workspace(),
        &["checkout-index", "--all", &prefix],
    )
    .exits(0);
    repository.commit();
    let url = format!("file://{}", repository.0.path().display());
    let installer = Project(root.0.path().to_owned());
    let (succeeded, output) = installer.cargo(&[
        "install",
        "--debug",
        "--locked",
        "--git",
        &url,
        "--root",
        ".",
        "toolc-cli",
    ]);
    assert!(succeeded, "{output}");
    let project = new_edit_stubs_build_call(
        "from-git",
        &|folder, arguments| run(&root.0.path().join("bin/toolc"), folder, arguments),
        &[],
    );
    assert_has(
        &project.read("Cargo.toml"),
        &format!("git = \"{url}\", rev = "),
    );
}
