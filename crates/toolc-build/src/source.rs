//! The files that were read, and places in them.

use std::path::{Path, PathBuf};

/// A range of bytes in one file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

pub struct File {
    pub path: PathBuf,
    pub text: String,
    line_starts: Vec<usize>,
}

impl File {
    /// The index of the line that holds `offset`.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its line break.
    pub fn line_range(&self, index: usize) -> std::ops::Range<usize> {
        let start = self.line_starts[index];
        let end = self
            .line_starts
            .get(index + 1)
            .copied()
            .unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }
}

#[derive(Default)]
pub struct Sources {
    /// The files whose contents are served as they are.
    pub embedded: Vec<std::path::PathBuf>,
    pub files: Vec<File>,
}

impl Sources {
    pub fn add(&mut self, path: &Path, text: &str) -> u32 {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let line_starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        self.files.push(File {
            path: path.to_owned(),
            text,
            line_starts,
        });
        self.files.len() as u32 - 1
    }

    pub fn file(&self, span: Span) -> &File {
        &self.files[span.file as usize]
    }

    /// The line and column, counted from 1.
    pub fn position(&self, span: Span) -> (usize, usize) {
        let file = self.file(span);
        let offset = file.text.floor_char_boundary(span.start as usize);
        let line = file.line_index(offset);
        (
            line + 1,
            file.text[file.line_starts[line]..offset].chars().count() + 1,
        )
    }

    /// `path:line:column`.
    pub fn locate(&self, span: Span) -> String {
        let (line, column) = self.position(span);
        format!("{}:{line}:{column}", self.file(span).path.display())
    }
}
