//! A conversation's private folder, and what cleans up if the host dies.
//!
//! A host that is killed runs no destructor, and its signals are not ours to catch. So a shell in
//! a process group of its own reads a pipe that only the host holds. When that closes, it removes
//! the folder and ends Claude Code's group.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Child;

use tempfile::TempDir;

pub(crate) struct Workspace {
    folder: TempDir,
    watchdog: Option<Child>,
}

impl Workspace {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("toolc-agent").tempdir()?;
        Ok(Self {
            watchdog: watchdog(folder.path()),
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let path = self.path().join(name);
        std::fs::write(&path, text).map(|()| path)
    }

    /// Gives the folder and all in it to the user that Claude Code will run as.
    #[cfg(unix)]
    pub fn hand_over(&self, user: u32, group: u32) -> io::Result<()> {
        let mut paths = vec![self.path().to_owned()];
        while let Some(path) = paths.pop() {
            paths.extend(
                path.read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path()),
            );
            std::os::unix::fs::lchown(path, Some(user), Some(group))?;
        }
        Ok(())
    }

    pub(super) fn watch(&mut self, group: Option<u32>) {
        let pipe = self
            .watchdog
            .as_mut()
            .and_then(|watchdog| watchdog.stdin.as_mut());
        if let Some((pipe, group)) = pipe.zip(group) {
            let _ = pipe.write_all(format!("{group}\n").as_bytes());
        }
    }
}

#[cfg(unix)]
fn watchdog(folder: &Path) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    const SCRIPT: &str = r#"trap '' HUP INT TERM
read -r group && read -r _
rm -rf -- "$1"
kill -s TERM -- "-${group:?}" && sleep 2 && kill -s KILL -- "-$group"
rm -rf -- "$1""#;
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", SCRIPT, "toolc-agent-watchdog"])
        .arg(folder);
    shell
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    shell
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    shell.process_group(0).spawn().ok()
}

#[cfg(not(unix))]
fn watchdog(_folder: &Path) -> Option<Child> {
    None
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // The folder goes before its watchdog, so that a crash in between cannot leave it behind.
        let _ = std::fs::remove_dir_all(self.path());
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill();
            let _ = watchdog.wait();
        }
    }
}
