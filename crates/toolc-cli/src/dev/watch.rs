//! Tells when a file that the build may read has changed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::Event;

/// The extensions of sources. A failed build does not say what it read, so any such file counts.
/// A server's own data and logs do not.
const SOURCES: &[&str] = &["rs", "toml", "yaml", "yml", "json", "sql", "j2", "md"];

pub struct Watch {
    watcher: RecommendedWatcher,
    project: PathBuf,
    target: Option<PathBuf>,
    folders: HashSet<PathBuf>,
    /// What the last good build read, also outside the project.
    files: HashSet<PathBuf>,
}

impl Watch {
    pub fn new(
        project: &Path,
        target: Option<&Path>,
        events: Sender<Event>,
    ) -> anyhow::Result<Self> {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let changes = event.into_iter().filter(|event| !event.kind.is_access());
            let _ = changes
                .flat_map(|event| event.paths)
                .try_for_each(|path| events.send(Event::Changed(path)));
        })?;
        let mut watch = Self {
            watcher,
            project: project.to_owned(),
            target: target.map(Path::to_owned),
            folders: HashSet::from([project.to_owned()]),
            files: HashSet::new(),
        };
        watch.watcher.watch(project, RecursiveMode::NonRecursive)?;
        for entry in project.read_dir()? {
            watch.is_source(&entry?.path());
        }
        Ok(watch)
    }

    /// Whether a change at this path calls for a build. A new folder in the project's root is watched from now on.
    pub fn is_source(&mut self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_generated = name == "target"
            || name == "node_modules"
            || self
                .target
                .as_ref()
                .is_some_and(|target| path.starts_with(target));
        if is_generated || name.starts_with('.') {
            return false;
        }
        if path.parent() == Some(&self.project) && path.is_dir() {
            return self.watcher.watch(path, RecursiveMode::Recursive).is_ok();
        }
        self.files.contains(path)
            || path
                .extension()
                .is_some_and(|ending| SOURCES.iter().any(|known| ending == *known))
    }

    /// Notes the files that a build read. Cargo lists them beside the binary, as a rule for make.
    pub fn add_sources_of(&mut self, binary: &Path) {
        let rule = std::fs::read_to_string(binary.with_extension("d")).unwrap_or_default();
        let sources = rule
            .split_once(": ")
            .unwrap_or_default()
            .1
            .replace("\\ ", "\0");
        self.files = sources
            .split_whitespace()
            .map(|path| path.replace('\0', " ").into())
            .collect();
        let is_generated = |file: &Path| {
            self.target
                .as_ref()
                .is_some_and(|target| file.starts_with(target))
        };
        let outside = self
            .files
            .iter()
            .filter(|file| !file.starts_with(&self.project) && !is_generated(file));
        for folder in outside.filter_map(|file| file.parent()) {
            if self.folders.insert(folder.to_owned()) {
                let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
    }
}
