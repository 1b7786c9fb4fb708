//! Paths, folders and the text of files.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::limits;

/// Reads a UTF-8 file of at most the size limit.
pub fn read_text(path: &Path) -> io::Result<String> {
    as_text(read_bytes(path)?)
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(limits::FILE_SIZE + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_SIZE {
        return Err(io::Error::other(format!(
            "it is larger than the file size limit of {} MiB",
            limits::FILE_SIZE >> 20
        )));
    }
    Ok(bytes)
}

pub fn as_text(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        io::Error::other(format!(
            "it is not UTF-8 ({}); save it as UTF-8",
            error.utf8_error()
        ))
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

/// Text as it would be with no byte order mark and with LF, however an editor has saved it.
pub fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
