//! What the command knows of settings, bound fields and roles.

use toolc_testkit::assert_has;

use crate::{Folder, Run};

fn diff(old: &str, new: &str) -> Run {
    Folder::with(&[("old.yaml", old), ("new.yaml", new)]).toolc(&["diff", "old.yaml", "new.yaml"])
}

#[test]
fn diff_knows_whom_a_binding_or_a_role_breaks() {
    let with =
        |tool: &str| format!("server: {{name: s}}\nsettings: {{ORG: 'str?'}}\ntools:\n  t: {tool}");
    let [sent, subject, setting] = [
        "str",
        "{type: str, from: caller.subject}",
        "{type: str, from: settings.ORG}",
    ]
    .map(|field| format!("{{input: {{a: {field}}}}}"));
    for (old, new, code, said) in [
        (
            &*sent,
            &*subject,
            1,
            "breaking: t: input.a: now comes from caller.subject",
        ),
        (
            &sent,
            &setting,
            1,
            "breaking: t: input.a: now comes from settings.ORG",
        ),
        (
            "{}",
            &subject,
            1,
            "breaking: t: input.a: now comes from caller.subject",
        ),
        (
            "{}",
            &setting,
            0,
            "compatible: t: input.a: now comes from settings.ORG",
        ),
        (&subject, &sent, 1, "breaking: t: input.a: now required"),
        ("{}", "{roles: [a, b]}", 1, "now needs the role a or b"),
        (
            "{roles: [a, b]}",
            "{roles: a}",
            1,
            "no longer lets the role b in",
        ),
        (
            "{roles: a}",
            "{roles: [a, b]}",
            0,
            "now also lets the role b in",
        ),
    ] {
        assert_has(&diff(&with(old), &with(new)).exits(code).out, said);
    }
    let plain = "server: {name: s}";
    assert_has(
        &diff(plain, "server: {name: s}\nsettings: {ORG: str}")
            .exits(1)
            .out,
        "does not start without the setting ORG",
    );
    assert_has(
        &diff("server: {name: s, impliedScopes: {write: read}}", plain)
            .exits(1)
            .out,
        "the scope write no longer implies read",
    );
}

#[test]
fn a_change_to_a_generic_or_an_extended_type_is_one_line() {
    let manifest = "server: {name: s}
types:
  Paging: {fields: {limit: {type: int, maximum: 100, description: Most.}}}
  Page[T]: {fields: {items: 'list[T]', next: str}}
tools:
  a: {extends: [Paging], output: 'Page[int]'}
  b: {extends: [Paging], output: 'Page[str]'}";
    let changed = manifest
        .replace("100", "50")
        .replace("next: str", "next: 'str?'")
        .replace("Most.", "At most.");
    assert_eq!(
        diff(manifest, &changed).exits(1).out,
        "breaking: type Paging: input.limit: now needs maximum 50 (in a, b)
breaking: type Page: output.next: no longer required (in a, b)
compatible: type Paging: input.limit: its description changed (in a, b)
"
    );
}

#[test]
fn a_renamed_uri_variable_breaks_no_one() {
    let with = |name: &str, kind: &str| {
        format!(
            "server: {{name: s}}\nresources:\n  r: {{uri: 's://r/{{{name}}}', input: {{{name}: {kind}}}}}"
        )
    };
    assert_eq!(
        diff(&with("id", "int"), &with("key", "int")).exits(0).out,
        "compatible: resource s://r/{id}: a variable of its URI was renamed\n"
    );
    assert_has(
        &diff(&with("id", "str"), &with("key", "int")).exits(1).out,
        "breaking: resource s://r/{id}, key: ",
    );
}

const DESCRIPTION: &str = "openapi: 3.0.0
info: {title: t, version: '1'}
servers: [{url: 'https://api.example.com'}]
paths:
  /repos/{owner}/{repo}:
    parameters:
      - {name: owner, in: path, required: true, schema: {type: string, enum: [acme, other]}}
      - {name: repo, in: path, required: true, schema: {type: string}}
    get: {operationId: get_repo}
  /search:
    get:
      operationId: search
      parameters: [{name: owner, in: query, schema: {type: string, default: all}}]
";

#[test]
fn a_fixed_part_of_a_path_fills_the_apis_parameter() {
    let manifest = |owner: &str| {
        format!(
            "server: {{name: s, upstream: 'https://a.example'}}\ntools:\n  get: {{input: {{repo: str}}, http: 'GET /repos/{owner}/{{repo}}'}}\n  own: {{}}"
        )
    };
    let run = diff(&manifest("acme"), DESCRIPTION).exits(0);
    assert_eq!(run.out, "no changes\n");
    assert_has(&run.err, "skipped own: it has no `http`");
    assert_has(
        &diff(&manifest("acne"), DESCRIPTION).exits(1).out,
        "the API does not take `owner=acne`",
    );
    assert_has(
        &diff(&manifest("acme/x"), DESCRIPTION).exits(1).out,
        "the API has no GET /repos/acme/x/{repo}",
    );
}

#[test]
fn an_import_binds_a_parameter_everywhere_and_setup_passes_its_settings_on() {
    let folder = Folder::with(&[("api.yaml", DESCRIPTION)]);
    assert_has(
        &folder
            .toolc(&["import", "api.yaml", "--bind", "ownr=settings.ORG"])
            .exits(2)
            .err,
        "no operation has such a parameter",
    );
    let run = folder
        .toolc(&[
            "import",
            "api.yaml",
            "--name",
            "forge",
            "--bind",
            "owner=settings.ORG",
            "-o",
            "tools.yaml",
        ])
        .exits(0);
    assert_has(&run.err, "Bound `owner` to settings.ORG in 2 places.");
    folder.toolc(&["check", "--deny-warnings"]).exits(0);
    assert!(
        !folder
            .toolc(&["export", "--target", "mcp"])
            .exits(0)
            .out
            .contains("\"owner\"")
    );
    folder.toolc(&["diff", "tools.yaml", "api.yaml"]).exits(0);
    assert_has(&folder.toolc(&["docs"]).exits(0).out, "| ORG | ");

    let setup = |client| {
        folder
            .toolc(&["setup", client, "--binary", "forge"])
            .exits(0)
    };
    assert_has(
        &setup("claude-code").out,
        r#"claude mcp add forge --env FORGE_TOKEN="$FORGE_TOKEN" --env ORG="$ORG" -- "#,
    );
    assert_eq!(
        setup("claude-desktop").json()["mcpServers"]["forge"]["env"]["ORG"],
        ""
    );
    assert_eq!(
        setup("cursor").json()["mcpServers"]["forge"]["env"]["ORG"],
        "${env:ORG}"
    );
    let vscode = setup("vscode").json();
    assert_eq!(
        vscode["servers"]["forge"]["env"]["FORGE_TOKEN"],
        "${input:FORGE_TOKEN}"
    );
    assert_eq!(
        [
            &vscode["inputs"][0]["password"],
            &vscode["inputs"][1]["password"]
        ],
        [true, false]
    );
}

#[test]
fn a_lint_finds_the_tool_that_lacks_its_groups_binding() {
    let manifest = "server: {name: s}
types: {Tenant: {type: str, from: caller.claims.tenant}}
tools:
  a: {description: A., input: {tenant: Tenant}}
  b: {description: B., input: {org: Tenant}}
  leaks: {description: C., input: {tenant: str}}
  apart: {description: D., group: public}";
    Folder::with(&[("tools.yaml", manifest)])
        .toolc(&["check", "--deny-warnings"])
        .exits(0);
    let asked = manifest.replace("name: s", "name: s, warn: [unbound-tool]");
    let run = Folder::with(&[("tools.yaml", &asked)])
        .toolc(&["check", "--deny-warnings"])
        .exits(1);
    let said = run.out + &run.err;
    assert_has(&said, "`leaks` has no field from `caller.claims.tenant`");
    assert_eq!(said.matches("has no field").count(), 1);
}
