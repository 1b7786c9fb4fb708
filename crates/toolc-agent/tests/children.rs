//! Dropping a client ends what Claude Code started, on any system.
//!
//! This binary plays all three parts. The last one listens on a port for as long as it lives.

use std::io::stdin;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;
use toolc_agent::{Client, Options};
use toolc_testkit::eventually;
use toolc_testkit::http::free_address;

fn main() {
    let own = std::env::current_exe().unwrap();
    let Ok(address) = std::env::var("CHILDREN_ADDRESS") else {
        return host(&own);
    };
    if std::env::args().len() == 1 {
        let _listener = TcpListener::bind(address).unwrap();
        return std::thread::sleep(Duration::from_secs(120));
    }
    stdin().read_line(&mut String::new()).unwrap();
    let mut server = Command::new(own).stdin(Stdio::null()).spawn().unwrap();
    let about = json!({"claude_code_version": "2.1.358"});
    let response = json!({"subtype": "success", "request_id": "r1", "response": about});
    println!(
        "{}",
        json!({"type": "control_response", "response": response})
    );
    server.wait().unwrap();
}

#[tokio::main]
async fn host(own: &std::path::Path) {
    let address = free_address();
    let options = Options::new()
        .cli_path(own)
        .env("CHILDREN_ADDRESS", &address);
    let client = Client::connect(options).await.unwrap();
    eventually("the child listens", || TcpStream::connect(&address).is_ok());
    drop(client);
    eventually("the child ends", || TcpStream::connect(&address).is_err());
    println!("test dropping_a_client_ends_its_children ... ok");
}
