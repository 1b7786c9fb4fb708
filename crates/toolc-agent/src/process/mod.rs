//! The Claude Code process, and everything that it starts.

#[cfg_attr(unix, path = "group_unix.rs")]
#[cfg_attr(windows, path = "group_windows.rs")]
mod group;
pub(crate) mod npm;
pub(crate) mod workspace;

use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

pub(crate) use group::Group;
use workspace::Workspace;

pub(crate) type OnLine = Arc<dyn Fn(&str) + Send + Sync>;

/// A longer line is passed on in pieces.
const LONGEST_LINE: u64 = 1 << 20;
const KEPT_STDERR: usize = 4096;
/// How long the processes get between SIGTERM and SIGKILL.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(crate) struct Exit {
    pub status: Option<ExitStatus>,
    pub stderr: String,
}

pub(crate) struct Process {
    pub group: Group,
    child: Option<Child>,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinHandle<()>,
    workspace: Option<Workspace>,
}

impl Process {
    pub fn spawn(
        mut command: Command,
        mut workspace: Workspace,
        on_stderr: Option<OnLine>,
    ) -> std::io::Result<(Self, ChildStdin, ChildStdout)> {
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let group = Group::led_by(&child)?;
        workspace.watch(child.id());
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(std::io::Error::other("its standard streams are not pipes"));
        };
        let stderr = Arc::default();
        let stderr_reader = tokio::spawn(keep_tail(errors, Arc::clone(&stderr), on_stderr));
        Ok((
            Self {
                group,
                child: Some(child),
                stderr,
                stderr_reader,
                workspace: Some(workspace),
            },
            input,
            output,
        ))
    }

    pub async fn wait(&mut self) -> Option<ExitStatus> {
        self.child.as_mut()?.wait().await.ok()
    }

    /// How the process ended. If it has closed its output and lives on, it is waited for only briefly.
    pub async fn exit(&mut self) -> Exit {
        let status = tokio::time::timeout(LAST_WORDS, self.wait())
            .await
            .ok()
            .flatten();
        // A child of the process may hold the pipe open.
        let _ = tokio::time::timeout(Duration::from_millis(200), &mut self.stderr_reader).await;
        Exit {
            status,
            stderr: String::from_utf8_lossy(&crate::lock(&self.stderr))
                .trim()
                .to_owned(),
        }
    }
}

async fn keep_tail(source: ChildStderr, tail: Arc<Mutex<Vec<u8>>>, on_line: Option<OnLine>) {
    let mut source = BufReader::new(source);
    let mut line = Vec::new();
    while let Ok(1..) = (&mut source)
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut line)
        .await
    {
        if let Some(on_line) = &on_line {
            // The pipe must still be read if the host's function panics.
            let pass_on = || on_line(String::from_utf8_lossy(&line).trim_end());
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(pass_on));
        }
        let mut tail = crate::lock(&tail);
        tail.append(&mut line);
        let excess = tail.len().saturating_sub(KEPT_STDERR);
        tail.drain(..excess);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Standard error is still read while the processes clean up, since a write to a closed pipe would kill them.
        let stderr_reader = self.stderr_reader.abort_handle();
        let group = self.group.clone();
        let Some(mut child) = self.child.take().filter(|_| group.stop(false)) else {
            return stderr_reader.abort();
        };
        let workspace = self.workspace.take();
        // A thread, because the runtime may be ending too. If no thread can start, dropping the child kills it.
        let _ = std::thread::Builder::new().spawn(move || {
            let deadline = Instant::now() + LAST_WORDS;
            let mut wait_until = |deadline| {
                while (matches!(child.try_wait(), Ok(None)) || group.has_members())
                    && Instant::now() < deadline
                {
                    std::thread::sleep(Duration::from_millis(10));
                }
            };
            wait_until(deadline);
            group.stop(true);
            wait_until(deadline + LAST_WORDS);
            stderr_reader.abort();
            drop(workspace);
        });
    }
}
