//! Takes the fields that have `from` out of what a caller sends.

use super::{EXTENDS, FROM, Lowerer, TYPES};
use crate::limits;
use crate::model::{Binding, DocumentId, Origin, Source};
use crate::node::Node;

impl Lowerer<'_> {
    /// A lowered schema, and then each named type that it stands for.
    fn through_names<'n>(&'n self, node: &'n Node) -> impl Iterator<Item = &'n Node> {
        let named = |node: &&Node| {
            let id = self.names.get(node.str("$ref")?.strip_prefix(TYPES)?)?;
            Some(&self.documents[id.0]).filter(|document| document.is_from_fields)
        };
        std::iter::successors(Some(node), move |node| Some(&named(node)?.root))
            .take(limits::NESTING)
    }

    /// The input without its bound fields, which is `full` itself if it has none.
    pub(super) fn without_bound(
        &mut self,
        index: usize,
        full: DocumentId,
    ) -> (DocumentId, Vec<Binding>) {
        let document = &self.documents[full.0];
        let object = self
            .through_names(&document.root)
            .find(|node| node.get("properties").is_some());
        let Some(object) = object.filter(|_| document.is_from_fields).cloned() else {
            return (full, Vec::new());
        };
        let mut bindings = Vec::new();
        let mut sent = Vec::new();
        for field in object.entries_of("properties") {
            let Some(from) = self
                .through_names(&field.node)
                .find_map(|node| node.get(FROM))
                .cloned()
            else {
                sent.push(field.clone());
                continue;
            };
            let source = Source::parse(from.as_str().unwrap_or_default()).unwrap_or_else(|| {
                self.report
                    .error(from.span, format!("an input cannot come from {from}"))
                    .help(Source::HELP);
                Source::Subject
            });
            bindings.push(Binding {
                field: field.key.clone(),
                source,
                span: from.span,
            });
        }
        if bindings.is_empty() {
            return (full, bindings);
        }
        let is_sent = |name: &&Node| {
            bindings
                .iter()
                .all(|binding| name.as_str() != Some(&binding.field))
        };
        let required: Vec<_> = object
            .items_of("required")
            .iter()
            .filter(is_sent)
            .cloned()
            .collect();
        let root = object
            .without(&[EXTENDS])
            .with("properties", Node::map(sent).at(object.span));
        let root = if required.is_empty() {
            root.without(&["required"])
        } else {
            root.with("required", Node::list(required).at(object.span))
        };
        (self.add(root, Origin::Input(index), true), bindings)
    }
}
