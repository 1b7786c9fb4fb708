//! A server process, and a client that can send it anything.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;

/// A child process whose standard error is collected. It is killed when dropped.
pub struct Process {
    pub child: Child,
    log: Arc<Mutex<String>>,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command
            .env("RUST_BACKTRACE", "0")
            .stderr(Stdio::piped())
            .spawn()
            .expect("the process starts");
        let log = Arc::<Mutex<String>>::default();
        let stderr = child.stderr.take().unwrap();
        let shared = Arc::clone(&log);
        std::thread::spawn(move || {
            for line in BufReader::new(stderr).lines().map_while(Result::ok) {
                let mut log = shared.lock().unwrap();
                if log.len() < 1 << 20 {
                    log.extend([&line, "\n"]);
                }
            }
        });
        Self { child, log }
    }

    /// The log, once it holds `part`.
    pub fn logged(&self, part: &str) -> String {
        crate::eventually(&format!("the log has {part:?}"), || {
            self.log.lock().unwrap().contains(part)
        });
        self.log.lock().unwrap().clone()
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args(["-s", name, &self.child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn wait(&mut self) -> ExitStatus {
        crate::eventually("the process exits", || self.has_exited());
        self.child.wait().unwrap()
    }

    /// A line of `/proc/PID/status` in bytes: `VmHWM` for the peak, `VmRSS` for now.
    pub fn memory(&self, field: &str) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<usize>()
            .unwrap()
            * 1024
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Client {
    pub process: Process,
    pub input: Option<ChildStdin>,
    pub output: Option<BufReader<ChildStdout>>,
}

impl Client {
    pub fn spawn(command: &mut Command) -> Self {
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        Self {
            input: process.child.stdin.take(),
            output: process.child.stdout.take().map(BufReader::new),
            process,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, message: &Value) {
        self.write(format!("{message}\n").as_bytes());
    }

    /// The next line, or `None` at the end of the output.
    pub fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        (self.output.as_mut().unwrap().read_line(&mut line).unwrap() > 0).then_some(line)
    }

    pub fn receive(&mut self) -> Value {
        let line = self.line().expect("a reply");
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line}"))
    }

    pub fn ask(&mut self, message: &Value) -> Value {
        self.send(message);
        self.receive()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask(&crate::call("call", tool, arguments))
    }

    /// Closes the input, and gives the remaining messages of a server that then exits cleanly.
    pub fn finish(&mut self) -> Vec<Value> {
        self.input = None;
        let rest = std::iter::from_fn(|| self.line())
            .map(|line| serde_json::from_str(&line).unwrap())
            .collect();
        assert!(self.process.wait().success());
        rest
    }
}
