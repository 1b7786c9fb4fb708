//! One build of the project, running.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use anyhow::Context;
use tempfile::TempDir;

use super::{Event, forward_lines};

const STATE_KEY: &str = "TOOLC_STATE_KEY";
/// How long a server may take to end by itself. Clients kill this command a few seconds after they leave.
const GRACE: Duration = Duration::from_millis(1500);

/// A copy of a build, which the next build cannot overwrite.
pub struct Binary {
    path: PathBuf,
    _folder: TempDir,
}

impl Binary {
    pub fn copy(built: &Path) -> anyhow::Result<Rc<Self>> {
        let folder = tempfile::Builder::new()
            .prefix(".toolc-dev")
            .tempdir_in(built.with_file_name(""))?;
        let path = folder.path().join(built.file_name().unwrap_or_default());
        std::fs::copy(built, &path)?;
        Ok(Rc::new(Self {
            path,
            _folder: folder,
        }))
    }
}

pub struct Launcher {
    folder: PathBuf,
    flags: Vec<String>,
    /// The state key, which all builds share so that a cursor outlasts a rebuild.
    state_key: std::ffi::OsString,
    events: Sender<Event>,
}

impl Launcher {
    pub fn new(folder: &Path, flags: &[String], events: Sender<Event>) -> anyhow::Result<Self> {
        let random = [
            getrandom::u64()?,
            getrandom::u64()?,
            getrandom::u64()?,
            getrandom::u64()?,
        ];
        let fresh = || String::from_iter(random.map(|word| format!("{word:016x}"))).into();
        Ok(Self {
            folder: folder.to_owned(),
            flags: flags.to_owned(),
            state_key: std::env::var_os(STATE_KEY).unwrap_or_else(fresh),
            events,
        })
    }

    pub fn start(&self, binary: Rc<Binary>, number: usize) -> anyhow::Result<Server> {
        let mut child = Command::new(&binary.path)
            .args(&self.flags)
            .current_dir(&self.folder)
            .env(STATE_KEY, &self.state_key)
            .env("TOOLC_DEV", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start the server")?;
        let (mut input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .context("the server has no pipes")?;
        forward_lines(output, self.events.clone(), move |line| {
            Event::Server(number, line)
        });
        // A server that is not reading must not hold up the others.
        let (lines, to_write) = channel::<String>();
        std::thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|line| input.write_all((line + "\n").as_bytes()))
        });
        Ok(Server {
            child,
            lines: Some(lines),
            began: Instant::now(),
            binary,
        })
    }
}

pub struct Server {
    child: Child,
    lines: Option<Sender<String>>,
    pub binary: Rc<Binary>,
    pub began: Instant,
}

impl Server {
    pub fn send(&self, line: String) {
        let _ = self.lines.as_ref().map(|lines| lines.send(line));
    }

    /// Closes the server's input, which tells it to stop.
    pub fn close(&mut self) {
        self.lines = None;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.close();
        crate::child::end(&mut self.child, GRACE);
    }
}
