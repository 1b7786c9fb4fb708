//! Opens and parses files for every pass, and holds what the passes report.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::Report;
use crate::files::{as_text, normalize};
use crate::node::Node;
use crate::source::{Sources, Span};
use crate::{limits, yaml};

/// Gives a file's bytes: from the disk, or from a git revision.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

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

    /// The bytes of a file that goes into the generated code. `span` is where it is named.
    pub fn embed(&mut self, relative: &str, span: Span) -> Option<Vec<u8>> {
        self.embed_as(relative, span, Ok)
    }

    /// The text of such a file, the same however an editor has saved it.
    pub fn embed_text(&mut self, relative: &str, span: Span) -> Option<String> {
        let text = self.embed_as(relative, span, as_text)?;
        Some(crate::files::tidy(&text))
    }

    fn embed_as<T>(
        &mut self,
        relative: &str,
        span: Span,
        convert: fn(Vec<u8>) -> io::Result<T>,
    ) -> Option<T> {
        let path = self.beside(span, relative);
        let read = (self.read)(&path).and_then(convert);
        if let Err(error) = &read {
            let help = match error.kind() {
                io::ErrorKind::Other => "if it is not text, give its `mimeType`",
                _ => "the path starts from the file that names it",
            };
            self.report
                .error(span, format!("cannot read {}: {error}", path.display()))
                .help(help);
        }
        self.sources.embedded.push(path);
        read.ok()
    }

    pub fn load(&mut self, path: &Path, named_at: Option<Span>) -> Option<Node> {
        if self.sources.files.len() >= limits::FILES {
            self.report.error(
                named_at,
                format!("this is past the limit of {} files", limits::FILES),
            );
            return None;
        }
        match (self.read)(path).and_then(as_text) {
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
