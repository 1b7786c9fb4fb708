//! `cargo run -p tracker -- --db tracker.db call list_projects`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// An issue tracker, as an MCP server.
#[derive(Parser)]
struct Cli {
    /// The SQLite file. It is made if it is missing.
    #[arg(long, env = "TRACKER_DB", default_value = ":memory:")]
    db: PathBuf,
    #[command(flatten)]
    server: toolc::ServerArgs,
}

fn main() -> anyhow::Result<ExitCode> {
    let cli = Cli::parse();
    Ok(tracker::server(&cli.db)?.run_with(cli.server, &toolc::Context::new()))
}
