fn main() {
    for manifest in [
        "lab",
        "shapes",
        "hazards",
        "conformance",
        "desk",
        "everyday",
        "everything",
        "office",
        "planted",
        "scoped",
        "tangles",
    ] {
        toolc_build::Config::new()
            .deny_warnings()
            .compile(format!("manifests/{manifest}.yaml"));
    }
}
