//! `toolc stubs`. It only ever inserts text.

use std::path::{Path, PathBuf};

use anyhow::Context;
use proc_macro2::LineColumn;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{ImplItem, ItemImpl, UseTree};
use toolc_build::__private::model::{Model, Tool, Trait};
use toolc_build::__private::{emit, files_in, names, read_text};

use crate::manifest::{self, Manifest};
use crate::{Verdict, output};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifest: Manifest,
    /// The folder or file with your impl blocks [default: src, beside the manifest].
    #[arg(long, value_name = "PATH")]
    src: Option<PathBuf>,
}

/// Handlers that answer `not implemented`, indented for an impl block, with a blank line between them.
pub fn stubs<'a>(
    model: &Model,
    tools: impl Iterator<Item = &'a Tool>,
    prefix: &str,
) -> anyhow::Result<String> {
    let names = emit::Names::new(model, prefix);
    let stubs =
        tools.map(|tool| emit::signature(&names, tool, r#"Err(toolc::ToolError::new("not implemented"))"#));
    Ok(indented(&stubs.collect::<Result<Vec<_>, _>>()?.join("\n"), "    "))
}

fn indented(code: &str, indent: &str) -> String {
    code.lines()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") })
        .collect()
}

struct File {
    path: PathBuf,
    text: String,
    /// Text to insert, by byte offset.
    insertions: Vec<(usize, String)>,
}

/// An impl block of one of the manifest's traits.
struct Block<'a> {
    file: usize,
    item: &'a Trait,
    /// The path of the generated module as seen from the block, such as `tools::`.
    prefix: String,
    syntax: ItemImpl,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let (model, _) = manifest::model(arguments.manifest.compile(&[])?)?;
    let root = arguments.src.clone().unwrap_or_else(|| arguments.manifest.path.with_file_name("src"));
    let (mut files, blocks) = scan(&root, &model)?;
    let Some(first) = blocks.first() else {
        let name = &model.traits[0].name;
        output::note(format_args!(
            "{} has no impl block of {name}; write `impl tools::{name} for YourType {{}}` and run this again",
            root.display()
        ));
        return Ok(Verdict::Findings);
    };
    let mut added = Vec::new();
    for block in &blocks {
        let has = |tool: &Tool| {
            block.syntax.items.iter().any(|item| matches!(item, ImplItem::Fn(method) if method.sig.ident == names::written(&tool.method)))
        };
        let missing: Vec<_> =
            block.item.tools.iter().map(|&index| &model.tools[index]).filter(|tool| !has(tool)).collect();
        if !missing.is_empty() {
            files[block.file]
                .add_methods(&block.syntax, &stubs(&model, missing.iter().copied(), &block.prefix)?);
            added.extend(missing.into_iter().map(|tool| (block.file, tool)));
        }
    }
    for item in model.traits.iter().filter(|item| blocks.iter().all(|block| block.item.name != item.name)) {
        let tools = || item.tools.iter().map(|&index| &model.tools[index]);
        files[first.file].add_block(
            &first.syntax,
            &format!("{}{}", first.prefix, item.name),
            &stubs(&model, tools(), &first.prefix)?,
        );
        added.extend(tools().map(|tool| (first.file, tool)));
    }
    files.iter_mut().try_for_each(File::save)?;
    let lines = added
        .iter()
        .map(|(file, tool)| format!("added {} to {}\n", tool.method, files[*file].path.display()));
    output::print(&if added.is_empty() { "every tool has a handler\n".to_owned() } else { lines.collect() })?;
    Ok(Verdict::Fine)
}

fn scan<'a>(root: &Path, model: &'a Model) -> anyhow::Result<(Vec<File>, Vec<Block<'a>>)> {
    let paths = if root.is_file() {
        vec![root.to_owned()]
    } else {
        files_in(root).with_context(|| format!("cannot read {}", root.display()))?
    };
    let (mut files, mut blocks) = (Vec::new(), Vec::new());
    for path in paths.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let text = read_text(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if model.traits.iter().any(|item| text.contains(&item.name)) {
            let syntax = syn::parse_file(&text).map_err(|error| {
                anyhow::anyhow!("{}:{}: {error}; mend that first", path.display(), error.span().start().line)
            })?;
            let mut finder = Finder::default();
            finder.visit_file(&syntax);
            blocks.extend(finder.blocks(model, files.len()));
            files.push(File { path, text, insertions: Vec::new() });
        }
    }
    Ok((files, blocks))
}

#[derive(Default)]
struct Finder {
    impls: Vec<ItemImpl>,
    /// Each `use`, as its module's path and the name that it brings, or `*`.
    imports: Vec<(String, String)>,
}

impl Visit<'_> for Finder {
    fn visit_item_impl(&mut self, item: &ItemImpl) {
        self.impls.push(item.clone());
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import("", &item.tree);
    }
}

impl Finder {
    fn import(&mut self, prefix: &str, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.import(&format!("{prefix}{}::", path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|item| self.import(prefix, item)),
            UseTree::Name(name) => self.imports.push((prefix.to_owned(), name.ident.to_string())),
            UseTree::Glob(_) | UseTree::Rename(_) => {}
        }
    }

    fn blocks(self, model: &Model, file: usize) -> impl Iterator<Item = Block<'_>> {
        self.impls.into_iter().filter_map(move |syntax| {
            let mut segments: Vec<_> =
                syntax.trait_.as_ref()?.0.segments.iter().map(|segment| segment.ident.to_string()).collect();
            let name = segments.pop()?;
            let item = model.traits.iter().find(|item| item.name == name)?;
            // A bare trait that no `use` names came by a glob, which brought the types too.
            let imported =
                self.imports.iter().find(|(_, imported)| *imported == name).map(|(prefix, _)| prefix.clone());
            let prefix =
                if segments.is_empty() { imported.unwrap_or_default() } else { segments.join("::") + "::" };
            Some(Block { file, item, prefix, syntax })
        })
    }
}

impl File {
    fn offset(&self, place: LineColumn) -> usize {
        let mark = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        let line =
            mark + self.text[mark..].split_inclusive('\n').take(place.line - 1).map(str::len).sum::<usize>();
        line + self.text[line..].chars().take(place.column).map(char::len_utf8).sum::<usize>()
    }

    fn indent_of(&self, block: &ItemImpl) -> String {
        self.text[self.offset(LineColumn { column: 0, ..block.impl_token.span.start() })..]
            .chars()
            .take_while(|c| matches!(c, ' ' | '\t'))
            .collect()
    }

    fn add_methods(&mut self, block: &ItemImpl, methods: &str) {
        let (brace, indent) = (self.offset(block.brace_token.span.close().start()), self.indent_of(block));
        let methods =
            format!("{}{}", if block.items.is_empty() { "" } else { "\n" }, indented(methods, &indent));
        let before = self.text[..brace].trim_end_matches([' ', '\t']);
        self.insertions.push(if before.ends_with('\n') {
            (before.len(), methods)
        } else {
            (brace, format!("\n{methods}{indent}"))
        });
    }

    /// Adds the block of a new group after `sibling`, for the same type.
    fn add_block(&mut self, sibling: &ItemImpl, trait_path: &str, methods: &str) {
        let between = |start: LineColumn, end: LineColumn| &self.text[self.offset(start)..self.offset(end)];
        let (open, close) = (sibling.brace_token.span.open(), sibling.brace_token.span.close());
        let opening = sibling
            .trait_
            .as_ref()
            .map_or("impl ", |(path, _)| between(sibling.impl_token.span.start(), path.span().start()));
        let code = format!(
            "{opening}{trait_path} for {}{{\n{methods}}}",
            between(sibling.self_ty.span().start(), open.start())
        );
        self.insertions.push((
            self.offset(close.end()),
            format!("\n\n{}", indented(&code, &self.indent_of(sibling)).trim_end()),
        ));
    }

    fn save(&mut self) -> anyhow::Result<()> {
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        self.insertions.sort_by_key(|(offset, _)| *offset);
        for (offset, text) in self.insertions.iter().rev() {
            self.text.insert_str(*offset, &text.replace('\n', line_end));
        }
        if self.insertions.is_empty() { Ok(()) } else { output::write(&self.path, &self.text) }
    }
}
