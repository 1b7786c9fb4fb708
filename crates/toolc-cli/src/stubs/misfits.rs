//! The handlers that will not compile as they stand. Only their author can mend those.

use std::collections::HashMap;

use quote::ToTokens;
use syn::{FnArg, GenericArgument, ItemFn, PathArguments, ReturnType, Signature, Type};
use toolc_build::__private::model::{Method, Model, Role};
use toolc_build::__private::{emit, names};

use super::scan::Block;

pub fn handles(method: &Signature, tool: Method<'_>) -> bool {
    method.ident == names::written(tool.name)
}

/// Whether the method is named after one of the tool's aliases.
pub fn is_named_after_alias(method: &Signature, tool: Method<'_>) -> bool {
    let is_named = |(alias, _): &(String, _)| method.ident == names::written(&names::snake(alias));
    *tool.role == Role::Main && tool.operation.aliases.iter().any(is_named)
}

pub fn misfits(block: &Block<'_>, model: &Model) -> Vec<String> {
    let names = emit::Names::new(model, "");
    let aliases = names.aliases();
    let misfit = |method: &Signature| {
        let Some(tool) = model
            .methods(block.item)
            .find(|tool| handles(method, *tool))
        else {
            return Some(
                match model
                    .methods(block.item)
                    .find(|tool| is_named_after_alias(method, *tool))
                {
                    Some(tool) => format!(
                        "handles a tool that was renamed; rename it to `{}`, which takes `{}`",
                        tool.name,
                        types(&expected(&names, tool)?, &HashMap::new())[0].as_ref()?
                    ),
                    None => format!("handles no tool of {}; remove or move it", block.item.name),
                },
            );
        };
        let is_async = method.asyncness.is_some()
            || matches!(&method.output, ReturnType::Type(_, ty) if matches!(**ty, Type::ImplTrait(_)));
        match (tool.operation.blocking, is_async) {
            (true, true) => {
                return Some("must be a plain `fn`, because its tool is `blocking`".to_owned());
            }
            (false, false) => {
                return Some(
                    "must be an `async fn`, because its tool is not `blocking`".to_owned(),
                );
            }
            _ => {}
        }
        let expected = expected(&names, tool)?;
        let [own, wanted] = [method, &expected].map(|signature| types(signature, &aliases));
        let place = (0..2).find(|&place| own[place].is_some() && own[place] != wanted[place])?;
        let shown = types(&expected, &HashMap::new())[place].take()?;
        Some(format!(
            "must now {} `{shown}`; retype it",
            ["take", "return"][place]
        ))
    };
    block
        .methods()
        .filter_map(|method| Some(format!("`{}` {}", method.ident, misfit(method)?)))
        .collect()
}

fn expected(names: &emit::Names<'_>, tool: Method<'_>) -> Option<Signature> {
    Some(
        syn::parse_str::<ItemFn>(&emit::signature(names, tool, "").ok()?)
            .ok()?
            .sig,
    )
}

/// The types of its arguments and of its success, where they are written plainly.
fn types(method: &Signature, aliases: &HashMap<&str, String>) -> [Option<String>; 2] {
    let arguments = method.inputs.iter().nth(1).and_then(|input| match input {
        FnArg::Typed(typed) => Some(&*typed.ty),
        FnArg::Receiver(_) => None,
    });
    let success = match &method.output {
        ReturnType::Type(_, ty) => last_segment(ty)
            .filter(|(name, _)| name == "Result")
            .and_then(|(_, inner)| inner.first().copied()),
        ReturnType::Default => None,
    };
    [arguments, success].map(|ty| Some(spell(ty?, aliases)))
}

fn last_segment(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    let mut inner = Vec::new();
    if let PathArguments::AngleBracketed(list) = &last.arguments {
        inner.extend(list.args.iter().filter_map(|argument| {
            if let GenericArgument::Type(ty) = argument {
                Some(ty)
            } else {
                None
            }
        }));
    }
    Some((last.ident.to_string(), inner))
}

/// A type with no paths, and with the manifest's aliases replaced.
fn spell(ty: &Type, aliases: &HashMap<&str, String>) -> String {
    let list = |types: Vec<&Type>| {
        types
            .into_iter()
            .map(|ty| spell(ty, aliases))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match (last_segment(ty), ty) {
        (Some((name, inner)), _) if !inner.is_empty() => format!("{name}<{}>", list(inner)),
        (Some((name, _)), _) => {
            let mut others = aliases.clone();
            let target = others
                .remove(&*name)
                .and_then(|target| syn::parse_str(&target).ok());
            target.map_or(name, |target| spell(&target, &others))
        }
        (_, Type::Tuple(tuple)) => format!("({})", list(tuple.elems.iter().collect())),
        _ => ty.to_token_stream().to_string(),
    }
}
