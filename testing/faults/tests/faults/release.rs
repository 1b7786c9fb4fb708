//! What release 1afed82 has stored or sealed, read by today's code, and the other way round.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde_json::json;
use toolc_agent::Sessions;
use toolc_agent::testing::Turn;
use toolc_testkit::clients::succeed;
use toolc_testkit::project::{Project, scratch};
use toolc_testkit::rig::{Rig, converse};
use toolc_testkit::servers::Valkey;
use toolc_testkit::{about_task, askable, assert_has, call, releases, text, with_yes};

use crate::fleet::{Fleet, settled};
use crate::sessions::{confirm_live, open_session, open_stream, subscribe};
use crate::{command, send, today};

/// This package's program, built against the release's crates.
pub fn program() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let project = Project(scratch().join("released-replica"));
        let own = Path::new(env!("CARGO_MANIFEST_DIR"));
        let crates = releases::checkout("1afed82").join("crates");
        let [runtime, compiler, agent] =
            ["toolc", "toolc-build", "toolc-agent"].map(|name| crates.join(name));
        project.write(
            "Cargo.toml",
            &format!(
                "[package]\nname = \"released-replica\"\nedition = \"2024\"\n[workspace]\n\
                 [build-dependencies]\ntoolc-build = {{ path = {compiler:?} }}\n[dependencies]\n\
                 tokio = {{ version = \"1\", features = [\"macros\"] }}\n\
                 toolc = {{ path = {runtime:?}, features = [\"forward\", \"oauth\", \"redis\"] }}\n\
                 toolc-agent = {{ path = {agent:?}, features = [\"redis\"] }}\n"
            ),
        );
        project.pin_versions();
        for name in ["build.rs", "src", "manifests"] {
            let _ = std::os::unix::fs::symlink(own.join(name), project.0.join(name));
        }
        let (succeeded, said) = project.cargo(&["build"]);
        assert!(succeeded, "{said}");
        scratch().join("target/debug/released-replica")
    })
}

#[test]
#[ignore = "needs TOOLC_VALKEY and git's history"]
fn each_goes_on_with_what_the_other_began() {
    for programs in [[program(), today()], [today(), program()]] {
        let fleet = Fleet::new();
        let [(_first, here), (_second, there)] =
            programs.map(|program| fleet.replica_of(program, &[]));

        let write = askable(call(
            1,
            "confirm",
            json!({"label": "sealed", "weight": 1.0}),
        ));
        let yes = with_yes(write.clone(), &send(&here, &write));
        assert_eq!(text(&send(&there, &yes)), "Done sealed");
        assert_has(&send(&here, &yes).to_string(), "has been used");

        let asking = send(
            &here,
            &askable(call(1, "work_and_ask", json!({"label": "asked"}))),
        );
        let questions = settled(&there, &asking)["inputRequests"].take();
        let mut update = about_task("update", &asking);
        update["params"]["inputResponses"] =
            json!({questions.as_object().unwrap().keys().next().unwrap(): {"action": "accept"}});
        send(&there, &update);
        assert_eq!(text(&settled(&there, &asking)), "Done asked");

        let long = send(
            &here,
            &askable(call(1, "work", json!({"label": "long", "ms": 600_000}))),
        );
        send(&there, &about_task("cancel", &long));
        assert_eq!(settled(&here, &long)["status"], "cancelled");

        let session = open_session(&here);
        assert_has(
            &confirm_live(&there, &session, "confirm", json!({"label": "live"})),
            "Done live",
        );
        subscribe(&here, &session, 1);
        let mut stream = open_stream(&there, &session);
        stream.hear_touches(&here, 1);
        assert_eq!(fleet.effects(), ["sealed", "asked", "live"]);
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE, TOOLC_VALKEY and git's history"]
async fn an_agents_session_that_the_release_stored_is_resumed() {
    let (archivist, valkey) = (program(), Valkey::start());
    let before = Rig::of([Turn::new().text("Remember the herring.")]);
    let id = converse("Hello.", before.options()).await.1.session_id;
    let mut archive = command(
        archivist,
        &[("SERVER", "archivist"), ("STORE", &valkey.url), ("ID", &id)],
    );
    succeed(
        archive
            .env("CONFIG", before.model.config_dir())
            .env("CWD", before.cwd()),
    );

    let stored = Sessions::redis(&valkey.url, "li").unwrap();
    assert_eq!(stored.list().await.unwrap(), [&*id]);
    assert_eq!(
        stored.info(&id).await.unwrap().title.as_deref(),
        Some("Archived")
    );
    let after = Rig::of([Turn::new().text("I do.")]);
    converse("Do you?", after.options().session_store(stored).resume(&id)).await;
    assert_has(&after.last().text(), "Remember the herring.");
}

#[tokio::test]
#[ignore = "needs TOOLC_VALKEY"]
async fn an_agents_sessions_live_in_a_cluster_too() {
    let cluster = Valkey::cluster();
    let stored = Sessions::redis(&cluster.url, "li").unwrap();
    let ids: Vec<_> = (0..8)
        .map(|number| format!("11111111-2222-4333-8444-55555555555{number}"))
        .collect();
    for id in &ids {
        let record =
            r#"{"format":1,"entry":{"type":"user","uuid":"a","message":{"content":"Hello"}}}"#;
        cluster.ask(&["RPUSH", &format!("toolc-agent:1:session:{id}:li"), record]);
        stored.rename(id, "Named").await.unwrap();
        assert_eq!(
            stored.info(id).await.unwrap().title.as_deref(),
            Some("Named")
        );
    }
    stored.delete(&ids[0]).await.unwrap();
    assert_eq!(stored.list().await.unwrap().len(), 7);
}
