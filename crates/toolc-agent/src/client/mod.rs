//! A conversation.

mod connect;
pub(crate) mod live;
pub(crate) mod query;
pub(crate) mod response;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::control::inbox::Scope;
use crate::control::link::Link;
use crate::control::wire::HostRequest;
use crate::process::Group;
use crate::sessions::mirror::{Mirror, Prompted};
use crate::{Error, Prompt, Response};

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
    driver: JoinHandle<()>,
    group: Group,
    /// Ends when this conversation's last `Context` is gone, and so its last handler.
    handlers: oneshot::Receiver<()>,
    pub(crate) mirror: Option<Mirror>,
    /// How long a prompt waits for another writer of its session.
    patience: Duration,
    interprets_prompts: bool,
    /// The keys of the in-process servers.
    in_process: Vec<String>,
    /// The answer to `initialize`.
    info: Value,
}

impl Client {
    /// Sends a prompt. [`Client::receive_response`] gives what comes of it.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended.
    pub fn query(&self, prompt: impl Into<String>) -> Result<(), Error> {
        self.send(prompt.into()).map(drop)
    }

    /// As [`Client::query`], for a prompt with images or documents. It gives the prompt's id.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended.
    pub fn send(&self, prompt: impl Into<Prompt>) -> Result<String, Error> {
        if self.link.has_ended() {
            return Err(self.link.crash());
        }
        let id = uuid::Uuid::new_v4().to_string();
        let message = json!({"role": "user", "content": prompt.into().into_content()});
        let mut line = json!({"type": "user", "uuid": id, "session_id": "", "parent_tool_use_id": null, "message": message});
        if !self.interprets_prompts {
            line["client_composed"] = true.into();
        }
        // Under one lock, so that prompts wait in the order in which they are sent.
        let _order = crate::lock(&self.link.prompt_order);
        self.link.inbox().sent(&id);
        match &self.mirror {
            None => self.link.send(line),
            Some(mirror) => mirror.begin_turn(Prompted {
                id: id.clone(),
                patience: self.patience,
                then: Box::new(self.link.hold_back(&id, line)),
            }),
        }
        Ok(id)
    }

    /// The messages of the turn that answers the oldest prompt whose result is unread, up to and
    /// including that result. With no such prompt, the next turn that background work begins.
    ///
    /// A new prompt discards the unread messages of a prompt that was interrupted, or whose response was dropped.
    pub fn receive_response(&self) -> Response<'_> {
        Response::new(self, Scope::Turn(None))
    }

    /// Every unread message, until all prompts are answered and no background work is left.
    pub fn receive_until_idle(&self) -> Response<'_> {
        Response::new(self, Scope::UntilIdle)
    }

    /// Every message, for as long as Claude Code runs.
    pub fn receive_messages(&self) -> Response<'_> {
        Response::new(self, Scope::Everything)
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.link.has_ended()
    }

    /// Stops the current turn, and cancels its calls. The turn still ends with a result.
    ///
    /// # Errors
    ///
    /// If Claude Code has ended, or does not answer.
    pub async fn interrupt(&self) -> Result<(), Error> {
        self.link.inbox().interrupted();
        self.link.withdraw_unsent().await;
        self.link.request(&HostRequest::Interrupt).await.map(drop)
    }

    /// Lets Claude Code save the session and exit, and waits for handlers that are still writing.
    ///
    /// Returns whether both ended by themselves: Claude Code within five seconds, and the handlers in ten more.
    pub async fn close(mut self) -> bool {
        self.link.withdraw_unsent().await;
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
}

impl Drop for Client {
    fn drop(&mut self) {
        // Stop the process now. The aborted driver cleans up the rest, but only once the runtime gets to it.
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
