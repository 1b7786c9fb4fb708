//! The sources of the releases, from git's history.

use std::path::PathBuf;
use std::process::Command;

use crate::clients::succeed;
use crate::project::scratch;
use crate::workspace;

/// The commits that count as released, oldest first.
pub const ALL: [&str; 2] = ["5df11cd", "1afed82"];

/// A folder with the files of that commit.
pub fn checkout(commit: &str) -> PathBuf {
    let folder = scratch().join("releases").join(commit);
    if !folder.exists() {
        std::fs::create_dir_all(scratch().join("releases")).unwrap();
        // Under another name until it is whole, since tests run at once.
        let fresh = tempfile::tempdir_in(scratch().join("releases")).unwrap();
        let archive = tempfile::NamedTempFile::new().unwrap();
        let mut git = Command::new("git");
        succeed(
            git.args(["archive", commit, "-o"])
                .arg(archive.path())
                .current_dir(workspace()),
        );
        succeed(
            Command::new("tar")
                .arg("xf")
                .arg(archive.path())
                .current_dir(&fresh),
        );
        let _ = std::fs::rename(&fresh, &folder);
    }
    folder
}
