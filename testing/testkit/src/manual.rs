//! Takes commands from the manual, so that tests run what a reader would type.

use std::path::Path;
use std::process::Command;

use crate::workspace;

/// The first block in this language that holds `part`. `page` is a path from the checkout's root.
#[track_caller]
pub fn block(page: &str, language: &str, part: &str) -> String {
    let text = std::fs::read_to_string(workspace().join(page)).unwrap();
    let found = text
        .split("\n```")
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .find(|block| block.contains(part));
    found
        .unwrap_or_else(|| panic!("{page} has no {language} block with {part:?}"))
        .to_owned()
}

/// The first shell line that holds `part`.
#[track_caller]
pub fn line(page: &str, part: &str) -> String {
    let block = block(page, "sh", part);
    block
        .lines()
        .find(|line| line.contains(part))
        .unwrap()
        .to_owned()
}

/// The block that runs curl, aimed at `url`.
pub fn curl_block(page: &str, url: &str) -> String {
    block(page, "sh", "curl ").replace("http://127.0.0.1:8080/mcp", url)
}

/// A `cargo run` line, with the binary that it builds in cargo's place. A server gets any free port.
pub fn cargo_run(line: &str, binary: impl AsRef<Path>) -> Command {
    let (variables, rest) = line.split_once("cargo run ").unwrap();
    let (_, arguments) = rest.split_once("-- ").unwrap();
    let arguments = arguments.replace("127.0.0.1:8080", "127.0.0.1:0");
    let script = format!("exec env {variables} \"$0\" {arguments} \"$@\"");
    let mut command = Command::new("sh");
    command.args(["-c", &script]).arg(binary.as_ref());
    command
}
