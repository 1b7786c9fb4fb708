//! The second pass: the short field syntax to JSON Schema, so that later passes know one language.

mod advice;
mod field;
pub mod field_keys;
mod object;
mod operation;
mod type_expression;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::diagnostic::Report;
use crate::model::{Document, DocumentId, Giver, Origin};
use crate::node::{Entry, Node};
use crate::read::Manifest;
use crate::source::Span;

/// The prefix of a reference to an entry under `types`.
pub const TYPES: &str = "#/types/";
/// The prefix of a reference to the plain schema of a field. Only this pass writes one.
pub const EMBEDDED: &str = "#/embedded/";
/// The key that lists an object's `extends`. Only this pass writes it.
pub const EXTENDS: &str = "x-rust-extends";

/// A tool's schemas.
pub struct Roots {
    pub input: DocumentId,
    /// The output, and whether it was wrapped in `{"result": …}`.
    pub output: Option<(DocumentId, bool)>,
}

pub struct Lowered {
    pub documents: Vec<Document>,
    /// The first documents are the entries under `types`, in order.
    pub type_names: BTreeMap<Rc<str>, DocumentId>,
    pub operations: Vec<Roots>,
    pub requested: Vec<(Giver, String, Span, DocumentId)>,
}

pub fn lower(manifest: &Manifest, report: &mut Report) -> Lowered {
    let Manifest {
        types, operations, ..
    } = manifest;
    let placeholder = |entry: &Entry| {
        Document::new(
            Node::default(),
            Origin::Type(entry.key.to_string()),
            true,
            entry.key_span,
        )
    };
    let mut lowerer = Lowerer {
        types,
        names: types
            .iter()
            .enumerate()
            .map(|(index, entry)| (Rc::clone(&entry.key), DocumentId(index)))
            .collect(),
        documents: types.iter().map(placeholder).collect(),
        open: Vec::new(),
        inherited: 0,
        report,
    };
    for (index, entry) in types.iter().enumerate() {
        if type_expression::is_reserved(&entry.key)
            || entry.key.is_empty()
            || !entry.key.chars().all(type_expression::is_name_character)
        {
            let help = "use letters, digits and `_`, and none of the built-in types' names";
            lowerer
                .report
                .error(
                    entry.key_span,
                    format!("`{}` cannot name a type", entry.key),
                )
                .help(help);
        }
        lowerer.named_type(DocumentId(index));
    }
    let operations = operations
        .iter()
        .enumerate()
        .map(|(index, tool)| lowerer.tool(index, tool))
        .collect();
    let requested = manifest
        .requested
        .iter()
        .filter_map(|(giver, name, span)| {
            Some((
                *giver,
                name.clone(),
                *span,
                lowerer.lookup(name, *span, &[])?,
            ))
        })
        .collect();
    Lowered {
        requested,
        documents: lowerer.documents,
        type_names: lowerer.names,
        operations,
    }
}

struct Lowerer<'a> {
    types: &'a [Entry],
    names: BTreeMap<Rc<str>, DocumentId>,
    documents: Vec<Document>,
    /// The named types that are being lowered, through `extends`.
    open: Vec<DocumentId>,
    /// How much `extends` has copied so far.
    inherited: usize,
    report: &'a mut Report,
}

fn schema<const N: usize>(span: Span, entries: [(&str, Node); N]) -> Node {
    Node::object(entries.map(|(key, node)| (key, node.at(span)))).at(span)
}

impl Lowerer<'_> {
    fn add(&mut self, root: Node, origin: Origin, is_from_fields: bool) -> DocumentId {
        let span = root.span;
        self.documents
            .push(Document::new(root, origin, is_from_fields, span));
        DocumentId(self.documents.len() - 1)
    }

    /// Makes plain JSON Schema a document of its own, so that its `#` means itself, and refers to it.
    fn embed(&mut self, plain: &Node) -> Node {
        let document = self.add(plain.clone(), Origin::Embedded, false);
        schema(
            plain.span,
            [("$ref", format!("{EMBEDDED}{}", document.0).as_str().into())],
        )
    }

    fn named_type(&mut self, id: DocumentId) -> Node {
        if self.documents[id.0].root.is_null() {
            let node = &self.types[id.0].node;
            self.open.push(id);
            let root = match node.entries() {
                // Plain JSON Schema by itself is the document, so `#/types/Name/$defs/…` reaches into it.
                [only] if &*only.key == "schema" && only.node.is_map() => {
                    self.documents[id.0].is_from_fields = false;
                    only.node.clone()
                }
                _ => self.plain_field(node),
            };
            self.open.pop();
            self.documents[id.0].root = root;
        }
        self.documents[id.0].root.clone()
    }

    /// `built_in` are the other names that could stand here.
    fn lookup(&mut self, name: &str, span: Span, built_in: &[&str]) -> Option<DocumentId> {
        let found = self.names.get(name).copied();
        if found.is_none() {
            let known = built_in
                .iter()
                .copied()
                .chain(self.names.keys().map(|name| &**name));
            let diagnostic = self.report.error(span, format!("unknown type `{name}`"));
            match advice::for_type(name) {
                Some(help) => diagnostic.help(help),
                None => diagnostic.suggest(name, known),
            };
        }
        found
    }
}
