//! What cargo knows of a project. Nothing is built or fetched.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use serde_json::Value;

pub struct Metadata {
    folder: PathBuf,
    json: Value,
}

impl Metadata {
    pub fn of(folder: &Path) -> anyhow::Result<Self> {
        let output = Command::new("cargo")
            .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
            .current_dir(folder)
            .output()
            .with_context(|| format!("cannot run cargo in {}", folder.display()))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{}",
            complaint.trim().trim_start_matches("error: ")
        );
        Ok(Self {
            folder: folder.canonicalize()?,
            json: serde_json::from_slice(&output.stdout)?,
        })
    }

    /// The root of its workspace, unless it is the root itself.
    pub fn outer_workspace(&self) -> Option<&Path> {
        path(&self.json["workspace_root"]).filter(|root| !self.is_own(root))
    }

    pub fn target_folder(&self) -> Option<&Path> {
        path(&self.json["target_directory"])
    }

    /// The package in its folder.
    pub fn package(&self) -> Option<&Value> {
        self.json["packages"].as_array()?.iter().find(|package| {
            path(&package["manifest_path"])
                .and_then(Path::parent)
                .is_some_and(|folder| self.is_own(folder))
        })
    }

    /// A dependency that is a path outside its folder, with that path.
    pub fn outside_dependency(&self) -> Option<(&str, &Path)> {
        let all = self.json["packages"]
            .as_array()?
            .iter()
            .filter_map(|package| package["dependencies"].as_array())
            .flatten();
        let mut paths = all.filter_map(|dependency| {
            Some((dependency["name"].as_str()?, path(&dependency["path"])?))
        });
        paths.find(|(_, path)| {
            !path
                .canonicalize()
                .is_ok_and(|path| path.starts_with(&self.folder))
        })
    }

    /// Where `cargo build --release` puts that binary.
    pub fn release_build(&self) -> anyhow::Result<PathBuf> {
        let (target, name) = self
            .target_folder()
            .zip(self.binary())
            .context("this folder is not a package with one binary")?;
        Ok(target
            .join("release")
            .join(name)
            .with_extension(std::env::consts::EXE_EXTENSION))
    }

    /// The binary that `cargo run` would run.
    pub fn binary(&self) -> Option<&str> {
        let package = self.package()?;
        let targets = package["targets"].as_array()?.iter();
        let binaries: Vec<_> = targets
            .filter(|target| target["kind"][0] == "bin")
            .collect();
        match binaries[..] {
            [only] => only["name"].as_str(),
            _ => package["default_run"].as_str(),
        }
    }

    fn is_own(&self, folder: &Path) -> bool {
        folder
            .canonicalize()
            .is_ok_and(|folder| folder == self.folder)
    }
}

fn path(value: &Value) -> Option<&Path> {
    value.as_str().map(Path::new)
}
