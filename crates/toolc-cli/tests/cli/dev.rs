//! `toolc dev`, and the MCP Inspector.

use std::process::Command;

use toolc_testkit::clients::{script, succeed};
use toolc_testkit::project::{Project, printed, share_target};
use toolc_testkit::stdio::Client;
use toolc_testkit::{assert_has, eventually, initialize, manual, request, required_path, text};

use crate::project::{cargo, start};
use crate::toolc;

const TOOLC: &str = env!("CARGO_BIN_EXE_toolc");

fn in_project<'a>(command: &'a mut Command, project: &Project) -> &'a mut Command {
    share_target(command.current_dir(&project.0))
}

fn await_no_process(project: &Project) {
    let is_inside = |process: std::fs::DirEntry| {
        process
            .path()
            .join("cwd")
            .read_link()
            .is_ok_and(|folder| folder == project.0)
    };
    eventually("no process is left", || {
        !std::fs::read_dir("/proc").unwrap().flatten().any(is_inside)
    });
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn a_client_keeps_its_connection_through_edits() {
    for era in ["legacy", "modern"] {
        let project = start(&format!("dev-{era}"), &toolc, &[]);
        let mut client = script(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/dev.cjs"));
        assert_has(
            &succeed(in_project(client.args([TOOLC, era]), &project)),
            "all is well",
        );
        await_no_process(&project);
    }
}

#[test]
fn a_request_is_answered_when_the_build_fails_or_the_server_dies() {
    let project = start("dev-faults", &toolc, &[]);
    let handlers = project.read("src/lib.rs");
    project.write("src/lib.rs", "broken");
    let mut client = Client::spawn(in_project(Command::new(TOOLC).arg("dev"), &project));
    assert_has(
        &client.ask(&initialize("2025-11-25")).to_string(),
        "does not build",
    );
    project.write(
        "src/lib.rs",
        &handlers.replace(
            "Ok(format!",
            "if args.name == \"die\" { std::process::exit(3) }\nOk(format!",
        ),
    );
    client.process.logged("serving build");
    assert_eq!(
        client.ask(&initialize("2025-11-25"))["result"]["capabilities"]["tools"]["listChanged"],
        true
    );
    assert_eq!(
        client.ask(&request(2, "prompts/list", toolc::json!({})))["result"]["prompts"],
        toolc::json!([])
    );
    assert_has(
        &client
            .call("greet", toolc::json!({"name": "die"}))
            .to_string(),
        "outcome is unknown",
    );
    client.send(&toolc_testkit::call(
        3,
        "greet",
        toolc::json!({"name": "Ada"}),
    ));
    let reply = std::iter::repeat_with(|| client.receive())
        .find(|message| message["id"] == 3)
        .unwrap();
    assert_eq!(text(&reply), "Hello, Ada!");
    // A signal in the middle of a build ends that too.
    project.write(
        "build.rs",
        "fn main() { std::fs::write(\"building\", \"\").unwrap(); loop { std::thread::park() } }",
    );
    eventually("it is building", || project.0.join("building").exists());
    client.process.signal("TERM");
    await_no_process(&project);
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn the_inspector_calls_a_tool_as_the_manual_says() {
    let project = start("inspected", &toolc, &[]);
    cargo(&project, &["build"]);
    let line = manual::line("docs/trying.md", "--cli");
    let words = line
        .split(' ')
        .skip(2)
        .map(|word| if word == "toolc" { TOOLC } else { word });
    let mut inspector =
        Command::new(required_path("TOOLC_NPM").join("node_modules/.bin/mcp-inspector"));
    in_project(inspector.args(words), &project);
    // Another test may hold cargo's lock for longer than the Inspector waits.
    let mut attempts = std::iter::repeat_with(|| printed(&inspector.output().unwrap()).1).take(15);
    assert_has(
        &attempts.find(|said| !said.contains("timed out")).unwrap(),
        "Hello, Ada!",
    );
    await_no_process(&project);
}
