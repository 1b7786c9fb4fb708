//! The real servers that replicas need, on loopback.

use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::clients::succeed;
use crate::http::{free_address, free_port, get};
use crate::project::printed;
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

/// One Valkey, or a cluster of three. It saves nothing, unless it is given `--appendonly yes`.
pub struct Valkey {
    /// That of its first node.
    pub url: String,
    nodes: Vec<Node>,
    settings: Vec<String>,
}

struct Node {
    address: SocketAddr,
    bus_port: u16,
    folder: tempfile::TempDir,
    process: Option<Process>,
}

impl Node {
    fn cli(&self) -> Command {
        let mut command = Command::new(required_path("TOOLC_VALKEY").with_file_name("valkey-cli"));
        command.args([
            "-h",
            &self.address.ip().to_string(),
            "-p",
            &self.address.port().to_string(),
        ]);
        command
    }

    fn ask(&self, words: &[&str]) -> String {
        printed(&self.cli().args(words).output().unwrap()).1
    }
}

impl Valkey {
    pub fn start() -> Self {
        Self::start_with("127.0.0.1", 1, &[])
    }

    pub fn cluster() -> Self {
        Self::start_with("127.0.0.1", 3, &[])
    }

    /// `host` is on loopback. More than one node make a cluster.
    pub fn start_with(host: &str, nodes: usize, settings: &[&str]) -> Self {
        let node = |_| Node {
            address: free_port(host),
            bus_port: free_port(host).port(),
            folder: tempfile::tempdir().unwrap(),
            process: None,
        };
        let nodes: Vec<_> = (0..nodes).map(node).collect();
        let mut valkey = Self {
            url: format!("redis://{}", nodes[0].address),
            nodes,
            settings: settings.iter().map(|word| word.to_string()).collect(),
        };
        valkey.spawn();
        if valkey.nodes.len() > 1 {
            let addresses = valkey.nodes.iter().map(|node| node.address.to_string());
            succeed(
                valkey.nodes[0]
                    .cli()
                    .args(["--cluster", "create"])
                    .args(addresses)
                    .arg("--cluster-yes"),
            );
        }
        valkey.await_cluster();
        valkey
    }

    fn spawn(&mut self) {
        let is_cluster = self.nodes.len() > 1;
        for node in self.nodes.iter_mut().filter(|node| node.process.is_none()) {
            let (host, port) = (
                node.address.ip().to_string(),
                node.address.port().to_string(),
            );
            let mut command = Command::new(required_path("TOOLC_VALKEY"));
            command
                .args(["--bind", &host, "--port", &port, "--save", ""])
                .args(&self.settings);
            if is_cluster {
                command.args(["--cluster-enabled", "yes", "--cluster-announce-ip", &host]);
                command.args(["--cluster-port", &node.bus_port.to_string()]);
            }
            node.process = Some(Process::spawn(
                command.current_dir(&node.folder).stdout(Stdio::null()),
            ));
            eventually("Valkey is up", || {
                TcpStream::connect(node.address).is_ok() && !node.ask(&["PING"]).contains("LOADING")
            });
        }
    }

    fn await_cluster(&self) {
        for node in self.nodes.iter().filter(|_| self.nodes.len() > 1) {
            eventually("the cluster is whole", || {
                node.ask(&["CLUSTER", "INFO"]).contains("cluster_state:ok")
            });
        }
    }

    pub fn kill(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.process = None);
    }

    /// Kills only the node that the URL names.
    pub fn kill_first(&mut self) {
        self.nodes[0].process = None;
    }

    /// Removes what a killed one has saved.
    pub fn wipe(&self) {
        for node in &self.nodes {
            let _ = std::fs::remove_dir_all(node.folder.path().join("appendonlydir"));
        }
    }

    pub fn restart(&mut self) {
        self.spawn();
        self.await_cluster();
    }

    /// `STOP` pauses it, and `CONT` lets it go on.
    pub fn signal(&self, name: &str) {
        self.nodes
            .iter()
            .flat_map(|node| &node.process)
            .for_each(|process| process.signal(name));
    }

    /// Sends a command to each node, and gives all of their replies.
    pub fn ask(&self, words: &[&str]) -> String {
        self.nodes.iter().map(|node| node.ask(words)).collect()
    }

    /// A full one refuses whatever would take more memory.
    pub fn set_full(&self, is_full: bool) {
        crate::assert_has(
            &self.ask(&[
                "CONFIG",
                "SET",
                "maxmemory",
                if is_full { "1" } else { "0" },
            ]),
            "OK",
        );
    }
}
