//! The process that Claude Code runs as, and what it loads.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::{Options, Sandbox, SettingSource};

impl Options {
    /// The settings files to load. By default none are, so no file on the machine can allow a tool.
    #[must_use]
    pub fn setting_sources(self, sources: impl IntoIterator<Item = SettingSource>) -> Self {
        let names: Vec<_> = sources.into_iter().map(SettingSource::name).collect();
        self.flag("setting-sources", names.join(","))
    }

    /// Sets one top-level key of Claude Code's settings.
    #[must_use]
    pub fn setting(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.settings.insert(key.into(), value.into());
        self
    }

    /// One more file of settings. It cannot be joined with [`Options::setting`] or a sandbox.
    #[must_use]
    pub fn settings_file(self, path: impl Into<PathBuf>) -> Self {
        Self {
            settings_file: Some(path.into()),
            ..self
        }
    }

    /// Runs the commands of the built-in `Bash` in a sandbox.
    #[must_use]
    pub fn sandbox(self, sandbox: Sandbox) -> Self {
        self.setting("sandbox", sandbox.0)
    }

    /// Loads the skills, commands, agents and hooks of the plugin in this folder.
    #[must_use]
    pub fn plugin(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(("plugin-dir", folder.into()));
        self
    }

    /// Lets the built-in tools work in this folder too.
    #[must_use]
    pub fn add_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(("add-dir", folder.into()));
        self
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

    /// More arguments for Claude Code, such as `--debug`.
    #[must_use]
    pub fn extra_args(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.extra_arguments
            .extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Lets Claude Code inherit no variable. It gets only those of [`Options::env`].
    #[must_use]
    pub fn env_clear(self) -> Self {
        Self {
            clears_env: true,
            ..self
        }
    }

    /// Shows the model nothing of this machine, as a service for customers needs.
    ///
    /// Claude Code leaves out its notes on the system and its memory files. Its home and working directory is an empty
    /// folder, which is deleted when the conversation ends. So it needs an API key, and cannot use a terminal's sign-in.
    ///
    /// Of this program's variables it inherits only `PATH`, `SYSTEMROOT`, those for proxies and certificates, and those
    /// that start with `ANTHROPIC_`. After [`Options::env_clear`], it inherits none.
    #[must_use]
    pub fn hide_host(self) -> Self {
        let switches = [
            "ENVIRONMENT_INFO",
            "AUTO_MEMORY",
            "CLAUDE_MDS",
            "GIT_INSTRUCTIONS",
        ];
        let hidden = Self {
            hides_host: true,
            ..self
        };
        switches.into_iter().fold(hidden, |options, name| {
            options.env(format!("CLAUDE_CODE_DISABLE_{name}"), "1")
        })
    }

    /// Does what [`Options::hide_host`] says. What the options set themselves still wins.
    pub(super) fn move_into(&mut self, home: PathBuf) {
        const KEPT: [&str; 7] = [
            "PATH",
            "SYSTEMROOT",
            "HTTP_PROXY",
            "HTTPS_PROXY",
            "NO_PROXY",
            "SSL_CERT_FILE",
            "NODE_EXTRA_CA_CERTS",
        ];
        let is_kept = |name: String| name.starts_with("ANTHROPIC_") || KEPT.contains(&&*name);
        let inherited = std::env::vars_os()
            .filter(|(name, _)| !self.clears_env && is_kept(name.to_string_lossy().to_uppercase()));
        let folders = ["HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "TMPDIR"]
            .map(|name| (name.into(), home.clone().into()));
        self.env = inherited
            .chain(folders)
            .chain(std::mem::take(&mut self.env))
            .collect();
        self.cwd.get_or_insert(home);
        self.clears_env = true;
    }

    /// Runs Claude Code as another user and group, which takes the privilege to do so.
    #[cfg(unix)]
    #[must_use]
    pub fn user(self, user_id: u32, group_id: u32) -> Self {
        Self {
            user: Some((user_id, group_id)),
            ..self
        }
    }

    /// Names your program to the API, as in `support-desk/1.2`.
    #[must_use]
    pub fn client_app(self, name: impl Into<OsString>) -> Self {
        self.env("CLAUDE_AGENT_SDK_CLIENT_APP", name)
    }

    /// How long each step of a start may take: loading a stored session, Claude Code itself, and the
    /// servers. The default is 60 seconds.
    #[must_use]
    pub fn start_timeout(self, limit: Duration) -> Self {
        let milliseconds = limit.as_millis().min(i32::MAX as u128).to_string();
        Self {
            start_timeout: Some(limit),
            ..self
        }
        .env("MCP_TIMEOUT", milliseconds)
    }
}
