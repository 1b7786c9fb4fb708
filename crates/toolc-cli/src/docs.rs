//! `toolc docs`.

use toolc_build::__private::{Node, Value, is_invisible, view};

use crate::Verdict;
use crate::manifest::{self, Manifest};
use crate::output::{print, render};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifest: Manifest,
    /// HTML is one self-contained page, with search.
    #[arg(long, value_enum, default_value = "markdown")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Markdown,
    Html,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let context = visible(&view(
        &manifest::model(arguments.manifest.compile(&[])?)?.0,
        &|_| true,
    ));
    print(&match arguments.format {
        Format::Markdown => render!("docs.md", &context)?,
        Format::Html => render!("docs.html", &context)?,
    })?;
    Ok(Verdict::Fine)
}

/// Writes out the characters that would colour a terminal or reorder the page.
fn visible(node: &Node) -> Node {
    match &node.value {
        Value::String(text) => {
            let shown = |c: char| {
                if is_invisible(c) && !matches!(c, '\n' | '\t') {
                    format!("<U+{:04X}>", u32::from(c))
                } else {
                    c.into()
                }
            };
            Node::from(
                &*text
                    .replace("\r\n", "\n")
                    .chars()
                    .map(shown)
                    .collect::<String>(),
            )
        }
        Value::List(items) => Node::list(items.iter().map(visible)),
        Value::Map(entries) => {
            Node::map(entries.iter().map(|entry| entry.with(visible(&entry.node))))
        }
        _ => node.clone(),
    }
}
