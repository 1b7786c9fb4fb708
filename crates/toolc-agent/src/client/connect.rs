//! From options to a client that is ready for its first prompt.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::control::bridge::Bridge;
use crate::control::driver::{Driver, write_lines};
use crate::control::link::{ANSWER_TIMEOUT, Link};
use crate::control::wire::HostRequest;
use crate::options::launch::Launch;
use crate::process::Process;
use crate::sessions::mirror::Mirror;
use crate::{Client, Error, Options};

/// The first Claude Code that can take a prompt verbatim.
const OLDEST_VERBATIM: [u64; 3] = [2, 1, 248];

impl Client {
    /// Starts Claude Code, and waits until every server has connected.
    ///
    /// # Errors
    ///
    /// If the options are invalid, Claude Code is missing, too old or fails, the session to resume
    /// does not exist, or a server does not connect.
    pub async fn connect(options: Options) -> Result<Self, Error> {
        let patience = options.start_timeout.unwrap_or(ANSWER_TIMEOUT);
        let initialize = json!(HostRequest::Initialize(options.initialization()?));
        let launch = options.launch().await?;
        let read_once = launch.read_once.clone();
        let mut client = Self::start(&options, launch)?;
        client.info = client.link.request_within(initialize, patience).await?;
        for path in read_once {
            let _ = std::fs::remove_file(path);
        }
        client.check_abilities(&options)?;
        client.await_servers(&options, patience).await?;
        Ok(client)
    }

    fn check_abilities(&self, options: &Options) -> Result<(), Error> {
        let version = self.info["claude_code_version"].as_str();
        let numbers = version
            .unwrap_or_default()
            .split(['.', '-'])
            .map_while(|number| number.parse::<u64>().ok());
        if !options.interprets_prompts && numbers.lt(OLDEST_VERBATIM) {
            return Err(Error::CliTooOld(version.map(str::to_owned)));
        }
        if options.callbacks.has_guards()
            && (self.info["hook_on_failure_supported"] != true
                || self.info["hooks_applied"] == false)
        {
            return Err(Error::Protocol(
                "it would let a tool run when a hook fails; upgrade it".to_owned(),
            ));
        }
        Ok(())
    }

    fn start(options: &Options, launch: Launch) -> Result<Self, Error> {
        let callbacks = options.resolved_callbacks()?;
        let (process, input, output) =
            Process::spawn(launch.command, launch.workspace, options.on_stderr.clone()).map_err(
                |error| match error.kind() {
                    ErrorKind::NotFound => Error::CliNotFound(options.cli()),
                    _ => Error::Start(error),
                },
            )?;
        let (outgoing, lines) = mpsc::unbounded_channel();
        let link = Arc::new(Link::new(outgoing));
        let mut tasks = JoinSet::new();
        let group = process.group.clone();
        tasks.spawn(write_lines(lines, input));
        struct InUse(#[expect(dead_code, reason = "only its drop counts")] oneshot::Sender<()>);
        let (in_use, handlers) = oneshot::channel();
        let mut cx = options.context.clone().with(InUse(in_use));
        let restored = launch.restored.as_ref();
        let mirror = options.sessions.clone().map(|sessions| {
            let records = restored.map_or(&[][..], |restored| &restored.records);
            Mirror::start(sessions, records, options.own_session(restored), &mut tasks)
        });
        if let Some(answer) = options.callbacks.on_question.clone() {
            let mirror = mirror.clone();
            cx = cx.on_question(move |question| {
                let (answer, mirror) = (answer(question), mirror.clone());
                async move {
                    let answer = answer.await?;
                    // While the person was answering, the session may have passed to another writer.
                    if let Some(mirror) = mirror {
                        mirror.vouch_for(None).await?;
                    }
                    Ok(answer)
                }
            });
        }
        let bridges = options.servers.iter().filter_map(|(key, server)| {
            let bridge = Bridge::new(
                key,
                server.in_process.as_ref()?,
                &cx,
                &link,
                options.on_progress.clone(),
            );
            Some((key.clone(), Arc::new(bridge)))
        });
        let driver = Driver {
            link: Arc::clone(&link),
            bridges: bridges.collect(),
            callbacks: Arc::new(callbacks),
            context: options.context.clone(),
            mirror: mirror.clone(),
            tasks,
            deciding: HashMap::new(),
        };
        Ok(Self {
            link,
            in_process: driver.bridges.keys().cloned().collect(),
            driver: tokio::spawn(driver.run(process, output)),
            group,
            handlers,
            mirror,
            patience: options.start_timeout.unwrap_or(ANSWER_TIMEOUT),
            interprets_prompts: options.interprets_prompts,
            info: json!(null),
        })
    }

    /// Waits until every required server has connected, so that no paid request goes out with some tools missing.
    async fn await_servers(&self, options: &Options, patience: Duration) -> Result<(), Error> {
        let began = Instant::now();
        let needed = options
            .servers
            .iter()
            .filter(|(_, server)| !server.is_optional);
        let mut waiting: Vec<_> = needed.map(|(key, _)| key).collect();
        while !waiting.is_empty() {
            let states = self.server_status().await?;
            let state = |key: &str| states.iter().find(|state| state.key == key);
            waiting.retain(|key| state(key).is_none_or(|state| state.status != "connected"));
            for &key in &waiting {
                let status = state(key).map_or("pending", |state| &state.status);
                if status != "pending" || began.elapsed() > patience {
                    let error = state(key).and_then(|state| state.error.as_deref());
                    let reason = format!("{status} {}", error.unwrap_or_default())
                        .trim_end()
                        .to_owned();
                    return Err(Error::ServerFailed {
                        key: key.clone(),
                        reason,
                    });
                }
                sleep(Duration::from_millis(20)).await;
            }
        }
        Ok(())
    }
}
