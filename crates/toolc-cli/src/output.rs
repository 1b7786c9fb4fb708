//! Renders the command's templates, and writes what it has to say.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

use toolc_build::__private::{Node, environment, is_invisible, save, to_template_value};

/// Renders one of the files in `templates/`. One whose name has `.html` escapes its values.
macro_rules! render {
    ($name:literal, $context:expr) => {
        $crate::output::render_text(
            $name,
            include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/templates/",
                $name,
                ".j2"
            )),
            $context,
        )
    };
}
pub(crate) use render;

pub fn render_text(name: &str, template: &str, context: &Node) -> anyhow::Result<String> {
    let mut environment = environment();
    environment.add_filter("markdown", markdown);
    environment.add_filter("quoted", |text: &str| Node::from(text).to_string());
    environment.add_filter("printable", |text: &str| text.replace(is_invisible, " "));
    environment.add_filter("right", |value: &minijinja::Value, width: usize| {
        format!("{:>width$}", value.to_string())
    });
    Ok(environment.render_named_str(name, template, to_template_value(context))?)
}

/// Text that Markdown shows as it is, on one line, so that it can stand in a table.
fn markdown(text: &str) -> String {
    let escape = |line: &str| {
        let line = line.trim();
        let marker = line
            .find(|c: char| !c.is_ascii_digit())
            .filter(|&at| line[at..].starts_with(['-', '+', '.', ')', '=']));
        let is_inside_word = |at: usize| {
            line[..at].ends_with(char::is_alphanumeric)
                && line[at + 1..].starts_with(char::is_alphanumeric)
        };
        let character = |(at, c): (usize, char)| match c {
            '<' => "&lt;".to_owned(),
            '&' => "&amp;".to_owned(),
            '_' if is_inside_word(at) => c.to_string(),
            _ if "\\`*_[]|>#~$".contains(c) || marker == Some(at) => format!("\\{c}"),
            _ => c.to_string(),
        };
        line.char_indices().map(character).collect::<String>()
    };
    text.trim()
        .split(['\n', '\r'])
        .map(escape)
        .collect::<Vec<_>>()
        .join("<br>")
}

/// Writes to standard output. A reader that has had enough is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn note(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    Ok(save([(path, text.as_bytes())])?)
}

/// Writes all of the files, or none if any of them exists.
pub fn write_new(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> anyhow::Result<()> {
    let files = files
        .iter()
        .map(|(path, bytes)| (path.as_ref(), bytes.as_ref()));
    if let Some((path, _)) = files
        .clone()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        anyhow::bail!("{} exists, and nothing is overwritten", path.display());
    }
    Ok(save(files)?)
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    String::from_iter(hmac_sha256::Hash::hash(bytes).map(|byte| format!("{byte:02x}")))
}
