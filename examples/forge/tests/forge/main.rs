//! The forge, against a real Gitea.
#![cfg(unix)]

mod employees;

use std::process::Command;

use serde_json::json;
use toolc_testkit::gitea::Gitea;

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

fn forge(gitea: &Gitea) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_forge"));
    command.env_clear().envs([
        ("FORGE_URL", &*gitea.url),
        ("FORGE_TOKEN", &gitea.token()),
        ("FORGE_ORG", "acme-corp"),
    ]);
    command
}
