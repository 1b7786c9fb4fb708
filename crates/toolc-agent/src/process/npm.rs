//! npm installs Claude Code on Windows as `claude.cmd`. That would pass every argument through a shell, so its target is run instead.

use std::path::{Path, PathBuf};

use tokio::process::Command;

/// The command for Claude Code at this path, or under this bare name.
pub(crate) fn command(cli: &Path) -> Command {
    match shim(cli).and_then(|shim| target(&shim)) {
        Some(script) if script.extension().is_some_and(|ending| ending == "js") => {
            let mut node = Command::new("node");
            node.arg(script);
            node
        }
        Some(program) => Command::new(program),
        None => Command::new(cli),
    }
}

fn shim(cli: &Path) -> Option<PathBuf> {
    if cli
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("cmd"))
        && cli.is_absolute()
    {
        return Some(cli.to_owned());
    }
    let folders = std::env::var_os("PATH").filter(|_| cfg!(windows) && cli.is_relative())?;
    let candidates = std::env::split_paths(&folders)
        .flat_map(|folder| ["exe", "cmd"].map(|ending| folder.join(cli).with_extension(ending)));
    candidates
        .into_iter()
        .find(|path| path.is_file())
        .filter(|path| path.extension().is_some_and(|ending| ending == "cmd"))
}

/// A global shim stands beside `node_modules`, and a project's stands in `node_modules/.bin`.
fn target(shim: &Path) -> Option<PathBuf> {
    let folder = shim.parent()?;
    [folder.join("node_modules"), folder.parent()?.to_owned()]
        .into_iter()
        .find_map(|modules| {
            let package = modules.join("@anthropic-ai").join("claude-code");
            let manifest: serde_json::Value =
                serde_json::from_slice(&std::fs::read(package.join("package.json")).ok()?).ok()?;
            Some(package.join(manifest["bin"]["claude"].as_str()?))
        })
}
