//! The command `call`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::exit::{Exit, misuse, print};
use super::person;
use crate::json::{Document, Object, quoted};
use crate::schema::suggestion;
use crate::support::stderr;
use crate::{Context, Server, Status, Tool};

/// With `--search`, most tools are not listed.
fn callable(server: &Server, cx: &Context) -> Vec<Tool> {
    [server.listed_tools(cx), server.current_tools(cx)].concat()
}

fn find(server: &Server, name: &str, cx: &Context) -> Option<Tool> {
    let is_it = |tool: &Tool| tool.operation.spec.names().any(|own| own == name);
    callable(server, cx).into_iter().find(is_it)
}

fn unknown(server: &Server, name: &str, cx: &Context) -> Exit {
    let tools = callable(server, cx);
    let near = suggestion(name, &mut tools.iter().map(|tool| tool.name()));
    let end = if near.is_empty() { "." } else { &near };
    misuse(format!(
        "{}{end} `--help` lists the tools.",
        crate::UnknownTool::new(name)
    ))
}

pub(super) fn usage(server: &Server, name: &str, cx: &Context) -> Result<ExitCode, Exit> {
    let tool = find(server, name, cx).ok_or_else(|| unknown(server, name, cx))?;
    print(&person::usage(tool.definition()).unwrap_or_default())
}

/// Turns words such as `limit=5` into JSON arguments, or gives `None` if any word is no `key=value` pair. A value stays
/// a string, unless it is valid JSON and its field takes no string.
pub(super) fn pairs(server: &Server, name: &str, words: &[&str], cx: &Context) -> Option<String> {
    let pairs = words.iter().map(|word| {
        word.split_once('=')
            .filter(|(key, _)| !key.contains(['{', '"']))
    });
    let (pairs, tool) = (pairs.collect::<Option<Vec<_>>>()?, find(server, name, cx));
    Some(Object::text(|arguments| {
        for (key, value) in pairs {
            let takes_no_text = tool
                .as_ref()
                .is_some_and(|tool| tool.operation.spec.input.wants_no_string(key));
            match takes_no_text && Document::parse_own(value).is_ok() {
                true => arguments.named(key, value),
                false => arguments.named(key, &quoted(value)),
            }
        }
    }))
}

pub(super) async fn call(
    server: &Server,
    name: &str,
    arguments: &str,
    cx: Context,
    shows_progress: bool,
) -> Result<ExitCode, Exit> {
    let is_terminal = io::stdout().is_terminal();
    let cx = match shows_progress || is_terminal {
        true => cx.on_progress(|report| stderr::write(&person::progress(&report))),
        false => cx,
    };
    let outcome = server
        .call(name, arguments, &cx)
        .await
        .map_err(|_| unknown(server, name, &cx))?;
    print(&if is_terminal {
        person::result(&outcome)
    } else {
        outcome.to_json()
    })?;
    if outcome.status() == Status::Forbidden {
        stderr::write("note: `--claim NAME=VALUE` gives the local caller a claim");
    }
    Ok(ExitCode::from(u8::from(outcome.is_error())))
}
