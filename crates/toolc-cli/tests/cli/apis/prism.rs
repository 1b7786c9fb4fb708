//! Prism, a mock that validates requests against the description, judges what is sent.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use toolc_testkit::generate::Generator;
use toolc_testkit::http::free_address;
use toolc_testkit::stdio::{Client, Process};
use toolc_testkit::{eventually, required_path, text};

use super::{Api, listed};

/// toolc takes a `format` as an annotation, where Prism enforces it.
fn with_samples(schema: &mut Value) {
    let sample = match schema["format"].as_str() {
        Some("date") => json!("2024-02-29"),
        Some("date-time") => json!("2024-02-29T10:00:00Z"),
        Some("uuid") => json!("123e4567-e89b-12d3-a456-426614174000"),
        Some("email") => json!("ada@example.com"),
        Some("uri" | "url") => json!("https://example.com/a?b=c"),
        _ if schema["contentEncoding"] == "base64" => json!("aGk="),
        _ if schema["pattern"].is_string() && schema["examples"].is_array() => {
            schema["examples"][0].clone()
        }
        _ => Value::Null,
    };
    match schema {
        Value::Object(_) if !sample.is_null() => *schema = json!({"const": sample}),
        Value::Object(members) => members.values_mut().for_each(with_samples),
        Value::Array(items) => items.iter_mut().for_each(with_samples),
        _ => {}
    }
}

/// Calls every `step`th tool five times, and requires that Prism finds nothing wrong.
fn prism_accepts(name: &'static str, step: usize) {
    let api = Api::named(name);
    let address = free_address();
    let (host, port) = address.split_once(':').unwrap();
    let mut prism = Command::new(required_path("TOOLC_NPM").join("node_modules/.bin/prism"));
    prism
        .args(["mock", "--multiprocess=false", "-h", host, "-p", port])
        .arg(&api.description);
    let _prism = Process::spawn(prism.stdout(Stdio::null()));
    eventually("Prism listens", || {
        std::net::TcpStream::connect(&address).is_ok()
    });
    let mut command = api.command(&format!("http://{address}"));
    for variable in ["TOKEN", "API_KEY", "USER", "PASSWORD"] {
        command.env(format!("{}_{variable}", name.to_uppercase()), "k");
    }
    let mut server = Client::spawn(&mut command);
    let mut rng = fastrand::Rng::with_seed(14);
    let mut faults = Vec::new();
    for mut tool in listed(&mut server).into_iter().step_by(step) {
        let name = tool["name"].as_str().unwrap().to_owned();
        // Prism cannot make up a response of `type: file`.
        if name.starts_with("repo_get_raw_file") {
            continue;
        }
        with_samples(&mut tool["inputSchema"]);
        let mut accepted = 0;
        for _ in 0..2000 {
            let arguments = Generator {
                rng: &mut rng,
                root: &tool["inputSchema"],
            }
            .value();
            let reply = server.call(&name, arguments.clone());
            if reply["result"]["isError"] != true {
                accepted += 1;
            } else if !text(&reply).starts_with("Invalid arguments") {
                faults.push(format!("{name} {arguments}: {:.400}", text(&reply)));
                break;
            }
            if accepted == 5 {
                break;
            }
        }
        if accepted == 0 {
            faults.push(format!("{name} was never accepted"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs TOOLC_DATA and TOOLC_NPM"]
fn petstore() {
    prism_accepts("petstore", 1);
}

#[test]
#[ignore = "needs TOOLC_DATA and TOOLC_NPM"]
fn museum() {
    prism_accepts("museum", 1);
}

#[test]
#[ignore = "needs TOOLC_DATA and TOOLC_NPM"]
fn ipfs_pinning() {
    prism_accepts("ipfs", 1);
}

#[test]
#[ignore = "needs TOOLC_DATA and TOOLC_NPM"]
fn a_sample_of_the_larger_ones() {
    for (name, step) in [("gitea", 10), ("qdrant", 5), ("prefect", 10)] {
        prism_accepts(name, step);
    }
}
