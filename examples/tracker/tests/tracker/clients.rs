//! The official clients, and a real authorization server.

use serde_json::Value;
use toolc_testkit::clients::{script, shell, succeed};
use toolc_testkit::http::{free_address, get, listen};
use toolc_testkit::manual;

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
    let line = manual::line("docs/access.md", "--issuer")
        .replace("https://id.example.com", &issuer)
        .replace(":8080", ":0");
    let database = Database::new();
    let (_server, url) = listen(database.command().args(line.split(' ').skip(1)));
    let metadata = url.replace("/mcp", "/.well-known/oauth-protected-resource/mcp");
    let metadata: Value = serde_json::from_str(&get(&metadata).unwrap().body).unwrap();
    assert_eq!(metadata["authorization_servers"][0], issuer);
    assert_eq!(metadata["resource"], "https://tools.example.com/mcp");
}
