//! Options to a command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Map, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::names::is_name_character;
use crate::{Error, Options};

impl Options {
    pub(crate) fn loads_settings(&self) -> bool {
        self.flags
            .get("setting-sources")
            .is_some_and(|sources| !sources.is_empty())
    }

    pub(crate) fn cli(&self) -> PathBuf {
        let path = self.cli_path.as_deref().unwrap_or(Path::new("claude"));
        // A relative path must not depend on `cwd`. A bare name is for `PATH`.
        std::path::absolute(path)
            .ok()
            .filter(|_| path.components().count() > 1)
            .unwrap_or_else(|| path.to_owned())
    }

    /// The command, and the folder of the files that it names.
    ///
    /// The prompt and the servers go in files: arguments are limited in size, and every user can read them.
    pub(crate) fn command(&self) -> Result<(Command, TempDir), Error> {
        self.check_combination()?;
        let mut flags = self.flags.clone();
        flags.entry("setting-sources").or_default();
        let rules = [
            ("allowedTools", self.spell(&self.allowed, true)?),
            ("disallowedTools", self.spell(&self.disallowed, false)?),
        ];
        flags.extend(rules.into_iter().filter(|(_, rules)| !rules.is_empty()));
        flags.extend(
            self.callbacks
                .can_use_tool
                .as_ref()
                .map(|_| ("permission-prompt-tool", "stdio".to_owned())),
        );

        let mut command = Command::new(self.cli());
        command.args([
            "--output-format=stream-json",
            "--input-format=stream-json",
            "--verbose",
        ]);
        // Joined by `=`, a value that starts with `-` cannot become a flag.
        command.args(
            flags
                .iter()
                .map(|(name, value)| format!("--{name}={value}")),
        );
        command.args((!self.loads_settings()).then_some("--strict-mcp-config"));
        let folder = private_folder().map_err(Error::Start)?;
        let prompt_flag = if self.keeps_default_prompt {
            "append-system-prompt-file"
        } else {
            "system-prompt-file"
        };
        for (flag, text) in [
            (prompt_flag, &self.system_prompt),
            ("mcp-config", &self.mcp_config()?),
        ] {
            let path = folder.path().join(flag);
            std::fs::write(&path, text).map_err(Error::Start)?;
            command.arg(OsString::from_iter([
                format!("--{flag}=").into(),
                path.into_os_string(),
            ]));
        }
        if flags
            .get("tools")
            .is_some_and(|tools| tools != "default" && !tools.contains("ToolSearch"))
        {
            // Otherwise a placeholder tool is sent, for a search that the model does not have.
            command.env("ENABLE_TOOL_SEARCH", "false");
        }
        // With this variable set, Claude Code takes itself to be nested in another.
        command
            .args(&self.extra_arguments)
            .env_remove("CLAUDECODE")
            .envs(self.env.iter().cloned());
        if let Some(cwd) = &self.cwd {
            command.current_dir(cwd);
        }
        Ok((command, folder))
    }

    fn check_combination(&self) -> Result<(), Error> {
        let never_asks = self
            .flags
            .get("permission-mode")
            .filter(|mode| matches!(mode.as_str(), "dontAsk" | "bypassPermissions"));
        match (&self.cwd, never_asks) {
            (Some(cwd), _) if !cwd.is_dir() => Err(Error::InvalidOptions(format!(
                "the working directory {} is not a folder",
                cwd.display()
            ))),
            (_, Some(mode)) if self.callbacks.can_use_tool.is_some() => Err(Error::InvalidOptions(
                format!("`can_use_tool` is never asked in the mode {mode}"),
            )),
            _ => Ok(()),
        }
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

fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("toolc-agent").tempdir()
}
