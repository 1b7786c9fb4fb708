//! Loads the manifest that a command works on.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use toolc_build::__private::model::Model;
use toolc_build::__private::{Compilation, Sources, Target, read_bytes};

#[derive(clap::Args)]
pub struct Manifest {
    /// The manifest.
    #[arg(default_value = "tools.yaml", value_name = "MANIFEST")]
    pub path: PathBuf,
}

/// The rendered errors of a manifest. They are findings, not misuse.
#[derive(Debug)]
pub struct Faulty(pub String);

impl fmt::Display for Faulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

impl std::error::Error for Faulty {}

impl Manifest {
    pub fn compile(&self, targets: &[Target]) -> anyhow::Result<Compilation> {
        ensure!(
            self.path.is_file(),
            "there is no file {}; give the manifest's path, or start one with `toolc new`",
            self.path.display()
        );
        Ok(Compilation::new(&self.path, &read_bytes, targets))
    }
}

/// Compiles text that stands in for the file at `path`.
pub fn compile_text(
    path: &Path,
    text: &str,
    read_other: &dyn Fn(&Path) -> std::io::Result<Vec<u8>>,
) -> Compilation {
    Compilation::new(
        path,
        &|file| {
            if file == path {
                Ok(text.into())
            } else {
                read_other(file)
            }
        },
        &[],
    )
}

/// The model, whatever the lints say: they are for `check` and the build to enforce.
pub fn model(compilation: Compilation) -> Result<(Model, Sources), Faulty> {
    match compilation {
        Compilation {
            model: Some(model),
            sources,
            ..
        } => Ok((model, sources)),
        _ => Err(Faulty(compilation.render())),
    }
}
