fn main() {
    for name in ["sqlite", "postgres", "prepared", "wrong"] {
        toolc_build::Config::new()
            .deny_warnings()
            .compile(format!("manifests/{name}.yaml"));
    }
}
