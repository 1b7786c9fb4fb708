//! Runs the passes in order.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Target};
use crate::loader::{Loader, ReadFile};
use crate::model::Model;
use crate::source::Sources;
use crate::{link, lint, lower, read, resolve, shape};

/// What came of compiling a manifest.
pub struct Compilation {
    /// The model, unless the manifest has a fault. A lint leaves it whole, even if the lint is an error.
    pub model: Option<Model>,
    pub sources: Sources,
    /// In the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

impl Compilation {
    /// `targets` replace the manifest's own, unless there are none. Call this within `with_stack`.
    pub fn new(path: &Path, read_file: ReadFile<'_>, targets: &[Target]) -> Self {
        let mut loader = Loader::new(read_file);
        let model = passes(path, &mut loader, targets);
        let mut diagnostics = loader.report.diagnostics;
        diagnostics.sort();
        // A schema that is used twice is read twice.
        diagnostics.dedup();
        for diagnostic in diagnostics
            .iter_mut()
            .filter(|diagnostic| diagnostic.lint.is_none())
        {
            diagnostic.name_odd_character(&loader.sources);
        }
        let is_at_fault = diagnostics
            .iter()
            .any(|diagnostic| diagnostic.lint.is_none());
        Self {
            model: model.filter(|_| !is_at_fault),
            sources: loader.sources,
            diagnostics,
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.is_error)
    }

    /// Whether a build that denies warnings fails.
    pub fn has_deniable_warnings(&self) -> bool {
        let named = self
            .model
            .as_ref()
            .map_or(&[][..], |model| &model.server.warn);
        let mut lints = self.diagnostics.iter().filter_map(|finding| finding.lint);
        lints.any(|lint| lint.is_of_first_release() || named.contains(&lint))
    }

    /// The diagnostics in the style of rustc.
    pub fn render(&self) -> String {
        const MOST_SHOWN: usize = 200;
        // Warnings must not crowd out the errors.
        let is_crowded = self.diagnostics.len() > MOST_SHOWN && self.has_errors();
        let shown = self
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error || !is_crowded)
            .take(MOST_SHOWN);
        let shown: Vec<_> = shown
            .map(|diagnostic| diagnostic.render(&self.sources) + "\n\n")
            .collect();
        let hidden = self.diagnostics.len() - shown.len();
        shown.concat()
            + &(if hidden > 0 {
                format!("… and {hidden} more\n")
            } else {
                String::new()
            })
    }
}

/// Each pass goes on after an error where it can, so that one run reports them all.
fn passes(path: &Path, loader: &mut Loader<'_>, targets: &[Target]) -> Option<Model> {
    let manifest = read::read(path, loader)?;
    let lowered = lower::lower(&manifest, &mut loader.report);
    let operations = manifest
        .operations
        .into_iter()
        .map(|entry| entry.operation)
        .collect();
    let mut model = resolve::resolve(manifest.server, operations, lowered, loader)?;
    model.evals = manifest.evals;
    link::link(&mut model, &mut loader.report);
    if !loader.report.has_errors() {
        shape::shape(&mut model, &mut loader.report);
    }
    resolve::settle_negations(&mut model, &mut loader.report);
    lint::silence(&model, &mut loader.report);
    lint::lint(
        &model,
        &loader.sources,
        if targets.is_empty() {
            &model.server.targets
        } else {
            targets
        },
        &mut loader.report,
    );
    Some(model)
}
