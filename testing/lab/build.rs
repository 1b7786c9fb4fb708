fn main() {
    for manifest in [
        "lab",
        "shapes",
        "hazards",
        "conformance",
        "desk",
        "everything",
    ] {
        toolc_build::Config::new()
            .deny_warnings()
            .compile(format!("manifests/{manifest}.yaml"));
    }
}
