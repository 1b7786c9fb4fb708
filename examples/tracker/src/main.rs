//! `cargo run -p tracker -- --db tracker.db call list_projects`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// An issue tracker, as an MCP server.
#[derive(Parser)]
struct Cli {
    /// The SQLite file. It is made if it is missing, and `:memory:` is one that ends with the server.
    #[arg(long, env = "TRACKER_DB", default_value = ":memory:")]
    db: PathBuf,
    #[command(flatten)]
    server: toolc::ServerArgs,
}

fn main() -> anyhow::Result<ExitCode> {
    let cli = Cli::parse();
    // A pool's connections cannot share a database in memory.
    let scratch = (cli.db.as_os_str() == ":memory:")
        .then(tempfile::tempdir)
        .transpose()?;
    let path = scratch
        .as_ref()
        .map_or(cli.db, |folder| folder.path().join("tracker.db"));
    Ok(tracker::server(&path)?.run_with(cli.server, &toolc::Context::new()))
}
