//! The files that were read, and places in them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::limits;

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
        let end = self.line_starts.get(index + 1).copied().unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }
}

#[derive(Default)]
pub struct Sources {
    pub files: Vec<File>,
}

impl Sources {
    pub fn add(&mut self, path: &Path, text: &str) -> u32 {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.files.push(File { path: path.to_owned(), text, line_starts });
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
        (line + 1, file.text[file.line_starts[line]..offset].chars().count() + 1)
    }

    /// `path:line:column`.
    pub fn locate(&self, span: Span) -> String {
        let (line, column) = self.position(span);
        format!("{}:{line}:{column}", self.file(span).path.display())
    }
}

/// Reads a UTF-8 file of at most the size limit.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_SIZE {
        return Err(io::Error::other(format!(
            "it is larger than the file size limit of {} MiB",
            limits::FILE_SIZE >> 20
        )));
    }
    String::from_utf8(bytes).map_err(|error| {
        io::Error::other(format!("it is not UTF-8 ({}); save it as UTF-8", error.utf8_error()))
    })
}

/// Resolves `.` and `..` by the text alone, so that one file has one name in any file system.
pub fn normalize(path: &Path) -> PathBuf {
    use std::path::Component;

    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// The files under a folder, in order. Hidden ones are left out: editors keep their locks there.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().to_string_lossy().starts_with('.') {
            paths.extend(if entry.file_type()?.is_dir() {
                files_in(&entry.path())?
            } else {
                vec![entry.path()]
            });
        }
    }
    paths.sort();
    Ok(paths)
}
