//! Writes files whole, or not at all.
//!
//! Each text goes to a draft beside its file, and no file is replaced until every draft is
//! complete. A full disk then leaves the old files as they were.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes the files, and makes the folders that they need. The error names the file.
pub fn save<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> io::Result<()> {
    let mut drafts = Drafts::default();
    for (path, text) in files {
        drafts
            .add(path, text)
            .map_err(|error| naming(path, &error))?;
    }
    for (draft, path) in &drafts.files {
        fs::rename(draft, path).map_err(|error| naming(path, &error))?;
    }
    drafts.files.clear();
    drafts.folders.clear();
    Ok(())
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot write {}: {error}", path.display()),
    )
}

/// The drafts and new folders of one save. Whatever is still listed here is removed on drop.
#[derive(Default)]
struct Drafts {
    /// Each draft, and the file that it replaces.
    files: Vec<(PathBuf, PathBuf)>,
    folders: Vec<PathBuf>,
}

impl Drafts {
    fn add(&mut self, path: &Path, text: &[u8]) -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        if existing
            .as_ref()
            .is_some_and(|existing| !existing.is_file())
        {
            // A device or a pipe has nothing to lose, and must not be replaced.
            return fs::write(path, text);
        }
        let path = if existing.is_some() {
            // A rename would replace even a read-only file, so check that it is writable.
            // It would replace a link too, so resolve that.
            File::options().append(true).open(path)?;
            fs::canonicalize(path)?
        } else {
            self.make_folder(&path.with_file_name(""))?;
            path.to_owned()
        };
        let draft = path.with_file_name(format!(".toolc-{}-{}", std::process::id(), next_number()));
        let mut file = File::create(&draft)?;
        self.files.push((draft, path));
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        file.write_all(text)?;
        file.sync_all()
    }

    fn make_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing = folder.ancestors().take_while(|folder| !folder.exists());
        let start = self.folders.len();
        self.folders.extend(missing.map(Path::to_owned));
        self.folders[start..].reverse();
        fs::create_dir_all(folder)
    }
}

/// A number that makes a draft's name unique, since threads of one process may save into one folder.
fn next_number() -> usize {
    use std::sync::atomic::{AtomicUsize, Ordering};

    static NEXT: AtomicUsize = AtomicUsize::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Drop for Drafts {
    fn drop(&mut self) {
        for (draft, _) in &self.files {
            let _ = fs::remove_file(draft);
        }
        for folder in self.folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}
