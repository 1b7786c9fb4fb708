use std::process::ExitCode;

use shop::Shop;
use toolc::{Context, ServerArgs};

fn main() -> anyhow::Result<ExitCode> {
    let args = ServerArgs::from_env();
    // `--help` must not wait for the database, or create it.
    let shop = if args.is_informational() {
        Shop::open(None)?
    } else {
        Shop::from_env()?
    };
    Ok(shop::tools::server(shop).run_with(args, &Context::new()))
}
