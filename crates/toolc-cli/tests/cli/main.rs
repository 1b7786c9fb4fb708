//! The `toolc` command, as a process.

mod access;
#[cfg(unix)]
mod apis;
mod callers;
mod commands;
#[cfg(target_os = "linux")]
mod dev;
mod dialects;
mod diff;
mod evals;
mod evolve;
mod export;
#[cfg(target_os = "linux")]
mod guides;
mod idioms;
mod import;
mod listing;
mod manual;
mod offers;
mod openapi;
mod own_loop;
#[cfg(target_os = "linux")]
mod package;
mod project;
#[cfg(unix)]
mod writing;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

fn run(program: &Path, folder: &Path, arguments: &[&str]) -> Run {
    Run::of(Command::new(program).args(arguments).current_dir(folder))
}

fn toolc(folder: &Path, arguments: &[&str]) -> Run {
    run(Path::new(env!("CARGO_BIN_EXE_toolc")), folder, arguments)
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files.iter() {
            folder.write(name, text);
        }
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn toolc(&self, arguments: &[&str]) -> Run {
        toolc(self.0.path(), arguments)
    }

    fn git(&self, arguments: &[&str]) {
        run(
            Path::new("git"),
            self.0.path(),
            &[
                &["-c", "user.name=test", "-c", "user.email=test@example.com"],
                arguments,
            ]
            .concat(),
        )
        .exits(0);
    }

    fn commit(&self) {
        self.git(&["init", "-q"]);
        self.git(&["add", "."]);
        self.git(&["commit", "-qm", "Start"]);
    }
}

/// The paths of the public servers' files.
fn real_servers() -> Vec<String> {
    let files =
        std::fs::read_dir(toolc_testkit::required_path("TOOLC_DATA").join("servers")).unwrap();
    let paths: Vec<_> = files
        .map(|file| file.unwrap().path().to_str().unwrap().to_owned())
        .collect();
    assert_eq!(paths.len(), 47);
    paths
}
