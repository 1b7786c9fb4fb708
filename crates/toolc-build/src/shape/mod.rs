//! A Rust type for each schema.
//!
//! A type only has to hold every value that its schema allows. The checks are made from
//! the schemas and never from the types, so no choice here can let a bad value through.

mod arms;
mod array;
mod boxing;
mod derives;
mod handlers;
mod object;
mod reduce;
mod union;
mod variant_names;

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Lint, Report};
use crate::kinds::Kinds;
use crate::limits;
use crate::model::{
    Body, Case, DocumentId, Kind, Model, Origin, SchemaId, Ty, TypeDef, TypeId, UnionId,
};
use crate::names::{self, Claim};
use crate::source::Span;

pub fn shape(model: &mut Model, report: &mut Report) {
    handlers::name(model, report);
    let mut shaper = Shaper {
        model,
        report,
        types: Vec::new(),
        claims: Vec::new(),
        used_names: HashSet::new(),
        known: HashMap::new(),
        open: HashMap::new(),
        shapes: Default::default(),
        nominal_depth: 0,
        depth: 0,
        fuel: 0,
        root: Naming::default(),
    };
    let wanted = wanted_schemas(model);
    for (index, document) in model.documents.iter().enumerate() {
        if let (Origin::Type(_), Some(schema)) = (&document.origin, document.schema)
            && wanted
                .as_ref()
                .is_none_or(|wanted| wanted.contains(&schema))
        {
            let place = shaper.document_place(DocumentId(index));
            let ty = shaper.root(schema, place.clone());
            shaper.alias(ty, schema, place);
        }
    }
    let signatures: Vec<_> = (0..model.operations.len())
        .map(|index| shaper.signature(index))
        .collect();
    let asked = model.requested.iter().map(|question| {
        let place = shaper.document_place(model[question.schema].document);
        shaper.root(question.schema, place)
    });
    let asked: Vec<_> = asked.collect();
    let settings = model.settings.as_ref().map(|settings| {
        let ty = shaper.root(
            settings.schema,
            shaper.document_place(model[settings.schema].document),
        );
        if let Ty::Named(id) = ty {
            shaper.types[id.0].docs = Some("The manifest's `settings`.".to_owned());
        }
        ty
    });
    shaper.report_unused_names();
    let Shaper {
        mut types, claims, ..
    } = shaper;
    let reserved: Vec<_> = model
        .handler_traits()
        .map(|item| &*item.name)
        .chain(["ToolCall"])
        .collect();
    for (definition, name) in types
        .iter_mut()
        .zip(names::settle(&claims, &reserved, report))
    {
        definition.name = name;
    }
    boxing::break_cycles(&mut types);
    arms::prefer_lossless_arms(&mut types);
    model.types = types;
    derives::derive(model, &wanted, report);
    for (question, ty) in model.requested.iter_mut().zip(asked) {
        if !matches!(ty, Ty::Named(_)) {
            report
                .error(
                    question.span,
                    format!(
                        "`{}` has no struct of its own to be asked as",
                        question.name
                    ),
                )
                .help("give it `fields`, and no `x-rust-type`");
        }
        question.ty = ty;
    }
    if let Some((settings, ty)) = model.settings.as_mut().zip(settings) {
        settings.ty = ty;
    }
    for (tool, (arguments, result)) in model.operations.iter_mut().zip(signatures) {
        tool.arguments = arguments;
        for output in tool.output.iter_mut() {
            output.ty = result.clone();
        }
    }
}

/// Beside tools with `http` or `sql`, a named type gets Rust only if Rust code uses it, or it has an `x-rust-name`.
fn wanted_schemas(model: &Model) -> Option<HashSet<SchemaId>> {
    model.operations.iter().find(|tool| tool.is_declarative())?;
    let typed = model
        .operations
        .iter()
        .filter(|operation| operation.has_types());
    let signatures = typed.flat_map(|tool| {
        tool.output
            .iter()
            .map(|output| output.schema)
            .chain([tool.full_input])
    });
    let asked = model.requested.iter().map(|question| question.schema);
    let asked = asked.chain(model.settings.iter().map(|settings| settings.schema));
    let roots = model
        .documents
        .iter()
        .filter_map(|document| document.schema);
    let named = roots.filter(|&root| {
        model[root].rust_name.is_some()
            || model[root].is_newtype
            || !model[root].derives.is_empty()
            || !model[root].derive_paths.is_empty()
    });
    let reached = model.reachable_where(signatures.chain(asked).chain(named), |_| true);
    Some(reached.into_iter().collect())
}

/// The values that one type has to hold.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    case: Case,
    /// Whether the value may also match a branch that names other keys, which must then be kept.
    keeps_rest: bool,
}

impl Shape {
    fn of(parts: impl IntoIterator<Item = SchemaId>) -> Self {
        Self {
            case: Case::of(parts),
            keeps_rest: false,
        }
    }

    fn with_kinds(&self, kinds: Kinds) -> Self {
        Self {
            case: self.case.with_kinds(kinds),
            ..*self
        }
    }
}

/// Where a type is needed, which gives its name.
#[derive(Clone, Default)]
struct Naming {
    name: String,
    path: String,
    is_chosen: bool,
    /// The `x-rust-name` that the name is, or starts with.
    named_at: Option<Span>,
    span: Span,
}

impl Naming {
    fn child(&self, step: &str, span: Span) -> Self {
        Self {
            name: names::extend(&self.name, step),
            path: format!("{}/{step}", self.path),
            is_chosen: false,
            named_at: self.named_at,
            span,
        }
    }
}

struct Shaper<'a> {
    model: &'a Model,
    report: &'a mut Report,
    types: Vec<TypeDef>,
    claims: Vec<Claim>,
    /// The places of the `x-rust-name`s that have named something.
    used_names: HashSet<Span>,
    known: HashMap<Shape, Ty>,
    /// Shapes under way that have no named type, with the `nominal_depth` at which they began.
    open: HashMap<Shape, usize>,
    /// Whether each schema says anything of shape.
    shapes: std::cell::RefCell<HashMap<SchemaId, bool>>,
    /// How many named types are under way.
    nominal_depth: usize,
    depth: usize,
    fuel: usize,
    root: Naming,
}

impl Shaper<'_> {
    fn signature(&mut self, index: usize) -> (Ty, Ty) {
        let model = self.model;
        let tool = &self.model.operations[index];
        if !tool.has_types() {
            return Default::default();
        }
        let place = self.document_place(model[tool.full_input].document);
        let ty = self.root(tool.full_input, place.clone());
        let arguments = self.alias(ty, tool.full_input, place);
        if let Ty::Named(id) = arguments {
            self.types[id.0]
                .docs
                .get_or_insert_with(|| format!("The arguments of `{}`.", tool.name));
        }
        let result = tool.output.as_ref().map(|output| {
            let schema = model.bare(output);
            self.root(schema, self.document_place(model[output.schema].document))
        });
        (arguments, result.unwrap_or_default())
    }

    /// Reports each `x-rust-name` that names nothing. Unused definitions and the inside of an `x-rust-type` are
    /// skipped, since they may serve other manifests.
    fn report_unused_names(&mut self) {
        let model = self.model;
        let roots = model
            .documents
            .iter()
            .filter(|document| !matches!(document.origin, Origin::File(_)));
        let typed = model.reachable_where(roots.filter_map(|document| document.schema), |schema| {
            schema.rust_type.is_none()
        });
        let names = typed
            .into_iter()
            .filter_map(|id| model[id].rust_name.as_ref());
        for (name, span) in names.filter(|(_, span)| !self.used_names.contains(span)) {
            let help = if name.starts_with(char::is_lowercase) {
                "snake_case names a field, so it goes on a property"
            } else {
                "PascalCase names the struct or enum that is defined here; write snake_case to name the field"
            };
            self.report
                .warn(
                    Lint::IgnoredKeyword,
                    *span,
                    format!("there is nothing here for `{name}` to name"),
                )
                .help(help);
        }
    }

    fn document_place(&self, id: DocumentId) -> Naming {
        let document = &self.model[id];
        let of_tool = |index: usize, suffix| {
            let operation = &self.model.operations[index];
            let yielding = if operation.kind == Kind::Tool {
                ""
            } else {
                names::YIELDING
            };
            (
                format!("{}{suffix}", operation.type_stem),
                format!(
                    "{yielding}{}/{}/{suffix}",
                    operation.kind.section(),
                    operation.name
                ),
            )
        };
        let (name, path) = match &document.origin {
            Origin::Type(name) | Origin::File(name) => (names::type_name(name), name.clone()),
            Origin::Input(index) => of_tool(*index, "Args"),
            Origin::Output(index) => of_tool(*index, "Output"),
            Origin::Settings => (
                names::pascal(&format!("{} settings", self.model.server.name)),
                format!("{}settings", names::YIELDING),
            ),
            Origin::Embedded => (self.root.name.clone(), self.root.path.clone()),
        };
        let chosen = document
            .schema
            .filter(|_| matches!(document.origin, Origin::Type(_)))
            .and_then(|root| self.model[root].rust_name.as_ref());
        Naming {
            name: chosen.map_or(name, |(name, _)| names::type_name(name)),
            named_at: chosen.map(|(_, span)| *span),
            path,
            is_chosen: matches!(document.origin, Origin::Type(_)),
            span: document.span,
        }
    }

    fn root(&mut self, schema: SchemaId, place: Naming) -> Ty {
        (self.fuel, self.root) = (limits::SHAPES, place.clone());
        let ty = self.ty(Shape::of([schema]), place);
        if self.fuel == 0 {
            let message = format!(
                "this needs more Rust types than the limit of {}, or nests them too deeply",
                limits::SHAPES
            );
            self.report
                .error(self.root.span, message)
                .help("combine fewer unions, or use `x-rust-type: toolc::Value` for a part of it");
        }
        ty
    }

    /// Makes sure that the type can be reached by the place's name.
    fn alias(&mut self, ty: Ty, schema: SchemaId, place: Naming) -> Ty {
        let inner = if let Ty::Option(inner) = &ty {
            inner
        } else {
            &ty
        };
        if matches!(inner, Ty::Custom(path) if *path == place.name) {
            let help = format!("give its whole path, such as `crate::{}`", place.name);
            self.report
                .error(
                    place.span,
                    "this type's `x-rust-type` would name the type itself",
                )
                .help(help);
        }
        if matches!(inner, Ty::Named(id) if self.claims[id.0].name == place.name) {
            return ty;
        }
        Ty::Named(self.reserve(&Shape::of([schema]), place, Body::Alias(ty)))
    }

    fn reserve(&mut self, shape: &Shape, place: Naming, body: Body) -> TypeId {
        let docs = self.docs(&shape.case.parts);
        self.used_names.extend(place.named_at);
        self.types.push(TypeDef {
            name: String::new(),
            docs,
            kinds: shape.case.kinds,
            schemas: shape.case.parts.clone(),
            body,
            derives: Default::default(),
        });
        self.claims.push(Claim {
            name: place.name,
            identity: place.path,
            is_chosen: place.is_chosen,
            span: place.span,
        });
        TypeId(self.types.len() - 1)
    }

    /// Defines a named type, which its own body may refer to.
    fn define(
        &mut self,
        shape: &Shape,
        place: &Naming,
        body: impl FnOnce(&mut Self) -> Body,
    ) -> Ty {
        let id = self.reserve(shape, place.clone(), Body::Alias(Ty::Unit));
        self.known.insert(shape.clone(), Ty::Named(id));
        self.nominal_depth += 1;
        self.types[id.0].body = body(self);
        self.nominal_depth -= 1;
        Ty::Named(id)
    }

    fn docs(&self, schemas: &[SchemaId]) -> Option<String> {
        self.model
            .annotation(schemas, "description")?
            .as_str()
            .filter(|text| !text.trim().is_empty())
            .map(str::to_owned)
    }

    fn ty(&mut self, mut shape: Shape, place: Naming) -> Ty {
        if self.fuel == 0 || self.depth > limits::REFERENCE_DEPTH {
            self.fuel = 0;
            return Ty::Any;
        }
        let kinds = self.model.kinds(&shape.case);
        if (kinds - Kinds::NULL) == Kinds::NONE {
            return Ty::Unit;
        }
        shape.case.kinds = kinds - Kinds::NULL;
        self.depth += 1;
        let ty = self.non_null(shape, place);
        self.depth -= 1;
        if kinds.contains(Kinds::NULL) && ty != Ty::Any {
            Ty::Option(Box::new(ty))
        } else {
            ty
        }
    }

    fn non_null(&mut self, shape: Shape, place: Naming) -> Ty {
        let (shape, place) = self.reduce(shape, place);
        if let Some(ty) = self.known.get(&shape) {
            return ty.clone();
        }
        self.fuel = self.fuel.saturating_sub(1);
        // A list or map that holds itself with no struct or enum between needs a name of its own.
        let outer = self.open.insert(shape.clone(), self.nominal_depth);
        if outer == Some(self.nominal_depth) {
            return self.define(&shape, &place, |shaper| {
                Body::Wrapper(shaper.build(&shape, &place))
            });
        }
        let ty = self.build(&shape, &place);
        match outer {
            Some(depth) => self.open.insert(shape.clone(), depth),
            None => self.open.remove(&shape),
        };
        // Recursion may have settled this shape in the meantime.
        self.known.entry(shape).or_insert(ty).clone()
    }

    fn build(&mut self, shape: &Shape, place: &Naming) -> Ty {
        let model = self.model;
        let kinds = shape.case.kinds;
        let all = model.conjuncts(&shape.case.parts);
        let is_newtype = all.iter().any(|&part| model[part].is_newtype);
        let is_plain = kinds.names().len() == 1
            && !kinds.overlaps(Kinds::ARRAY | Kinds::OBJECT)
            && model.listed_values(&all).is_none()
            && model.open_unions(&shape.case, &all).next().is_none();
        if is_newtype && is_plain {
            return self.define(shape, place, |shaper| {
                Body::Newtype(shaper.unwrapped(shape, place, all))
            });
        }
        self.unwrapped(shape, place, all)
    }

    fn unwrapped(&mut self, shape: &Shape, place: &Naming, all: Vec<SchemaId>) -> Ty {
        let model = self.model;
        let kinds = shape.case.kinds;
        if let Some(custom) = all.iter().find_map(|&part| model[part].rust_type.as_ref()) {
            return Ty::Custom(custom.clone());
        }
        if let Some(form) = all.iter().find_map(|&part| model[part].built_in()) {
            return Ty::BuiltIn(form);
        }
        let is_scalar = Kinds::NUMBER.contains(kinds) || kinds == Kinds::BOOLEAN;
        if !is_scalar && let Some(values) = model.listed_values(&all) {
            return self.enumeration(shape, place, values);
        }
        // `int | float` stays an enum, because a float cannot hold every integer.
        let tells_integers_apart = |&union: &UnionId| {
            kinds == Kinds::NUMBER
                && model[union]
                    .branches
                    .iter()
                    .any(|&branch| model[branch].declared == Kinds::INTEGER)
        };
        let union = model
            .open_unions(&shape.case, &all)
            .find(|&union| self.calls_for_enum(union, kinds));
        if let Some(union) = union.filter(|union| !is_scalar || tells_integers_apart(union)) {
            return self.union(shape, place, union);
        }
        match kinds {
            Kinds::BOOLEAN => Ty::Bool,
            Kinds::INTEGER => Ty::Int,
            Kinds::NUMBER | Kinds::FRACTION => Ty::Float,
            Kinds::STRING => Ty::String,
            Kinds::ARRAY => self.array(shape, place, &all),
            Kinds::OBJECT => self.object(shape, place, &all),
            _ => self.by_kind(shape, place, &all),
        }
    }
}
