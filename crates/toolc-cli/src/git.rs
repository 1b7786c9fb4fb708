//! Reads a file as a git revision has it.

use std::io;
use std::path::Path;
use std::process::Command;

pub fn read(revision: &str, path: &Path) -> io::Result<Vec<u8>> {
    // The file's folder may be gone from the work tree, so git starts from the nearest one that is there.
    let path = std::path::absolute(path)?;
    let folder = path
        .ancestors()
        .skip(1)
        .find(|folder| folder.is_dir())
        .unwrap_or(&path);
    let object = format!(
        "{revision}:./{}",
        path.strip_prefix(folder)
            .unwrap_or(&path)
            .to_string_lossy()
            .replace('\\', "/")
    );
    let output = Command::new("git")
        .arg("-C")
        .arg(folder)
        .args(["cat-file", "blob", "--end-of-options", &object])
        .output()?;
    if !output.status.success() {
        return Err(io::Error::other(
            String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        ));
    }
    Ok(output.stdout)
}
