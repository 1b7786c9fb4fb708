//! The second pass: the short field syntax to JSON Schema, so that later passes know one language.

mod field;
mod type_expression;

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use crate::diagnostic::Report;
use crate::lint::Lint;
use crate::model::{Document, DocumentId, Origin};
use crate::node::{Entry, Node};
use crate::read::{Declared, ToolEntry};
use crate::source::Span;
use crate::{keywords, limits};
pub use field::FIELD_KEYS;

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
    pub tools: Vec<Roots>,
}

pub fn lower(types: &[Entry], tools: &[ToolEntry], report: &mut Report) -> Lowered {
    let placeholder = |entry: &Entry| {
        Document::new(Node::default(), Origin::Type(entry.key.to_string()), true, entry.key_span)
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
            lowerer.report.error(entry.key_span, format!("`{}` cannot name a type", entry.key)).help(help);
        }
        lowerer.named_type(DocumentId(index));
    }
    let tools = tools.iter().enumerate().map(|(index, tool)| lowerer.tool(index, tool)).collect();
    Lowered { documents: lowerer.documents, type_names: lowerer.names, tools }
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
        self.documents.push(Document::new(root, origin, is_from_fields, span));
        DocumentId(self.documents.len() - 1)
    }

    /// Makes plain JSON Schema a document of its own, so that its `#` means itself, and refers to it.
    fn embed(&mut self, plain: &Node) -> Node {
        let document = self.add(plain.clone(), Origin::Embedded, false);
        schema(plain.span, [("$ref", format!("{EMBEDDED}{}", document.0).as_str().into())])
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

    fn tool(&mut self, index: usize, entry: &ToolEntry) -> Roots {
        let no_fields = Declared::Fields(Node::map([]).at(entry.tool.span));
        let input = match entry.input.as_ref().unwrap_or(&no_fields) {
            Declared::Fields(node) if node.is_map() => {
                let root = self.root_object(node, "input", &entry.extends);
                self.add(root, Origin::Input(index), true)
            }
            declared => {
                if let Some((_, span)) = entry.extends.first() {
                    self.report.error(*span, "`extends` needs an `input` that is a map of fields");
                }
                self.typed_input(index, declared)
            }
        };
        Roots { input, output: entry.output.as_ref().map(|declared| self.output(index, declared)) }
    }

    fn typed_input(&mut self, index: usize, declared: &Declared) -> DocumentId {
        match declared {
            Declared::Schema(node) => {
                self.require_object_root(node, "input");
                self.add(node.clone(), Origin::Input(index), false)
            }
            Declared::Fields(node) => {
                let errors = self.report.diagnostics.len();
                let root = self.plain_field(node);
                if errors == self.report.diagnostics.len() && !self.is_object(&root, &mut HashSet::new()) {
                    self.report
                        .error(node.span, "an input is an object at its root")
                        .help(format!("give it a name, as in `input: {{value: {node}}}`"));
                }
                self.add(root.with("type", "object"), Origin::Input(index), true)
            }
        }
    }

    fn output(&mut self, index: usize, declared: &Declared) -> (DocumentId, bool) {
        let result = match declared {
            Declared::Schema(node) if node.get("type").is_none_or(|kind| kind.as_str() == Some("object")) => {
                self.require_object_root(node, "output");
                return (self.add(node.clone(), Origin::Output(index), false), false);
            }
            Declared::Schema(node) => self.embed(node),
            Declared::Fields(node) if node.is_map() => self.root_object(node, "output", &[]),
            Declared::Fields(node) => self.plain_field(node),
        };
        if matches!(declared, Declared::Fields(_)) && self.is_object(&result, &mut HashSet::new()) {
            return (self.add(result.with("type", "object"), Origin::Output(index), true), false);
        }
        let wrapper = closed_object(result.span, vec![Entry::new("result", result)], vec!["result".into()]);
        (self.add(wrapper, Origin::Output(index), true), true)
    }

    fn require_object_root(&mut self, node: &Node, side: &str) {
        if node.str("type") == Some("object") {
            return;
        }
        let diagnostic =
            self.report.error(node.span, format!("`{side}_schema` needs `type: object` at its root"));
        if node.as_str().is_some()
            || node.entries().iter().any(|entry| !keywords::is_known(&entry.key))
                && node.get("properties").is_none()
        {
            diagnostic
                .help(format!("this is not JSON Schema: a type or a map of fields goes under `{side}`"));
        } else {
            diagnostic.help("add it; clients drop a tool without it");
        }
    }

    fn root_object(&mut self, fields: &Node, side: &str, extends: &[(String, Span)]) -> Node {
        let help = format!("JSON Schema goes under `{side}_schema`; `{side}` takes a map of fields");
        let is_field = |node: &Node| {
            node.as_str().is_some()
                || node.get("type").is_some_and(|kind| !kind.is_map())
                || ["enum", "const", "fields", "schema"].iter().any(|key| node.get(key).is_some())
        };
        if let Some(entry) = fields
            .entry("properties")
            .filter(|entry| fields.str("type") == Some("object") && !is_field(&entry.node))
        {
            self.report.error(entry.key_span, format!("this is JSON Schema, under `{side}`")).help(help);
            return closed_object(fields.span, Vec::new(), Vec::new());
        }
        let is_container = |kind: &str| {
            ["object", "array", "list", "dict"].contains(&kind.split('[').next().unwrap_or_default())
        };
        if fields.str("type").is_some_and(is_container)
            && fields.without(&["type", "items", "description"]).entries().is_empty()
        {
            let help = format!("write `{side}: TYPE` for a type, or put JSON Schema under `{side}_schema`");
            self.report
                .warn(Lint::SchemaAsFields, fields.span, "this declares a field named `type`")
                .help(help);
        }
        self.object(fields, extends)
    }

    fn object(&mut self, fields: &Node, extends: &[(String, Span)]) -> Node {
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        for entry in fields.entries() {
            let (node, is_required) = self.field(&entry.node);
            required.extend(is_required.then(|| Node::from(&*entry.key)));
            properties.push(entry.with(node));
        }
        let mut bases = Vec::new();
        let mut names: HashSet<_> =
            properties.iter().filter(|_| !extends.is_empty()).map(|entry| Rc::clone(&entry.key)).collect();
        for (name, span) in extends {
            let Some(base) = self.base(name, *span) else { continue };
            for entry in base.get("properties").map_or(&[][..], Node::entries) {
                if names.insert(Rc::clone(&entry.key)) {
                    properties.push(entry.clone());
                } else {
                    self.report
                        .error(*span, format!("`{name}` adds the field `{}` a second time", entry.key))
                        .help("rename or remove one of them");
                }
            }
            required.extend(
                base.get("required")
                    .map_or(&[][..], Node::items)
                    .iter()
                    .filter(|name| !required.contains(name))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            bases.push(Node::from(name.as_str()));
        }
        let object = closed_object(fields.span, properties, required);
        if bases.is_empty() { object } else { object.with(EXTENDS, Node::list(bases)) }
    }

    fn lookup(&mut self, name: &str, span: Span) -> Option<DocumentId> {
        let found = self.names.get(name).copied();
        if found.is_none() {
            let known =
                type_expression::BUILT_IN.iter().copied().chain(self.names.keys().map(|name| &**name));
            self.report.error(span, format!("unknown type `{name}`")).suggest(name, known);
        }
        found
    }

    fn base(&mut self, name: &str, span: Span) -> Option<Node> {
        let id = self.lookup(name, span)?;
        let written = &self.types[id.0].node;
        let problem = if self.open.contains(&id) {
            format!("`extends` forms a cycle through `{name}`")
        } else if self.open.len() > limits::NESTING {
            format!("`extends` is past the nesting limit of {} levels", limits::NESTING)
        } else if written.entries().iter().any(|entry| {
            !matches!(&*entry.key, "fields" | "extends" | "description" | "title" | "x-rust-name")
        }) || !written.is_map()
        {
            format!("`{name}` cannot be extended: only a type that is made of `fields` alone can")
        } else if self.inherited > limits::EXPANSION {
            format!("`extends` adds more than the expansion limit of {} values", limits::EXPANSION)
        } else {
            let base = self.named_type(id);
            self.inherited += base.weight();
            if base.depth() <= limits::NESTING {
                return Some(base);
            }
            format!("`{name}` is past the nesting limit of {} levels", limits::NESTING)
        };
        self.report.error(span, problem);
        None
    }

    /// Whether a lowered schema takes only objects. A type met before adds nothing to the answer.
    fn is_object(&self, node: &Node, seen: &mut HashSet<usize>) -> bool {
        let target = node.str("$ref").and_then(|target| match target.strip_prefix(TYPES) {
            Some(name) => self.names.get(name).map(|id| id.0),
            None => target.strip_prefix(EMBEDDED)?.parse().ok(),
        });
        if let Some(kind) = node.get("type") {
            kind.as_str() == Some("object")
        } else if let Some((index, document)) =
            target.and_then(|index| Some((index, self.documents.get(index)?)))
        {
            seen.len() < limits::REFERENCE_DEPTH
                && (!seen.insert(index) || self.is_object(&document.root, seen))
        } else {
            node.get("anyOf")
                .or(node.get("oneOf"))
                .is_some_and(|branches| branches.items().iter().all(|branch| self.is_object(branch, seen)))
        }
    }
}

fn closed_object(span: Span, properties: Vec<Entry>, required: Vec<Node>) -> Node {
    let required = (!required.is_empty()).then(|| ("required", Node::list(required)));
    let entries = [
        Some(("type", "object".into())),
        Some(("properties", Node::map(properties))),
        required,
        Some(("additionalProperties", false.into())),
    ];
    Node::map(entries.into_iter().flatten().map(|(key, node): (_, Node)| Entry::new(key, node.at(span))))
        .at(span)
}
