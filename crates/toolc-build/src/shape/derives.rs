//! What `x-rust-derive` adds to each type: the server's list where it fits, and a type's own or else an error.

use std::collections::HashSet;

use crate::diagnostic::Report;
use crate::model::{
    Body, BuiltIn, Derive, Model, Presence, Rest, Schema, SchemaId, Ty, TypeDef, VariantBody,
    integer_bounds,
};

/// `typed` are the schemas that have Rust types, if only some do.
pub(super) fn derive(model: &mut Model, typed: &Option<HashSet<SchemaId>>, report: &mut Report) {
    let mut asked = Vec::new();
    let mut served = HashSet::new();
    for (index, definition) in model
        .types
        .iter()
        .enumerate()
        .filter(|(_, each)| !matches!(each.body, Body::Alias(_)))
    {
        let own = definition
            .schemas
            .first()
            .filter(|_| definition.schemas.len() == 1);
        for &schema in own.into_iter() {
            // Marked by span, so that the copies that `extends` makes of a field count as served too.
            served.insert(model[schema].source.span);
            check_newtype(&model[schema], definition, report);
            asked.extend(
                model[schema]
                    .derives
                    .iter()
                    .map(|&(derive, span)| (index, derive, span)),
            );
        }
    }
    report_unserved(
        model,
        |id| {
            served.contains(&model[id].source.span)
                || typed.as_ref().is_some_and(|typed| !typed.contains(&id))
        },
        report,
    );

    let mut granted = Vec::new();
    for &(derive, name) in Derive::ALL {
        let is_newtypes = matches!(
            derive,
            Derive::Copy | Derive::Eq | Derive::Hash | Derive::Ord
        );
        let is_general = model.server.derives.contains(&derive);
        let mut wanted: Vec<_> = (0..model.types.len())
            .filter(|&index| {
                is_general || is_newtypes && matches!(model.types[index].body, Body::Newtype(_))
            })
            .collect();
        if !wanted.is_empty() {
            let misfits = misfits(model, derive, false);
            wanted.retain(|&index| misfits[index].is_none());
        }
        let own: Vec<_> = asked.iter().filter(|asked| asked.1 == derive).collect();
        // Where a type asks for the derive itself, an `x-rust-type` inside it is trusted, and rustc judges.
        let misfits = if own.is_empty() {
            Vec::new()
        } else {
            misfits(model, derive, true)
        };
        for &&(index, _, span) in &own {
            match &misfits[index] {
                None => wanted.push(index),
                Some(why) => drop(report.error(
                    span,
                    format!(
                        "`{}` cannot derive `{name}`: {why}",
                        model.types[index].name
                    ),
                )),
            }
        }
        granted.extend(
            with_parts(model, derive, wanted)
                .into_iter()
                .map(|index| (index, derive)),
        );
    }
    for (index, derive) in granted {
        let derives = &mut model.types[index].derives;
        derives.insert(derive);
        derives.extend((derive == Derive::Ord).then_some(Derive::Eq));
    }
}

fn check_newtype(schema: &Schema, definition: &TypeDef, report: &mut Report) {
    let name = &*definition.name;
    match definition.body {
        // The newtype's constructor would hide the prelude's.
        Body::Newtype(_) if matches!(name, "Ok" | "Err" | "Some" | "None") => {
            report
                .error(
                    schema.source.span,
                    format!("a newtype cannot be named `{name}`"),
                )
                .help("choose another name with `x-rust-name`");
        }
        Body::Newtype(_) => {}
        _ if schema.is_newtype => refuse_newtype(schema, report),
        _ => {}
    }
}

fn refuse_newtype(schema: &Schema, report: &mut Report) {
    let flag = schema
        .source
        .get("x-rust-newtype")
        .unwrap_or(&schema.source);
    report
        .error(
            flag.span,
            "only a string, a number or a boolean can be a newtype",
        )
        .help("remove `x-rust-newtype`");
}

fn report_unserved(model: &Model, is_served: impl Fn(SchemaId) -> bool, report: &mut Report) {
    for (_, schema) in model
        .schemas
        .iter()
        .enumerate()
        .filter(|(index, _)| !is_served(SchemaId(*index)))
    {
        if schema.is_newtype {
            refuse_newtype(schema, report);
        } else if let Some(span) = schema
            .derives
            .first()
            .map(|own| &own.1)
            .or(schema.derive_paths.first().map(|own| &own.1))
        {
            report
                .error(
                    *span,
                    "no struct or enum is defined here to derive anything",
                )
                .help("put it where the type is defined, or add `x-rust-newtype: true`");
        }
    }
}

/// The types in `queue`, and the types inside them that need the same derive.
fn with_parts(model: &Model, derive: Derive, mut queue: Vec<usize>) -> HashSet<usize> {
    let mut found = HashSet::new();
    while let Some(index) = queue.pop() {
        if found.insert(index) {
            for (_, ty) in parts(model, &model.types[index], derive).unwrap_or_default() {
                fits(&ty, derive, true, &mut queue);
            }
        }
    }
    found
}

/// For each type, why it cannot derive this, if so.
fn misfits(model: &Model, derive: Derive, trusts_custom: bool) -> Vec<Option<String>> {
    let mut reasons = vec![None; model.types.len()];
    let mut holders = vec![Vec::new(); model.types.len()];
    let lacks = |label: &str| format!("`{label}` has a type that cannot");
    for (index, definition) in model.types.iter().enumerate() {
        let parts =
            parts(model, definition, derive).map_err(|why| reasons[index] = Some(why.to_owned()));
        for (label, ty) in parts.unwrap_or_default() {
            let mut inner = Vec::new();
            if !fits(&ty, derive, trusts_custom, &mut inner) {
                reasons[index].get_or_insert_with(|| lacks(label));
            }
            for inner in inner {
                holders[inner].push((index, label));
            }
        }
    }
    let mut queue: Vec<_> = (0..reasons.len())
        .filter(|&index| reasons[index].is_some())
        .collect();
    while let Some(index) = queue.pop() {
        for &(holder, label) in &holders[index] {
            if reasons[holder].is_none() {
                reasons[holder] = Some(lacks(label));
                queue.push(holder);
            }
        }
    }
    reasons
}

/// The inner types that need the derive too, each with the name of what holds it.
/// The error says why the type cannot have it.
fn parts<'a>(
    model: &Model,
    definition: &'a TypeDef,
    derive: Derive,
) -> Result<Vec<(&'a str, Ty)>, &'static str> {
    let boxed = |ty: &Ty| Box::new(ty.clone());
    Ok(match (&definition.body, derive) {
        (Body::Struct(_), Derive::Builder) | (Body::Strings(_), Derive::All) => Vec::new(),
        (_, Derive::Builder) => return Err("it is not made of fields"),
        (_, Derive::All) => return Err("it is not an enum of strings"),
        (_, Derive::Default) if model.default_value(definition).is_some() => Vec::new(),
        (Body::Strings(_) | Body::Union { .. } | Body::Sequence { .. }, Derive::Default) => {
            return Err("it has no `default`");
        }
        (Body::Strings(_), _) => Vec::new(),
        (Body::Struct(body), _) => {
            let fields = body.fields.iter().filter(|field| {
                derive != Derive::Default
                    || matches!(field.presence, Presence::Required | Presence::Flattened)
            });
            let rest = match &body.rest {
                Rest::Kept(name, ty) => Some((&**name, Ty::Map(boxed(ty)))),
                _ => None,
            };
            fields
                .map(|field| (&*field.name, field.ty.clone()))
                .chain(rest)
                .collect()
        }
        (Body::Sequence { items, rest }, _) => {
            let rest = rest.iter().map(|ty| ("rest", Ty::List(boxed(ty))));
            items
                .iter()
                .map(|item| ("item", item.ty.clone()))
                .chain(rest)
                .collect()
        }
        (Body::Union { variants, .. }, _) => variants
            .iter()
            .filter_map(|variant| match &variant.body {
                VariantBody::Holds(ty) => Some((&*variant.name, ty.clone())),
                VariantBody::Constant(_) => None,
            })
            .collect(),
        (Body::Wrapper(ty) | Body::Newtype(ty) | Body::Alias(ty), _) => vec![("value", ty.clone())],
    })
}

/// Whether a type has the trait, provided that the named types which it adds to `inner` do.
fn fits(ty: &Ty, derive: Derive, trusts_custom: bool, inner: &mut Vec<usize>) -> bool {
    match (ty, derive) {
        (Ty::Option(_) | Ty::List(_) | Ty::Map(_), Derive::Default) => true,
        (Ty::String | Ty::Any | Ty::List(_) | Ty::Map(_) | Ty::Boxed(_), Derive::Copy)
        | (Ty::BuiltIn(BuiltIn::Url), Derive::Copy | Derive::Default)
        | (Ty::Any, Derive::Ord)
        | (Ty::Float, Derive::Eq | Derive::Hash | Derive::Ord) => false,
        (Ty::Custom(path), _) => trusts_custom || integer_bounds(path).is_some(),
        (Ty::Named(id), _) => {
            inner.push(id.0);
            true
        }
        (Ty::Option(ty) | Ty::List(ty) | Ty::Map(ty) | Ty::Boxed(ty), _) => {
            fits(ty, derive, trusts_custom, inner)
        }
        (Ty::Tuple(items), _) => items
            .iter()
            .all(|ty| fits(ty, derive, trusts_custom, inner)),
        _ => true,
    }
}
