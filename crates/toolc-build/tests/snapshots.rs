//! Generated Rust, beside its manifest, so that a reviewer sees each change to it.

use toolc_build::Config;

/// `UPDATE_SNAPSHOTS=1` rewrites them.
#[test]
fn generated_code_is_as_recorded() {
    let out = tempfile::tempdir().unwrap();
    let paths = std::fs::read_dir("tests/snapshots")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for manifest in paths.filter(|path| path.extension().unwrap() == "yaml") {
        Config::new()
            .out_dir(out.path())
            .try_compile(&manifest)
            .unwrap();
        let snapshot = manifest.with_extension("rs");
        let code = std::fs::read_to_string(out.path().join(snapshot.file_name().unwrap())).unwrap();
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(&snapshot, &code).unwrap();
        }
        let recorded = std::fs::read_to_string(&snapshot).unwrap();
        assert!(
            code == recorded,
            "{} has changed:\n{code}",
            snapshot.display()
        );
    }
}
