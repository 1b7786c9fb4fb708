fn main() {
    for name in ["replica", "gateway", "plain", "added"] {
        toolc_build::compile(format!("manifests/{name}.yaml"));
    }
}
