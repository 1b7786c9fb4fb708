//! The real servers that replicas need, on loopback.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::http::{free_address, get};
use crate::socket::address;
use crate::stdio::Process;
use crate::{eventually, required_path};

/// Starts nginx in front of two servers, and gives the URL of its `/mcp`.
pub fn nginx(folder: &Path, [first, second]: [&str; 2]) -> (Process, String) {
    let front = free_address();
    let config = include_str!("nginx.conf")
        .replace("FRONT", &front)
        .replace("FIRST", address(first))
        .replace("SECOND", address(second));
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let mut command = Command::new(required_path("TOOLC_NGINX"));
    let process = Process::spawn(
        command
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder),
    );
    eventually("nginx is up", || {
        get(&format!("http://{front}/health")).is_ok()
    });
    (process, format!("http://{front}/mcp"))
}

/// A Valkey that saves nothing.
pub struct Valkey {
    pub url: String,
    process: Option<Process>,
}

impl Valkey {
    pub fn start() -> Self {
        let mut valkey = Self {
            url: format!("redis://{}", free_address()),
            process: None,
        };
        valkey.restart();
        valkey
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn restart(&mut self) {
        let (host, port) = address(&self.url).split_once(':').unwrap();
        let mut command = Command::new(required_path("TOOLC_VALKEY"));
        command
            .args(["--bind", host, "--port", port, "--save", ""])
            .stdout(Stdio::null());
        self.process = Some(Process::spawn(&mut command));
        eventually("Valkey is up", || {
            std::net::TcpStream::connect(address(&self.url)).is_ok()
        });
    }
}
