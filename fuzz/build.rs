fn main() {
    toolc_build::compile("../testing/lab/manifests/shapes.yaml");
}
