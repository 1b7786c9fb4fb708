//! JSON Schema nodes to typed schemas with their references resolved.

mod analyse;
mod bundle;
mod form;
mod keyword;
mod operand;

mod publish;
mod reference;
pub mod uri;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use crate::keywords::{self, Dialect};
use crate::kinds::Kinds;
use crate::loader::Loader;
use crate::lower::Lowered;
use crate::model::{
    DocumentId, Model, Operation, Output, Requested, Schema, SchemaId, Server, Settings, Ty,
};
use crate::node::{Node, Value};
use crate::pattern::{Pattern, Unusable};
use crate::pointer;
pub use analyse::settle_negations;
use reference::Reference;

/// Gives a model unless its references are too broken for later passes to follow.
pub fn resolve(
    server: Server,
    mut operations: Vec<Operation>,
    lowered: Lowered,
    loader: &mut Loader<'_>,
) -> Option<Model> {
    let Lowered {
        documents,
        type_names,
        operations: roots,
        requested,
        settings,
    } = lowered;
    let written = documents.len();
    let mut resolver = Resolver {
        model: Model {
            server,
            documents,
            ..Model::default()
        },
        loader,
        type_names,
        located: HashMap::new(),
        resources: HashMap::new(),
        files: HashMap::new(),
        references: Vec::new(),
        patterns: HashMap::new(),
    };
    let schemas: Vec<_> = (0..written)
        .map(|index| resolver.document(DocumentId(index)))
        .collect();
    while let Some(reference) = resolver.references.pop() {
        resolver.link(&reference);
    }
    for (tool, roots) in operations.iter_mut().zip(roots) {
        tool.input = schemas[roots.input.0];
        tool.full_input = schemas[roots.full_input.0];
        tool.bindings = roots.bindings;
        tool.output = roots.output.map(|(document, is_wrapped)| Output {
            schema: schemas[document.0],
            is_wrapped,
            has_cut_note: false,
            ty: Ty::Unit,
        });
    }
    let request = |(giver, name, span, document): (_, _, _, DocumentId)| Requested {
        giver,
        name,
        span,
        schema: schemas[document.0],
        shown: Node::default(),
        ty: Ty::Unit,
    };
    let mut model = Model {
        operations,
        requested: requested.into_iter().map(request).collect(),
        settings: settings.map(|document| Settings {
            schema: schemas[document.0],
            ty: Ty::Unit,
        }),
        ..resolver.model
    };
    analyse::analyse(&mut model, &mut loader.report)?;
    publish::publish(&mut model, &mut loader.report)?;
    Some(model)
}

struct Resolver<'a, 'b> {
    model: Model,
    loader: &'a mut Loader<'b>,
    type_names: BTreeMap<Rc<str>, DocumentId>,
    /// Schemas by document and JSON pointer, each with the base URI inside it.
    located: HashMap<(DocumentId, Rc<str>), (SchemaId, Rc<str>)>,
    /// Schemas by the URI that `$id` or `$anchor` gives them.
    resources: HashMap<(DocumentId, String), SchemaId>,
    files: HashMap<PathBuf, Option<DocumentId>>,
    references: Vec<Reference>,
    patterns: HashMap<String, Result<Rc<Pattern>, Unusable>>,
}

/// Where a subschema sits.
#[derive(Clone)]
struct Position {
    document: DocumentId,
    pointer: Rc<str>,
    base: Rc<str>,
}

impl Position {
    fn root(document: DocumentId) -> Self {
        Self {
            document,
            pointer: "".into(),
            base: reference::DEFAULT_BASE.into(),
        }
    }

    fn child(&self, keyword: &str, key: Option<&str>) -> Self {
        let mut pointer = format!("{}/{}", self.pointer, pointer::escape(keyword));
        if let Some(key) = key {
            pointer.extend(["/", &pointer::escape(key)]);
        }
        Self {
            pointer: pointer.into(),
            ..self.clone()
        }
    }
}

impl Resolver<'_, '_> {
    fn document(&mut self, id: DocumentId) -> SchemaId {
        if let Some(schema) = self.model[id].schema {
            return schema;
        }
        self.read_dialect(id);
        let schema = self.schema(&self.model[id].root.clone(), Position::root(id));
        self.model.documents[id.0].schema = Some(schema);
        schema
    }

    fn read_dialect(&mut self, id: DocumentId) {
        let document = &mut self.model.documents[id.0];
        let Some(uri) = document.root.get("$schema") else {
            return;
        };
        match uri.as_str().and_then(Dialect::from_uri) {
            Some(dialect) => document.dialect = dialect,
            None => {
                let message = format!(
                    "the dialect {uri} is defined by another document, which toolc does not read"
                );
                self.loader
                    .report
                    .error(uri.span, message)
                    .help("use 2020-12 or draft-07; with no `$schema` it is 2020-12");
            }
        }
    }

    fn schema(&mut self, node: &Node, mut place: Position) -> SchemaId {
        let location = (place.document, Rc::clone(&place.pointer));
        if let Some((id, _)) = self.located.get(&location) {
            return *id;
        }
        let id = SchemaId(self.model.schemas.len());
        self.model.schemas.push(Schema::default());
        let dialect = self.model[place.document].dialect;
        if !dialect.replaces(node) {
            self.identify(id, node, &mut place);
        }
        self.located.insert(location, (id, Rc::clone(&place.base)));

        let mut schema = Schema {
            source: node.clone(),
            document: place.document,
            pointer: Rc::clone(&place.pointer),
            ..Schema::default()
        };
        match node.value {
            Value::Bool(false) => schema.declared = Kinds::NONE,
            Value::Bool(true) | Value::Map(_) => {}
            _ => {
                let help = node.as_str().map_or("a schema is a map of keywords".to_owned(), |text| {
                    format!("in plain JSON Schema, write `{{type: …}}`; `{text}` alone is field syntax")
                });
                self.loader
                    .report
                    .error(
                        node.span,
                        format!("expected a schema, found {}", node.describe()),
                    )
                    .help(help);
            }
        }
        for entry in node.entries() {
            let first_child = schema.children.len();
            keywords::map_subschemas(&entry.key, &entry.node, |key, child| {
                schema
                    .children
                    .push(self.schema(child, place.child(&entry.key, key)));
                Node::default()
            });
            if dialect.ignores(node, &entry.key) {
                // MCP wants a `type` at the root, whatever the dialect makes of it.
                if !(place.pointer.is_empty() && &*entry.key == "type") {
                    self.ignored(entry, dialect);
                }
            } else {
                let children = schema.children[first_child..].to_vec();
                self.keyword(&mut schema, id, &place, entry, children);
            }
        }
        keyword::finish(&mut schema);
        self.model.schemas[id.0] = schema;
        id
    }
}
