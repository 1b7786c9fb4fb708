fn main() {
    for manifest in ["tools", "types", "schemas"] {
        toolc_build::compile(format!("manifests/{manifest}.yaml"));
    }
}
