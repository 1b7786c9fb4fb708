fn main() -> std::process::ExitCode {
    billing::server().run()
}
