//! How a conversation is set up.

mod launch;
pub(crate) mod mcp_server;
pub(crate) mod rule;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use toolc::Context;

use crate::callbacks::{Callbacks, callback};
use crate::{Decision, McpServer, Rule, ToolDone, ToolUse};

/// What Claude Code does with a call that no rule covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PermissionMode {
    /// Asks [`Options::can_use_tool`], and denies if there is none.
    Default,
    /// Denies.
    DontAsk,
    /// Allows edits of files, and asks about the rest.
    AcceptEdits,
    /// Lets the model plan, and change nothing.
    Plan,
    /// Lets a model judge each call.
    Auto,
    /// Allows everything.
    BypassPermissions,
}

/// A file of Claude Code's settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SettingSource {
    /// The user's own.
    User,
    /// The project's, with its `CLAUDE.md`.
    Project,
    /// The project's, for this checkout only.
    Local,
}

/// The options of a conversation. Clone them to give each customer a [`Context`] of their own.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    pub(crate) servers: Vec<(String, McpServer)>,
    pub(crate) allowed: Vec<Rule>,
    pub(crate) disallowed: Vec<Rule>,
    pub(crate) system_prompt: String,
    pub(crate) keeps_default_prompt: bool,
    pub(crate) flags: BTreeMap<&'static str, String>,
    pub(crate) extra_arguments: Vec<OsString>,
    pub(crate) cli_path: Option<PathBuf>,
    pub(crate) cwd: Option<PathBuf>,
    pub(crate) env: Vec<(OsString, OsString)>,
    pub(crate) context: Context,
    pub(crate) callbacks: Callbacks,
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

    /// Answers what in-process tools ask, such as their confirmations. Claude Code cannot, so
    /// without this a tool that asks does not run.
    #[must_use]
    pub fn on_question<F>(
        mut self,
        answer: impl Fn(toolc::Question) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = toolc::Result<toolc::Answer>> + Send + 'static,
    {
        self.callbacks.on_question = Some(callback(answer));
        self
    }

    /// Adds a server. Its tools are named `mcp__<key>__<tool>`.
    #[must_use]
    pub fn mcp_server(mut self, key: impl Into<String>, server: impl Into<McpServer>) -> Self {
        self.servers.push((key.into(), server.into()));
        self
    }

    /// The built-in tools that the model sees, such as `Read`. An empty list removes them all.
    #[must_use]
    pub fn tools(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.flag(
            "tools",
            names
                .into_iter()
                .map(Into::into)
                .collect::<Vec<String>>()
                .join(","),
        )
    }

    /// Removes every built-in tool.
    #[must_use]
    pub fn no_built_in_tools(self) -> Self {
        self.flag("tools", "")
    }

    /// Adds tools that may run without asking.
    #[must_use]
    pub fn allowed_tools(mut self, rules: impl IntoIterator<Item: Into<Rule>>) -> Self {
        self.allowed.extend(rules.into_iter().map(Into::into));
        self
    }

    /// Adds tools that the model is not offered, or uses of them that are always denied.
    #[must_use]
    pub fn disallowed_tools(mut self, rules: impl IntoIterator<Item: Into<Rule>>) -> Self {
        self.disallowed.extend(rules.into_iter().map(Into::into));
        self
    }

    /// What happens to a call that no rule covers.
    #[must_use]
    pub fn permission_mode(self, mode: PermissionMode) -> Self {
        let name = match mode {
            PermissionMode::Default => "default",
            PermissionMode::DontAsk => "dontAsk",
            PermissionMode::AcceptEdits => "acceptEdits",
            PermissionMode::Plan => "plan",
            PermissionMode::Auto => "auto",
            PermissionMode::BypassPermissions => "bypassPermissions",
        };
        self.flag("permission-mode", name)
    }

    /// The system prompt.
    #[must_use]
    pub fn system_prompt(self, prompt: impl Into<String>) -> Self {
        Self {
            system_prompt: prompt.into(),
            ..self
        }
    }

    /// Puts Claude Code's own system prompt before the text of [`Options::system_prompt`].
    #[must_use]
    pub fn keep_default_prompt(self) -> Self {
        Self {
            keeps_default_prompt: true,
            ..self
        }
    }

    /// The model, by name or alias.
    #[must_use]
    pub fn model(self, model: impl Into<String>) -> Self {
        self.flag("model", model.into())
    }

    /// Ends a turn after this many exchanges with the model.
    #[must_use]
    pub fn max_turns(self, turns: u32) -> Self {
        self.flag("max-turns", turns)
    }

    /// Stops once the estimated cost passes this many US dollars.
    #[must_use]
    pub fn max_budget_usd(self, dollars: f64) -> Self {
        self.flag("max-budget-usd", dollars)
    }

    /// Continues the conversation with this session id.
    #[must_use]
    pub fn resume(self, session_id: impl Into<String>) -> Self {
        self.flag("resume", session_id.into())
    }

    /// The settings files to load. By default none are, so no file on the machine can allow a tool.
    #[must_use]
    pub fn setting_sources(self, sources: impl IntoIterator<Item = SettingSource>) -> Self {
        let name = |source| match source {
            SettingSource::User => "user",
            SettingSource::Project => "project",
            SettingSource::Local => "local",
        };
        self.flag(
            "setting-sources",
            sources.into_iter().map(name).collect::<Vec<_>>().join(","),
        )
    }

    /// Claude Code's working directory.
    #[must_use]
    pub fn cwd(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            cwd: Some(folder.into()),
            ..self
        }
    }

    /// Sets a variable for Claude Code, which inherits the rest.
    #[must_use]
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Where Claude Code is. The default is `claude` on `PATH`.
    #[must_use]
    pub fn cli_path(self, path: impl Into<PathBuf>) -> Self {
        Self {
            cli_path: Some(path.into()),
            ..self
        }
    }

    /// More arguments for Claude Code, such as `--include-partial-messages`.
    #[must_use]
    pub fn extra_args(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.extra_arguments
            .extend(arguments.into_iter().map(Into::into));
        self
    }

    /// The values that in-process handlers, hooks and filters get, such as the signed-in customer.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Lets `@path` in a prompt read a file, and `/name` run a command. Only for prompts that you trust.
    #[must_use]
    pub fn interpret_prompts(self) -> Self {
        Self {
            interprets_prompts: true,
            ..self
        }
    }

    /// Decides on calls that no rule covers. An error or a panic denies the call.
    #[must_use]
    pub fn can_use_tool<F>(mut self, decide: impl Fn(ToolUse) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = toolc::Result<Decision>> + Send + 'static,
    {
        self.callbacks.can_use_tool = Some(callback(decide));
        self
    }

    /// Adds a hook before every call, allowed ones too. An error or a panic denies the call.
    ///
    /// [`Decision::Allow`] here only means "no objection": the permission rules still apply.
    #[must_use]
    pub fn before_tool<F>(mut self, hook: impl Fn(ToolUse) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = toolc::Result<Decision>> + Send + 'static,
    {
        self.callbacks.before.push(callback(hook));
        self
    }

    /// Adds a hook after every call that ran, failed ones too.
    #[must_use]
    pub fn after_tool<F>(mut self, hook: impl Fn(ToolDone) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = toolc::Result<()>> + Send + 'static,
    {
        self.callbacks.after.push(callback(hook));
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("servers", &self.servers)
            .field("flags", &self.flags)
            .finish_non_exhaustive()
    }
}
