//! The command line that every server binary gets.

mod args;
mod call;
mod claims;
#[cfg(feature = "clap")]
mod clap;
mod configure;
mod exit;
mod help;
mod observe;
mod person;
mod terminal;

use std::io::{self, IsTerminal, Read};
use std::pin::Pin;
use std::process::ExitCode;

use tokio::runtime::Builder;

pub use args::ServerArgs;

use crate::json::Object;
use crate::support::future::run_until;
use crate::support::stderr;
use crate::tool::spec::Kind;
use crate::transport::direct;
use crate::transport::signal::stopping_at_signals;
use crate::{Context, Server};
use exit::{Exit, misuse, print};

impl Server {
    /// Runs the program's command line on a runtime of its own. Return the result from `main`.
    ///
    /// With no arguments it serves stdio. It also has `list`, `check`, `call TOOL JSON`, `read URI`, `prompt NAME JSON`,
    /// `serve --http ADDR` (with the feature `http`) and `--help`. The exit code is 1 for
    /// a failure, a tool's included, and 2 for misuse.
    #[must_use = "return the exit code from main"]
    pub fn run(self) -> ExitCode {
        self.run_with(ServerArgs::from_env(), &Context::new())
    }

    /// [`Server::run`], with these arguments, and the values of `cx` in every call.
    #[must_use = "return the exit code from main"]
    pub fn run_with(self, args: ServerArgs, cx: &Context) -> ExitCode {
        let ended = run(self, args, cx);
        #[cfg(feature = "telemetry")]
        stderr::flush();
        ended.unwrap_or_else(|Exit(code, message)| {
            stderr::write(&format!("error: {message}\n"));
            ExitCode::from(code)
        })
    }
}

fn run(server: Server, mut args: ServerArgs, cx: &Context) -> Result<ExitCode, Exit> {
    if tokio::runtime::Handle::try_current().is_ok() {
        return Err(misuse(
            "Server::run starts its own runtime; in an async main, await serve_stdio",
        ));
    }
    args.add_variables();
    let claimed = claims::with_claims(cx, &args);
    let local = claimed.as_ref().unwrap_or(cx).or_local_caller();
    if args.is_informational() {
        if args.has("version") {
            return print(&format!("{} {}", server.name(), server.identity().version));
        }
        // A flag that is wrong must not keep the help from showing.
        let server = configure::configure(server.clone(), &args).unwrap_or(server);
        return match &args.words[..] {
            [command, tool, ..] if command == "call" || command == "help" => {
                call::usage(&server, tool, &local)
            }
            _ => print(&help::help(&server, &local)),
        };
    }
    if let Some(problem) = args.problem {
        return Err(misuse(problem));
    }
    let cx = &claimed.map_err(misuse)?;
    let words: Vec<_> = args.words.iter().map(String::as_str).collect();
    let given = |flags: &'static [args::Flag]| flags.iter().find(|flag| args.has(flag.name));
    let has_http_flags = given(args::FOR_HTTP).is_some();
    let is_serving = args.is_serving();
    let misplaced = if is_serving {
        given(args::FOR_CALL)
    } else {
        given(args::FOR_HTTP).or(given(args::FOR_SERVE))
    };
    if let Some(flag) = misplaced {
        return Err(misuse(format!(
            "--{} belongs to another command; see --help",
            flag.name
        )));
    }
    let server = configure::configure(server, &args).map_err(misuse)?;
    let (server, _exporters) = &observe::observe(server, &args).map_err(misuse)?;
    let asking = || terminal::asking(local.clone(), args.has("yes"));
    match words[..] {
        _ if has_http_flags => serve_http(server, &args, cx),
        _ if is_serving => block_on(
            Builder::new_current_thread(),
            serving(server.serve_stdio_with(cx)),
        ),
        ["list"] => {
            let lists = list(server, &local);
            let table = io::stdout().is_terminal().then(|| person::lists(&lists));
            print(&table.flatten().unwrap_or(lists))
        }
        ["check"] => finish(
            server,
            Box::pin(async { print(&(server.check().await? + "All is well.")) }),
        ),
        ["read", uri] => request(server, direct::READ, direct::read_params(uri), asking()),
        ["prompt", name, ref json @ ..] if json.len() < 2 => {
            let params = direct::prompt_params(name, &operand(server, json)?)?;
            request(server, direct::GET_PROMPT, params, asking())
        }
        ["call", tool, ref operands @ ..] => {
            let arguments = match call::pairs(server, tool, operands, &local) {
                Some(arguments) => arguments,
                None if operands.len() == 1 => operand(server, operands)?,
                None => {
                    return Err(misuse(
                        "give the arguments as one JSON object in quotes, or each as KEY=VALUE",
                    ));
                }
            };
            finish(
                server,
                Box::pin(call::call(
                    server,
                    tool,
                    &arguments,
                    asking(),
                    args.has("progress"),
                )),
            )
        }
        _ => Err(misuse(format!(
            "cannot understand `{}`\n\n{}",
            words.join(" "),
            help::help(server, &local)
        ))),
    }
}

/// Every definition. A server with only tools prints what `tools/list` gives.
fn list(server: &Server, cx: &Context) -> String {
    Object::text(|lists| {
        lists.array("tools", server.listed_tools(cx), |out, tool| {
            out.push_str(tool.definition())
        });
        let seen = || {
            server
                .registry()
                .all()
                .filter(|operation| server.policy().allows(operation, cx))
        };
        for (key, kind, is_fixed) in [
            ("resources", Kind::Resource, true),
            ("resourceTemplates", Kind::Resource, false),
            ("prompts", Kind::Prompt, false),
        ] {
            let mut listed = seen()
                .filter(|item| {
                    item.spec.kind == kind && item.spec.fixed_uri().is_some() == is_fixed
                })
                .peekable();
            if listed.peek().is_some() {
                lists.array(key, listed, |out, item| out.push_str(item.spec.definition));
            }
        }
    })
}

fn request(
    server: &Server,
    method: &'static str,
    params: String,
    cx: Context,
) -> Result<ExitCode, Exit> {
    let direct = server.parts().get::<direct::Direct>();
    let direct = direct.ok_or_else(|| misuse("this server has no resources or prompts"))?;
    let answered = direct.0(server.clone(), method, params, cx);
    finish(server, Box::pin(async { print(&answered.await?) }))
}

/// The JSON that a command was given, if any.
fn operand(server: &Server, words: &[&str]) -> io::Result<String> {
    if words != ["-"] {
        return Ok(words.first().map_or("{}", |json| json).to_owned());
    }
    let limit = server.get_limits().message_size as u64 + 1;
    let text = io::read_to_string(io::stdin().take(limit))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Boxed, so that the runtime is compiled once for all commands.
type Work<'a> = Pin<Box<dyn Future<Output = Result<ExitCode, Exit>> + 'a>>;

/// Runs one request. A signal drops the request, which cancels the call; a write still runs to its end.
fn finish(server: &Server, request: Work<'_>) -> Result<ExitCode, Exit> {
    crate::transport::check_start(server)?;
    let request = async {
        server.make_handlers().await?;
        request.await
    };
    let stop = Context::new();
    let work = async {
        let output = run_until(stop.cancelled(), request).await;
        server.drain().await;
        output.ok_or_else(|| io::Error::other("interrupted, so the outcome is unknown"))
    };
    let work = async { stopping_at_signals(&stop, work).await? };
    block_on(Builder::new_current_thread(), Box::pin(work))
}

#[cfg(feature = "http")]
fn serve_http(server: &Server, args: &ServerArgs, cx: &Context) -> Result<ExitCode, Exit> {
    let options = configure::http_options(args)
        .map_err(misuse)?
        .or_context(cx);
    let address = args
        .value("http")
        .ok_or_else(|| misuse("these flags need --http ADDR"))?;
    block_on(
        Builder::new_multi_thread(),
        serving(server.serve_http(address, options)),
    )
}

#[cfg(not(feature = "http"))]
fn serve_http(_: &Server, _: &ServerArgs, _: &Context) -> Result<ExitCode, Exit> {
    Err(misuse("serving HTTP needs the feature `http` of toolc"))
}

fn serving<'a>(serve: impl Future<Output = io::Result<()>> + 'a) -> Work<'a> {
    Box::pin(async { Ok(serve.await.map(|()| ExitCode::SUCCESS)?) })
}

fn block_on(mut builder: Builder, work: Work<'_>) -> Result<ExitCode, Exit> {
    let runtime = builder.enable_all().build()?;
    let output = runtime.block_on(work);
    // The grace period is over, so a stuck blocking handler must not hold the exit.
    runtime.shutdown_background();
    output
}
