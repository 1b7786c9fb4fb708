//! Opens and parses files for every pass, and holds what the passes report.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::Report;
use crate::files::normalize;
use crate::node::Node;
use crate::source::{Sources, Span};
use crate::{limits, yaml};

/// Gives a file's text: from the disk, or from a git revision.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<String>;

pub struct Loader<'a> {
    read: ReadFile<'a>,
    pub sources: Sources,
    pub report: Report,
}

impl<'a> Loader<'a> {
    pub fn new(read: ReadFile<'a>) -> Self {
        Self {
            read,
            sources: Sources::default(),
            report: Report::default(),
        }
    }

    /// A path as seen from the file that `span` is in.
    pub fn beside(&self, span: Span, relative: &str) -> PathBuf {
        normalize(
            &self
                .sources
                .file(span)
                .path
                .with_file_name("")
                .join(relative),
        )
    }

    pub fn load(&mut self, path: &Path, named_at: Option<Span>) -> Option<Node> {
        if self.sources.files.len() >= limits::FILES {
            self.report.error(
                named_at,
                format!("this is past the limit of {} files", limits::FILES),
            );
            return None;
        }
        match (self.read)(path) {
            Ok(text) => {
                let file = self.sources.add(path, &text);
                yaml::parse(
                    file,
                    &self.sources.files[file as usize].text,
                    &mut self.report,
                )
            }
            Err(error) => {
                let diagnostic = self
                    .report
                    .error(named_at, format!("cannot read {}: {error}", path.display()));
                if named_at.is_some() {
                    diagnostic
                        .help("a path to another document starts from the file that names it");
                }
                None
            }
        }
    }
}
