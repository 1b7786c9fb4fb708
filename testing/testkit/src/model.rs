//! SmolLM2's smallest size under llama.cpp, on loopback.

use std::process::Command;

use crate::http::{free_address, get};
use crate::stdio::Process;
use crate::{required_path, workspace};

pub struct Model {
    pub url: String,
    _server: Process,
}

impl Model {
    pub fn start() -> Self {
        let address = free_address();
        let mut command = Command::new(required_path("TOOLC_PYTHON"));
        command
            .arg(workspace().join("testing/rig/start-model.py"))
            .arg("135M")
            .arg(workspace().join("target/ci/models"));
        let mut server = Process::spawn(
            command
                .arg(address.split_once(':').unwrap().1)
                .env("TOOLC_LLAMA", required_path("TOOLC_LLAMA")),
        );
        let url = format!("http://{address}");
        // The first start downloads it, which may take minutes.
        while !get(&format!("{url}/health")).is_ok_and(|response| response.status == 200) {
            assert!(!server.has_exited(), "{}", server.logged(""));
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        Self {
            url,
            _server: server,
        }
    }
}
