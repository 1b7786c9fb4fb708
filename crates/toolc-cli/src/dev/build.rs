//! One run of `cargo build`. Its messages go to standard error.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Sender;

use anyhow::Context;
use serde_json::Value;

use super::Event;

pub struct Build(Child);

impl Build {
    pub fn start(
        folder: &Path,
        binary: &str,
        features: Option<&str>,
        events: Sender<Event>,
    ) -> anyhow::Result<Self> {
        let mut command = Command::new("cargo");
        command
            .args([
                "build",
                "--message-format=json-render-diagnostics",
                "--bin",
                binary,
            ])
            .args(features.map(|features| format!("--features={features}")))
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut cargo = command.spawn().context("cannot run cargo")?;
        let output = cargo.stdout.take().context("cargo has no output")?;
        std::thread::spawn(move || {
            let executable = |line: String| {
                Some(
                    serde_json::from_str::<Value>(&line).ok()?["executable"]
                        .as_str()?
                        .into(),
                )
            };
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            events
                .send(Event::Built(lines.filter_map(executable).last()))
                .ok()
        });
        Ok(Self(cargo))
    }

    pub fn succeeded(mut self) -> bool {
        self.0.wait().is_ok_and(|status| status.success())
    }
}

/// Cargo's compilers would outlive it, so its whole group is ended.
impl Drop for Build {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.0),
                rustix::process::Signal::KILL,
            );
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}
