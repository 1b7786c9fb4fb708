//! `--help`.

use std::fmt::Write;

use super::args::{FOR_ALL, FOR_CALL, FOR_HTTP};
use crate::server::registry::offered;
use crate::{Context, Server};

pub(super) const COMMANDS: &str = "\
(none)                    Serve on standard input and output
serve --http ADDR         Serve over HTTP
list                      Print the definitions as JSON
call TOOL [JSON]          Call one tool; `-` reads the JSON from standard input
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
    let sections = [
        ("Flags", FOR_ALL),
        ("Flags of call", FOR_CALL),
        ("Flags of serve", FOR_HTTP),
    ];
    for (heading, flags) in &sections[..2 + usize::from(has_http)] {
        let _ = writeln!(text, "\n{heading}:");
        for flag in *flags {
            let usage = format!("--{} {}", flag.name, flag.value.unwrap_or_default());
            let variable = flag
                .variable
                .map(|name| format!(" [{name}]"))
                .unwrap_or_default();
            let _ = writeln!(text, "  {usage:25} {}{variable}", flag.help);
        }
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
