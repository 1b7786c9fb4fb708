fn main() {
    toolc_build::Config::new()
        .templates("templates")
        .compile("tools.yaml");
}
