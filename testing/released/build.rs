fn main() {
    for manifest in ["tools", "types", "schemas"] {
        toolc_build::compile(format!("5df11cd/manifests/{manifest}.yaml"));
    }
}
