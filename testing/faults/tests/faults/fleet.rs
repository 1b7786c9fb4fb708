//! Replicas on one Valkey, and the journal of their handlers' effects.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;
use toolc_testkit::http::listen;
use toolc_testkit::servers::Valkey;
use toolc_testkit::stdio::Process;
use toolc_testkit::{about_task, eventually, required_path};

use crate::{command, send, today};

pub struct Fleet {
    pub store: Valkey,
    /// An address of its own on loopback, so that nothing else takes a port while its owner restarts.
    host: String,
    journal: tempfile::NamedTempFile,
}

impl Fleet {
    pub fn new() -> Self {
        Self::with_nodes(1)
    }

    pub fn with_nodes(nodes: usize) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let host = format!(
            "127.{}.{}.{}",
            std::process::id() % 250 + 1,
            number / 250 % 250,
            number % 250 + 1
        );
        Self {
            store: Valkey::start_with(
                &host,
                nodes,
                &["--appendonly", "yes", "--appendfsync", "no"],
            ),
            host,
            journal: tempfile::NamedTempFile::new().unwrap(),
        }
    }

    pub fn replica(&self) -> (Process, String) {
        self.replica_of(today(), &[])
    }

    /// With `FAKETIME`, its calendar is off by that much.
    pub fn replica_of(&self, program: &Path, variables: &[(&str, &str)]) -> (Process, String) {
        let mut command = command(
            program,
            &[&[("FAKETIME_DONT_FAKE_MONOTONIC", "1")], variables].concat(),
        );
        command
            .env("JOURNAL", self.journal.path())
            .env("TOOLC_STORE", &self.store.url)
            .env("TOOLC_STATE_KEY", "0123456789abcdef0123456789abcdef");
        if variables.iter().any(|(name, _)| *name == "FAKETIME") {
            command.env("LD_PRELOAD", required_path("TOOLC_FAKETIME"));
        }
        listen(command.args(["serve", "--http", &format!("{}:0", self.host)]))
    }

    /// The label of each job that took effect, as often as it did.
    pub fn effects(&self) -> Vec<String> {
        let journal = std::fs::read_to_string(self.journal.path()).unwrap();
        journal.lines().map(str::to_owned).collect()
    }
}

/// Polls the task that `begun` began until it has left `working`, and gives it.
pub fn settled(url: &str, begun: &Value) -> Value {
    let mut task = Value::Null;
    eventually("the task has left `working`", || {
        let mut reply = send(url, &about_task("get", begun));
        assert_ne!(reply["error"]["code"], -32602, "{reply}");
        task = reply["result"].take();
        task["status"]
            .as_str()
            .is_some_and(|status| status != "working")
    });
    task
}
