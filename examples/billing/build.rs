fn main() {
    toolc_build::Config::new()
        .deny_warnings()
        .compile("tools.yaml");
}
