//! `toolc package`: writes what each place needs in order to take the server. It builds nothing.

mod binaries;
mod docker;
mod mcpb;
mod plugin;
mod project;
mod registry;

use crate::Verdict;
use crate::output::print;

#[derive(clap::Subcommand)]
pub enum Place {
    /// A bundle that Claude Desktop installs with one click.
    Mcpb(binaries::Arguments),
    /// A folder that Claude Code loads as a plugin.
    Plugin(binaries::Arguments),
    /// The server.json that the MCP Registry publishes.
    Registry(registry::Arguments),
    /// A Dockerfile, and its .dockerignore.
    Docker(crate::manifest::Manifest),
}

pub fn run(place: &Place) -> anyhow::Result<Verdict> {
    let written = match place {
        Place::Mcpb(arguments) => mcpb::write(arguments),
        Place::Plugin(arguments) => plugin::write(arguments),
        Place::Registry(arguments) => registry::write(arguments),
        Place::Docker(manifest) => docker::write(manifest),
    };
    print(&format!("Wrote {}.\n", written?.display())).map(|()| Verdict::Fine)
}
