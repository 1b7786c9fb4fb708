//! A scripted model, for tests that run the real Claude Code with no network and no key.
//!
//! ```no_run
//! use toolc_agent::testing::{ScriptedModel, Turn};
//!
//! # async fn example(options: toolc_agent::Options) -> Result<(), Box<dyn std::error::Error>> {
//! let model = ScriptedModel::new([
//!     Turn::new().tool("shop", "get_order", toolc::json!({"order_id": "A1002"})),
//!     Turn::new().text("It has shipped."),
//! ])?;
//! let client = toolc_agent::Client::connect(model.serve(options)).await?;
//! client.query("Where is A1002?")?;
//! client.receive_response().result().await?;
//! assert!(model.requests()[1].tool_results()[0].text().contains("shipped"));
//! # Ok(())
//! # }
//! ```
//!
//! It shows what a model is sent and what the tools do, and nothing of how a real model behaves.
//! It does not check requests, so the real API may refuse one that it takes.

mod api;
mod request;
mod store;
mod turn;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{fmt, io};

use tempfile::TempDir;

use crate::{Options, lock};
use api::Api;
pub use request::Request;
pub use store::check_store;
pub use turn::Turn;

/// A stand-in for the Messages API, on loopback. It stops when it is dropped.
#[non_exhaustive]
pub struct ScriptedModel {
    api: Api,
    requests: Arc<Mutex<Vec<Request>>>,
    home: TempDir,
}

impl ScriptedModel {
    /// A model that gives these replies in order, and then fails with HTTP 400.
    ///
    /// # Errors
    ///
    /// If it cannot listen, or make a temporary folder.
    pub fn new(turns: impl IntoIterator<Item = Turn>) -> io::Result<Self> {
        let turns = Mutex::new(VecDeque::from_iter(turns));
        Self::answering(move |_| {
            lock(&turns)
                .pop_front()
                .unwrap_or_else(|| Turn::failure(400, "the script has ended"))
        })
    }

    /// A model that chooses each reply by its request, as subagents need. `reply` may block.
    ///
    /// # Errors
    ///
    /// If it cannot listen, or make a temporary folder.
    pub fn answering(reply: impl Fn(&Request) -> Turn + Send + Sync + 'static) -> io::Result<Self> {
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let seen = Arc::clone(&requests);
        let api = Api::start(Arc::new(move |request| {
            lock(&seen).push(request.clone());
            reply(request)
        }))?;
        Ok(Self {
            api,
            requests,
            home: tempfile::tempdir()?,
        })
    }

    /// Points a conversation at this model. Claude Code gets a dummy key, an empty home, and of
    /// the environment only `PATH` and what [`Options::env`] sets.
    pub fn serve(&self, options: Options) -> Options {
        let kept = ["PATH", "SystemRoot"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        let options = kept.fold(options.env_clear(), |options, (name, value)| {
            options.env(name, value)
        });
        let folders = ["HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "TMPDIR"].into_iter();
        folders
            .fold(options, |options, name| {
                options.env(name, self.config_dir())
            })
            .env("ANTHROPIC_BASE_URL", self.url())
            .env("ANTHROPIC_API_KEY", "dummy-key")
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .env("CLAUDE_CODE_MAX_RETRIES", "0")
    }

    /// Its address, for `ANTHROPIC_BASE_URL`.
    pub fn url(&self) -> String {
        format!("http://{}", self.api.address)
    }

    /// Claude Code's folder of configuration, for [`Sessions::local_in`](crate::Sessions::local_in).
    pub fn config_dir(&self) -> &Path {
        self.home.path()
    }

    /// What it has been sent so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.requests).clone()
    }
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptedModel")
            .field("url", &self.url())
            .finish_non_exhaustive()
    }
}
