//! The short field syntax to JSON Schema, so that later passes know one language.

mod advice;
mod binding;
mod field;
pub mod field_keys;
mod generic;
mod object;
mod operation;
mod type_expression;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::diagnostic::Report;
use crate::model::{Binding, Document, DocumentId, Giver, Origin};
use crate::node::{Entry, Node};
use crate::read::Manifest;
use crate::source::Span;

/// The prefix of a reference to an entry under `types`.
pub const TYPES: &str = "#/types/";
/// The prefix of a reference to the plain schema of a field. Only this pass writes one.
pub const EMBEDDED: &str = "#/embedded/";
/// The key that lists an object's `extends`. Only this pass writes it.
pub const EXTENDS: &str = "x-rust-extends";
/// The key that names a built-in type. Only this pass writes it.
pub const BUILT_IN: &str = "x-rust-built-in";
/// The key that lists a field's `aliases`. Only this pass writes it.
pub const ALIASES: &str = "x-rust-aliases";
/// The key that marks a field as `secret`. Only this pass writes it.
pub const SECRET: &str = "x-rust-secret";
/// The key that holds a field's `from`. Only this pass writes it.
pub const FROM: &str = "x-rust-from";

/// A tool's schemas.
pub struct Roots {
    pub input: DocumentId,
    pub full_input: DocumentId,
    pub bindings: Vec<Binding>,
    /// The output, and whether it was wrapped in `{"result": …}`.
    pub output: Option<(DocumentId, bool)>,
}

pub struct Lowered {
    pub documents: Vec<Document>,
    pub type_names: BTreeMap<Rc<str>, DocumentId>,
    pub operations: Vec<Roots>,
    pub settings: Option<DocumentId>,
    pub requested: Vec<(Giver, String, Span, DocumentId)>,
}

pub fn lower(manifest: &Manifest, report: &mut Report) -> Lowered {
    let Manifest {
        types, operations, ..
    } = manifest;
    let mut lowerer = Lowerer {
        written: HashMap::new(),
        names: BTreeMap::new(),
        generics: BTreeMap::new(),
        bindings: Vec::new(),
        instances: 0,
        documents: Vec::new(),
        open: Vec::new(),
        deferred: Vec::new(),
        inherited: 0,
        is_flat: manifest.server.is_flat,
        report,
    };
    let (generic, plain): (Vec<_>, Vec<_>) =
        types.iter().partition(|entry| entry.key.contains('['));
    let ids: Vec<_> = plain
        .iter()
        .map(|entry| lowerer.declare(&entry.key, entry))
        .collect();
    for entry in generic {
        lowerer.declare_generic(entry);
    }
    for (entry, id) in plain.into_iter().zip(ids) {
        lowerer.check_name(&entry.key, entry.key_span);
        lowerer.named_type(id);
    }
    let operations = operations
        .iter()
        .enumerate()
        .map(|(index, entry)| lowerer.operation(index, entry))
        .collect();
    let requested = manifest
        .requested
        .iter()
        .filter_map(|(giver, name, span)| {
            Some((
                *giver,
                name.clone(),
                *span,
                lowerer.lookup_named(name, *span)?.1,
            ))
        })
        .collect();
    let settings = manifest.settings.first().map(|first| {
        let fields = Node::map(manifest.settings.iter().cloned()).at(first.key_span);
        let root = lowerer.object(&fields, &[], None);
        lowerer.add(root, Origin::Settings, true)
    });
    lowerer.check_unused_generics();
    Lowered {
        settings,
        requested,
        documents: lowerer.documents,
        type_names: lowerer.names,
        operations,
    }
}

type Bindings<'a> = Vec<(&'a str, generic::Argument)>;

struct Lowerer<'a> {
    /// Each named type, as the manifest has it.
    written: HashMap<DocumentId, &'a Node>,
    names: BTreeMap<Rc<str>, DocumentId>,
    generics: BTreeMap<&'a str, generic::Generic<'a>>,
    /// The parameters of the generic type that is being lowered.
    bindings: Bindings<'a>,
    instances: usize,
    is_flat: bool,
    documents: Vec<Document>,
    /// The named types that are being lowered, through `extends`.
    open: Vec<DocumentId>,
    /// Instances that wait until no type is open, since they may extend one.
    deferred: Vec<(DocumentId, Bindings<'a>)>,
    /// How much `extends` has copied so far.
    inherited: usize,
    report: &'a mut Report,
}

fn schema<const N: usize>(span: Span, entries: [(&str, Node); N]) -> Node {
    Node::object(entries.map(|(key, node)| (key, node.at(span)))).at(span)
}

impl<'a> Lowerer<'a> {
    fn declare(&mut self, name: &str, entry: &'a Entry) -> DocumentId {
        let id = self.add(
            Node::default().at(entry.key_span),
            Origin::Type(name.to_owned()),
            true,
        );
        self.names.insert(name.into(), id);
        self.written.insert(id, &entry.node);
        id
    }

    fn check_name(&mut self, name: &str, span: Span) {
        if type_expression::is_reserved(name)
            || name.is_empty()
            || !name.chars().all(type_expression::is_name_character)
        {
            self.report
                .error(span, format!("`{name}` cannot name a type"))
                .help("use letters, digits and `_`, and none of the built-in types' names");
        }
    }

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
        let deferred = self.deferred.extract_if(.., |each| each.0 == id).next();
        self.bound_type(id, deferred.map_or_else(Vec::new, |each| each.1))
    }

    fn bound_type(&mut self, id: DocumentId, bindings: Bindings<'a>) -> Node {
        if self.documents[id.0].root.is_null() {
            let node = self.written[&id];
            let outer = std::mem::replace(&mut self.bindings, bindings);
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
            self.bindings = outer;
            self.documents[id.0].root = root;
            while self.open.is_empty()
                && let Some((id, bindings)) = self.deferred.pop()
            {
                self.bound_type(id, bindings);
            }
        }
        self.documents[id.0].root.clone()
    }

    /// A named type, or an instance of a generic one, with its own name.
    fn lookup_named(&mut self, text: &str, span: Span) -> Option<(String, DocumentId)> {
        let is_parameter = self.bindings.iter().any(|(name, _)| *name == text);
        if !text.contains('[') && !is_parameter {
            return Some((text.to_owned(), self.lookup(text, span, &[])?));
        }
        let errors = self.report.diagnostics.len();
        let lowered = self.type_expression(text, span).schema;
        let name = lowered
            .str("$ref")
            .and_then(|target| target.strip_prefix(TYPES));
        if name.is_none() && errors == self.report.diagnostics.len() && lowered != schema(span, [])
        {
            self.report
                .error(span, format!("`{text}` is not one of `types`"));
        }
        Some((name?.to_owned(), *self.names.get(name?)?))
    }

    /// `built_in` are the other names that could stand here.
    fn lookup(&mut self, name: &str, span: Span, built_in: &[&str]) -> Option<DocumentId> {
        let found = self.names.get(name).copied();
        if found.is_none() {
            let known = built_in
                .iter()
                .copied()
                .chain(
                    self.names
                        .keys()
                        .map(|name| &**name)
                        .filter(|name| !name.contains('[')),
                )
                .chain(self.generics.keys().copied());
            let diagnostic = self.report.error(span, format!("unknown type `{name}`"));
            match advice::for_type(name) {
                _ if self.generics.contains_key(name) => diagnostic.help(format!(
                    "it is generic: write `{name}[…]`, in quotes inside `{{…}}`"
                )),
                Some(help) => diagnostic.help(help),
                None => diagnostic.suggest(name, known),
            };
        }
        found
    }
}
