//! Replies on disk, a file each, so that no request is paid for twice.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

const FORMAT: u64 = 1;

/// The place of one reply.
pub struct Slot(PathBuf);

impl Slot {
    pub fn new(folder: &std::path::Path, url: &str, body: &str, repeat: usize) -> Self {
        let digest =
            crate::output::sha256_hex(format!("{FORMAT}\n{url}\n{repeat}\n{body}").as_bytes());
        Self(folder.join(format!("{}.json", &digest[..32])))
    }

    /// A file that is damaged, or of another format, counts as absent.
    pub fn get(&self) -> Option<Value> {
        let mut entry: Value = serde_json::from_slice(&std::fs::read(&self.0).ok()?).ok()?;
        (entry["format"] == FORMAT).then(|| entry["reply"].take())
    }

    /// A run that is stopped leaves the whole file, or none.
    pub fn put(&self, reply: &Value) -> io::Result<()> {
        let folder = self.0.parent().unwrap_or(&self.0);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(format!("{}\n", json!({"format": FORMAT, "reply": reply})).as_bytes())?;
        file.persist(&self.0)
            .map(drop)
            .map_err(|failed| failed.error)
    }
}
