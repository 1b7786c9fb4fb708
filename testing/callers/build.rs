fn main() {
    for name in ["desk", "sudo", "exchange", "entra", "machine"] {
        toolc_build::Config::new()
            .deny_warnings()
            .compile(format!("manifests/{name}.yaml"));
    }
}
