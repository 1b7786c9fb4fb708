//! Servers made from public descriptions, with no Rust written. None calls a host that they name.

mod frameworks;
mod gitea;
mod placed;
mod prism;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde_json::{Value, json};
use toolc_testkit::project::scratch;
use toolc_testkit::stdio::Client;
use toolc_testkit::{request, required_path, text};

use crate::project::{cargo, start};
use crate::toolc;

/// Each one's name, file and count of operations.
const APIS: [(&str, &str, usize); 11] = [
    ("alertmanager", "alertmanager.yaml", 9),
    ("beacon", "beacon/beacon-node-oapi.yaml", 89),
    ("discord", "discord.json.gz", 242),
    ("gitea", "gitea.json.gz", 467),
    ("github", "github.json.gz", 1234),
    ("ipfs", "ipfs-pinning.yaml", 5),
    ("museum", "museum.yaml", 8),
    ("petstore", "petstore.yaml", 19),
    ("prefect", "prefect.json.gz", 188),
    ("qdrant", "qdrant.json.gz", 69),
    ("stripe", "stripe.yaml.gz", 468),
];

struct Api {
    description: PathBuf,
    binary: PathBuf,
}

fn build(name: &str, description: &Path) -> PathBuf {
    let project = start(name, &toolc, &["--from", description.to_str().unwrap()]);
    toolc(&project.0, &["check", "--deny-warnings"]).exits(0);
    cargo(&project, &["build"]);
    scratch().join("target/debug").join(name)
}

/// The path of a description, which the first test that asks unpacks.
fn unpacked(name: &str) -> PathBuf {
    static UNPACKED: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let file = APIS.iter().find(|api| api.0 == name).unwrap().1;
    let original = required_path("TOOLC_DATA").join("openapi").join(file);
    let Some(file) = file.strip_suffix(".gz") else {
        return original;
    };
    let mut done = UNPACKED.lock().unwrap();
    if !done.contains(&file) {
        let text = Command::new("gzip")
            .arg("-dc")
            .arg(original)
            .output()
            .unwrap();
        std::fs::create_dir_all(scratch()).unwrap();
        std::fs::write(scratch().join(file), text.stdout).unwrap();
        done.push(file);
    }
    scratch().join(file)
}

impl Api {
    /// It is built by the first test that asks.
    fn named(name: &'static str) -> Self {
        static BUILT: Mutex<Vec<&str>> = Mutex::new(Vec::new());
        let api = Self {
            description: unpacked(name),
            binary: scratch().join("target/debug").join(name),
        };
        let mut built = BUILT
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        if !built.contains(&name) {
            build(name, &api.description);
            built.push(name);
        }
        api
    }

    fn command(&self, upstream: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.env_clear().args(["--upstream", upstream]);
        command
    }
}

const NOWHERE: &str = "http://127.0.0.1:1";

fn listed(server: &mut Client) -> Vec<Value> {
    let mut tools = Vec::new();
    let mut params = json!({});
    loop {
        let page = server.ask(&request(1, "tools/list", params))["result"].take();
        tools.extend_from_slice(page["tools"].as_array().unwrap());
        let Some(cursor) = page.get("nextCursor") else {
            return tools;
        };
        params = json!({"cursor": cursor});
    }
}

#[test]
#[ignore = "needs TOOLC_DATA"]
fn every_operation_becomes_a_tool_that_compiles_and_lists() {
    for (name, _, count) in APIS {
        let api = Api::named(name);
        assert_eq!(
            listed(&mut Client::spawn(&mut api.command(NOWHERE))).len(),
            count,
            "{name}"
        );
        let searched = listed(&mut Client::spawn(api.command(NOWHERE).arg("--search")));
        assert!(json!(searched).to_string().len() < 6000);
    }
}

/// The queries are model-labelled. The manual gives the figure.
#[test]
#[ignore = "needs TOOLC_DATA"]
fn search_puts_the_right_gitea_tool_in_the_top_five() {
    let mut server = Client::spawn(Api::named("gitea").command(NOWHERE).arg("--search"));
    let cases: Vec<_> = include_str!("queries.txt")
        .lines()
        .filter_map(|line| line.split_once(" => "))
        .collect();
    let mut misses = Vec::new();
    for (query, wanted) in &cases {
        let reply = server.call("search_tools", json!({"query": query, "limit": 5}));
        let found: Value = serde_json::from_str(text(&reply)).unwrap();
        let mut names = found["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap());
        if !names.any(|name| wanted.split(' ').any(|wanted| wanted == name)) {
            misses.push(query);
        }
    }
    let figure = format!("{} of {} ", cases.len() - misses.len(), cases.len());
    let manual =
        std::fs::read_to_string(toolc_testkit::workspace().join("docs/testing.md")).unwrap();
    assert!(
        misses.len() * 8 < cases.len() && manual.contains(&figure),
        "{figure}{misses:#?}"
    );
}
