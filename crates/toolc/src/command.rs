//! The command line that every server binary gets.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use tokio::runtime::Builder;

use crate::json::Object;
use crate::support::future::run_until;
use crate::support::stderr;
use crate::transport::signal::stopping_at_signals;
use crate::{Context, Server};

const MISUSE: u8 = 2;

/// Why a command failed, and its exit code.
struct Exit(u8, String);

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        Self(1, error.to_string())
    }
}

impl Server {
    /// Runs the program's command line on a runtime of its own. Return the result from `main`.
    ///
    /// With no arguments it serves stdio. It also has `list`, `call TOOL JSON`,
    /// `serve --http ADDR` (with the feature `http`) and `--help`. The exit code is 1 for
    /// a failure, a tool's included, and 2 for misuse.
    #[must_use = "return the exit code from main"]
    pub fn run(self) -> ExitCode {
        let words: Result<Vec<_>, _> = std::env::args_os()
            .skip(1)
            .map(|word| word.into_string())
            .collect();
        let result = match words {
            _ if tokio::runtime::Handle::try_current().is_ok() => Err(Exit(
                MISUSE,
                "Server::run starts its own runtime; in an async main, await serve_stdio"
                    .to_owned(),
            )),
            Ok(words) => self.command(&words.iter().map(String::as_str).collect::<Vec<_>>()),
            Err(word) => Err(Exit(MISUSE, format!("{} is not UTF-8", word.display()))),
        };
        result.unwrap_or_else(|Exit(code, message)| {
            stderr::write(&format!("error: {message}\n"));
            ExitCode::from(code)
        })
    }

    fn command(&self, words: &[&str]) -> Result<ExitCode, Exit> {
        match words {
            ["help"] => print(&self.help())?,
            _ if words.iter().any(|word| matches!(*word, "-h" | "--help")) => print(&self.help())?,
            ["-V" | "--version"] => print(&format!(
                "{} {}",
                self.identity().name,
                self.identity().version
            ))?,
            [] | ["serve"] => block_on(Builder::new_current_thread(), self.serve_stdio())??,
            ["serve", flags @ ..] => self.serve_command(flags)?,
            ["list"] => {
                print(&Object::text(|list| {
                    self.write_tools(&Context::new(), list)
                }))?;
            }
            ["call", tool] => return self.call_command(tool, "{}"),
            ["call", tool, "-"] => {
                let limit = self.get_limits().message_size as u64 + 1;
                return self.call_command(
                    tool,
                    io::read_to_string(io::stdin().take(limit))?.trim_start_matches('\u{feff}'),
                );
            }
            ["call", tool, arguments] => return self.call_command(tool, arguments),
            _ => {
                return Err(Exit(
                    MISUSE,
                    format!("cannot understand `{}`\n\n{}", words.join(" "), self.help()),
                ));
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn call_command(&self, tool: &str, arguments: &str) -> Result<ExitCode, Exit> {
        let stop = Context::new();
        let call = async {
            // A signal drops the call, which cancels it and leaves a write to end by itself.
            let outcome = run_until(
                stop.cancelled(),
                self.call(tool, arguments, &Context::new()),
            )
            .await;
            self.drain().await;
            outcome.ok_or_else(|| io::Error::other("interrupted, so the outcome is unknown"))
        };
        let outcome = block_on(
            Builder::new_current_thread(),
            stopping_at_signals(&stop, call),
        )??;
        let outcome = outcome
            .map_err(|unknown| Exit(MISUSE, format!("{unknown}. `--help` lists the tools.")))?;
        print(&outcome.to_json())?;
        Ok(ExitCode::from(u8::from(outcome.is_error())))
    }

    #[cfg(feature = "http")]
    fn serve_command(&self, flags: &[&str]) -> Result<(), Exit> {
        let (address, options) =
            crate::HttpOptions::from_flags(flags).map_err(|message| Exit(MISUSE, message))?;
        Ok(block_on(
            Builder::new_multi_thread(),
            self.serve_http(address, options),
        )??)
    }

    #[cfg(not(feature = "http"))]
    fn serve_command(&self, _flags: &[&str]) -> Result<(), Exit> {
        Err(Exit(
            MISUSE,
            "serving HTTP needs the feature `http` of toolc".to_owned(),
        ))
    }

    fn help(&self) -> String {
        let cx = Context::new();
        let tools: Vec<_> = self.tools(&cx).map(|tool| tool.name()).collect();
        let http = if cfg!(feature = "http") {
            HTTP_HELP
        } else {
            ""
        };
        format!(
            "{} {}, an MCP server\n{HELP}{http}\nTools: {}",
            self.identity().name,
            self.identity().version,
            tools.join(", ")
        )
    }
}

const HELP: &str = "
Commands:
  (none)                    Serve on standard input and output
  list                      Print the tool definitions as JSON
  call TOOL [JSON]          Call one tool; `-` reads the JSON from standard input
";

const HTTP_HELP: &str =
    "  serve --http ADDR         Serve /mcp and /health; TOOLC_TOKEN sets a bearer token
    --allow-host HOST       Also accept this Host header
    --allow-origin ORIGIN   Also accept this Origin header
    --behind-proxy          Listen beyond loopback with no token: a proxy checks callers
";

fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn block_on<T>(mut builder: Builder, work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = builder.enable_all().build()?;
    let output = runtime.block_on(work);
    // The grace period is over, so a stuck blocking handler must not hold the exit.
    runtime.shutdown_background();
    Ok(output)
}
