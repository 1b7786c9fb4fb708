//! What can only be known once every reference is linked: cycles, kinds, tags and defaults.

use std::collections::HashSet;
use std::rc::Rc;

use crate::diagnostic::{Lint, Report};
use crate::graph::{components, is_cycle};
use crate::kinds::Kinds;
use crate::model::{DocumentId, Model, Schema, SchemaId, integer_bounds};
use crate::node::Node;
use crate::source::Span;
use crate::{keywords, limits};

pub fn analyse(model: &mut Model, report: &mut Report) -> Option<()> {
    find_recursion(model, report)?;
    let order = order_in_place(model, report)?;
    hoist_dynamic_references(model);
    for &id in &order {
        model.schemas[id.0].kinds = kinds(model, id);
    }
    for id in order {
        find_tags(model, id);
        check_integer_type(model, id, report);
        check_default(model, id, report);
    }
    for tool in &model.operations {
        let input = &model[tool.input];
        let is_other = |inner: SchemaId| !model[inner].kinds.overlaps(Kinds::OBJECT);
        // Only an implied `type: object` is checked.
        // Format 1 accepts an input that states it, whatever its `$ref` leads to.
        let is_implied = input
            .source
            .get("type")
            .is_some_and(|kind| kind.span == Span::default());
        if is_implied && input.reference.is_some_and(is_other) {
            report.error(
                input.source.span,
                "an input is an object at its root, and this refers to none",
            );
        }
    }
    Some(())
}

/// Makes `not: {}` take no value. This runs after the Rust types are made, since users' code names its variant.
pub fn settle_negations(model: &mut Model, report: &mut Report) {
    let is_never =
        |schema: &Schema| !schema.full_in_place.is_empty() && keywords::is_never(&schema.source);
    if !model.schemas.iter().any(is_never) {
        return;
    }
    for id in order_in_place(model, report).unwrap_or_default() {
        if is_never(&model[id]) {
            model.schemas[id.0].declared = Kinds::NONE;
        }
        model.schemas[id.0].kinds = kinds(model, id);
    }
}

/// Marks recursive schemas, and bounds how deep any later pass can recurse.
fn find_recursion(model: &mut Model, report: &mut Report) -> Option<()> {
    let edges: Vec<Vec<_>> = model
        .schemas
        .iter()
        .map(|schema| schema.applied().map(|id| id.0).collect())
        .collect();
    let mut depths = vec![0; edges.len()];
    for component in components(&edges) {
        let below = component
            .iter()
            .flat_map(|&index| &edges[index])
            .map(|&target| depths[target])
            .max();
        let depth = component.len() + below.unwrap_or(0);
        let is_recursive = is_cycle(&component, &edges);
        if depth > limits::REFERENCE_DEPTH {
            let message = format!(
                "this is past the reference depth limit of {} schemas in one chain",
                limits::REFERENCE_DEPTH
            );
            report.error(model.schemas[component[0]].source.span, message);
            return None;
        }
        for index in component {
            (depths[index], model.schemas[index].is_recursive) = (depth, is_recursive);
        }
    }
    Some(())
}

/// Orders the schemas so that each follows its subschemas that apply to the same value. A cycle is an error, since
/// checking it would never end.
fn order_in_place(model: &Model, report: &mut Report) -> Option<Vec<SchemaId>> {
    let edges: Vec<Vec<_>> = model
        .schemas
        .iter()
        .map(|schema| schema.in_place().map(|id| id.0).collect())
        .collect();
    let (cycles, order): (Vec<_>, Vec<_>) = components(&edges)
        .into_iter()
        .partition(|component| is_cycle(component, &edges));
    for cycle in &cycles {
        let span = cycle
            .iter()
            .filter_map(|&index| model.schemas[index].source.get("$ref"))
            .map(|node| node.span)
            .min();
        report
            .error(
                span,
                "this reference is in a cycle that never reaches a value",
            )
            .help("recursion must pass through a field or a list's items");
    }
    cycles
        .is_empty()
        .then(|| order.into_iter().flatten().map(SchemaId).collect())
}

/// What `$dynamicRef` means depends on the path from the root, so the whole document is checked there.
fn hoist_dynamic_references(model: &mut Model) {
    let dynamic = model
        .schemas
        .iter()
        .filter(|schema| schema.full.is_some())
        .filter_map(|schema| {
            Some((
                schema.document,
                schema.source.entry("$dynamicRef")?.key_span,
            ))
        });
    let dynamic: std::collections::HashMap<DocumentId, _> = dynamic.collect();
    for schema in &mut model.schemas {
        if let Some(&span) = dynamic
            .get(&schema.document)
            .filter(|_| model.documents[schema.document.0].schema.is_some())
        {
            schema.full = schema
                .pointer
                .is_empty()
                .then(|| ("`$dynamicRef`".to_owned(), span));
            // With those references unchecked here, more than one branch may seem to match.
            for union in schema.unions.iter_mut() {
                union.is_exclusive = false;
            }
        }
    }
}

fn kinds(model: &Model, id: SchemaId) -> Kinds {
    let schema = &model[id];
    let any_of =
        |kinds: &mut dyn Iterator<Item = Kinds>| kinds.fold(Kinds::NONE, |all, kinds| all | kinds);
    let values = schema
        .values
        .iter()
        .map(|values| any_of(&mut values.iter().map(Kinds::of)));
    let unions = schema
        .unions
        .iter()
        .map(|union| any_of(&mut union.branches.iter().map(|&branch| model[branch].kinds)));
    schema
        .conjuncts()
        .map(|inner| model[inner].kinds)
        .chain(values)
        .chain(unions)
        .fold(schema.declared, |all, kinds| all & kinds)
}

fn find_tags(model: &mut Model, id: SchemaId) {
    for position in 0..model[id].unions.len() {
        let Some((key, holders)) = tag(model, id, &model[id].unions[position].branches) else {
            continue;
        };
        let values = holders
            .iter()
            .map(|holder| model[(*holder)?].values.as_ref()?.first().cloned())
            .collect();
        model.schemas[id.0].unions[position].tag = Some((key, values));
        for holder in holders.into_iter().flatten() {
            model.schemas[holder.0].is_constant = true;
        }
    }
}

/// A key that every object branch requires, with a value of its own, and the schemas that hold the values.
fn tag(
    model: &Model,
    parent: SchemaId,
    branches: &[SchemaId],
) -> Option<(Rc<str>, Vec<Option<SchemaId>>)> {
    let objects: Vec<_> = branches
        .iter()
        .map(|&branch| {
            model[branch]
                .kinds
                .overlaps(Kinds::OBJECT)
                .then(|| model.conjuncts(&[branch]))
        })
        .collect();
    let mut candidates = objects
        .iter()
        .flatten()
        .nth(1)?
        .iter()
        .flat_map(|&part| &model[part].properties);
    candidates.find_map(|property| {
        let key = &property.name;
        let mut seen = HashSet::new();
        let mut holder = |parts: &Vec<SchemaId>| {
            parts
                .iter()
                .chain([&parent])
                .find(|&&part| model[part].requires(key))?;
            let schemas: Vec<_> = parts
                .iter()
                .filter_map(|&part| model[part].property(key))
                .collect();
            model.conjuncts(&schemas).into_iter().find(|&schema| {
                match model[schema].values.as_deref() {
                    Some([value]) => spelling(value).is_some_and(|spelling| seen.insert(spelling)),
                    _ => false,
                }
            })
        };
        let holders = objects.iter().map(|parts| {
            parts
                .as_ref()
                .map_or(Some(None), |parts| holder(parts).map(Some))
        });
        Some((Rc::clone(key), holders.collect::<Option<_>>()?))
    })
}

/// One text for each distinct scalar.
fn spelling(value: &Node) -> Option<String> {
    match value.as_number() {
        Some(number) => number.as_i128().map(|whole| whole.to_string()),
        None => (value.depth() == 0).then(|| value.to_string()),
    }
}

fn check_default(model: &mut Model, id: SchemaId, report: &mut Report) {
    let Some(default) = model[id].source.get("default").cloned() else {
        return;
    };
    let is_from_fields = model[model[id].document].is_from_fields;
    // Filling in an object could need the same default again, without end.
    let is_endless = model[id].is_recursive && holds_object(&default);
    let is_valid = model.accepts(id, &default) && fits_integer_type(model, id, &default);
    let problem = match (is_valid, is_endless) {
        (true, false) => return model.schemas[id.0].default = Some(default),
        // Many generators write `default: null` for "optional", and the field is optional anyway.
        (false, _) if default.is_null() && !is_from_fields => return,
        (false, _) => "this default does not fit its own schema or Rust type",
        (true, true) => "a recursive field cannot have an object as its default",
    };
    if is_from_fields {
        let diagnostic = report
            .error(default.span, problem)
            .help("change the default, or the field");
        if let Some((text, values)) = default
            .as_str()
            .zip(model.listed_values(&model.conjuncts(&[id])))
        {
            diagnostic.suggest(
                text,
                values
                    .iter()
                    .filter_map(Node::as_str)
                    .filter(|value| *value != text),
            );
        }
    } else {
        report
            .warn(Lint::InvalidDefault, default.span, problem)
            .help("change or remove it; until then the field is an `Option`");
    }
}

fn fits_integer_type(model: &Model, id: SchemaId, value: &Node) -> bool {
    let custom = model
        .conjuncts(&[id])
        .into_iter()
        .find_map(|part| model[part].rust_type.as_deref());
    let bounds = custom
        .or((model[id].kinds - Kinds::NULL == Kinds::INTEGER).then_some("i64"))
        .and_then(integer_bounds);
    let fits = |(number, (least, most)): (&crate::number::Number, _)| {
        number
            .as_i128()
            .is_some_and(|whole| (least..=most).contains(&whole))
    };
    value.as_number().zip(bounds).is_none_or(fits)
}

fn check_integer_type(model: &Model, id: SchemaId, report: &mut Report) {
    let written = model[id]
        .source
        .get("x-rust-type")
        .filter(|node| node.as_str().and_then(integer_bounds).is_some());
    if let Some(node) = written.filter(|_| !model[id].kinds.overlaps(Kinds::INTEGER)) {
        report
            .error(
                node.span,
                "this schema takes no integer, so no value fits this type",
            )
            .help("for a list of integers, put `x-rust-type` under `items`");
    }
}

fn holds_object(value: &Node) -> bool {
    value.is_map() || value.items().iter().any(holds_object)
}
