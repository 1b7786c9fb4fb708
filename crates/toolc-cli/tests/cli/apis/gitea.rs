//! A real Gitea, through a server that is made from the description that it serves.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use toolc_testkit::clients::succeed;
use toolc_testkit::gitea::Gitea;
use toolc_testkit::http::get;
use toolc_testkit::project::{Project, printed, scratch};
use toolc_testkit::rig::{Rig, says, uses};
use toolc_testkit::stdio::Client;
use toolc_testkit::{assert_has, manual, text, workspace};

use super::build;
use crate::project::cargo;

#[test]
#[ignore = "needs TOOLC_GITEA and TOOLC_CLAUDE"]
fn a_server_from_its_description_does_a_days_work() {
    let gitea = Gitea::start();
    let typed = |part| {
        manual::line("docs/openapi.md", part)
            .replace("https://forge.example.com", &gitea.url)
            .replace('…', &gitea.token())
    };
    let new = typed("toolc new");
    let description = new.strip_prefix("toolc new forge --from ").unwrap();
    let binary = build("forge", Path::new(description));
    let version = succeed(&mut manual::cargo_run(&typed("cargo run"), &binary));
    assert_has(&version, r#"{\"version\":"#);
    let mut command = Command::new(&binary);
    command.env_clear().env("FORGE_TOKEN", gitea.token());
    let mut server = Client::spawn(command.args(["--upstream", &format!("{}/api/v1", gitea.url)]));
    server.call(
        "create_current_user_repo",
        json!({"name": "demo", "auto_init": true}),
    );
    assert_eq!(
        gitea.shows("/repos/tester/demo")["full_name"],
        "tester/demo"
    );
    let mut call = |tool: &str, mut arguments: Value| {
        arguments["owner"] = json!("tester");
        arguments["repo"] = json!("demo");
        server.call(tool, arguments)
    };
    let made = call(
        "repo_create_file",
        json!({"filepath": "docs/a b.txt", "content": "aGk=", "message": "Add"}),
    );
    assert_eq!(
        gitea.shows("/repos/tester/demo/contents/docs/a%20b.txt")["content"],
        "aGk=",
        "{made}"
    );
    for number in 1..=3 {
        call(
            "issue_create_issue",
            json!({"title": format!("Issue {number}")}),
        );
    }
    call(
        "issue_create_label",
        json!({"name": "bug", "color": "#ff0000"}),
    );
    call("issue_add_label", json!({"index": 1, "labels": ["bug"]}));
    call(
        "issue_edit_issue",
        json!({"index": 1, "body": "Détails 中文"}),
    );
    let mut page = |arguments| {
        serde_json::from_str::<Value>(text(&call("issue_list_issues", arguments))).unwrap()
    };
    let first = page(json!({"limit": 2}));
    let second = page(json!({"limit": 2, "cursor": first["next_cursor"]}));
    assert_eq!(first["total"], 3);
    assert_eq!(second["items"][0]["number"], 1);
    call(
        "issue_create_issue_attachment",
        json!({"index": 1, "attachment": "aGk=", "attachment_filename": "hi.txt"}),
    );
    call("issue_edit_issue", json!({"index": 1, "state": "closed"}));
    let issue = gitea.shows("/repos/tester/demo/issues/1");
    let facts = [
        "/title",
        "/body",
        "/state",
        "/labels/0/name",
        "/assets/0/name",
    ]
    .map(|fact| issue.pointer(fact).unwrap());
    assert_eq!(
        facts,
        ["Issue 1", "Détails 中文", "closed", "bug", "hi.txt"]
    );
    assert_eq!(
        get(issue["assets"][0]["browser_download_url"].as_str().unwrap())
            .unwrap()
            .body,
        "hi"
    );
    assert_has(
        text(&call("issue_get_issue", json!({"index": 99}))),
        "404 Not Found",
    );
    let refused = call(
        "issue_create_label",
        json!({"name": "odd", "color": "no colour"}),
    );
    assert_has(text(&refused), "422 Unprocessable Entity.\n{\"message\"");

    claude_code_finds_a_tool_and_its_confirmation_holds(&gitea);
}

/// The agent's host is a program of its own, since the server is in-process there.
fn claude_code_finds_a_tool_and_its_confirmation_holds(gitea: &Gitea) {
    let delete = |index: u8| {
        let arguments = json!({"owner": "tester", "repo": "demo", "index": index});
        [uses(
            "forge__call_tool",
            json!({"name": "issue_delete", "arguments": arguments}),
        )]
    };
    let search = uses(
        "forge__search_tools",
        json!({"query": "remove an issue", "limit": 3}),
    );
    let rig = Rig::new(json!([[search], delete(2), delete(3), [says("Done.")]]));
    let project = Project(scratch().join("forge"));
    let confirmed = "  issue_delete:\n    confirm: Delete issue {index}?\n";
    project.write(
        "tools/issue.yaml",
        &project
            .read("tools/issue.yaml")
            .replace("  issue_delete:\n", confirmed),
    );
    let agent = workspace().join("crates/toolc-agent");
    let dependencies = format!("[dev-dependencies]\ntoolc-agent = {{ path = {agent:?} }}\n");
    project.write(
        "Cargo.toml",
        &project
            .read("Cargo.toml")
            .replace("[dev-dependencies]\n", &dependencies),
    );
    project.write("examples/host.rs", include_str!("host.rs.txt"));
    cargo(&project, &["build", "--example", "host"]);
    let mut host = Command::new(scratch().join("target/debug/examples/host"));
    host.arg(rig.cli())
        .arg(format!("{}/api/v1", gitea.url))
        .env("FORGE_TOKEN", gitea.token());
    let (succeeded, said) = printed(&host.output().unwrap());
    assert!(succeeded, "{said}");
    assert_eq!(rig.offered().len(), 4);
    rig.assert_results(&[(false, "issue_delete"), (true, "declined"), (false, "204")]);
    assert_eq!(
        gitea
            .shows("/repos/tester/demo/issues")
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        gitea.shows("/repos/tester/demo/issues/2")["title"],
        "Issue 2"
    );
}
