//! Finds the impl blocks of a manifest's traits.

use std::path::Path;

use anyhow::Context;
use syn::visit::Visit;
use syn::{ImplItem, ItemImpl, Signature, UseTree};
use toolc_build::__private::model::{Model, Trait};
use toolc_build::__private::{files_in, read_text};

use super::file::File;

/// An impl block of one of the manifest's traits.
pub struct Block<'a> {
    pub file: usize,
    pub item: &'a Trait,
    /// The path of the generated module as seen from the block, such as `tools::`.
    pub prefix: String,
    pub syntax: ItemImpl,
}

impl Block<'_> {
    pub fn methods(&self) -> impl Iterator<Item = &Signature> {
        self.syntax.items.iter().filter_map(|item| {
            if let ImplItem::Fn(method) = item {
                Some(&method.sig)
            } else {
                None
            }
        })
    }
}

pub fn scan<'a>(root: &Path, model: &'a Model) -> anyhow::Result<(Vec<File>, Vec<Block<'a>>)> {
    let paths = if root.is_file() {
        vec![root.to_owned()]
    } else {
        files_in(root).with_context(|| format!("cannot read {}", root.display()))?
    };
    let mut files = Vec::new();
    let mut blocks = Vec::new();
    for path in paths
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
    {
        let text = read_text(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if model.traits.iter().any(|item| text.contains(&item.name)) {
            let syntax = syn::parse_file(&text).map_err(|error| {
                anyhow::anyhow!(
                    "{}:{}: {error}; mend that first",
                    path.display(),
                    error.span().start().line
                )
            })?;
            let mut finder = Finder::default();
            finder.visit_file(&syntax);
            blocks.extend(finder.blocks(model, files.len()));
            files.push(File::new(path, text));
        }
    }
    Ok((files, blocks))
}

#[derive(Default)]
struct Finder {
    impls: Vec<ItemImpl>,
    /// Each `use`, as its module's path and the name that it brings.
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
            UseTree::Group(group) => group
                .items
                .iter()
                .for_each(|item| self.import(prefix, item)),
            UseTree::Name(name) => self
                .imports
                .push((prefix.to_owned(), name.ident.to_string())),
            UseTree::Glob(_) | UseTree::Rename(_) => {}
        }
    }

    fn blocks(self, model: &Model, file: usize) -> impl Iterator<Item = Block<'_>> {
        self.impls.into_iter().filter_map(move |syntax| {
            let mut segments: Vec<_> = syntax
                .trait_
                .as_ref()?
                .0
                .segments
                .iter()
                .map(|segment| segment.ident.to_string())
                .collect();
            let name = segments.pop()?;
            let item = model.traits.iter().find(|item| item.name == name)?;
            // A bare trait that no `use` names came by a glob, which brought the types too.
            let imported = self
                .imports
                .iter()
                .find(|(_, imported)| *imported == name)
                .map(|(prefix, _)| prefix.clone());
            let prefix = if segments.is_empty() {
                imported.unwrap_or_default()
            } else {
                segments.join("::") + "::"
            };
            Some(Block {
                file,
                item,
                prefix,
                syntax,
            })
        })
    }
}
