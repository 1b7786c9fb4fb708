//! Options to a command line, and to the first request.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use tokio::process::Command;

use crate::control::link::ANSWER_TIMEOUT;
use crate::names::is_name_character;
use crate::process::npm;
use crate::process::workspace::Workspace;
use crate::sessions::Restored;
use crate::{Error, Options};

pub(crate) struct Launch {
    pub command: Command,
    pub workspace: Workspace,
    /// The files that Claude Code no longer needs once it has answered.
    pub read_once: Vec<PathBuf>,
    pub restored: Option<Restored>,
}

/// Joined by `=`, a value that starts with `-` cannot become a flag.
fn argument(name: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([format!("--{name}=").as_ref(), value.as_ref()])
}

impl Options {
    /// Whether Claude Code is told to use no servers but those on its command line.
    pub(super) fn is_strict(&self) -> bool {
        self.switches.contains("strict-mcp-config")
            || self
                .flags
                .get("setting-sources")
                .is_none_or(String::is_empty)
    }

    pub(crate) fn cli(&self) -> PathBuf {
        let path = self.cli_path.as_deref().unwrap_or(Path::new("claude"));
        // A relative path must not depend on `cwd`. A bare name is for `PATH`.
        std::path::absolute(path)
            .ok()
            .filter(|_| path.components().count() > 1)
            .unwrap_or_else(|| path.to_owned())
    }

    pub(crate) fn initialization(&self) -> Result<Map<String, Value>, Error> {
        let mut request = self.requested.clone();
        request.insert("hooks".to_owned(), self.callbacks.registration());
        if !self.subagents.is_empty() {
            let agents = self
                .subagents
                .iter()
                .map(|(name, agent)| Ok((name.clone(), agent.definition(self)?)));
            request.insert(
                "agents".to_owned(),
                agents.collect::<Result<Map<_, _>, Error>>()?.into(),
            );
        }
        if self.resumes() && (self.system_prompt.is_some() || self.keeps_default_prompt) {
            request.insert("systemPromptSnapshot".to_owned(), false.into());
        }
        Ok(request)
    }

    /// The prompt, the servers and the settings go in files: arguments are limited in size, and
    /// every user can read them.
    pub(crate) async fn launch(&self) -> Result<Launch, Error> {
        self.check_combination()?;
        let servers = self.mcp_config()?;
        let workspace = Workspace::new().map_err(Error::Start)?;
        let mut options = self.with_implied_flags()?;
        let restored = options.restore_session(workspace.path()).await?;
        if self.hides_host {
            let home = workspace.path().join("home");
            std::fs::create_dir(&home).map_err(Error::Start)?;
            options.move_into(home);
        }
        let mut command = options.command();
        let prompt_flag = if self.keeps_default_prompt {
            "append-system-prompt-file"
        } else {
            "system-prompt-file"
        };
        let mut read_once = Vec::new();
        for (flag, text) in [
            (
                prompt_flag,
                self.system_prompt.as_deref().unwrap_or_default(),
            ),
            ("mcp-config", &servers),
        ] {
            let path = workspace.write(flag, text).map_err(Error::Start)?;
            command.arg(argument(flag, &path));
            read_once.push(path);
        }
        if !self.settings.is_empty() {
            let path = workspace.write("settings.json", &json!(self.settings).to_string());
            command.arg(argument("settings", path.map_err(Error::Start)?));
        }
        command.args(&self.extra_arguments);
        #[cfg(unix)]
        if let Some((user, group)) = self.user {
            workspace.hand_over(user, group).map_err(Error::Start)?;
            command.uid(user).gid(group);
        }
        Ok(Launch {
            command,
            workspace,
            read_once,
            restored,
        })
    }

    fn with_implied_flags(&self) -> Result<Self, Error> {
        let mut options = self.clone();
        options.flags.entry("setting-sources").or_default();
        options
            .switches
            .extend(self.is_strict().then_some("strict-mcp-config"));
        for (flag, rules, is_allowing) in [
            ("allowedTools", &self.allowed, true),
            ("disallowedTools", &self.disallowed, false),
        ] {
            let rules = self.spell(rules, is_allowing)?.join(",");
            options
                .flags
                .extend((!rules.is_empty()).then_some((flag, rules)));
        }
        if self.callbacks.on_permission.is_some() {
            options = options.flag("permission-prompt-tool", "stdio");
        }
        if let Some(tools) = options
            .flags
            .get_mut("tools")
            .filter(|tools| *tools != "default")
        {
            let all = tools
                .split_terminator(',')
                .chain(self.needed_tools.iter().copied());
            *tools = all.collect::<Vec<_>>().join(",");
            if !tools.contains("ToolSearch") {
                // Otherwise a placeholder tool is sent, for a search that the model does not have.
                options
                    .env
                    .insert(0, ("ENABLE_TOOL_SEARCH".into(), "false".into()));
            }
        }
        Ok(options)
    }

    /// Writes the stored session to a file, which Claude Code then resumes.
    async fn restore_session(&mut self, folder: &Path) -> Result<Option<Restored>, Error> {
        let Some(sessions) = self.sessions.clone().filter(|_| self.resumes()) else {
            return Ok(None);
        };
        let wanted = self.flags.remove("resume");
        self.switches.remove("continue");
        let restored = sessions.restore(wanted.as_deref(), folder);
        let restored =
            tokio::time::timeout(self.start_timeout.unwrap_or(ANSWER_TIMEOUT), restored).await;
        let Some(restored) = restored
            .map_err(|late| Error::Store(late.into()))?
            .map_err(Error::Store)?
        else {
            return wanted.map_or(Ok(None), |id| {
                Err(Error::SessionNotFound(format!(
                    "the store has no session {id:?}"
                )))
            });
        };
        self.flags
            .insert("resume", restored.path.to_string_lossy().into_owned());
        // Claude Code counts only its own spending against the cap.
        if let Some(cap) = self.flags.get_mut("max-budget-usd") {
            let left = cap.parse::<f64>().unwrap_or_default() - restored.cost_usd();
            *cap = Some(left)
                .filter(|left| *left > 0.0)
                .ok_or(Error::BudgetSpent)?
                .to_string();
        }
        Ok(Some(restored))
    }

    fn command(&self) -> Command {
        let mut command = npm::command(&self.cli());
        command.args([
            "--output-format=stream-json",
            "--input-format=stream-json",
            "--verbose",
        ]);
        command.args(self.flags.iter().map(|(name, value)| argument(name, value)));
        command.args(self.switches.iter().map(|name| format!("--{name}")));
        let settings = self.settings_file.iter().map(|path| ("settings", path));
        for (name, path) in self
            .folders
            .iter()
            .map(|(name, path)| (*name, path))
            .chain(settings)
        {
            // As for the command itself, a relative path must not depend on `cwd`.
            command.arg(argument(
                name,
                std::path::absolute(path).unwrap_or_else(|_| path.clone()),
            ));
        }
        if self.clears_env {
            command.env_clear();
        }
        // With this variable set, Claude Code takes itself to be nested in another.
        command.env_remove("CLAUDECODE");
        command
            .env("CLAUDE_CODE_SDK_READS_SESSION_STATE", "1")
            .envs(self.env.iter().cloned());
        if let Some(cwd) = &self.cwd {
            command.current_dir(cwd);
        }
        command
    }

    fn check_combination(&self) -> Result<(), Error> {
        let has = |flag| self.flags.contains_key(flag);
        let is_asked = self.callbacks.on_permission.is_some();
        let never_asks = self
            .flags
            .get("permission-mode")
            .filter(|mode| matches!(mode.as_str(), "dontAsk" | "bypassPermissions"));
        let mut folders = self
            .cwd
            .iter()
            .chain(self.folders.iter().map(|(_, path)| path));
        let problem = if let Some(path) = folders.find(|path| !path.is_dir()) {
            format!("{} is not a folder", path.display())
        } else if let Some(mode) = never_asks.filter(|_| is_asked) {
            format!("the permission callback is never asked in the mode {mode}")
        } else if is_asked && has("permission-prompt-tool") {
            "give a permission callback or `permission_prompt_tool`, not both".to_owned()
        } else if self.settings_file.is_some() && !self.settings.is_empty() {
            "give `settings_file`, or `setting` and `sandbox`, not both".to_owned()
        } else if !self.resumes()
            && (has("resume-session-at") || self.switches.contains("fork-session"))
        {
            "`resume_at` and `fork_session` need `resume` or `continue_conversation`".to_owned()
        } else if self
            .flags
            .get("session-id")
            .is_some_and(|id| !crate::sessions::is_id(id))
        {
            "`session_id` must be a UUID".to_owned()
        } else {
            return self.resolved_callbacks().map(drop);
        };
        Err(Error::InvalidOptions(problem))
    }

    fn mcp_config(&self) -> Result<String, Error> {
        let mut servers = Map::new();
        for (key, server) in &self.servers {
            if key.is_empty()
                || key.contains("__")
                || key.ends_with('_')
                || !key.chars().all(is_name_character)
            {
                return Err(Error::InvalidOptions(format!(
                    "`{key}` cannot be a server's key: use letters, digits and `-`, with single `_` between"
                )));
            }
            let mut config = server.config.clone();
            if let Some(server) = &server.in_process {
                toolc::__private::check_start(server).map_err(|error| {
                    Error::InvalidOptions(format!("the server `{key}`: {error}"))
                })?;
                config["name"] = key.as_str().into();
            }
            if servers.insert(key.clone(), config).is_some() {
                return Err(Error::InvalidOptions(format!(
                    "two servers have the key `{key}`"
                )));
            }
        }
        Ok(json!({"mcpServers": servers}).to_string())
    }
}
