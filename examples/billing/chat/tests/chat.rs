//! The chat on two replicas, with the real Claude Code and PostgreSQL.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::{Value, json};
use toolc_testkit::clients::{script, succeed};
use toolc_testkit::postgres::Postgres;
use toolc_testkit::rig::Rig;
use toolc_testkit::stdio::Process;
use toolc_testkit::{assert_has, eventually, required_path};

const ADA: &str = "ada@acme";

struct Replica {
    process: Process,
    url: String,
}

struct Site {
    replicas: [Replica; 2],
    postgres: Postgres,
    rig: Rig,
    chat: String,
}

impl Site {
    fn start() -> Self {
        let (postgres, rig) = (
            Postgres::start(include_str!("../../schema.sql")),
            Rig::answering(billing_chat::scripted_reply),
        );
        let replicas = [(); 2].map(|()| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_billing-chat"));
            command
                .env_clear()
                .env("PATH", std::env::var_os("PATH").unwrap())
                .env("TMPDIR", postgres.folder());
            let process = Process::spawn(
                command
                    .env("DATABASE_URL", postgres.url())
                    .env("CLAUDE_PATH", rig.cli())
                    .env("CHAT_PORT", "0"),
            );
            let log = process.logged("/?user");
            assert_has(&log, "a script stands in");
            let url = log
                .split_once("Open ")
                .unwrap()
                .1
                .split_once("/?")
                .unwrap()
                .0
                .to_owned();
            Replica { process, url }
        });
        let mut site = Self {
            replicas,
            postgres,
            rig,
            chat: String::new(),
        };
        let created = site.post(0, ADA, "", json!({})).unwrap().into_reader();
        let created: Value = serde_json::from_reader(created).unwrap();
        site.chat = format!("/{}", created["id"].as_str().unwrap());
        site
    }

    fn post(
        &self,
        replica: usize,
        user: &str,
        path: &str,
        body: Value,
    ) -> Result<ureq::Body, ureq::Error> {
        let url = format!("{}/chats{}{path}", self.replicas[replica].url, self.chat);
        Ok(client()
            .post(url)
            .header("x-user", user)
            .content_type("application/json")
            .send(body.to_string())?
            .into_body())
    }

    fn last_event(&self, replica: usize) -> Value {
        let url = format!("{}/chats{}", self.replicas[replica].url, self.chat);
        let reply = client().get(url).header("x-user", ADA).call().unwrap();
        let mut history: Vec<Value> =
            serde_json::from_reader(reply.into_body().into_reader()).unwrap();
        history.pop().unwrap()
    }

    fn send(&self, replica: usize, text: &str) -> impl Iterator<Item = Value> + use<> {
        let lines = BufReader::new(
            self.post(replica, ADA, "", json!({"text": text}))
                .unwrap()
                .into_reader(),
        )
        .lines()
        .map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
    }

    fn say(&self, replica: usize, text: &str) {
        assert_eq!(
            self.send(replica, text).last().unwrap().to_string(),
            r#"{"error":null,"type":"end"}"#
        );
    }

    fn confirm(&self, replica: usize, user: &str, question: &Value) -> Result<bool, ureq::Error> {
        let path = format!("/answers/{}", question["id"].as_str().unwrap());
        match self.post(replica, user, &path, json!({"action": "accept"})) {
            Err(ureq::Error::StatusCode(409)) => Ok(false),
            answered => answered.map(|_| true),
        }
    }

    fn notes(&self) -> String {
        self.postgres
            .ask("select amount from credit_notes order by 1")
    }

    /// The results of calls, as the model is next sent them.
    fn remembered(&self, replica: usize) -> Vec<String> {
        self.say(replica, "And now?");
        self.rig
            .last()
            .tool_results()
            .iter()
            .map(|result| result.text())
            .collect()
    }
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

fn question(events: &mut impl Iterator<Item = Value>) -> Value {
    events.find(|event| event["type"] == "question").unwrap()
}

#[test]
#[ignore = "needs TOOLC_CLAUDE, TOOLC_POSTGRES, TOOLC_NPM and TOOLC_CHROMIUM"]
fn a_user_confirms_a_credit_note_in_a_browser() {
    let site = Site::start();
    let mut browser = script(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/page.cjs"));
    succeed(
        browser
            .arg(&site.replicas[0].url)
            .arg(required_path("TOOLC_CHROMIUM")),
    );
    assert_eq!(site.notes(), "20.00");
    let sent = site.rig.log();
    assert!(
        !sent.contains("working directory") && !sent.contains("OS Version"),
        "{sent}"
    );
}

#[test]
#[ignore = "needs TOOLC_CLAUDE and TOOLC_POSTGRES"]
fn two_tabs_on_two_replicas_lose_nothing() {
    let site = Site::start();
    // Each replica then has a warm process, which the other's turn makes stale.
    site.say(0, "Hello");
    site.say(1, "Hello again");
    std::thread::scope(|scope| {
        for (replica, text) in [(0, "credit 1 on INV-1"), (1, "credit 2 on INV-1")] {
            let site = &site;
            scope.spawn(move || {
                let mut events = site.send(replica, text);
                assert!(site.confirm(replica, ADA, &question(&mut events)).unwrap());
                assert!(events.last().unwrap()["error"].is_null());
            });
        }
    });
    assert_eq!(site.notes(), "1.00\n2.00");
    for replica in [0, 1] {
        let results = site.remembered(replica).concat();
        assert!(
            results.contains("\"1.00\"") && results.contains("\"2.00\""),
            "{results}"
        );
        assert_has(&site.rig.last().text(), "Hello again");
    }
}

#[test]
#[ignore = "needs TOOLC_CLAUDE and TOOLC_POSTGRES"]
fn the_other_replica_takes_an_answer_once_and_only_from_the_owner() {
    let site = Site::start();
    let mut events = site.send(0, "credit 5 on INV-1");
    let asked = question(&mut events);
    assert_eq!(
        (&asked["tool"], &asked["arguments"]["amount"]),
        (&"issue_credit_note".into(), &"5".into())
    );
    for stranger in ["eve@globex", "bo@acme"] {
        assert!(matches!(
            site.confirm(1, stranger, &asked),
            Err(ureq::Error::StatusCode(404))
        ));
        assert!(matches!(
            site.post(1, stranger, "", json!({"text": "Hello"})),
            Err(ureq::Error::StatusCode(404))
        ));
    }
    assert!(matches!(
        site.confirm(1, "no one", &asked),
        Err(ureq::Error::StatusCode(401))
    ));
    assert_eq!(site.notes(), "");
    assert_eq!(
        [1, 0, 1].map(|replica| site.confirm(replica, ADA, &asked).unwrap()),
        [true, false, false]
    );
    assert_eq!(
        events.find(|event| event["type"] == "tool_result").unwrap()["call_id"],
        asked["call_id"]
    );
    assert_eq!(
        site.postgres
            .ask("select tenant, issued_by, amount from credit_notes"),
        "acme|ada@acme|5.00"
    );
}

#[test]
#[ignore = "needs TOOLC_CLAUDE and TOOLC_POSTGRES"]
fn a_write_of_a_killed_replica_is_in_the_history_or_called_unknown() {
    let site = Site::start();
    // The commit lingers, so that the replica dies between the effect and its result.
    site.postgres.ask(
        "create function linger() returns trigger language plpgsql set client_connection_check_interval = 0 as 'begin perform pg_sleep(0.7); return null; end';
         create constraint trigger linger after insert on credit_notes initially deferred for each row execute function linger()",
    );
    let mut events = site.send(0, "credit 7 on INV-1");
    assert!(site.confirm(1, ADA, &question(&mut events)).unwrap());
    let is_committing = || {
        site.postgres
            .ask("select count(*) from pg_stat_activity where wait_event = 'PgSleep'")
            == "1"
    };
    eventually("it commits", || is_committing() || !site.notes().is_empty());
    site.replicas[0].process.signal("KILL");
    let results = site.remembered(1);
    assert!(
        matches!(&results[..], [only] if only.contains("outcome is unknown") || only.contains("\"7.00\"")),
        "{results:?}"
    );
}

#[test]
#[ignore = "needs TOOLC_CLAUDE and TOOLC_POSTGRES"]
fn a_replica_that_wakes_late_neither_writes_nor_appends() {
    let site = Site::start();
    let mut events = site.send(0, "credit 9 on INV-1");
    let asked = question(&mut events);
    site.replicas[0].process.signal("STOP");
    assert!(site.confirm(1, ADA, &asked).unwrap());
    eventually("the turn is over", || site.last_event(1)["type"] == "end");
    assert_eq!(site.last_event(1)["error"], "The reply was interrupted.");
    assert_has(&site.remembered(1)[0], "outcome is unknown");
    let stored = || {
        site.postgres
            .ask("select count(*) from app.toolc_agent_1_records")
    };
    let before = stored();
    site.replicas[0].process.signal("CONT");
    assert_has(
        events.last().unwrap()["error"].as_str().unwrap(),
        "Something went wrong",
    );
    assert_eq!((site.notes(), stored()), (String::new(), before));
    let failures = "select count(*) from app.toolc_agent_1_slots where value like '%went wrong%'";
    assert_eq!(site.postgres.ask(failures), "0");
    assert_eq!(site.remembered(0).len(), 1);
}
