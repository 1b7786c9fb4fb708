//! A plugin for Claude Code: a folder of `.claude-plugin/plugin.json` and the binaries.

use std::path::PathBuf;

use toolc_build::__private::{Node, save};

use super::binaries::{Arguments, entry};
use super::project::Project;

/// A plugin has one command for all systems. Windows takes the `.exe` of the same name in place of this script.
const LAUNCHER: &str = "#!/bin/sh\nexec \"$0-$(uname -s | tr '[:upper:]' '[:lower:]')\" \"$@\"\n";

pub fn write(arguments: &Arguments) -> anyhow::Result<PathBuf> {
    let project = Project::of(&arguments.manifest)?;
    let (name, (questions, env)) = (project.name(), project.user_config());
    let folder = arguments
        .output
        .clone()
        .unwrap_or_else(|| format!("{name}-plugin").into());
    let server = Node::object([
        (
            "command",
            format!("${{CLAUDE_PLUGIN_ROOT}}/server/{name}")
                .as_str()
                .into(),
        ),
        ("env", env),
    ]);
    let manifest = project
        .about()
        .with("mcpServers", Node::object([(&*name, server)]))
        .with("userConfig", questions);
    let binaries = arguments
        .binaries(&project)?
        .into_iter()
        .map(|(system, bytes)| (entry(&name, system), bytes));
    let programs = Vec::from_iter(
        binaries
            .chain([(format!("server/{name}"), LAUNCHER.into())])
            .map(|(path, bytes)| (folder.join(path), bytes)),
    );
    let described = (
        folder.join(".claude-plugin/plugin.json"),
        (manifest.pretty() + "\n").into_bytes(),
    );
    save(
        programs
            .iter()
            .chain([&described])
            .map(|(path, bytes)| (&**path, &**bytes)),
    )?;
    #[cfg(unix)]
    for (path, _) in &programs {
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    Ok(folder)
}
