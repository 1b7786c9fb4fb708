//! How a stdio server stops.

use std::process::Command;

use serde_json::json;
use toolc_testkit::stdio::{Client, Process};
use toolc_testkit::{assert_has, call, text};

use crate::stdio::{assert_alive, piped};
use crate::{await_event, lab, lab_command};

/// `nohup` and a shell's background jobs pass ignored signals on, and the server rightly leaves SIGHUP so.
fn with_default_signals() -> Command {
    let mut command = Command::new("env");
    command.args([
        "--default-signal=HUP,INT,TERM",
        env!("CARGO_BIN_EXE_toolc-lab"),
    ]);
    command
}

#[test]
fn stopping_finishes_the_writes_in_flight() {
    for stop in ["end of input", "closed output", "INT", "TERM", "HUP"] {
        let mut client = Client::spawn(&mut with_default_signals());
        client.send(&call(1, "block", json!({"label": "the write", "ms": 700})));
        await_event(&mut client, "the write: started");
        match stop {
            "end of input" => client.input = None,
            "closed output" => {
                client.output = None;
                client.send(&call(2, "echo", json!({})));
            }
            signal => client.process.signal(signal),
        }
        if client.output.is_some() {
            assert_eq!(text(&client.receive()), "the write");
        }
        assert!(client.process.wait().success(), "{stop}");
        client.process.logged("the write finished");
    }
}

#[test]
fn a_program_that_stops_its_server_keeps_its_context() {
    let mut client = lab(&[("LAB_UNTIL_MS", "10")]);
    assert!(client.process.wait().success());
    client.process.logged("Ok(()), then Ok(Ok)");
}

#[test]
fn a_signal_during_the_call_command_lets_the_write_finish() {
    let mut process = Process::spawn(lab_command(&[]).args(["call", "write", r#"{"label": "w"}"#]));
    process.logged("w started");
    process.signal("INT");
    assert_eq!(process.wait().code(), Some(1));
    assert_has(&process.logged("outcome is unknown"), "w finished");
}

#[test]
fn replies_that_were_never_read_are_a_failure() {
    let big = json!({"text": "x", "repeat": 500_000});
    let mut stalled = piped(&[("LAB_STALL_MS", "50")], 10, "echo", &big);
    assert_eq!(stalled.process.wait().code(), Some(1));
    stalled.process.logged("stall_timeout");

    let mut stopped = piped(&[("LAB_GRACE_MS", "20")], 1, "echo", &big);
    stopped.send(&call("w", "write", json!({"label": "w", "ms": 0})));
    stopped.process.logged("w finished");
    stopped.process.signal("TERM");
    assert_eq!(stopped.process.wait().code(), Some(1));
}

#[test]
fn a_second_interrupt_does_not_wait() {
    let mut client = lab(&[("LAB_GRACE_MS", "3600000"), ("LAB_CALLS", "1")]);
    client.write(
        format!(
            "{}\n{}\n",
            call(1, "block", json!({"label": "b"})),
            call(2, "echo", json!({}))
        )
        .as_bytes(),
    );
    client.process.logged("b started");
    client.process.signal("INT");
    assert_has(&client.line().unwrap(), "The server is stopping");
    client.process.signal("INT");
    assert_eq!(client.process.wait().code(), Some(1));
}

#[test]
fn a_hangup_is_still_ignored_under_nohup() {
    let mut client = Client::spawn(Command::new("nohup").arg(env!("CARGO_BIN_EXE_toolc-lab")));
    assert_alive(&mut client);
    client.process.signal("HUP");
    assert_eq!(
        text(&client.call("write", json!({"label": "w", "ms": 100}))),
        "w"
    );
    assert_alive(&mut client);
}
