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

fn new_edit_stubs_build_call(name: &str, toolc: &dyn Fn(&Path, &[&str]) -> Run) -> Project {
    let project = start(name, toolc, &[]);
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
    assert_has(&cargo(&project, &["test"]), "greet_answers_by_name ... ok");
    assert_has(
        &project.cargo(&["run", "--", "call", "wipe"]).1,
        "not implemented",
    );
    project
}

#[test]
fn a_new_project_grows_by_stubs() {
    new_edit_stubs_build_call("my-tools", &toolc);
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
    let project = new_edit_stubs_build_call("from-git", &|folder, arguments| {
        run(&root.0.path().join("bin/toolc"), folder, arguments)
    });
    assert_has(
        &project.read("Cargo.toml"),
        &format!("git = \"{url}\", rev = "),
    );
}
