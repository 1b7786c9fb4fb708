//! What the commands know of scopes, confirmations and questions.

use toolc_testkit::{assert_has, workspace};

use crate::Folder;

const OPEN: &str =
    "server: {name: s}\ntools:\n  wipe:\n    description: Wipe.\n    input: {key: str}\n";
const GUARDS: &str = "    scopes: [keys:write]\n    confirm: Wipe <b>{key}</b>?\ntypes: {Why: {fields: {reason: str}}}\nquestions: [Why]\n";

fn folder() -> Folder {
    Folder::with(&[
        ("open.yaml", OPEN),
        ("tools.yaml", &format!("{OPEN}{GUARDS}")),
    ])
}

#[test]
fn a_new_scope_or_confirmation_breaks_callers() {
    let stricter = folder()
        .toolc(&["diff", "open.yaml", "tools.yaml"])
        .exits(1)
        .out;
    for part in [
        "now needs the scope keys:write",
        "now needs a confirmation",
        "question Why",
    ] {
        assert_has(&stricter, part);
    }
    assert_has(
        &folder()
            .toolc(&["diff", "tools.yaml", "open.yaml"])
            .exits(0)
            .out,
        "no longer needs",
    );
}

#[test]
fn docs_show_them_as_text() {
    for format in ["markdown", "html"] {
        let page = folder().toolc(&["docs", "--format", format]).exits(0).out;
        for part in [
            "keys:write",
            "Asks first: Wipe &lt;b",
            "Question: Why",
            "reason",
        ] {
            assert_has(&page, part);
        }
    }
}

#[test]
fn the_lint_on_unguarded_tools_is_opt_in() {
    let warning = OPEN.replace("name: s", "name: s, warn: [unguarded-tool]");
    for (manifest, is_found) in [
        (OPEN, false),
        (&warning, true),
        (&format!("{warning}{GUARDS}"), false),
    ] {
        let run = Folder::with(&[("tools.yaml", manifest)])
            .toolc(&["check"])
            .exits(0);
        assert_eq!(
            (run.out + &run.err).contains("unguarded-tool"),
            is_found,
            "{manifest}"
        );
    }
}

#[test]
fn new_turns_on_the_feature_that_scopes_need() {
    let folder = folder();
    folder
        .toolc(&[
            "new",
            "s",
            "--from",
            "tools.yaml",
            "--source",
            workspace().to_str().unwrap(),
        ])
        .exits(0);
    assert_has(&folder.read("s/Cargo.toml"), r#"features = ["oauth"]"#);
}
