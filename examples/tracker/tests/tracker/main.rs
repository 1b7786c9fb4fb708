//! The tracker, through real clients, on a real database.

#[cfg(target_os = "linux")]
mod agent;
mod clients;
mod command;
#[cfg(unix)]
mod metrics;
#[cfg(unix)]
mod replicas;
mod state;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use toolc_testkit::http::listen;
use toolc_testkit::stdio::Process;
use toolc_testkit::{call, modern, with_yes};

const TRACKER: &str = env!("CARGO_BIN_EXE_tracker");
const TOKEN: (&str, &str) = ("authorization", "Bearer sesame");

/// A database with the projects WEB and APP, and one open issue that ada has.
struct Database(tempfile::TempDir);

impl Database {
    fn new() -> Self {
        let database = Self(tempfile::tempdir().unwrap());
        database.server();
        let rows = "INSERT INTO projects VALUES ('WEB', 'Web'), ('APP', 'App'); \
                    INSERT INTO issues VALUES (1, 'APP', 'It crashes', 1, 'li', 'ada')";
        database.connect().execute_batch(rows).unwrap();
        database
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("tracker.db")
    }

    fn connect(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path()).unwrap()
    }

    fn server(&self) -> toolc::Server {
        tracker::server(&self.path()).unwrap()
    }

    fn command(&self) -> Command {
        let mut command = Command::new(TRACKER);
        command.env_clear().env("TRACKER_DB", self.path());
        command
    }

    fn serve(&self, variables: &[(&str, &str)]) -> (Process, String) {
        let mut command = self.command();
        command
            .env("TOOLC_TOKEN", "sesame")
            .envs(variables.iter().copied());
        listen(command.args(["serve", "--http", "127.0.0.1:0"]))
    }

    fn texts(&self, query: &str) -> Vec<String> {
        let connection = self.connect();
        let mut statement = connection.prepare(query).unwrap();
        let rows = statement.query_map([], |row| row.get(0)).unwrap();
        rows.map(Result::unwrap).collect()
    }

    /// Each time that the handler of `delete_project` ran, as `project caller`.
    fn deletions(&self) -> Vec<String> {
        self.texts("SELECT project || ' ' || caller FROM deletions")
    }
}

/// A call under 2026-07-28, from a client that can show forms.
fn askable(tool: &str, arguments: Value) -> Value {
    let mut request = modern(call(1, tool, arguments));
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"elicitation": {}});
    request
}

fn delete(key: &str) -> Value {
    askable("delete_project", json!({"key": key}))
}

#[tokio::test]
async fn no_valid_arguments_make_a_tool_fail() {
    let database = Database::new();
    let report = toolc::testing::exercise(&database.server())
        .cases(30)
        .with_writes()
        .await;
    report.assert_ok();
    assert_eq!(report.skipped, []);
}
