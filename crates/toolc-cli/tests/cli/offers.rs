//! What the commands know of resources, prompts and tasks.

use serde_json::{Value, json};
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, workspace};

use crate::Folder;

const TOOLS: &str = "server: {name: desk}\ntools:\n  rebuild: {description: Rebuild.}\n";
const OFFERS: &str = r#"
resources:
  motto: {uri: "desk://motto", description: The motto., file: motto.md}
  page: {uri: "desk://pages/{number}", description: A page., input: {number: int}}
prompts:
  review: {description: Review a page., input: {number: int}}
"#;

fn folder() -> Folder {
    let whole = format!("{TOOLS}{OFFERS}");
    Folder::with(&[
        ("old.yaml", TOOLS),
        ("motto.md", "Be brief."),
        ("moved.yaml", &whole.replace("pages", "leaves")),
        (
            "task.yaml",
            &whole.replace("Rebuild.", "Rebuild., task: required"),
        ),
        ("tools.yaml", &whole),
    ])
}

#[test]
fn diff_knows_what_breaks_a_client() {
    let folder = folder();
    for (new, part) in [
        ("old.yaml", "review"),
        ("moved.yaml", "page"),
        ("task.yaml", "task"),
    ] {
        assert_has(
            &folder.toolc(&["diff", "tools.yaml", new]).exits(1).out,
            part,
        );
    }
    folder.toolc(&["diff", "old.yaml", "tools.yaml"]).exits(0);
}

#[test]
fn docs_show_them_and_export_does_not() {
    for format in ["markdown", "html"] {
        let page = folder().toolc(&["docs", "--format", format]).exits(0).out;
        for part in ["pages", "The motto.", "Review a page."] {
            assert_has(&page, part);
        }
    }
    let exported = folder()
        .toolc(&["export", "--target", "anthropic"])
        .exits(0)
        .json();
    assert_eq!(exported.as_array().unwrap().len(), 1);
}

#[test]
fn new_brings_the_files_and_writes_each_handler() {
    let folder = folder();
    let source = workspace().to_str().unwrap();
    folder
        .toolc(&["new", "desk", "--from", "tools.yaml", "--source", source])
        .exits(0);
    assert_eq!(folder.read("desk/motto.md"), "Be brief.");
    for part in [
        "DeskResources",
        "PageResourceArgs",
        "DeskPrompts",
        "ReviewPromptArgs",
    ] {
        assert_has(&folder.read("desk/src/lib.rs"), part);
    }
}

#[test]
fn stubs_adds_the_traits_that_are_missing() {
    let folder = folder();
    folder.write("src/lib.rs", "impl tools::DeskTools for Desk {}\n");
    folder.toolc(&["stubs"]).exits(0);
    for part in [
        "DeskResources for Desk",
        "async fn page(",
        "async fn review(",
    ] {
        assert_has(&folder.read("src/lib.rs"), part);
    }
    assert!(!folder.read("src/lib.rs").contains("motto"));
}

#[test]
fn diff_shows_what_changes_and_breaks_no_one() {
    let folder = folder();
    let looser = OFFERS.replace(
        "{number: int}",
        "{number: {type: str, complete: true}}, group: all",
    );
    folder.write(
        "new.yaml",
        &format!(
            "{TOOLS}{}",
            looser.replace("A page.", "A page., list: true")
        ),
    );
    let changes = folder
        .toolc(&["diff", "tools.yaml", "new.yaml"])
        .exits(0)
        .out;
    for part in ["now completes number", "now lists", "`group` changed"] {
        assert_has(&changes, part);
    }
    folder.toolc(&["diff", "new.yaml", "tools.yaml"]).exits(1);
}

#[test]
fn a_field_in_double_braces_gets_a_lint() {
    let manifest = "server: {name: s}\nprompts: {hi: {description: Hi., input: {who: str}, text: 'Hi {{who}}'}}";
    let run = Folder::with(&[("tools.yaml", manifest)])
        .toolc(&["check"])
        .exits(0);
    assert_has(&(run.out + &run.err), "doubled-braces");
}

#[test]
fn a_servers_own_lists_are_taken_whole() {
    let lists = |more: &str| {
        format!(
            r#"{{"capabilities": {{}}, "tools": [{{"name": "a", "inputSchema": {{"type": "object"}}{more}}}"#
        )
    };
    let template =
        r#""resourceTemplates": [{"name": "items", "uriTemplate": "shop://orders/{id}/items"}]"#;
    let resources = r#""resources": [{"name": "summary", "uri": "shop://orders/summary"}, {"name": "one", "uri": "shop://orders/1/items"}]"#;
    let folder = Folder::with(&[
        ("bare.json", &lists("}]")),
        (
            "prompt.json",
            &lists(r#"}], "prompts": [{"name": "review"}]"#),
        ),
        (
            "task.json",
            &lists(r#", "execution": {"taskSupport": "required"}}]"#),
        ),
        (
            "resources.json",
            &lists(&format!("}}], {template}, {resources}")),
        ),
    ]);
    assert_has(
        &folder
            .toolc(&["diff", "prompt.json", "bare.json"])
            .exits(1)
            .out,
        "review",
    );
    assert_has(
        &folder
            .toolc(&["diff", "bare.json", "task.json"])
            .exits(1)
            .out,
        "execution",
    );
    let imported = folder.toolc(&["import", "resources.json"]).exits(0).out;
    assert!(
        imported.contains("orders/summary") && !imported.contains("orders/1"),
        "{imported}"
    );
}

#[test]
fn a_list_that_fails_is_no_removal_and_one_that_does_not_exist_is() {
    for (code, exit) in [(-32603, 0), (-32601, 1)] {
        let server = Upstream::start(move |request, stream| {
            let request: Value = serde_json::from_slice(&request.body).unwrap_or_default();
            let mut reply = match request["method"].as_str() {
                Some("initialize") => json!({"result": {"capabilities": {"prompts": {}}}}),
                _ => json!({"error": {"code": code, "message": "No"}}),
            };
            reply["id"] = request["id"].clone();
            respond(
                stream,
                "200 OK\ncontent-type: application/json",
                reply.to_string(),
            );
        });
        let before = r#"{"capabilities": {}, "tools": [], "prompts": [{"name": "review"}]}"#;
        let folder = Folder::with(&[("before.json", before)]);
        let run = folder
            .toolc(&["diff", "before.json", &server.url])
            .exits(exit);
        assert_has(&run.err, "left out the prompts");
        assert_eq!(run.out.contains("review"), exit == 1);
    }
}
