//! A server as a process: its command line, its streams and its log.

use serde_json::json;
use toolc_testkit::project::printed;
use toolc_testkit::{assert_has, call, text};

use crate::{lab, lab_command};

#[test]
fn a_masked_error_is_logged_under_its_id() {
    let mut client = lab(&[]);
    let reply = client.call("fail", json!({"how": "anyhow"}));
    let id = text(&reply)
        .split("(id ")
        .nth(1)
        .unwrap()
        .trim_end_matches([')', '.']);
    client.process.logged(&format!(
        "[{id}] fail failed: while loading: no route to db.internal"
    ));
}

#[test]
fn the_command_line_lists_and_calls() {
    let run = |words: &[&str]| {
        let output = lab_command(&[]).args(words).output().unwrap();
        (output.status.code().unwrap(), printed(&output).1)
    };
    assert_eq!(
        run(&["call", "add", r#"{"a":1,"b":2}"#]),
        (
            0,
            "{\"content\":[{\"type\":\"text\",\"text\":\"3\"}],\"isError\":false}\n".to_owned()
        )
    );
    for (words, code, part) in [
        (&["call", "add"][..], 1, "a: is required"),
        (&["call", "add", "{a:1}"], 1, "not valid JSON at byte 1"),
        (&["call", "nothing"], 2, "Unknown tool: nothing"),
        (
            &["list"],
            0,
            r#""properties":{"b":{"type":"integer","minimum":0},"a":"#,
        ),
        (&["--help"], 0, "call TOOL [JSON]"),
        (&["lust"], 2, "cannot understand `lust`"),
    ] {
        let (status, output) = run(words);
        assert_eq!(status, code, "{output}");
        assert_has(&output, part);
    }
}

#[test]
fn files_serve_as_standard_streams() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in");
    let output = folder.path().join("out");
    let calls: Vec<_> = (0..2000)
        .map(|id| call(id, "write", json!({"ms": 0})).to_string())
        .collect();
    std::fs::write(&input, calls.join("\r\n")).unwrap();
    let status = lab_command(&[])
        .stdin(std::fs::File::open(input).unwrap())
        .stdout(std::fs::File::create(&output).unwrap())
        .status()
        .unwrap();
    assert!(status.success());
    assert_eq!(
        std::fs::read_to_string(output)
            .unwrap()
            .matches("\"isError\":false")
            .count(),
        2000
    );
}

#[cfg(unix)]
#[test]
fn a_socket_pair_serves_as_standard_streams() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::fd::OwnedFd;

    let (mut near, far) = std::os::unix::net::UnixStream::pair().unwrap();
    let far = OwnedFd::from(far);
    let _server = toolc_testkit::stdio::Process::spawn(
        lab_command(&[]).stdin(far.try_clone().unwrap()).stdout(far),
    );
    writeln!(
        near,
        "{}",
        call(1, "echo", json!({"text": "ab", "repeat": 1_000_000}))
    )
    .unwrap();
    let line = BufReader::new(near).lines().next().unwrap().unwrap();
    assert_eq!(text(&serde_json::from_str(&line).unwrap()).len(), 2_000_000);
}

#[test]
fn an_unknown_key_and_a_huge_result_are_each_logged_once() {
    let mut client = lab(&[]);
    for _ in 0..2 {
        client.call("locate", json!({"stray": 1}));
        client.call("bulk", json!({"bytes": 11_000_000}));
    }
    client.call("fail", json!({"how": "io"}));
    let log = client.process.logged("fail failed");
    assert_eq!(log.matches("\"stray\"").count(), 1, "{log}");
    assert_eq!(log.matches("over 10 MiB").count(), 1, "{log}");
}

#[test]
fn a_log_that_no_one_reads_is_dropped_and_counted() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    const CALLS: usize = 10_000;
    let mut command = lab_command(&[("RUST_BACKTRACE", "0")]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    for id in 0..CALLS {
        input
            .write_all(format!("{}\n", call(id, "fail", json!({"how": "io"}))).as_bytes())
            .unwrap();
        assert_has(&replies.next().unwrap().unwrap(), "internal error");
    }
    let log = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let (kept, count) = log
        .enumerate()
        .find(|(_, line)| line.contains("dropped"))
        .unwrap();
    assert_has(&count, &format!("dropped {} log lines", CALLS - kept));
    drop(input);
    assert!(child.wait().unwrap().success());
}
