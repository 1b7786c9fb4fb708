//! The names of handler methods and their traits.

use crate::diagnostic::Report;
use crate::model::{Model, Trait};
use crate::names::{self, Claim};

pub(super) fn name(model: &mut Model, report: &mut Report) {
    let mut for_tools = |style: fn(&str) -> String| {
        let claim = |tool: &crate::model::Operation| Claim {
            name: style(tool.rust_name.as_ref().unwrap_or(&tool.name)),
            identity: tool.name.clone(),
            is_chosen: tool.rust_name.is_some(),
            span: tool.span,
        };
        names::settle(
            &model.operations.iter().map(claim).collect::<Vec<_>>(),
            &[],
            report,
        )
    };
    let methods = for_tools(names::snake);
    let stems = for_tools(names::pascal);
    for (tool, (method, stem)) in model
        .operations
        .iter_mut()
        .zip(methods.into_iter().zip(stems))
    {
        (tool.method, tool.type_stem) = (method, stem);
    }

    let mut traits: Vec<Trait> = Vec::new();
    for (index, tool) in model.operations.iter().enumerate() {
        match traits.iter_mut().find(|item| item.group == tool.group) {
            Some(item) => item.operations.push(index),
            None => traits.push(Trait {
                name: String::new(),
                function: String::new(),
                group: tool.group.clone(),
                operations: vec![index],
            }),
        }
    }
    if traits.is_empty() {
        traits.push(Trait {
            name: String::new(),
            function: String::new(),
            group: None,
            operations: Vec::new(),
        });
    }
    let mut for_traits = |style: fn(&str) -> String| {
        let claim = |item: &Trait| Claim {
            name: style(&format!(
                "{} tools",
                item.group.as_ref().unwrap_or(&model.server.name)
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
        (item.name, item.function) = (name, function);
    }
    model.traits = traits;
}
