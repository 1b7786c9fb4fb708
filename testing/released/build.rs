fn main() {
    for manifest in ["tools", "types", "schemas"] {
        toolc_build::compile(format!("5df11cd/manifests/{manifest}.yaml"));
    }
    for manifest in ["access", "offers", "routes", "everyday"] {
        toolc_build::compile(format!("1afed82/manifests/{manifest}.yaml"));
    }
}
