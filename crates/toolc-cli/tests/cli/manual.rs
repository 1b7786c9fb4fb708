//! The manual's ways to start, word for word.

use toolc_testkit::clients::shell;
use toolc_testkit::http::listen;
use toolc_testkit::project::{Project, scratch};
use toolc_testkit::{assert_has, manual, workspace};

use std::path::Path;

use crate::project::{cargo, start};
use crate::{Folder, run, toolc};

#[test]
fn the_tutorial_can_be_followed() {
    let text = std::fs::read_to_string(workspace().join("docs/tutorial.md")).unwrap();
    let mut project = Project(scratch());
    let mut printed = String::new();
    let mut checked = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (label, body) = block.split_once('\n').unwrap();
        match label.split_once(' ') {
            Some((_, file)) => project.write(file, &format!("{body}\n")),
            None if label == "sh" => {
                printed = body
                    .lines()
                    .map(|line| follow(&mut project, line))
                    .collect()
            }
            None if label == "console" => {}
            None => {
                assert_has(&printed, body);
                checked += 1;
            }
        }
    }
    assert!(checked >= 5);
}

#[test]
fn so_can_the_readme() {
    let mut project = Project(scratch());
    let printed: String = manual::block("README.md", "sh", "toolc new")
        .lines()
        .map(|line| follow(&mut project, line))
        .collect();
    assert_has(&printed, "Hello, Ada!");
    assert_has(&printed, "claude mcp add hello");
}

#[test]
#[ignore = "needs curl"]
fn the_readmes_manifest_leads_to_a_confirmed_call_over_http() {
    let folder = Folder::with(&[("tools.yaml", &manual::block("README.md", "yaml", "confirm"))]);
    let manifest = folder.0.path().join("tools.yaml");
    let project = start("tracker", &toolc, &["--from", manifest.to_str().unwrap()]);
    project.write(
        "src/main.rs",
        &manual::block("README.md", "rust", "fn main"),
    );
    let serve = manual::line("docs/access.md", "cargo run");
    let flags = serve.split(' ').skip_while(|word| *word != "run").skip(1);
    let build: Vec<_> = ["build"]
        .into_iter()
        .chain(flags.take_while(|word| *word != "--"))
        .collect();
    cargo(&project, &build);
    let binary = scratch().join("target/debug/tracker");
    let (_server, url) = listen(&mut manual::cargo_run(&serve, binary));
    assert_has(
        &shell(&manual::curl_block("docs/access.md", &url)),
        "Deleted WEB.",
    );
}

#[test]
#[ignore = "builds the command again, from its package"]
fn installed_from_packages_it_makes_a_server_from_openapi() {
    let folder = Folder::with(&[]);
    let package =
        "package --no-verify --allow-dirty --exclude-lockfile -p toolc -p toolc-build -p toolc-cli";
    let (succeeded, output) =
        Project(workspace().into()).cargo(&Vec::from_iter(package.split(' ')));
    assert!(succeeded, "{output}");
    for name in ["toolc", "toolc-build", "toolc-cli"] {
        let archive = format!("target/package/{name}-{}.crate", env!("CARGO_PKG_VERSION"));
        let archive = scratch().join(archive);
        run(
            Path::new("tar"),
            folder.0.path(),
            &["xf", archive.to_str().unwrap()],
        )
        .exits(0);
    }
    let unpacked = folder
        .0
        .path()
        .join(concat!("toolc-cli-", env!("CARGO_PKG_VERSION")));
    Project(unpacked).pin_versions();
    let install = manual::line("docs/command.md", "cargo install") + " --debug --root .";
    let install: Vec<_> = install
        .split(' ')
        .skip(1)
        .map(|word| word.trim_matches('\''))
        .collect();
    let (succeeded, output) = Project(folder.0.path().into()).cargo(&install);
    assert!(succeeded, "{output}");
    let installed = |place: &Path, arguments: &[&str]| {
        run(&folder.0.path().join("bin/toolc"), place, arguments)
    };
    let description = workspace().join("benches/openapi/api.json");
    let project = start(
        "packaged",
        &installed,
        &["--from", description.to_str().unwrap()],
    );
    assert_has(
        &project.read("Cargo.toml"),
        folder.0.path().to_str().unwrap(),
    );
    assert_has(&cargo(&project, &["run", "--", "list"]), "inputSchema");
}

fn follow(project: &mut Project, line: &str) -> String {
    let line = line.split(" #").next().unwrap().trim_end();
    let (plain, quoted) = line
        .split_once(" '")
        .map_or((line, None), |(plain, quoted)| {
            (plain, quoted.strip_suffix('\''))
        });
    match &plain.split(' ').chain(quoted).collect::<Vec<_>>()[..] {
        // The command under test stands in for an installed one.
        ["cargo", "install", ..] | ["cd", _] => String::new(),
        ["toolc", "new", name] => {
            *project = start(name.trim_start_matches("../"), &toolc, &[]);
            String::new()
        }
        ["toolc", arguments @ ..] => toolc(&project.0, arguments).exits(0).out,
        ["cargo", arguments @ ..] => project.cargo(arguments).1,
        other => panic!("cannot follow {other:?}"),
    }
}
