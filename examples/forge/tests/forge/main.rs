//! The forge, against a real Gitea.
#![cfg(unix)]

mod employees;
mod work;

use std::process::Command;

use serde_json::json;
use toolc_testkit::gitea::Gitea;
use toolc_testkit::http::listen;
use toolc_testkit::stdio::Process;
use toolc_testkit::upstream::{Upstream, respond};

/// A Gitea with two employees, and the repository `site` in each of two organisations.
fn company() -> Gitea {
    let gitea = Gitea::start();
    for name in ["martinez", "okonkwo"] {
        let user = json!({"username": name, "email": format!("{name}@example.com"), "password": "not-a-real-one", "must_change_password": false});
        gitea.send("POST", "/admin/users", &user);
    }
    for organisation in ["acme-corp", "other"] {
        gitea.send("POST", "/orgs", &json!({"username": organisation}));
        gitea.send(
            "POST",
            &format!("/orgs/{organisation}/repos"),
            &json!({"name": "site", "auto_init": true}),
        );
    }
    gitea.send(
        "PUT",
        "/repos/acme-corp/site/collaborators/martinez",
        &json!({"permission": "admin"}),
    );
    gitea
}

const RESOURCE: &str = "https://tools.example.com/mcp";

/// Each token is the name of its holder, and only martinez is a writer.
fn issuer() -> Upstream {
    Upstream::start(|request, stream| {
        let issuer = format!("http://{}", request.header("host").unwrap());
        let body = request.text();
        let document = match body
            .strip_prefix("token=")
            .and_then(|form| form.split('&').next())
        {
            Some(name) => {
                let groups = if name == "martinez" {
                    json!(["writers"])
                } else {
                    json!([])
                };
                json!({"active": true, "aud": RESOURCE, "sub": name, "preferred_username": name, "groups": groups})
            }
            None => {
                json!({"issuer": issuer, "introspection_endpoint": format!("{issuer}/introspect")})
            }
        };
        respond(stream, "200 OK", document.to_string());
    })
}

fn serve(gitea: &Gitea, issuer: &Upstream) -> (Process, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_forge"));
    command.env_clear().envs([
        ("FORGE_URL", &*gitea.url),
        ("FORGE_TOKEN", &gitea.token()),
        ("FORGE_ORG", "acme-corp"),
        ("TOOLC_CLIENT_ID", "forge"),
        ("TOOLC_CLIENT_SECRET", "secret"),
        (
            "TOOLC_STATE_KEY",
            "a key that both replicas of the test have",
        ),
    ]);
    listen(command.args([
        "serve",
        "--http",
        "127.0.0.1:0",
        "--introspect",
        "--issuer",
        &issuer.url,
        "--resource",
        RESOURCE,
    ]))
}
