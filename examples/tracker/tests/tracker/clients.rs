//! The official clients, and a real authorization server.

use serde_json::{Value, json};
use toolc_testkit::clients::{script, shell, succeed};
use toolc_testkit::http::{free_address, get, listen};
use toolc_testkit::project::printed;
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, manual};

use crate::{Database, TRACKER};

#[test]
#[ignore = "needs TOOLC_PYTHON and TOOLC_NPM"]
fn only_a_yes_deletes() {
    let settings = [("TOOLC_ANSWER_TIMEOUT", "2")];
    std::thread::scope(|scope| {
        for client in ["tests/clients/confirm.py", "tests/clients/confirm.cjs"] {
            for caller in ["local", "token"] {
                scope.spawn(move || {
                    let database = Database::new();
                    let (_server, url) = database.serve(&settings);
                    let target = if caller == "local" { TRACKER } else { &url };
                    succeed(
                        script(client)
                            .arg(target)
                            .envs(settings)
                            .env("TRACKER_DB", database.path()),
                    );
                    // In each era it says yes to one project, and everything else to APP.
                    assert_eq!(
                        database.deletions(),
                        [format!("WEB {caller}"), format!("NEW {caller}")]
                    );
                    assert_eq!(database.texts("SELECT assignee FROM issues"), ["bo"]);
                });
            }
        }
    });
}

fn with_issuer(client: &str) -> Database {
    let database = Database::new();
    succeed(
        script(client)
            .args([TRACKER, &free_address()])
            .env("TRACKER_DB", database.path()),
    );
    database
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn a_client_finds_the_issuer_steps_up_and_outlives_a_rotation() {
    let authors = with_issuer("tests/clients/oauth.cjs")
        .texts("SELECT title || ' ' || author FROM issues WHERE number > 1");
    assert_eq!(authors, ["Before li", "After li"]);
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn a_client_signs_in_once_for_each_scope_or_once_in_all() {
    assert!(
        with_issuer("tests/clients/sign-ins.cjs")
            .deletions()
            .iter()
            .all(|deletion| deletion == "GONE li")
    );
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn an_opaque_token_works_until_it_is_revoked() {
    let authors = with_issuer("tests/clients/opaque.cjs")
        .texts("SELECT author FROM issues WHERE title = 'Opaque'");
    assert_eq!(authors, ["li"; 3]);
}

#[test]
fn keys_that_have_moved_stop_the_start_with_that_reason() {
    let issuer = Upstream::start(|request, stream| {
        let issuer = format!("http://{}", request.header("host").unwrap());
        match request.line.as_str() {
            "GET /keys" => respond(stream, "301 Moved Permanently\nlocation: /keys/", ""),
            _ => respond(
                stream,
                "200 OK",
                json!({"issuer": issuer, "jwks_uri": format!("{issuer}/keys")}).to_string(),
            ),
        }
    });
    let flags = [
        "serve",
        "--http",
        "127.0.0.1:0",
        "--issuer",
        &issuer.url,
        "--resource",
        "https://tools.example.com/mcp",
    ];
    let (_, said) = printed(&Database::new().command().args(flags).output().unwrap());
    assert_has(
        &said,
        "answers 301 Moved Permanently, and a redirect is not followed",
    );
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn only_a_sound_token_gets_in() {
    let titles =
        with_issuer("tests/clients/tokens.cjs").texts("SELECT title FROM issues WHERE number > 1");
    assert_eq!(
        titles,
        [
            "sound",
            "scp as a list",
            "about to expire",
            "with the issuer down"
        ]
    );
}

#[test]
#[ignore = "needs curl"]
fn the_manuals_curl_lines_confirm_a_call() {
    let database = Database::new();
    let (_server, url) = database.serve(&[("TOOLC_TOKEN", "secret")]);
    shell(&manual::curl_block("docs/access.md", &url));
    assert_eq!(database.deletions(), ["WEB token"]);
}

#[test]
fn the_manuals_flags_publish_the_issuer() {
    let issuer = format!("http://{}", free_address());
    let line = manual::line("docs/sign-in.md", "--issuer")
        .replace("https://id.example.com", &issuer)
        .replace(":8080", ":0");
    let database = Database::new();
    let mut command = database.command();
    let (server, url) = listen(
        command
            .env("TOOLC_TOKEN", "left over")
            .args(line.split(' ').skip(1)),
    );
    server.logged("TOOLC_TOKEN is set beside --issuer");
    let metadata = url.replace("/mcp", "/.well-known/oauth-protected-resource/mcp");
    let metadata: Value = serde_json::from_str(&get(&metadata).unwrap().body).unwrap();
    assert_eq!(metadata["authorization_servers"][0], issuer);
    assert_eq!(metadata["resource"], "https://tools.example.com/mcp");
}
