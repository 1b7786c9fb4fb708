//! The builds that go into a bundle or a plugin, one for each system.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};

use super::project::Project;
use crate::manifest::Manifest;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub manifest: Manifest,
    /// A build of the server. Give it once for each of Linux, macOS and Windows [default: the release build].
    #[arg(long, value_name = "PATH")]
    binary: Vec<PathBuf>,
    /// What to write [default: NAME.mcpb, or the folder NAME-plugin].
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
}

pub const WINDOWS: &str = "win32";

impl Arguments {
    /// Each build's bytes, by Node's name for its system.
    pub fn binaries(&self, project: &Project) -> anyhow::Result<BTreeMap<&'static str, Vec<u8>>> {
        let mut paths = self.binary.clone();
        if paths.is_empty() {
            let built = project
                .cargo
                .as_ref()
                .map_err(|error| anyhow!("{error:#}"))
                .and_then(|cargo| cargo.release_build());
            paths
                .push(built.context("cannot tell which binary is the server; pass --binary PATH")?);
        }
        let mut binaries = BTreeMap::new();
        for path in paths {
            let bytes = std::fs::read(&path).with_context(|| {
                format!(
                    "cannot read {}; run `cargo build --release`",
                    path.display()
                )
            })?;
            if let Some(source) = project.newer_than(&path) {
                crate::output::note(format_args!(
                    "warning: {} has changed since {} was built; run `cargo build --release`, and package again",
                    source.display(),
                    path.display()
                ));
            }
            let system = match bytes[..] {
                [0x7f, b'E', b'L', b'F', ..] => "linux",
                // One architecture, or a universal binary.
                [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => "darwin",
                [b'M', b'Z', ..] => WINDOWS,
                _ => bail!(
                    "{} is no program for Linux, macOS or Windows",
                    path.display()
                ),
            };
            ensure!(
                binaries.insert(system, bytes).is_none(),
                "{} is a second binary for {system}, and a package holds one for each system",
                path.display()
            );
        }
        Ok(binaries)
    }
}

/// A build's path inside a package.
pub fn entry(name: &str, system: &str) -> String {
    match system {
        WINDOWS => format!("server/{name}.exe"),
        _ => format!("server/{name}-{system}"),
    }
}
