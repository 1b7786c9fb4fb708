fn main() {
    toolc_build::compile("tools.yaml");
}
