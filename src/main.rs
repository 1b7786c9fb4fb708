use std::process::ExitCode;

fn main() -> anyhow::Result<ExitCode> {
    Ok(shop::tools::server(shop::Shop::from_env()?).run())
}
