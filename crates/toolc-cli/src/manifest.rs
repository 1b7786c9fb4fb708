//! Loads the manifest that a command works on.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use toolc_build::__private::model::Model;
use toolc_build::__private::{
    Compilation, Node, Report, Sources, Target, normalize, read_bytes, yaml,
};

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

/// Gives a file's bytes: from the disk, or from a git revision.
pub use toolc_build::__private::ReadFile;

/// Texts that stand in for files. The first is the main manifest.
pub struct Files(pub Vec<(PathBuf, String)>);

impl Files {
    pub fn one(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self(vec![(path.into(), text.into())])
    }

    pub fn compile(&self, read_other: ReadFile<'_>) -> Compilation {
        let read = |file: &Path| match self
            .0
            .iter()
            .find(|(path, _)| normalize(path) == normalize(file))
        {
            Some((_, text)) => Ok(text.clone().into()),
            None => read_other(file),
        };
        Compilation::new(&self.0[0].0, &read, &[])
    }
}

/// JSON or YAML, with its key order and its digits.
pub fn parse(label: &str, text: &str) -> Result<Node, Faulty> {
    let mut sources = Sources::default();
    let mut report = Report::default();
    let file = sources.add(Path::new(label), text);
    let root =
        yaml::parse(file, &sources.files[0].text, &mut report).filter(|_| !report.has_errors());
    root.ok_or_else(|| {
        Faulty(
            report
                .diagnostics
                .iter()
                .map(|diagnostic| diagnostic.render(&sources) + "\n")
                .collect(),
        )
    })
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
