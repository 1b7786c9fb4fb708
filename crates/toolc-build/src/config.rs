//! The build script's entry points.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::compilation::Compilation;
use crate::files::read_bytes;
use crate::save::save;
use crate::{emit, limits, templates};

/// Compiles a manifest, for `toolc::include_tools!()`. On any error it prints them all and ends the build.
pub fn compile(manifest: impl AsRef<Path>) {
    Config::new().compile(manifest);
}

/// Options for a compilation.
///
/// ```no_run
/// toolc_build::Config::new().templates("templates").compile("tools.yaml");
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Config {
    templates: Option<PathBuf>,
    out_dir: Option<PathBuf>,
    deny_warnings: bool,
}

/// What a compilation did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Compiled {
    /// The files and folders that it read.
    pub inputs: Vec<PathBuf>,
    /// Its warnings, a line each.
    pub warnings: Vec<String>,
}

/// Why a compilation failed. It displays as every diagnostic, in the style of rustc.
#[derive(Clone)]
#[non_exhaustive]
pub struct Error(String);

impl Config {
    /// The defaults: no templates, output to `OUT_DIR`, and warnings allowed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Renders each `NAME.j2` in this folder, for `toolc::include_template!("NAME")`.
    #[must_use]
    pub fn templates(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            templates: Some(folder.into()),
            ..self
        }
    }

    /// Writes here instead of to `OUT_DIR`.
    #[must_use]
    pub fn out_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            out_dir: Some(folder.into()),
            ..self
        }
    }

    /// Fails on warnings too. A lint that came after toolc's first release counts only if `warn`
    /// in the manifest names it, or has `all`, so that an upgrade never fails a build that passed.
    #[must_use]
    pub fn deny_warnings(self) -> Self {
        Self {
            deny_warnings: true,
            ..self
        }
    }

    /// Compiles a manifest from a build script. On any error it prints them all and ends the build.
    pub fn compile(&self, manifest: impl AsRef<Path>) {
        match self.try_compile(manifest) {
            Ok(compiled) => {
                for input in compiled.inputs.iter() {
                    println!("cargo::rerun-if-changed={}", input.display());
                }
                for warning in compiled.warnings.iter() {
                    println!("cargo::warning={warning}");
                }
            }
            // `cargo::error` would keep only the first line.
            Err(error) => {
                eprintln!("{error}");
                std::process::exit(1);
            }
        }
    }

    /// Compiles a manifest to `STEM.rs` in the output folder, and prints nothing.
    ///
    /// # Errors
    ///
    /// If the manifest or a template has an error, or a file cannot be read or written.
    pub fn try_compile(&self, manifest: impl AsRef<Path>) -> Result<Compiled, Error> {
        let manifest = manifest.as_ref();
        limits::with_stack(|| self.run(manifest))
            .unwrap_or_else(|error| Err(format!("error: cannot start the compiler: {error}")))
            .map_err(Error)
    }

    fn run(&self, manifest: &Path) -> Result<Compiled, String> {
        let out_dir = self
            .out_dir
            .clone()
            .or_else(|| std::env::var_os("OUT_DIR").map(PathBuf::from));
        let out_dir = out_dir.ok_or(
            "error: OUT_DIR is not set; call this from build.rs, or use `Config::out_dir`",
        )?;
        let compilation = Compilation::new(manifest, &read_bytes, &[]);
        let is_refused =
            compilation.has_errors() || self.deny_warnings && compilation.has_deniable_warnings();
        let (Some(model), sources, false) = (&compilation.model, &compilation.sources, is_refused)
        else {
            return Err(compilation.render().trim_end().to_owned());
        };
        let code = emit::rust_for_build(model, sources).map_err(|error| {
            format!("error: toolc wrote invalid Rust, which is a bug in toolc: {error}")
        })?;
        write(
            &out_dir
                .join(manifest.file_name().unwrap_or_default())
                .with_extension("rs"),
            &code,
        )?;
        if let Some(folder) = &self.templates {
            for (name, text) in templates::render(model, folder)? {
                write(&out_dir.join("templates").join(name), &text)?;
            }
        }
        Ok(Compiled {
            inputs: sources
                .files
                .iter()
                .map(|file| file.path.clone())
                .chain(sources.embedded.iter().cloned())
                .chain(self.templates.clone())
                .collect(),
            warnings: compilation
                .diagnostics
                .iter()
                .map(|warning| warning.summary(sources))
                .collect(),
        })
    }
}

/// Writes a file unless it has this text already, so that an unchanged file causes no rebuild.
fn write(path: &Path, text: &str) -> Result<(), String> {
    if std::fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    save([(path, text.as_bytes())]).map_err(|error| format!("error: {error}"))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, so that `?` in `main` shows the diagnostics as they are.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
