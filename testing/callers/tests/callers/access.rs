//! Roles, scopes that imply others, what a challenge asks for, and a box to tick.

use serde_json::{Value, json};
use toolc::{Answer, Caller, Context, Status};
use toolc_testkit::clients::{script, succeed};
use toolc_testkit::http::{free_address, get, post};
use toolc_testkit::project::printed;
use toolc_testkit::{askable, assert_has, call, manual, request, text, with_yes};

use crate::{SETTINGS, claims_of, command, context_with, post_with, serve, server};

#[test]
fn an_item_with_roles_is_absent_for_others() {
    let (_server, url) = serve(&[]);
    for (claims, sees_tool, sees_resource) in [
        (json!({"sub": "li"}), false, false),
        (
            json!({"sub": "li", "roles": ["readers"], "scopes": ["admins"]}),
            false,
            false,
        ),
        (json!({"sub": "li", "roles": "admins"}), true, false),
        (
            json!({"sub": "li", "roles": [], "groups": ["staff", "owners"]}),
            true,
            true,
        ),
    ] {
        let ask = |request| post_with(&claims, &url, &request).body;
        assert_eq!(
            ask(request(1, "tools/list", json!({}))).contains("promote"),
            sees_tool
        );
        assert_has(
            &ask(call(1, "promote", json!({}))),
            if sees_tool {
                "Promoted."
            } else {
                "Unknown tool"
            },
        );
        assert_eq!(
            ask(request(1, "resources/list", json!({}))).contains("payroll"),
            sees_resource
        );
        assert_eq!(
            ask(request(
                1,
                "resources/read",
                json!({"uri": "desk://payroll"})
            ))
            .contains("Private."),
            sees_resource
        );
    }
}

#[test]
fn the_operator_has_every_role_unless_it_claims_some() {
    for (flags, succeeds) in [
        (&[][..], true),
        (&["--claim", "roles=readers"], false),
        (
            &["--claim", "roles=readers", "--claim", "roles=owners"],
            true,
        ),
    ] {
        let (succeeded, said) = printed(
            &command(&[])
                .args(["call", "promote"])
                .args(flags)
                .output()
                .unwrap(),
        );
        assert_eq!(succeeded, succeeds, "{said}");
    }
}

#[tokio::test]
async fn a_scope_gives_those_that_it_implies() {
    let (_process, url) = serve(&[]);
    for (scope, status, said) in [
        ("admin", 200, "true"),
        ("read", 200, "false"),
        ("purge", 403, "needs the scopes"),
    ] {
        let response = post_with(
            &json!({"sub": "li", "scopes": [scope]}),
            &url,
            &call(1, "read", json!({})),
        );
        assert_eq!(response.status, status);
        assert_has(&response.body, said);
        let cx = Context::new().with(Caller::new("li").with_scopes([scope]));
        assert_has(
            &server().call("read", "{}", &cx).await.unwrap().text(),
            said,
        );
    }
}

#[test]
fn a_verifier_publishes_metadata_and_a_challenge_keeps_the_scopes_in_hand() {
    let (_server, url) = serve(&[
        ("TOOLC_SCOPE_PREFIX", "api://desk/"),
        ("TOOLC_SCOPES", "read, offline_access"),
    ]);
    let document = get(&url.replace("/mcp", "/.well-known/oauth-protected-resource/mcp"))
        .unwrap()
        .body;
    let document: Value = serde_json::from_str(&document).unwrap();
    assert_eq!(
        document["authorization_servers"],
        json!(["https://id.example.com"])
    );
    assert_eq!(
        document["scopes_supported"],
        json!(["api://desk/read", "offline_access"])
    );
    let purge = call(1, "purge", json!({}));
    assert_eq!(
        post(&url, &[], &purge).header("www-authenticate"),
        r#"Bearer scope="api://desk/read offline_access", resource_metadata="https://desk.example.com/.well-known/oauth-protected-resource/mcp""#
    );
    for spelling in ["read", "api://desk/read"] {
        let claims =
            json!({"sub": "li", "scopes": [spelling, "another\"server's", "offline_access"]});
        assert_eq!(
            post_with(&claims, &url, &call(1, "read", json!({}))).status,
            200
        );
        let challenge = post_with(&claims, &url, &purge)
            .header("www-authenticate")
            .to_owned();
        let mut asked: Vec<_> = challenge.split('"').nth(3).unwrap().split(' ').collect();
        asked.sort_unstable();
        assert_eq!(
            asked,
            ["api://desk/purge", "api://desk/read", "offline_access"]
        );
    }
}

#[tokio::test]
async fn with_a_checkbox_an_empty_form_confirms_nothing() {
    let (_process, url) = serve(&[("SERVER", "checkbox")]);
    let first = askable(call(1, "confirmed", json!({})));
    let ask = |request: &Value| post_with(&claims_of("acme"), &url, request).reply();
    for (content, said) in [
        (json!({}), "did not tick"),
        (json!({"confirm": false}), "did not tick"),
        (json!({"confirm": true}), "acme"),
    ] {
        let asked = ask(&first);
        assert_eq!(
            asked["result"]["inputRequests"]["confirm"]["params"]["requestedSchema"]["required"],
            json!(["confirm"])
        );
        let mut yes = with_yes(first.clone(), &asked);
        yes["params"]["inputResponses"]["confirm"]["content"] = content;
        assert_has(text(&ask(&yes)), said);
    }
    let host = context_with(claims_of("acme")).with_answer("confirm", Answer::yes());
    assert_eq!(
        server()
            .confirm_with_checkbox()
            .call("confirmed", "{}", &host)
            .await
            .unwrap()
            .status(),
        Status::Ok
    );
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn each_vendors_tokens_pass_with_the_manuals_flags() {
    let block = manual::block("docs/sign-in.md", "sh", "# Okta").replace("\\\n", "");
    let lines = block.lines().filter(|line| line.starts_with("tracker "));
    let program = env!("CARGO_BIN_EXE_toolc-callers");
    succeed(
        script("tests/clients/issuers.cjs")
            .args([program, &free_address()])
            .args(lines)
            .envs(SETTINGS),
    );
}
