fn main() {
    for name in ["written", "secured", "granted", "imported"] {
        toolc_build::Config::new()
            .deny_warnings()
            .compile(format!("manifests/{name}.yaml"));
    }
}
