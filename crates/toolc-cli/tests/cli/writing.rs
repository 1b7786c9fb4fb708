//! Every command writes its files whole, or not at all.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use toolc_testkit::{assert_has, workspace};

use crate::{Folder, run};

const HANDLERS: &str = "impl tools::STools for Mine {}\n";

fn manifest() -> String {
    let tools: String = (0..60)
        .map(|n| format!("  tool_{n}: {{description: Tool number {n}.}}\n"))
        .collect();
    format!("server: {{name: s}}\ntools:\n{tools}")
}

fn tree(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            found.extend(tree(&path));
        }
        found.push((path.clone(), fs::read(&path).unwrap_or_default()));
    }
    found.sort();
    found
}

#[test]
fn a_write_that_fails_leaves_everything_as_it_was() {
    let folder = Folder::with(&[("tools.yaml", &manifest()), ("src/lib.rs", HANDLERS)]);
    folder.write(
        "list.json",
        &folder.toolc(&["export", "--target", "mcp"]).exits(0).out,
    );
    let before = tree(folder.0.path());
    for command in [
        &["stubs"][..],
        &["generate", "-o", "made/deep/tools.rs"],
        &["import", "list.json", "-o", "imported.yaml"],
        &["new", "fresh", "--source", workspace().to_str().unwrap()],
    ] {
        let capped = [
            "-c",
            "ulimit -f 2; exec \"$0\" \"$@\"",
            env!("CARGO_BIN_EXE_toolc"),
        ];
        let failed = run(
            Path::new("sh"),
            folder.0.path(),
            &[&capped, command].concat(),
        )
        .exits(2);
        assert_has(&failed.err, "cannot write");
        assert_eq!(tree(folder.0.path()), before, "{command:?}");
    }
}

#[test]
fn a_rewritten_file_keeps_its_link_and_its_mode() {
    let folder = Folder::with(&[("tools.yaml", &manifest()), ("real.rs", HANDLERS)]);
    let real = folder.0.path().join("real.rs");
    let link = folder.0.path().join("link.rs");
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    folder.toolc(&["stubs", "--src", "link.rs"]).exits(0);
    assert_has(&folder.read("real.rs"), "fn tool_59");
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
