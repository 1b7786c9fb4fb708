//! Runs real clients: the official TypeScript and Python ones, and curl.

use std::path::Path;
use std::process::Command;

use crate::project::printed;
use crate::{required_path, workspace};

/// The command for a `.cjs` or `.py` script. It can import the helpers in `testing/rig`.
pub fn script(path: impl AsRef<Path>) -> Command {
    let rig = workspace().join("testing/rig");
    let mut command = if path
        .as_ref()
        .extension()
        .is_some_and(|ending| ending == "py")
    {
        let mut python = Command::new(required_path("TOOLC_PYTHON"));
        python.env("PYTHONPATH", rig);
        python
    } else {
        let packages = required_path("TOOLC_NPM").join("node_modules");
        let mut node = Command::new("node");
        node.env("NODE_PATH", std::env::join_paths([packages, rig]).unwrap());
        node
    };
    command
        .arg(path.as_ref())
        .env_remove("TOOLC_TOKEN")
        .env("NO_PROXY", "*");
    command
}

pub fn shell(script: &str) -> String {
    succeed(
        Command::new("sh")
            .args(["-ec", script])
            .env("no_proxy", "*"),
    )
}

/// Runs a command that must succeed, and gives what it printed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let (succeeded, output) = printed(&command.output().unwrap());
    assert!(succeeded, "{command:?}\n{output}");
    output
}
