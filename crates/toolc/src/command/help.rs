//! `--help`.

use std::fmt::Write;

use super::args::{FOR_ALL, FOR_CALL, FOR_HTTP, FOR_OPERATOR, FOR_SERVE, Flag, variable};
use crate::server::registry::offered;
use crate::{Context, Server};

pub(super) const COMMANDS: &str = "\
(none)                    Serve on standard input and output
serve --http ADDR         Serve over HTTP
list                      Print the definitions: a table, or JSON into a pipe
check                     Check the settings, and every SQL statement
call TOOL [JSON]          Call one tool; `-` reads the JSON from standard input
call TOOL KEY=VALUE...    The same, with a word for each argument
help TOOL                 Print a tool's arguments, as `call TOOL --help` does
read URI                  Print one resource
prompt NAME [JSON]        Print one prompt
";

pub(super) fn help(server: &Server, cx: &Context) -> String {
    let has_http = cfg!(feature = "http");
    let mut text = format!(
        "{} {}, an MCP server\n\nCommands:\n",
        server.name(),
        server.identity().version
    );
    for line in COMMANDS
        .lines()
        .filter(|line| has_http || !line.contains("--http"))
    {
        let _ = writeln!(text, "  {line}");
    }
    let is_linked = |flag: &&Flag| {
        cfg!(feature = "telemetry") || !matches!(flag.name, "log" | "log-arguments" | "metrics")
    };
    let for_serve = FOR_HTTP.iter().filter(|_| has_http).chain(FOR_SERVE);
    for (heading, flags, have_variables) in [
        (
            "Flags",
            Vec::from_iter(FOR_ALL.iter().chain(FOR_OPERATOR).filter(is_linked)),
            true,
        ),
        ("Flags of call", Vec::from_iter(FOR_CALL), false),
        (
            "Flags of serve",
            Vec::from_iter(for_serve.filter(is_linked)),
            true,
        ),
    ] {
        if !flags.is_empty() {
            let _ = writeln!(text, "\n{heading}:");
        }
        for flag in flags {
            let usage = format!("--{} {}", flag.name, flag.value.unwrap_or_default());
            let variable = have_variables.then(|| format!(" [{}]", variable(flag.name)));
            let _ = writeln!(
                text,
                "  {usage:25} {}{}",
                flag.help,
                variable.unwrap_or_default()
            );
        }
    }
    let settings = server
        .all_settings()
        .into_iter()
        .flat_map(|settings| settings.0);
    for (place, setting) in settings.enumerate() {
        let heading = if place == 0 {
            "\nSettings, from the environment:\n"
        } else {
            ""
        };
        let rule = match setting.default.filter(|_| !setting.is_secret) {
            Some(json) => format!("[default: {json}]"),
            None if setting.is_required => "[required]".to_owned(),
            None => "[optional]".to_owned(),
        };
        let _ = writeln!(
            text,
            "{heading}  {:25} {} {rule}",
            setting.name,
            setting.description.replace('\n', " ")
        );
    }
    let tools = server.listed_tools(cx);
    let tools: Vec<_> = tools.iter().map(|tool| tool.name()).collect();
    let _ = write!(text, "\nTools: {}", tools.join(", "));
    let registry = server.registry();
    for (heading, all) in [
        ("Resources", &registry.resources),
        ("Prompts", &registry.prompts),
    ] {
        let seen = offered(all).filter(|item| server.policy().allows(item, cx));
        let names: Vec<_> = seen
            .map(|item| match item.spec.about.uri {
                "" => item.name(),
                uri => uri,
            })
            .collect();
        if !names.is_empty() {
            let _ = write!(text, "\n{heading}: {}", names.join(", "));
        }
    }
    text
}
