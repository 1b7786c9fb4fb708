//! The benchmark's client. It checks every reply, and prints its figures as JSON.
//!
//! `driver pipe|socket|http CALLS WINDOW PARAMS_FILE EXPECTED_FILE COMMAND...`
//!
//! Over HTTP, `DRIVER_RATE` fixes the calls a second, and `DRIVER_TOKEN` is sent as a bearer token.
//! `DRIVER_METHOD` replaces `tools/call`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
/// More than this could fill a pipe while the server waits to be read.
const SAFE_WRITE: usize = 60_000;

struct Load {
    calls: usize,
    window: usize,
    method: String,
    params: String,
    expected: String,
}

impl Load {
    fn request(&self, id: usize, out: &mut String) {
        out.extend([
            r#"{"jsonrpc":"2.0","id":"#,
            &id.to_string(),
            r#","method":""#,
            &self.method,
            r#"","params":"#,
            &self.params,
            "}\n",
        ]);
    }

    /// The id of a reply that holds the expected text.
    fn check(&self, reply: &str) -> usize {
        let text = reply.find(r#""text":""#).map(|at| &reply[at + 8..]);
        let rest = text.and_then(|text| text.strip_prefix(&self.expected)?.strip_prefix('"'));
        // After a `*` comes only a part, for servers that word a result differently.
        let has_part = |part| reply.contains(part) && !reply.contains(r#""isError":true"#);
        // `cat` expects nothing, since it only returns the request.
        assert!(
            self.expected.is_empty()
                || self.expected.strip_prefix('*').is_some_and(has_part)
                || rest.is_some_and(|rest| !rest.contains("true")),
            "a wrong reply: {reply:.300}"
        );
        let id = &reply[reply.find(r#""id":"#).unwrap() + 5..];
        id[..id.find(',').unwrap()].parse().unwrap()
    }
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let read = |path| std::fs::read_to_string(path).unwrap();
    let load = Load {
        calls: words[1].parse().unwrap(),
        window: words[2].parse().unwrap(),
        method: std::env::var("DRIVER_METHOD").unwrap_or("tools/call".to_owned()),
        params: read(&words[3]),
        expected: read(&words[4]),
    };
    let mut command = Command::new(&words[5]);
    command.args(&words[6..]);
    if words[0] == "http" {
        http(&load, command)
    } else {
        stdio(&load, command, words[0] == "socket")
    }
}

fn cpu_nanoseconds(pid: u32) -> f64 {
    let tasks = std::fs::read_dir(format!("/proc/{pid}/task"))
        .unwrap()
        .flatten();
    tasks
        .filter_map(|task| {
            std::fs::read_to_string(task.path().join("schedstat"))
                .ok()?
                .split(' ')
                .next()?
                .parse::<f64>()
                .ok()
        })
        .sum()
}

fn stdio(load: &Load, mut command: Command, is_socket: bool) {
    let (mut input, output): (Box<dyn Write + Send>, Box<dyn Read>) = if is_socket {
        let (near, far) = UnixStream::pair().unwrap();
        command
            .stdin(OwnedFd::from(far.try_clone().unwrap()))
            .stdout(OwnedFd::from(far));
        (Box::new(near.try_clone().unwrap()), Box::new(near))
    } else {
        let requests = std::io::pipe().unwrap();
        let replies = std::io::pipe().unwrap();
        command.stdin(requests.0).stdout(replies.1);
        (Box::new(requests.1), Box::new(replies.0))
    };
    let mut output = BufReader::with_capacity(1 << 16, output);
    let mut line = String::new();
    let spawned = Instant::now();
    let mut child = command.spawn().unwrap();
    drop(command);
    input
        .write_all(format!("{INITIALIZE}\n").as_bytes())
        .unwrap();
    output.read_line(&mut line).unwrap();
    let start_ms = spawned.elapsed().as_secs_f64() * 1e3;
    input
        .write_all(format!("{INITIALIZED}\n").as_bytes())
        .unwrap();
    if load.expected.is_empty() {
        output.read_line(&mut line).unwrap();
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let idle_kb: f64 = status
        .split("VmRSS:")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap();

    let cpu_before = cpu_nanoseconds(child.id());
    let began = Instant::now();
    let mut answered = vec![false; load.calls];
    let mut sent = 0;
    let mut received = 0;
    let mut batch = String::new();
    while received < load.calls {
        batch.clear();
        while sent < load.calls.min(received + load.window) {
            load.request(sent, &mut batch);
            sent += 1;
        }
        // It takes the replies that have arrived, and then tops the window up with one write.
        let mut receive = || loop {
            line.clear();
            output.read_line(&mut line).unwrap();
            assert!(
                !std::mem::replace(&mut answered[load.check(&line)], true),
                "two replies to one call"
            );
            received += 1;
            if output.buffer().is_empty() {
                return;
            }
        };
        if batch.len() < SAFE_WRITE {
            input.write_all(batch.as_bytes()).unwrap();
            receive();
        } else {
            std::thread::scope(|scope| {
                scope.spawn(|| input.write_all(batch.as_bytes()).unwrap());
                receive();
            });
        }
    }
    let per_call = |nanoseconds: f64| nanoseconds / 1e3 / load.calls as f64;
    let wall_us = per_call(began.elapsed().as_nanos() as f64);
    let cpu_us = per_call(cpu_nanoseconds(child.id()) - cpu_before);
    drop((input, output));
    child.wait().unwrap();
    println!(
        r#"{{"wall_us":{wall_us},"cpu_us":{cpu_us},"start_ms":{start_ms},"idle_mb":{}}}"#,
        idle_kb * 1.024e-3
    );
}

fn http(load: &Load, mut command: Command) {
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    let mut log = BufReader::new(child.stderr.take().unwrap());
    log.read_line(&mut line).unwrap();
    // A server drops the lines that no one reads, which would flatter it.
    std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
    let address = line.split('/').nth(2).unwrap();
    let cpu_before = cpu_nanoseconds(child.id());
    let began = Instant::now();
    let mut times: Vec<f64> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..load.window)
            .map(|number| scope.spawn(move || connection(load, address, number, began)))
            .collect();
        clients
            .into_iter()
            .flat_map(|client| client.join().unwrap())
            .collect()
    });
    let rate = times.len() as f64 / began.elapsed().as_secs_f64();
    let cpu_us = (cpu_nanoseconds(child.id()) - cpu_before) / 1e3 / times.len() as f64;
    // callgrind writes its counts at SIGTERM, and not at SIGKILL.
    Command::new("kill")
        .arg(child.id().to_string())
        .status()
        .unwrap();
    child.wait().unwrap();
    times.sort_by(f64::total_cmp);
    println!(
        r#"{{"rate":{rate},"cpu_us":{cpu_us},"p99_ms":{}}}"#,
        times[times.len() * 99 / 100] * 1e3
    );
}

/// The seconds that each call took, on one kept-alive connection.
///
/// At a fixed rate, a call that has to wait for the one before counts from when it was due.
fn connection(load: &Load, address: &str, number: usize, start: Instant) -> Vec<f64> {
    let rate = std::env::var("DRIVER_RATE")
        .ok()
        .map(|rate| rate.parse::<f64>().unwrap());
    let token = std::env::var("DRIVER_TOKEN")
        .map(|token| format!("\r\nAuthorization: Bearer {token}"))
        .unwrap_or_default();
    const HEAD: &str = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\nMcp-Protocol-Version: 2025-11-25";
    let mut stream = BufReader::new(TcpStream::connect(address).unwrap());
    let call = |id: usize| {
        let mut began = Instant::now();
        if let Some(rate) = rate {
            let due = start + Duration::from_secs_f64((id * load.window + number) as f64 / rate);
            std::thread::sleep(due.saturating_duration_since(began));
            began = if due < began { due } else { Instant::now() };
        }
        let mut body = String::new();
        load.request(id, &mut body);
        stream
            .get_mut()
            .write_all(
                format!(
                    "{HEAD}{token}\r\nContent-Length: {}\r\n\r\n{body}",
                    body.len()
                )
                .as_bytes(),
            )
            .unwrap();
        let headers = stream
            .by_ref()
            .lines()
            .map(Result::unwrap)
            .take_while(|header| !header.is_empty());
        let length = headers
            .filter_map(|header| header.strip_prefix("content-length: ")?.parse().ok())
            .last()
            .unwrap();
        let answered = load.check(&std::io::read_to_string(stream.by_ref().take(length)).unwrap());
        // The floor's reply is fixed.
        assert!(answered == id || load.expected.is_empty());
        began.elapsed().as_secs_f64()
    };
    (0..load.calls / load.window).map(call).collect()
}
