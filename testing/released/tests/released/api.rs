//! The libraries' public API, against the listings in each release's `api` folder.
//!
//! Every released line must still be there. A release that has no listing yet gets one.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use toolc_testkit::project::{printed, scratch};
use toolc_testkit::{releases, workspace};

const LIBRARIES: [&str; 3] = ["toolc", "toolc-build", "toolc-agent"];

fn listing(checkout: &Path, package: &str) -> BTreeSet<String> {
    let target = scratch().join("api");
    let mut rustdoc = Command::new(env!("CARGO"));
    rustdoc
        .args(["rustdoc", "--lib", "--all-features", "-p", package, "--"])
        .args(["-Zunstable-options", "--output-format=json"])
        .current_dir(checkout)
        .env("CARGO_TARGET_DIR", &target)
        .env("RUSTC_BOOTSTRAP", "1");
    if package == "toolc" {
        // Generated code, which users commit, calls `__private`.
        rustdoc.arg("--document-hidden-items");
    }
    let (succeeded, output) = printed(&rustdoc.output().unwrap());
    assert!(succeeded, "{output}");
    let json = target
        .join("doc")
        .join(package.replace('-', "_"))
        .with_extension("json");
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()
        .unwrap();
    api.items()
        .map(|item| without_modules(&item.to_string()))
        // Today's listing names `Rule` by the path that exports it, and the releases had no such path.
        .map(|line| line.replace("toolc::__private::judge::", "toolc::"))
        // The first is an alias of the second.
        .map(|line| line.replace("axum_core::Request<", "http::Request<"))
        // Gaining an auto trait breaks no one.
        .filter(|line| !line.contains(" !core::"))
        // Only nightly Rust can name these traits.
        .filter(|line| {
            !["Freeze", "UnsafeUnpin", "Structural", "TrivialClone"]
                .iter()
                .any(|name| line.contains(name))
        })
        .collect()
}

/// Drops the modules between a crate and a type: rustdoc gives private ones, which may move.
fn without_modules(line: &str) -> String {
    let is_in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
    let shorten = |word: &str| {
        let steps: Vec<_> = word.split("::").collect();
        match steps
            .iter()
            .position(|step| step.starts_with(char::is_uppercase))
        {
            Some(name) if name > 1 && !word.contains("__private") => {
                [&steps[..1], &steps[name..]].concat().join("::")
            }
            _ => word.to_owned(),
        }
    };
    line.split_inclusive(|c| !is_in_path(c))
        .map(shorten)
        .collect()
}

#[test]
#[ignore = "runs rustdoc, which takes a minute"]
fn nothing_released_is_gone_or_changed() {
    for package in LIBRARIES {
        let today = listing(workspace(), package);
        for commit in releases::ALL {
            let path = Path::new(commit)
                .join("api")
                .join(package)
                .with_extension("txt");
            if !path.exists() {
                let lines = listing(&releases::checkout(commit), package);
                let lines: String = lines.into_iter().map(|line| line + "\n").collect();
                std::fs::write(&path, lines).unwrap();
                panic!("recorded {}; commit it", path.display());
            }
            let released = std::fs::read_to_string(&path).unwrap();
            let broken: Vec<_> = released
                .lines()
                // A struct's one private field may become several named ones.
                .filter(|line| {
                    !today.contains(*line) && !today.contains(line.trim_end_matches("(_)"))
                })
                .collect();
            assert!(
                broken.is_empty(),
                "{package} no longer has, of {commit}:\n{}",
                broken.join("\n")
            );
        }
    }
}
