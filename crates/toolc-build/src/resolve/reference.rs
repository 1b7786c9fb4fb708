//! `$id`, `$anchor` and `$ref`. Nothing is fetched.

use std::rc::Rc;

use super::uri::{has_scheme, join};
use super::{Position, Resolver};
use crate::keywords::Dialect;
use crate::lower::{EMBEDDED, TYPES};
use crate::model::{Document, DocumentId, Origin, SchemaId};
use crate::node::Node;
use crate::pointer;
use crate::source::Span;

/// The base URI of a document with no `$id`.
pub const DEFAULT_BASE: &str = "toolc://document/";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Dynamic,
    Base,
}

/// A reference that is linked once every schema that it could name has been read.
pub struct Reference {
    from: SchemaId,
    place: Position,
    target: Node,
    role: Role,
}

impl Reference {
    pub(super) fn new(from: SchemaId, place: &Position, target: &Node, role: Role) -> Self {
        Self {
            from,
            place: place.clone(),
            target: target.clone(),
            role,
        }
    }
}

impl Resolver<'_, '_> {
    /// Records the URIs that name this schema, and moves the base to its `$id`.
    pub(super) fn identify(&mut self, id: SchemaId, node: &Node, place: &mut Position) {
        let mut anchors = Vec::new();
        if let Some(written) = node.str("$id") {
            let (resource, anchor) = written.split_once('#').unwrap_or((written, ""));
            anchors.extend((!anchor.is_empty()).then_some(anchor));
            if !resource.is_empty() {
                place.base = join(&place.base, resource).into();
                self.resources
                    .entry((place.document, place.base.to_string()))
                    .or_insert(id);
            }
        }
        if self.model[place.document].dialect == Dialect::Draft2020 {
            anchors.extend(
                ["$anchor", "$dynamicAnchor"]
                    .iter()
                    .filter_map(|key| node.str(key)),
            );
        }
        for anchor in anchors {
            self.resources
                .entry((place.document, format!("{}#{anchor}", place.base)))
                .or_insert(id);
        }
    }

    pub(super) fn refer(&mut self, reference: Reference) {
        if reference.target.as_str().is_some() {
            self.references.push(reference);
        } else {
            let help = "an unquoted `#` starts a comment: write `$ref: \"#/$defs/Name\"`";
            self.loader
                .report
                .error(
                    reference.target.span,
                    format!("a reference is text, not {}", reference.target.describe()),
                )
                .help(help);
        }
    }

    pub(super) fn link(&mut self, reference: &Reference) {
        let Some(target) = self.find(reference) else {
            return;
        };
        let schema = &mut self.model.schemas[reference.from.0];
        match reference.role {
            Role::Plain => schema.reference = Some(target),
            Role::Base => schema.bases.push(target),
            Role::Dynamic => {}
        }
    }

    fn find(
        &mut self,
        Reference {
            place,
            target,
            role,
            ..
        }: &Reference,
    ) -> Option<SchemaId> {
        let written = target.as_str()?;
        let span = target.span;
        let home = place.document;
        if let Some(index) = written
            .strip_prefix(EMBEDDED)
            .filter(|_| self.model[home].is_from_fields)
        {
            return self
                .model
                .documents
                .get(index.parse::<usize>().ok()?)?
                .schema;
        }
        let (resource, fragment) = written.split_once('#').unwrap_or((written, ""));
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        if written.starts_with(TYPES)
            && *role != Role::Dynamic
            && self.model[home].root.get("types").is_none()
        {
            let path = fragment.get(TYPES.len() - 1..).unwrap_or_default();
            let (name, pointer) = path.split_at(path.find('/').unwrap_or(path.len()));
            let Some(&document) = self.type_names.get(name) else {
                self.loader
                    .report
                    .error(span, format!("unknown type `{name}`"))
                    .suggest(name, self.type_names.keys().map(|name| &**name));
                return None;
            };
            return self.at_pointer(document, pointer, span);
        }
        let uri = join(&place.base, resource);
        let (document, pointer, uri) = match self.resources.get(&(home, uri.clone())) {
            Some(&schema) => (home, Rc::clone(&self.model[schema].pointer), uri),
            None if uri == DEFAULT_BASE => (home, "".into(), uri),
            None if has_scheme(resource) || *role == Role::Dynamic => {
                let help =
                    "save that document beside the manifest, and refer to it by its relative path";
                self.loader
                    .report
                    .error(
                        span,
                        format!("`{resource}` is another document, and nothing is fetched"),
                    )
                    .help(help);
                return None;
            }
            None => {
                let document = self.file(resource, span)?;
                let base = self.model[document]
                    .root
                    .str("$id")
                    .map_or(DEFAULT_BASE.to_owned(), |id| {
                        join(DEFAULT_BASE, id.trim_end_matches('#'))
                    });
                (document, "".into(), base)
            }
        };
        if fragment.is_empty() || fragment.starts_with('/') {
            return self.at_pointer(document, &format!("{pointer}{fragment}"), span);
        }
        self.document(document);
        let found = self
            .resources
            .get(&(document, format!("{uri}#{fragment}")))
            .copied();
        if found.is_none() {
            self.loader
                .report
                .error(span, format!("no schema has the anchor `{fragment}`"))
                .help("a path into the document starts with `#/`");
        }
        found
    }

    fn file(&mut self, relative: &str, span: Span) -> Option<DocumentId> {
        let path = self.loader.beside(
            span,
            &percent_encoding::percent_decode_str(relative).decode_utf8_lossy(),
        );
        if let Some(known) = self.files.get(&path) {
            return *known;
        }
        let document = self.loader.load(&path, Some(span)).map(|root| {
            let stem = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            self.model
                .documents
                .push(Document::new(root, Origin::File(stem), false, span));
            DocumentId(self.model.documents.len() - 1)
        });
        self.files.insert(path, document);
        // A file may be a mere container of schemas, so its root is only read if it says what it is.
        if let Some(id) = document.filter(|&id| {
            ["$schema", "$id"]
                .iter()
                .any(|key| self.model[id].root.get(key).is_some())
        }) {
            self.document(id);
        }
        document
    }

    fn at_pointer(&mut self, document: DocumentId, pointer: &str, span: Span) -> Option<SchemaId> {
        if pointer.is_empty() {
            return Some(self.document(document));
        }
        if let Some((schema, _)) = self.located.get(&(document, pointer.into())) {
            return Some(*schema);
        }
        let mut node = self.model[document].root.clone();
        let mut place = Position::root(document);
        for step in pointer::steps(pointer) {
            if let Some((_, base)) = self.located.get(&(document, Rc::clone(&place.pointer))) {
                place.base = Rc::clone(base);
            }
            let Some(next) = node.step(&step).cloned() else {
                let known = node.entries().iter().map(|entry| &*entry.key);
                self.loader
                    .report
                    .error(
                        span,
                        format!(
                            "this reference leads nowhere: there is no `{step}` in `#{}`",
                            place.pointer
                        ),
                    )
                    .suggest(&step, known);
                return None;
            };
            (node, place) = (next, place.child(&step, None));
        }
        Some(self.schema(&node, place))
    }
}
