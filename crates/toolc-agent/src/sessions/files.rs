//! Sessions as Claude Code keeps them: `ID.jsonl`, and its subagents' files under `ID/`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::is_id;
use super::record::{OWN_PART, Record};
use crate::SessionStore;
use crate::json::parse;

/// The type of entry that Claude Code keeps in a file of its own, beside a subagent's transcript.
const METADATA: &str = "agent_metadata";
/// Past this, Claude Code cuts a folder's name and adds a hash.
const LONGEST_NAME: usize = 200;

#[derive(Clone)]
pub(super) struct Files(pub PathBuf);

impl Files {
    pub fn of_project(config: &Path, cwd: &Path) -> Self {
        let cwd = cwd.canonicalize().unwrap_or_else(|_| cwd.to_owned());
        let cwd = cwd.to_string_lossy();
        let units = cwd.trim_start_matches(r"\\?\").encode_utf16();
        let plain = |unit| {
            u8::try_from(unit)
                .ok()
                .filter(u8::is_ascii_alphanumeric)
                .map_or('-', char::from)
        };
        let mut name: String = units.clone().map(plain).collect();
        if name.len() > LONGEST_NAME {
            let hash = units.fold(0_i32, |hash, unit| {
                hash.wrapping_mul(31).wrapping_add(unit.into())
            });
            let rests = std::iter::successors(Some(hash.unsigned_abs()), |rest| {
                (*rest >= 36).then_some(rest / 36)
            });
            let digits: Vec<_> = rests
                .filter_map(|rest| char::from_digit(rest % 36, 36))
                .collect();
            name.truncate(LONGEST_NAME);
            name.extend(['-'].into_iter().chain(digits.into_iter().rev()));
        }
        Self(config.join("projects").join(name))
    }

    pub fn path(&self, id: &str, part: &str, ending: &str) -> PathBuf {
        let stem = if part.is_empty() {
            self.0.join(id)
        } else {
            self.0.join(id).join(part)
        };
        stem.with_added_extension(ending)
    }

    fn write(&self, id: &str, lines: &[String]) -> io::Result<()> {
        let mut texts = BTreeMap::<_, String>::new();
        for Record {
            part, mut entry, ..
        } in Record::read_all(lines)?
        {
            if entry["type"] == METADATA {
                entry.as_object_mut().map(|members| members.remove("type"));
                texts.insert((part, "meta.json"), entry.to_string());
            } else {
                *texts.entry((part, "jsonl")).or_default() += &format!("{entry}\n");
            }
        }
        for ((part, ending), text) in texts {
            let path = self.path(id, &part, ending);
            fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
            let mut file = fs::File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
            file.create(true)
                .write(true)
                .append(ending == "jsonl")
                .truncate(ending != "jsonl");
            file.open(path)?.write_all(text.as_bytes())?;
        }
        Ok(())
    }

    fn read(&self, id: &str) -> io::Result<Vec<String>> {
        // The owner's record has to come first.
        let mut parts = vec![OWN_PART.to_owned(), String::new()];
        let mut folders = vec!["subagents".to_owned()];
        while let Some(folder) = folders.pop() {
            for path in paths_in(&self.0.join(id).join(&folder))? {
                let name = format!(
                    "{folder}/{}",
                    path.file_name().unwrap_or_default().to_string_lossy()
                );
                parts.extend(name.strip_suffix(".jsonl").map(str::to_owned));
                folders.extend(path.is_dir().then_some(name));
            }
        }
        let mut lines = Vec::new();
        for part in parts {
            let text = |ending| {
                or_nothing(fs::read(self.path(id, &part, ending)))
                    .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            };
            // The last line may be half written.
            let transcript = text("jsonl")?;
            lines.extend(
                transcript
                    .lines()
                    .flat_map(parse)
                    .map(|entry| Record::line(&part, entry)),
            );
            if let Ok(Value::Object(mut members)) = parse(&text("meta.json")?) {
                members.insert("type".to_owned(), METADATA.into());
                lines.push(Record::line(&part, members.into()));
            }
        }
        Ok(lines)
    }

    fn ids(&self) -> io::Result<Vec<String>> {
        let session = |path: PathBuf| {
            let id = path
                .file_name()?
                .to_str()?
                .strip_suffix(".jsonl")
                .filter(|id| is_id(id))?;
            Some((path.metadata().ok()?.modified().ok()?, id.to_owned()))
        };
        let mut sessions: Vec<_> = paths_in(&self.0)?.into_iter().filter_map(session).collect();
        sessions.sort();
        Ok(sessions.into_iter().rev().map(|(_, id)| id).collect())
    }

    async fn off_thread<T: Send + 'static>(
        &self,
        id: &str,
        work: impl FnOnce(&Self, &str) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let files = self.clone();
        let id = id.to_owned();
        tokio::task::spawn_blocking(move || work(&files, &id)).await?
    }
}

fn or_nothing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        other => other,
    }
}

fn paths_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    or_nothing(
        folder
            .read_dir()
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    )
}

impl SessionStore for Files {
    async fn append(&self, id: &str, records: &[String]) -> io::Result<()> {
        let records = records.to_vec();
        self.off_thread(id, move |files, id| files.write(id, &records))
            .await
    }

    async fn load(&self, id: &str) -> io::Result<Vec<String>> {
        self.off_thread(id, Self::read).await
    }

    async fn list(&self) -> io::Result<Vec<String>> {
        self.off_thread("", |files, _| files.ids()).await
    }

    async fn delete(&self, id: &str) -> io::Result<()> {
        self.off_thread(id, |files, id| {
            or_nothing(fs::remove_file(files.path(id, "", "jsonl")))?;
            or_nothing(fs::remove_dir_all(files.0.join(id)))
        })
        .await
    }
}
