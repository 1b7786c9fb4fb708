//! How a conversation is set up. Each file here adds the methods for one subject.

mod callbacks;
mod environment;
pub(crate) mod launch;
pub(crate) mod mcp_server;
mod model;
mod rules;
pub(crate) mod sandbox;
mod session;
pub(crate) mod subagent;
mod tools;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};
use toolc::Context;

use crate::control::bridge::OnProgress;
use crate::hooks::chain::Callbacks;
use crate::process::OnLine;
use crate::{McpServer, Rule, Sessions, Subagent};

/// The options of a conversation. Clone them to give each customer a [`Context`] of their own.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    pub(crate) servers: Vec<(String, McpServer)>,
    allowed: Vec<Rule>,
    disallowed: Vec<Rule>,
    subagents: BTreeMap<String, Subagent>,
    /// Built-in tools that an option needs, even if `tools` leaves them out.
    needed_tools: BTreeSet<&'static str>,
    system_prompt: Option<String>,
    keeps_default_prompt: bool,
    flags: BTreeMap<&'static str, String>,
    switches: BTreeSet<&'static str>,
    /// Flags that may be repeated.
    folders: Vec<(&'static str, PathBuf)>,
    /// Members of the `initialize` request.
    requested: Map<String, Value>,
    settings: Map<String, Value>,
    settings_file: Option<PathBuf>,
    extra_arguments: Vec<OsString>,
    cli_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    env: Vec<(OsString, OsString)>,
    clears_env: bool,
    hides_host: bool,
    #[cfg(unix)]
    user: Option<(u32, u32)>,
    pub(crate) sessions: Option<Sessions>,
    pub(crate) start_timeout: Option<Duration>,
    pub(crate) context: Context,
    pub(crate) callbacks: Callbacks,
    pub(crate) on_stderr: Option<OnLine>,
    pub(crate) on_progress: Option<OnProgress>,
    pub(crate) interprets_prompts: bool,
}

impl Options {
    /// Claude Code's built-in tools, an empty system prompt, no settings files, and verbatim prompts.
    pub fn new() -> Self {
        Self::default()
    }

    fn flag(mut self, name: &'static str, value: impl ToString) -> Self {
        self.flags.insert(name, value.to_string());
        self
    }

    fn switch(mut self, name: &'static str) -> Self {
        self.switches.insert(name);
        self
    }

    fn request(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.requested.insert(key.to_owned(), value.into());
        self
    }
}

fn strings(items: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("servers", &self.servers)
            .field("flags", &self.flags)
            .finish_non_exhaustive()
    }
}
