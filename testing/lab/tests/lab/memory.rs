//! What a large message costs a stdio server.

use std::process::Command;

use serde_json::json;
use toolc_testkit::assert_has;
use toolc_testkit::stdio::Client;

use crate::lab;
use crate::stdio::{assert_alive, line};

fn capped_lab() -> Client {
    Client::spawn(Command::new("sh").args([
        "-c",
        "ulimit -v 1000000; exec \"$0\"",
        env!("CARGO_BIN_EXE_toolc-lab"),
    ]))
}

#[test]
fn a_message_past_a_limit_is_refused_by_its_id() {
    let mut client = capped_lab();
    let huge = format!("{{\"text\":\"{}\"}}", "x".repeat(200_000_000));
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (arguments, part) in [
        (huge, "limit of 16777216 bytes"),
        (deep, "limit of 128 levels"),
    ] {
        client.write(line("echo", &arguments).as_bytes());
        let reply = client.receive();
        assert_eq!(
            (&reply["id"], &reply["error"]["code"]),
            (&json!(7), &json!(-32600))
        );
        assert_has(reply["error"]["message"].as_str().unwrap(), part);
    }
    assert!(client.process.memory("VmHWM") < 64 << 20);
    assert_alive(&mut client);

    let mut small = lab(&[("LAB_SIZE", "200")]);
    assert_has(
        &small
            .call("echo", json!({"text": "x".repeat(200)}))
            .to_string(),
        "limit of 200 bytes",
    );
}

/// Arguments of about this many bytes that cost the most memory, and a part of the reply to each.
pub fn costly_arguments(size: usize) -> [(&'static str, String, &'static str); 6] {
    let list = |key: &str, item: &str| {
        format!(
            "{{\"{key}\":[{}{item}]}}",
            format!("{item},").repeat(size / (item.len() + 1))
        )
    };
    [
        (
            "echo",
            format!("{{\"text\":\"{}\"}}", "\\n".repeat(size / 2)),
            "\"isError\":false",
        ),
        ("absorb", list("numbers", "0"), " numbers"),
        ("absorb", list("anything", "0"), "memory limit"),
        ("absorb", list("anything", "{\"a\":0}"), "memory limit"),
        ("absorb", list("numbers", "\"1\""), "and more"),
        ("absorb", list("unknown", "[]"), "unknown key"),
    ]
}

#[test]
fn a_message_takes_at_most_twelve_times_the_size_limit() {
    // TOOLC_MESSAGE_SIZE gives the figures for the docs.
    let size = std::env::var("TOOLC_MESSAGE_SIZE").map_or(2_000_000, |size| size.parse().unwrap());
    for policies in ["no", "1"] {
        for (tool, arguments, part) in costly_arguments(size) {
            let limit = (size + 200).to_string();
            let mut client = lab(&[("LAB_POLICIES", policies), ("LAB_SIZE", &limit)]);
            client.call("absorb", json!({"numbers": ["x"]}));
            let before = client.process.memory("VmHWM");
            client.write(line(tool, &arguments).as_bytes());
            assert_has(&client.line().unwrap(), part);
            let factor = (client.process.memory("VmHWM") - before) as f64 / size as f64;
            println!(
                "stdio, hooks: {policies}, {}: {factor:.1}",
                &arguments[..20]
            );
            assert!(
                factor <= 12.0,
                "{factor} times the size for {}",
                &arguments[..20]
            );
        }
    }
}
