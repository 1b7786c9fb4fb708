//! A source file, and the text to insert in it.

use std::path::{Path, PathBuf};

use proc_macro2::LineColumn;
use syn::ItemImpl;
use syn::spanned::Spanned;

use super::indented;

pub struct File {
    pub path: PathBuf,
    text: String,
    /// Text to insert, by byte offset.
    insertions: Vec<(usize, String)>,
}

impl File {
    pub fn new(path: PathBuf, text: String) -> Self {
        Self {
            path,
            text,
            insertions: Vec::new(),
        }
    }

    fn offset(&self, place: LineColumn) -> usize {
        let mark = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        let line = mark
            + self.text[mark..]
                .split_inclusive('\n')
                .take(place.line - 1)
                .map(str::len)
                .sum::<usize>();
        line + self.text[line..]
            .chars()
            .take(place.column)
            .map(char::len_utf8)
            .sum::<usize>()
    }

    fn indent_of(&self, block: &ItemImpl) -> String {
        self.text[self.offset(LineColumn {
            column: 0,
            ..block.impl_token.span.start()
        })..]
            .chars()
            .take_while(|c| matches!(c, ' ' | '\t'))
            .collect()
    }

    pub fn add_methods(&mut self, block: &ItemImpl, methods: &str) {
        let brace = self.offset(block.brace_token.span.close().start());
        let indent = self.indent_of(block);
        let methods = format!(
            "{}{}",
            if block.items.is_empty() { "" } else { "\n" },
            indented(methods, &indent)
        );
        let before = self.text[..brace].trim_end_matches([' ', '\t']);
        self.insertions.push(if before.ends_with('\n') {
            (before.len(), methods)
        } else {
            (brace, format!("\n{methods}{indent}"))
        });
    }

    /// Adds the block of a new group after `sibling`, for the same type.
    pub fn add_block(&mut self, sibling: &ItemImpl, trait_path: &str, methods: &str) {
        let between =
            |start: LineColumn, end: LineColumn| &self.text[self.offset(start)..self.offset(end)];
        let open = sibling.brace_token.span.open();
        let close = sibling.brace_token.span.close();
        let opening = sibling.trait_.as_ref().map_or("impl ", |(path, _)| {
            between(sibling.impl_token.span.start(), path.span().start())
        });
        let code = format!(
            "{opening}{trait_path} for {}{{\n{methods}}}",
            between(sibling.self_ty.span().start(), open.start())
        );
        self.insertions.push((
            self.offset(close.end()),
            format!(
                "\n\n{}",
                indented(&code, &self.indent_of(sibling)).trim_end()
            ),
        ));
    }

    /// The file's path and new text, if anything was added.
    pub fn finish(&mut self) -> Option<(&Path, &[u8])> {
        let line_end = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        self.insertions.sort_by_key(|(offset, _)| *offset);
        for (offset, text) in self.insertions.iter().rev() {
            self.text.insert_str(*offset, &text.replace('\n', line_end));
        }
        (!self.insertions.is_empty()).then_some((&self.path, self.text.as_bytes()))
    }
}
