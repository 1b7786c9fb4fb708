//! Everything that this server does is in `tools.yaml`.

mod tools {
    toolc::include_tools!();
}

fn main() -> std::process::ExitCode {
    tools::server().run()
}
