//! A server that is started as a child process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use serde_json::Value;
use toolc_build::__private::Node;

use super::{MOST_BYTES, TIMEOUT, Transport, answer_to, is_reply_to, is_request, list};

pub fn from_command(words: &[String]) -> anyhow::Result<Node> {
    let (program, arguments) = words.split_first().context("no command was given")?;
    let start = |program: &str| {
        Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
    };
    let started = start(program).or_else(|error| match error.kind() {
        // On Windows, `npx` and its like are `.cmd` scripts.
        std::io::ErrorKind::NotFound if cfg!(windows) => start(&format!("{program}.cmd")),
        _ => Err(error),
    });
    let mut child = started.with_context(|| format!("cannot start {program}"))?;
    let (sender, lines) = sync_channel(16);
    let output = child.stdout.take().context("it has no output")?;
    std::thread::spawn(move || {
        BufReader::new(output.take(MOST_BYTES))
            .split(b'\n')
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    });
    list(&mut Process {
        input: child.stdin.take(),
        child,
        lines,
    })
}

struct Process {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Transport for Process {
    fn exchange(&mut self, message: &Value, _: Option<&str>) -> anyhow::Result<String> {
        let input = self.input.as_mut().context("it has no input")?;
        input
            .write_all(format!("{message}\n").as_bytes())
            .context("the server has exited")?;
        let deadline = Instant::now() + TIMEOUT;
        while is_request(message) {
            let line = self
                .lines
                .recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let line = line.map_err(|_| {
                anyhow!(
                    "the server exited, or did not answer {} in {TIMEOUT:?}",
                    message["method"]
                )
            })?;
            if is_reply_to(&line, message) {
                return Ok(line);
            } else if let Some(answer) = answer_to(&line) {
                self.exchange(&answer, None)?;
            }
        }
        Ok(String::new())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The end of its input also reaches a server behind a launcher such as npx, which a kill would not.
        self.input = None;
        crate::child::end(&mut self.child, Duration::from_secs(2));
    }
}
