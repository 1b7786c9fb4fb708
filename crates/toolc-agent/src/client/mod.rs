//! A conversation.

pub(crate) mod query;
pub(crate) mod response;

use std::collections::HashMap;
use std::fmt;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout};

use crate::control::bridge::Bridge;
use crate::control::driver::{Delivery, Driver, write_lines};
use crate::control::link::Link;
use crate::message::{list, text};
use crate::process::{Group, Process};
use crate::{Error, Options, Response};

/// The first Claude Code that can take a prompt verbatim.
const OLDEST_VERBATIM: [u64; 3] = [2, 1, 248];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);
const HANDLERS_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

/// A conversation with Claude, in one Claude Code process. Dropping it ends that process.
///
/// ```no_run
/// # async fn example(options: toolc_agent::Options) -> Result<(), toolc_agent::Error> {
/// let client = toolc_agent::Client::connect(options).await?;
/// for prompt in ["Where is A1002?", "And A1003?"] {
///     client.query(prompt)?;
///     let mut response = client.receive_response();
///     while let Some(message) = response.next().await {
///         println!("{:?}", message?);
///     }
/// }
/// client.close().await;
/// # Ok(())
/// # }
/// ```
#[non_exhaustive]
pub struct Client {
    link: Arc<Link>,
    deliveries: Mutex<mpsc::UnboundedReceiver<Delivery>>,
    driver: JoinHandle<()>,
    group: Group,
    /// Ends when this conversation's last `Context` is gone, and so its last handler.
    handlers: oneshot::Receiver<()>,
    interprets_prompts: bool,
}

impl Client {
    /// Starts Claude Code, and waits until every server has connected.
    ///
    /// # Errors
    ///
    /// If the options are invalid, Claude Code is missing, too old or fails, or a server does not connect.
    pub async fn connect(options: Options) -> Result<Self, Error> {
        let client = Self::start(&options)?;
        let abilities = client
            .link
            .request(json!({"subtype": "initialize", "hooks": options.callbacks.registration()}))
            .await?;
        let version = abilities["claude_code_version"].as_str();
        let numbers = version
            .unwrap_or_default()
            .split(['.', '-'])
            .map_while(|number| number.parse::<u64>().ok());
        if !options.interprets_prompts && numbers.lt(OLDEST_VERBATIM) {
            return Err(Error::CliTooOld(version.map(str::to_owned)));
        }
        if !options.callbacks.before.is_empty()
            && (abilities["hook_on_failure_supported"] != true
                || abilities["hooks_applied"] == false)
        {
            return Err(Error::Protocol(
                "it would let a tool run when a hook fails; upgrade it".to_owned(),
            ));
        }
        client.await_servers(&options).await?;
        Ok(client)
    }

    fn start(options: &Options) -> Result<Self, Error> {
        let (command, files) = options.command()?;
        let (process, input, output) =
            Process::spawn(command, files).map_err(|error| match error.kind() {
                ErrorKind::NotFound => Error::CliNotFound(options.cli()),
                _ => Error::Start(error),
            })?;
        let (outgoing, lines) = mpsc::unbounded_channel();
        let (deliver, deliveries) = mpsc::unbounded_channel();
        let link = Arc::new(Link::new(outgoing));
        let mut tasks = JoinSet::new();
        let group = process.group;
        tasks.spawn(write_lines(lines, input));
        let servers = || {
            options
                .servers
                .iter()
                .filter_map(|(key, server)| Some((key.clone(), server.in_process.clone()?)))
        };
        struct InUse(#[expect(dead_code, reason = "only its drop counts")] oneshot::Sender<()>);
        let (in_use, handlers) = oneshot::channel();
        let mut cx = options.context.clone().with(InUse(in_use));
        if let Some(answer) = options.callbacks.on_question.clone() {
            cx = cx.on_question(move |question| answer(question));
        }
        let driver = Driver {
            link: Arc::clone(&link),
            bridges: servers()
                .map(|(key, server)| (key, Bridge::new(&server, &cx, &link)))
                .collect(),
            callbacks: Arc::new(options.callbacks.clone()),
            deliveries: deliver,
            tasks,
            deciding: HashMap::new(),
        };
        Ok(Self {
            link,
            deliveries: Mutex::new(deliveries),
            driver: tokio::spawn(driver.run(process, output)),
            group,
            handlers,
            interprets_prompts: options.interprets_prompts,
        })
    }

    /// Otherwise the model would be asked, and paid for, with some of its tools missing.
    async fn await_servers(&self, options: &Options) -> Result<(), Error> {
        let deadline = Instant::now() + CONNECT_TIMEOUT;
        let mut waiting: Vec<_> = options.servers.iter().map(|(key, _)| key).collect();
        while !waiting.is_empty() {
            let report = self.link.request(json!({"subtype": "mcp_status"})).await?;
            let states = list(&report["mcpServers"], Value::clone);
            let state = |key: &str| {
                states
                    .iter()
                    .find(|state| state["name"] == key)
                    .unwrap_or(&Value::Null)
            };
            waiting.retain(|key| state(key)["status"] != "connected");
            for &key in &waiting {
                let status = state(key)["status"].as_str().unwrap_or("pending");
                if status != "pending" || Instant::now() > deadline {
                    return Err(Error::ServerFailed {
                        key: key.clone(),
                        reason: format!("{status} {}", text(&state(key)["error"]))
                            .trim_end()
                            .to_owned(),
                    });
                }
                sleep(Duration::from_millis(20)).await;
            }
        }
        Ok(())
    }

    /// Sends a prompt. [`Client::receive_response`] gives what comes of it.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended.
    pub fn query(&self, prompt: impl Into<String>) -> Result<(), Error> {
        if self.link.has_ended() {
            return Err(self.link.crash());
        }
        let mut line = json!({"type": "user", "session_id": "", "parent_tool_use_id": null, "message": {"role": "user", "content": prompt.into()}});
        if !self.interprets_prompts {
            line["client_composed"] = true.into();
        }
        self.link.send(line);
        Ok(())
    }

    /// The messages up to and including the end of the current turn.
    pub fn receive_response(&self) -> Response<'_> {
        Response {
            client: self,
            is_over: false,
        }
    }

    /// Stops the current turn, and cancels its calls. The turn still ends with a result.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, or does not answer.
    pub async fn interrupt(&self) -> Result<(), Error> {
        self.link
            .request(json!({"subtype": "interrupt"}))
            .await
            .map(drop)
    }

    /// Lets Claude Code save the session and exit, and waits for handlers that are still writing.
    ///
    /// Returns whether both ended by themselves: Claude Code within five seconds, and the handlers in ten more.
    pub async fn close(mut self) -> bool {
        self.link.hang_up();
        let has_exited = timeout(CLOSE_TIMEOUT, &mut self.driver).await.is_ok();
        if !has_exited {
            self.group.stop(false);
            if timeout(CLOSE_TIMEOUT, &mut self.driver).await.is_err() {
                self.group.stop(true);
            }
        }
        self.driver.abort();
        timeout(HANDLERS_TIMEOUT, &mut self.handlers).await.is_ok() && has_exited
    }

    pub(crate) fn poll_delivery(&self, cx: &mut Context<'_>) -> Poll<Delivery> {
        let delivery = ready!(
            self.deliveries
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .poll_recv(cx)
        );
        Poll::Ready(delivery.unwrap_or_else(|| (Err(self.link.crash()), true)))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The aborted task does the rest, but only once the runtime gets to it.
        if !self.link.has_ended() {
            self.group.stop(false);
        }
        self.driver.abort();
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("has_ended", &self.link.has_ended())
            .finish_non_exhaustive()
    }
}
