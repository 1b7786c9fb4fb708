//! The names of handler methods and their traits.

use crate::diagnostic::Report;
use crate::model::{Kind, Model, Operation, Role, Trait};
use crate::names::{self, Claim};

pub(super) fn name(model: &mut Model, report: &mut Report) {
    for kind in [Kind::Tool, Kind::Resource, Kind::Prompt] {
        name_methods(model, kind, report);
    }
    let mut traits = group(model);
    let mut for_traits = |style: fn(&str) -> String| {
        let claim = |item: &Trait| Claim {
            name: style(&format!(
                "{} {}",
                item.group.as_ref().unwrap_or(&model.server.name),
                item.kind.section()
            )),
            identity: item.group.clone().unwrap_or_default(),
            is_chosen: false,
            span: item
                .operations
                .first()
                .map_or(model.server.span, |&first| model.operations[first].span),
        };
        names::settle(&traits.iter().map(claim).collect::<Vec<_>>(), &[], report)
    };
    let trait_names = for_traits(names::pascal);
    let functions = for_traits(names::snake);
    for (item, (name, function)) in traits
        .iter_mut()
        .zip(trait_names.into_iter().zip(functions))
    {
        item.name = name;
        item.function = function;
    }
    model.traits = traits;
}

/// Each kind has traits of its own, so names clash only within one.
fn name_methods(model: &mut Model, kind: Kind, report: &mut Report) {
    let claim = |operation: &Operation, style: fn(&str) -> String, role: &Role| {
        let own = operation.rust_name.as_ref().unwrap_or(&operation.name);
        let word = |name: &str| match role {
            Role::Main => name.to_owned(),
            Role::List => format!("list {name}"),
            Role::Complete(field) => format!("complete {name} {field}"),
        };
        Claim {
            name: style(&word(own)),
            identity: word(&operation.name),
            is_chosen: operation.rust_name.is_some(),
            span: operation.span,
        }
    };
    let mut method_claims = Vec::new();
    let mut stem_claims = Vec::new();
    for operation in model.of_kind(kind) {
        let roles = [&Role::Main]
            .into_iter()
            .chain(operation.helpers.iter().map(|helper| &helper.role));
        method_claims.extend(roles.map(|role| claim(operation, names::snake, role)));
        stem_claims.push(claim(operation, names::pascal, &Role::Main));
    }
    let mut methods = names::settle(&method_claims, &[], report).into_iter();
    let stems = names::settle(&stem_claims, &[], report);
    let operations = model
        .operations
        .iter_mut()
        .filter(|operation| operation.kind == kind);
    for (operation, stem) in operations.zip(stems) {
        operation.method = methods.next().unwrap_or_default();
        operation.type_stem = if kind == Kind::Tool {
            stem
        } else {
            names::extend(&stem, kind.noun())
        };
        for helper in &mut operation.helpers {
            helper.method = methods.next().unwrap_or_default();
        }
    }
}

/// Tools have a trait for each group. Resources have one for all of them, and so do prompts.
fn group(model: &Model) -> Vec<Trait> {
    let mut traits: Vec<Trait> = Vec::new();
    for (index, operation) in model.operations.iter().enumerate() {
        let kind = operation.kind;
        let group = operation.group.as_ref().filter(|_| kind == Kind::Tool);
        match traits
            .iter_mut()
            .find(|item| item.kind == kind && item.group.as_ref() == group)
        {
            Some(item) => item.operations.push(index),
            None => traits.push(Trait {
                kind,
                group: group.cloned(),
                operations: vec![index],
                ..Trait::default()
            }),
        }
    }
    if traits.is_empty() {
        traits.push(Trait::default());
    }
    traits
}
