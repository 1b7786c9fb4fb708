//! Crates that tests write and build. They share one target folder, so dependencies are built once.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::workspace;

pub struct Project(pub PathBuf);

/// The folder that holds the crates and their target folder.
pub fn scratch() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR")
        .map_or_else(
            || workspace().join("target"),
            |target| workspace().join(target),
        )
        .join("scratch")
}

impl Project {
    /// An empty binary crate that depends on this checkout's toolc.
    pub fn new(name: &str, more_dependencies: &str) -> Self {
        let project = Self(scratch().join(name));
        let _ = std::fs::remove_dir_all(&project.0);
        let crates = workspace().join("crates");
        let runtime = crates.join("toolc");
        let compiler = crates.join("toolc-build");
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n[build-dependencies]\ntoolc-build = {{ path = {compiler:?} }}\n\
             [dependencies.toolc]\npath = {runtime:?}\n{more_dependencies}"
        );
        project.write("Cargo.toml", &manifest);
        project.write(
            "build.rs",
            "fn main() { toolc_build::compile(\"tools.yaml\"); }",
        );
        project.pin_versions();
        project
    }

    /// Uses the versions that the workspace has already downloaded.
    pub fn pin_versions(&self) {
        std::fs::copy(workspace().join("Cargo.lock"), self.0.join("Cargo.lock")).unwrap();
    }

    pub fn write(&self, relative: impl AsRef<Path>, text: &str) {
        let path = self.0.join(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.0.join(relative)).unwrap()
    }

    /// Whether cargo succeeded, and all that it printed.
    pub fn cargo(&self, arguments: &[&str]) -> (bool, String) {
        let mut command = Command::new(env!("CARGO"));
        share_target(command.args(arguments).current_dir(&self.0));
        printed(&command.output().unwrap())
    }
}

/// Makes cargo, wherever `command` runs it, build in the folder that the tests share.
pub fn share_target(command: &mut Command) -> &mut Command {
    command
        .env("CARGO_TARGET_DIR", scratch().join("target"))
        // As `toolc new` has them for dependencies, so that all crates share one build of those.
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_PROFILE_DEV_INCREMENTAL", "false")
        .env("CARGO_TERM_COLOR", "never")
}

/// Whether a command succeeded, and its standard output followed by its standard error.
pub fn printed(output: &Output) -> (bool, String) {
    (
        output.status.success(),
        String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned(),
    )
}
