//! Every manifest in a release's own sources, through today's compiler.

use std::path::{Path, PathBuf};

use toolc_build::Config;
use toolc_testkit::releases;

/// The manifests that were meant to fail, and the conformance runner's lists.
const OTHER_YAML: [&str; 2] = ["tests/ui", "lab/conformance"];

fn find(folder: &Path, manifests: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !OTHER_YAML.iter().any(|other| path.ends_with(other)) {
            find(&path, manifests);
        } else if path.extension().is_some_and(|ending| ending == "yaml") {
            let text = std::fs::read_to_string(&path).unwrap();
            if text.lines().any(|line| line.starts_with("server:")) {
                manifests.push(path);
            }
        }
    }
}

#[test]
#[ignore = "needs git's history"]
fn each_release_s_manifests_build_with_warnings_denied() {
    let out = tempfile::tempdir().unwrap();
    for commit in releases::ALL {
        let mut manifests = Vec::new();
        find(&releases::checkout(commit), &mut manifests);
        assert!(manifests.len() >= 9, "{manifests:?}");
        for manifest in manifests {
            Config::new()
                .deny_warnings()
                .out_dir(out.path())
                .try_compile(manifest)
                .unwrap();
        }
    }
}
