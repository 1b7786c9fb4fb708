//! The resolved manifest. Every output is made from this.

mod accepts;
mod binding;
mod case;
mod eval;
mod format;
mod limit;
mod location;
mod operation;
mod paging;
mod rate;
mod route;
mod schema;
mod sql;
mod text;
mod types;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Index;

pub use binding::{Binding, Settings, Source, Variable};
pub use case::{Case, Member, UnionId};
pub use eval::{Eval, ExpectedCall, contained_text};
pub use format::{BuiltIn, format_pattern};
pub use limit::Limit;
pub use operation::{Helper, Kind, Method, Operation, Output, Role, Served, Task, Trait};
pub use paging::{CURSOR, PATH_HELP, Paging, PathStep, Way, is_reply_path, path_steps};
pub use rate::Rate;
pub use route::{
    Encoding, Grant, OAuth, Parameter, Place, RequestBody, Route, Setting, Style, Term, Upstream,
    is_reserved_header, is_token,
};
pub use schema::{Dependent, Property, Schema, SchemaId, Union};
pub use sql::{Database, PageKey, Placeholder, Sql, Statement};
pub use text::{Piece, Text};
pub use types::{
    Arm, Body, Derive, Field, Item, Presence, Rest, Struct, Test, Ty, TypeDef, TypeId, Variant,
    VariantBody, integer_bounds,
};

use crate::diagnostic::{Lint, Target};
use crate::keywords::Dialect;
use crate::kinds::Kinds;
use crate::node::Node;
use crate::source::Span;

#[derive(Default)]
pub struct Model {
    pub server: Server,
    pub operations: Vec<Operation>,
    pub documents: Vec<Document>,
    pub schemas: Vec<Schema>,
    pub types: Vec<TypeDef>,
    pub traits: Vec<Trait>,
    pub requested: Vec<Requested>,
    pub settings: Option<Settings>,
    pub evals: Vec<Eval>,
}

/// Who gives a value that is asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Giver {
    /// The type is under `questions`.
    Person,
    /// The type is under `answers`.
    Model,
}

/// A type that can be asked for.
pub struct Requested {
    pub giver: Giver,
    pub name: String,
    pub span: Span,
    pub schema: SchemaId,
    /// The schema that its giver is shown.
    pub shown: Node,
    pub ty: Ty,
}

/// A format of tool definitions. The runtime's `Provider` has the same variants.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Api {
    Anthropic,
    AnthropicStrict,
    OpenAi,
    OpenAiStrict,
    Gemini,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Repair {
    Off,
    #[default]
    Lossless,
    Loose,
}

/// What a package says of the server.
#[derive(Default)]
pub struct Listing {
    pub description: Option<String>,
    pub website: Option<String>,
    pub icons: Option<Node>,
    pub author: Option<String>,
    pub license: Option<String>,
}

#[derive(Default)]
pub struct Server {
    pub name: String,
    pub span: Span,
    pub version: String,
    pub title: Option<String>,
    pub instructions: Option<String>,
    pub listing: Listing,
    pub timeout_ms: Option<u64>,
    /// For each caller's calls of all tools together.
    pub rate: Option<Rate>,
    /// The most characters of one result, for tools and resources that set none.
    pub budget: Option<u64>,
    pub repair: Repair,
    /// The keys that are dropped from arguments that do not declare them.
    pub ignored_arguments: Vec<String>,
    /// The default for its handlers.
    pub blocking: bool,
    /// What each type derives, if it can.
    pub derives: Vec<Derive>,
    /// Whether `extends` gives fields of a struct's own, by default.
    pub is_flat: bool,
    pub targets: Vec<Target>,
    pub allow: Vec<Lint>,
    /// The lints that are on even if they are opt-in, and that count where warnings are denied.
    pub warn: Vec<Lint>,
    /// Whether the manifest has `questions`, even an empty list.
    pub asks: bool,
    pub logging: bool,
    /// Whether a confirmation has a box that must be ticked.
    pub has_checkbox: bool,
    /// Each scope that gives others, with those others.
    pub implied_scopes: Vec<(String, Vec<String>)>,
    /// Whether it has `catalog: search`.
    pub is_searched: bool,
    pub upstream: Option<Upstream>,
    pub database: Option<Database>,
    /// The formats that its definitions are compiled in, beside MCP's.
    pub exports: Vec<Api>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentId(pub usize);

/// A schema that `#` refers to.
pub struct Document {
    pub root: Node,
    pub origin: Origin,
    pub is_from_fields: bool,
    pub span: Span,
    pub dialect: Dialect,
    /// Set once its root has been resolved.
    pub schema: Option<SchemaId>,
    /// Its self-contained JSON, if the `jsonschema` crate has to check any of it.
    pub full_json: Option<String>,
}

impl Document {
    pub fn new(root: Node, origin: Origin, is_from_fields: bool, span: Span) -> Self {
        Self {
            root,
            origin,
            is_from_fields,
            span,
            dialect: Dialect::default(),
            schema: None,
            full_json: None,
        }
    }
}

pub enum Origin {
    Type(String),
    /// The input or output of the tool at this index.
    Input(usize),
    Output(usize),
    Settings,
    /// The plain `schema` of a field.
    Embedded,
    /// A file, by its stem.
    File(String),
}

impl Model {
    pub fn questions(&self) -> impl Iterator<Item = &Requested> {
        self.requested
            .iter()
            .filter(|asked| asked.giver == Giver::Person)
    }

    /// The features of toolc that the generated code needs, each with the first thing that does.
    pub fn features(&self) -> Vec<(&'static str, String, Span)> {
        let full = self.schemas.iter().find_map(|schema| schema.full.clone());
        let mut features = Vec::from_iter(full.map(|(what, span)| ("full-schema", what, span)));
        features.extend(
            self.server
                .upstream
                .iter()
                .map(|_| ("forward", "`upstream`".to_owned(), self.server.span)),
        );
        for schema in &self.schemas {
            if let Some(form) = schema.built_in()
                && features.iter().all(|known| known.0 != form.feature())
            {
                features.push((
                    form.feature(),
                    format!("`{}`", form.name()),
                    schema.source.span,
                ));
            }
        }
        features
    }

    /// The schemas that apply to a value along with these: themselves, and what `$ref` and `allOf` add.
    pub fn conjuncts(&self, schemas: &[SchemaId]) -> Vec<SchemaId> {
        depth_first(schemas, |id| self[id].conjuncts())
    }

    /// The properties of an object, with those of its branches.
    pub fn fields(&self, object: SchemaId) -> Vec<&Property> {
        let mut parts = vec![object];
        let mut seen = HashSet::from([object]);
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            parts.extend(self[part].in_place().filter(|inner| seen.insert(*inner)));
            next += 1;
        }
        parts
            .iter()
            .flat_map(|&part| &self[part].properties)
            .collect()
    }

    pub fn default_of(&self, object: SchemaId, field: &str) -> Option<&Node> {
        let field = self.member(&self.conjuncts(&[object]), field);
        self.conjuncts(&field.parts)
            .into_iter()
            .find_map(|part| self[part].default.as_ref())
    }

    /// The `default` of a type that is not made of fields.
    pub fn default_value(&self, definition: &TypeDef) -> Option<&Node> {
        let parts = self.conjuncts(&definition.schemas);
        let default = parts
            .into_iter()
            .find_map(|part| self[part].default.as_ref())?;
        let is_own = definition.kinds.overlaps(Kinds::of(default))
            && !matches!(definition.body, Body::Struct(_) | Body::Alias(_));
        is_own.then_some(default)
    }

    /// The values of an enum or a boolean, as a person would type them.
    pub fn choices(&self, id: SchemaId) -> Vec<String> {
        let parts = self.conjuncts(&[id]);
        let branches = parts
            .iter()
            .flat_map(|&part| &self[part].unions)
            .flat_map(|union| &union.branches);
        let all = self.conjuncts(&parts.iter().chain(branches).copied().collect::<Vec<_>>());
        let flags = [true, false].map(Node::from);
        let listed = all
            .iter()
            .filter_map(|&part| self[part].values.as_ref())
            .flatten();
        let is_flag = self[id].kinds - Kinds::NULL == Kinds::BOOLEAN;
        let allowed = listed
            .chain(flags.iter().filter(|_| is_flag))
            .filter(|value| !value.is_null() && self.accepts(id, value));
        let mut seen = HashSet::new();
        let typed = allowed.map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        });
        typed.filter(|text| seen.insert(text.clone())).collect()
    }

    /// An annotation of the schema, or of what it refers to.
    pub fn annotation(&self, schemas: &[SchemaId], keyword: &str) -> Option<&Node> {
        self.conjuncts(schemas)
            .into_iter()
            .find_map(|id| self[id].source.get(keyword))
    }

    /// The schemas under `root` that are marked as `secret`, or have an item or a branch that is.
    pub fn secrets(&self, root: SchemaId) -> HashSet<SchemaId> {
        let reached = self.reachable(root);
        let marked = Vec::from_iter(reached.iter().copied().filter(|&id| self[id].is_secret));
        if marked.is_empty() {
            return HashSet::new();
        }
        let mut holders: HashMap<_, Vec<_>> = HashMap::new();
        for &id in reached.iter().filter(|&&id| self[id].properties.is_empty()) {
            for inner in self[id].applied() {
                holders.entry(inner).or_default().push(id);
            }
        }
        let outward = |id| holders.get(&id).into_iter().flatten().copied();
        depth_first(&marked, outward).into_iter().collect()
    }

    /// Whether anything in a value, at any depth, is marked as `secret`.
    pub fn holds_secret(&self, id: SchemaId) -> bool {
        self.reachable(id)
            .into_iter()
            .any(|part| self[part].is_secret)
    }

    /// The names of the fields, at any depth of an input, whose values are secret.
    pub fn secret_keys(&self, input: SchemaId) -> BTreeSet<&str> {
        let secrets = self.secrets(input);
        if secrets.is_empty() {
            return BTreeSet::new();
        }
        let fields = self
            .reachable(input)
            .into_iter()
            .flat_map(|part| &self[part].properties);
        fields
            .filter(|field| secrets.contains(&input) || secrets.contains(&field.schema))
            .map(|field| &*field.name)
            .collect()
    }

    /// Every schema that a check against `root` can reach, itself first.
    pub fn reachable(&self, root: SchemaId) -> Vec<SchemaId> {
        self.reachable_where([root], |_| true)
    }

    /// The roots, and what they reach through the schemas that `is_entered` accepts.
    pub fn reachable_where(
        &self,
        roots: impl IntoIterator<Item = SchemaId>,
        is_entered: impl Fn(&Schema) -> bool,
    ) -> Vec<SchemaId> {
        let (mut found, mut next): (Vec<_>, _) = (roots.into_iter().collect(), 0);
        let mut seen: HashSet<_> = found.iter().copied().collect();
        while let Some(&id) = found.get(next) {
            if is_entered(&self[id]) {
                found.extend(self[id].applied().filter(|inner| seen.insert(*inner)));
            }
            next += 1;
        }
        found
    }
}

/// Each schema before those that it leads to, and once.
fn depth_first<I: DoubleEndedIterator<Item = SchemaId>>(
    roots: &[SchemaId],
    next: impl Fn(SchemaId) -> I,
) -> Vec<SchemaId> {
    // Most lists are too short for a set to pay.
    const SHORT: usize = 16;
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut stack: Vec<_> = roots.iter().rev().copied().collect();
    while let Some(id) = stack.pop() {
        let is_known = found.iter().take(SHORT).any(|known| *known == id)
            || found.len() >= SHORT && !seen.insert(id);
        if !is_known {
            found.push(id);
            stack.extend(next(id).rev());
        }
    }
    found
}

impl Index<SchemaId> for Model {
    type Output = Schema;

    fn index(&self, id: SchemaId) -> &Schema {
        &self.schemas[id.0]
    }
}

impl Index<TypeId> for Model {
    type Output = TypeDef;

    fn index(&self, id: TypeId) -> &TypeDef {
        &self.types[id.0]
    }
}

impl Index<DocumentId> for Model {
    type Output = Document;

    fn index(&self, id: DocumentId) -> &Document {
        &self.documents[id.0]
    }
}
