//! The `toolc` command.

mod cargo;
mod check;
mod child;
mod dev;
mod diff;
mod docs;
mod eval;
mod export;
mod generate;
mod git;
mod import;
mod manifest;
mod new;
mod output;
mod package;
mod schema;
mod setup;
mod similar;
mod stubs;
mod tokens;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use toolc_build::__private::with_stack;

/// Start, import, check, document and evolve a set of agent tools.
///
/// The exit code is 0 for fine, 1 for findings and 2 for misuse.
#[derive(Parser)]
#[command(name = "toolc", version)]
enum Command {
    /// Start a project.
    New(new::Arguments),
    /// Add the missing handler methods to your impl blocks.
    Stubs(stubs::Arguments),
    /// Turn an OpenAPI description, tool definitions or a live server's into a manifest.
    Import(import::Arguments),
    /// Report errors, lints and each tool's size.
    Check(check::Arguments),
    /// Ask a model the cases under `evals`, and report whether it makes the right calls. No handler runs.
    Eval(Box<eval::Arguments>),
    /// Serve the project on stdio, and rebuild it when a file changes. Have your client start this.
    Dev(dev::Arguments),
    /// Show what changed between two manifests, and fail if it breaks callers.
    Diff(diff::Arguments),
    /// Print the definitions in the form that an API takes.
    Export(export::Arguments),
    /// Print a reference of the tools.
    Docs(docs::Arguments),
    /// Write the generated Rust to a file, for teams that commit it.
    Generate(generate::Arguments),
    /// Print what Claude Code, Claude Desktop, VS Code and Cursor need to start the server.
    Setup(setup::Arguments),
    /// Write a bundle, a plugin, a registry's entry or a Dockerfile, for handing the server over.
    #[command(subcommand)]
    Package(package::Place),
    /// Print the JSON Schema of the manifest format, for editors.
    Schema,
    /// Print a completion script.
    Completions {
        /// The shell to complete for.
        shell: clap_complete::Shell,
    },
}

/// The end of a command that could do its job. Any other error is misuse.
#[derive(PartialEq)]
enum Verdict {
    Fine,
    Findings,
}

impl Verdict {
    fn findings_if(has_findings: bool) -> Self {
        if has_findings {
            Self::Findings
        } else {
            Self::Fine
        }
    }
}

fn run(command: Command) -> anyhow::Result<Verdict> {
    match command {
        Command::New(arguments) => new::run(&arguments),
        Command::Stubs(arguments) => stubs::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Dev(arguments) => dev::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Docs(arguments) => docs::run(&arguments),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Setup(arguments) => setup::run(&arguments),
        Command::Package(place) => package::run(&place),
        Command::Schema => output::print(&schema::text()?).map(|()| Verdict::Fine),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "toolc", &mut script);
            output::print(&String::from_utf8(script)?).map(|()| Verdict::Fine)
        }
    }
}

fn main() -> ExitCode {
    let command = Command::parse();
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but aws-lc would be a quarter of the install"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // With SIGXFSZ caught, passing the file size limit fails the write, which is then undone.
    // Uncaught, it kills the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    match with_stack(|| run(command)).unwrap_or_else(|error| Err(error.into())) {
        Ok(verdict) => ExitCode::from(u8::from(verdict == Verdict::Findings)),
        Err(error) if error.is::<manifest::Faulty>() => {
            output::note(&error);
            ExitCode::from(1)
        }
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
