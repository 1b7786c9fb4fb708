//! `toolc docs`.

use toolc_build::__private::view;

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
    let context = view(&manifest::model(arguments.manifest.compile(&[])?)?.0);
    print(&match arguments.format {
        Format::Markdown => render!("docs.md", &context)?,
        Format::Html => render!("docs.html", &context)?,
    })?;
    Ok(Verdict::Fine)
}
