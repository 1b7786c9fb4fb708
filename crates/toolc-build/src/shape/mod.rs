//! The fourth pass: a Rust type for each schema.
//!
//! A type only has to hold every value that its schema allows. The checks are made from
//! the schemas and never from the types, so no choice here can let a bad value through.

mod array;
mod boxing;
mod handlers;
mod object;
mod reduce;
mod union;

use std::collections::HashMap;

use crate::diagnostic::Report;
use crate::kinds::Kinds;
use crate::limits;
use crate::model::{Body, DocumentId, Model, Origin, SchemaId, Ty, TypeDef, TypeId};
use crate::names::{self, Claim};
use crate::source::Span;

pub fn shape(model: &mut Model, report: &mut Report) {
    handlers::name(model, report);
    let mut shaper = Shaper {
        model,
        report,
        types: Vec::new(),
        claims: Vec::new(),
        known: HashMap::new(),
        open: HashMap::new(),
        shapes: Default::default(),
        nominal_depth: 0,
        depth: 0,
        fuel: 0,
        root: Place::default(),
    };
    for (index, document) in model.documents.iter().enumerate() {
        if let (Origin::Type(_), Some(schema)) = (&document.origin, document.schema) {
            let place = shaper.document_place(DocumentId(index));
            let ty = shaper.root(schema, place.clone());
            shaper.alias(ty, schema, place);
        }
    }
    let signatures: Vec<_> = (0..model.tools.len()).map(|index| shaper.signature(index)).collect();
    let Shaper { mut types, claims, .. } = shaper;
    let reserved: Vec<_> = model.traits.iter().map(|item| &*item.name).chain(["ToolCall"]).collect();
    for (definition, name) in types.iter_mut().zip(names::settle(&claims, &reserved, report)) {
        definition.name = name;
    }
    boxing::break_cycles(&mut types);
    union::prefer_lossless_arms(&mut types);
    model.types = types;
    for (tool, (arguments, result)) in model.tools.iter_mut().zip(signatures) {
        tool.arguments = arguments;
        tool.output.iter_mut().for_each(|output| output.ty = result.clone());
    }
}

/// The values of certain kinds that satisfy all of some schemas.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    parts: Vec<SchemaId>,
    kinds: Kinds,
    /// The unions that a branch has been chosen from, by schema and position.
    chosen: Vec<(SchemaId, usize)>,
    /// Whether the value may also match a branch that names other keys, which must then be kept.
    keeps_rest: bool,
}

impl Shape {
    fn of(parts: Vec<SchemaId>) -> Self {
        Self { parts, kinds: Kinds::ALL, chosen: Vec::new(), keeps_rest: false }
    }
}

/// Where a type is needed, which gives its name.
#[derive(Clone, Default)]
struct Place {
    name: String,
    path: String,
    is_chosen: bool,
    span: Span,
}

impl Place {
    fn child(&self, step: &str, span: Span) -> Self {
        Self {
            name: names::extend(&self.name, step),
            path: format!("{}/{step}", self.path),
            is_chosen: false,
            span,
        }
    }
}

struct Shaper<'a> {
    model: &'a Model,
    report: &'a mut Report,
    types: Vec<TypeDef>,
    claims: Vec<Claim>,
    known: HashMap<Shape, Ty>,
    /// Shapes under way that have no named type, with the `nominal_depth` at which they began.
    open: HashMap<Shape, usize>,
    /// Whether each schema says anything of shape.
    shapes: std::cell::RefCell<HashMap<SchemaId, bool>>,
    /// How many named types are under way.
    nominal_depth: usize,
    depth: usize,
    fuel: usize,
    root: Place,
}

impl Shaper<'_> {
    fn signature(&mut self, index: usize) -> (Ty, Ty) {
        let (model, tool) = (self.model, &self.model.tools[index]);
        let place = self.document_place(model[tool.input].document);
        let ty = self.root(tool.input, place.clone());
        let arguments = self.alias(ty, tool.input, place);
        if let Ty::Named(id) = arguments {
            self.types[id.0].docs.get_or_insert_with(|| format!("The arguments of `{}`.", tool.name));
        }
        let result = tool.output.as_ref().map(|output| {
            let schema = model[output.schema]
                .property("result")
                .filter(|_| output.is_wrapped)
                .unwrap_or(output.schema);
            self.root(schema, self.document_place(model[output.schema].document))
        });
        (arguments, result.unwrap_or_default())
    }

    fn document_place(&self, id: DocumentId) -> Place {
        let document = &self.model[id];
        let of_tool = |index: usize, suffix| {
            (
                format!("{}{suffix}", self.model.tools[index].type_stem),
                format!("tools/{}/{suffix}", self.model.tools[index].name),
            )
        };
        let (name, path) = match &document.origin {
            Origin::Type(name) | Origin::File(name) => (names::type_name(name), name.clone()),
            Origin::Input(index) => of_tool(*index, "Args"),
            Origin::Output(index) => of_tool(*index, "Output"),
            Origin::Embedded => (self.root.name.clone(), self.root.path.clone()),
        };
        let chosen = document
            .schema
            .filter(|_| matches!(document.origin, Origin::Type(_)))
            .and_then(|root| self.model[root].rust_name.as_deref());
        Place {
            name: chosen.map_or(name, names::type_name),
            path,
            is_chosen: matches!(document.origin, Origin::Type(_)),
            span: document.span,
        }
    }

    fn root(&mut self, schema: SchemaId, place: Place) -> Ty {
        (self.fuel, self.root) = (limits::SHAPES, place.clone());
        let ty = self.ty(Shape::of(vec![schema]), place);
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
    fn alias(&mut self, ty: Ty, schema: SchemaId, place: Place) -> Ty {
        let inner = if let Ty::Option(inner) = &ty { inner } else { &ty };
        if matches!(inner, Ty::Custom(path) if *path == place.name) {
            let help = format!("give its whole path, such as `crate::{}`", place.name);
            self.report.error(place.span, "this type's `x-rust-type` would name the type itself").help(help);
        }
        if matches!(inner, Ty::Named(id) if self.claims[id.0].name == place.name) {
            return ty;
        }
        Ty::Named(self.reserve(&Shape::of(vec![schema]), place, Body::Alias(ty)))
    }

    fn reserve(&mut self, shape: &Shape, place: Place, body: Body) -> TypeId {
        let docs = self.docs(&shape.parts);
        self.types.push(TypeDef {
            name: String::new(),
            docs,
            kinds: shape.kinds,
            schemas: shape.parts.clone(),
            body,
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
    fn define(&mut self, shape: &Shape, place: &Place, body: impl FnOnce(&mut Self) -> Body) -> Ty {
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

    fn kinds(&self, shape: &Shape) -> Kinds {
        shape.parts.iter().fold(shape.kinds, |kinds, &part| kinds & self.model[part].kinds)
    }

    fn ty(&mut self, mut shape: Shape, place: Place) -> Ty {
        if self.fuel == 0 || self.depth > limits::REFERENCE_DEPTH {
            self.fuel = 0;
            return Ty::Any;
        }
        let kinds = self.kinds(&shape);
        if (kinds - Kinds::NULL) == Kinds::NONE {
            return Ty::Unit;
        }
        shape.kinds = kinds - Kinds::NULL;
        self.depth += 1;
        let ty = self.non_null(shape, place);
        self.depth -= 1;
        if kinds.contains(Kinds::NULL) && ty != Ty::Any { Ty::Option(Box::new(ty)) } else { ty }
    }

    fn non_null(&mut self, shape: Shape, place: Place) -> Ty {
        let (shape, place) = self.reduce(shape, place);
        if let Some(ty) = self.known.get(&shape) {
            return ty.clone();
        }
        self.fuel = self.fuel.saturating_sub(1);
        // A list or map that holds itself with no struct or enum between needs a name of its own.
        let outer = self.open.insert(shape.clone(), self.nominal_depth);
        if outer == Some(self.nominal_depth) {
            return self.define(&shape, &place, |shaper| Body::Wrapper(shaper.build(&shape, &place)));
        }
        let ty = self.build(&shape, &place);
        match outer {
            Some(depth) => self.open.insert(shape.clone(), depth),
            None => self.open.remove(&shape),
        };
        // Recursion may have settled this shape in the meantime.
        self.known.entry(shape).or_insert(ty).clone()
    }

    fn build(&mut self, shape: &Shape, place: &Place) -> Ty {
        let (model, kinds) = (self.model, shape.kinds);
        let all = model.conjuncts(&shape.parts);
        if let Some(custom) = all.iter().find_map(|&part| model[part].rust_type.as_ref()) {
            return Ty::Custom(custom.clone());
        }
        let is_scalar = Kinds::NUMBER.contains(kinds) || kinds == Kinds::BOOLEAN;
        if !is_scalar && let Some(values) = all.iter().find_map(|&part| model[part].values.as_ref()) {
            return self.enumeration(shape, place, values);
        }
        // `int | float` stays an enum, because a float cannot hold every integer.
        let tells_integers_apart = |&(holder, at): &(SchemaId, usize)| {
            kinds == Kinds::NUMBER
                && model[holder].unions[at]
                    .branches
                    .iter()
                    .any(|&branch| model[branch].declared == Kinds::INTEGER)
        };
        if let Some(union) = all
            .iter()
            .find_map(|&part| self.open_union(part, shape))
            .filter(|union| !is_scalar || tells_integers_apart(union))
        {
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
