//! A real Gitea on loopback, with the administrator `tester`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::clients::succeed;
use crate::http::{free_address, get, send_json};
use crate::{required_path, workspace};

pub struct Gitea {
    folder: tempfile::TempDir,
    pub url: String,
}

impl Gitea {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o755)).unwrap();
        let address = free_address();
        let mut start = Command::new(workspace().join("testing/rig/start-gitea"));
        start
            .env("TOOLC_GITEA", required_path("TOOLC_GITEA"))
            .arg(folder.path());
        succeed(start.arg(address.split_once(':').unwrap().1));
        Self {
            folder,
            url: format!("http://{address}"),
        }
    }

    fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name))
            .unwrap()
            .trim()
            .to_owned()
    }

    /// The administrator's.
    pub fn token(&self) -> String {
        self.file("token")
    }

    /// Asks Gitea itself about something public.
    pub fn shows(&self, path: &str) -> Value {
        serde_json::from_str(&get(&format!("{}/api/v1{path}", self.url)).unwrap().body).unwrap()
    }

    /// Makes a change as the administrator.
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Value {
        let token = format!("token {}", self.token());
        let response = send_json(
            method,
            &format!("{}/api/v1{path}", self.url),
            &[("authorization", &token)],
            body,
        );
        assert!(response.status < 300, "{path}: {}", response.body);
        serde_json::from_str(&response.body).unwrap_or_default()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = Command::new("kill")
            .args(["-9", &self.file("pid")])
            .status();
    }
}
