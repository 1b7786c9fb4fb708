//! `toolc dev`: serves a project on stdio, and swaps in each new build without the client reconnecting.

mod build;
mod relay;
mod server;
mod session;
mod watch;

use std::io::BufRead;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use anyhow::Context;

use crate::Verdict;
use crate::cargo::Metadata;
use crate::output::note;
use build::Build;
use relay::Relay;
use server::Launcher;
use watch::Watch;

/// An editor saves in several steps, so a build waits until the files have been still for this long.
const SETTLE: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder.
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// The binary to run [default: the one that `cargo run` would].
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Features for cargo.
    #[arg(long, value_name = "A,B")]
    features: Option<String>,
    /// Flags for the server.
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

enum Event {
    /// A line from the client, or the end of its input.
    Client(Option<String>),
    /// A line from the server with this number, or the end of its output.
    Server(usize, Option<String>),
    Changed(PathBuf),
    /// Cargo's output has ended, and named this binary.
    Built(Option<PathBuf>),
}

/// Sends each line of `input` as an event, and then its end.
fn forward_lines(
    input: impl std::io::Read + Send + 'static,
    events: Sender<Event>,
    event: impl Fn(Option<String>) -> Event + Send + 'static,
) {
    std::thread::spawn(move || {
        let lines = std::io::BufReader::new(input)
            .split(b'\n')
            .map_while(Result::ok);
        let texts = lines.map(|line| Some(String::from_utf8_lossy(&line).into_owned()));
        texts
            .chain([None])
            .try_for_each(|text| events.send(event(text)))
            .ok()
    });
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let folder = std::path::absolute(&arguments.folder)?;
    let metadata = Metadata::of(&folder)?;
    let binary = arguments
        .bin
        .as_deref()
        .or(metadata.binary())
        .context("cannot tell which binary to run; pass --bin")?;
    let is_stopping = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    for signal in [
        signal_hook::consts::SIGINT,
        signal_hook::consts::SIGTERM,
        signal_hook::consts::SIGHUP,
    ] {
        signal_hook::flag::register(signal, Arc::clone(&is_stopping))?;
    }
    let (sender, events) = channel();
    let mut watch = Watch::new(&folder, metadata.target_folder(), sender.clone())?;
    let mut relay = Relay::new(Launcher::new(&folder, &arguments.flags, sender.clone())?);
    forward_lines(std::io::stdin(), sender.clone(), Event::Client);
    let (mut build, mut due, mut last_built) = (None::<Build>, Some(Instant::now()), None);
    while !is_stopping.load(Ordering::Relaxed) {
        if build.is_none() && due.take_if(|due| *due <= Instant::now()).is_some() {
            build = Some(Build::start(
                &folder,
                binary,
                arguments.features.as_deref(),
                sender.clone(),
            )?);
        }
        match events.recv_timeout(SETTLE / 3) {
            Ok(Event::Client(None)) => break,
            Ok(Event::Client(Some(line))) => relay.on_client_line(line),
            Ok(Event::Server(number, Some(line))) => relay.on_server_line(number, line),
            Ok(Event::Server(number, None)) => relay.on_server_end(number),
            Ok(Event::Changed(path)) if watch.is_source(&path) => {
                due = Some(Instant::now() + SETTLE)
            }
            Ok(Event::Built(binary)) => match build
                .take()
                .and_then(|build| binary.filter(|_| build.succeeded()))
            {
                Some(binary) => {
                    watch.add_sources_of(&binary);
                    let built = binary.metadata().and_then(|file| file.modified()).ok();
                    if std::mem::replace(&mut last_built, built) != built || !relay.has_server() {
                        relay.try_binary(&binary);
                    }
                }
                None => {
                    note("toolc dev: the build failed, so nothing has changed for the client");
                    relay.refuse_held(
                        "the project does not build; see this command's standard error",
                    );
                }
            },
            Ok(Event::Changed(_)) | Err(_) => {}
        }
        relay.end_unneeded_servers();
    }
    Ok(Verdict::Fine)
}
