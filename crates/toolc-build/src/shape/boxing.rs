//! Gives recursive types a size.

use crate::graph::components;
use crate::model::{Ty, TypeDef};

/// Boxes each type that is held by value inside a cycle. Lists and maps are indirect already.
pub(super) fn break_cycles(types: &mut [TypeDef]) {
    let mut edges = vec![Vec::new(); types.len()];
    for (definition, targets) in types.iter_mut().zip(&mut edges) {
        for ty in definition.body.parts_mut().into_iter() {
            held_by_value(ty, &mut |_, target| targets.push(target));
        }
    }
    let mut component_of = vec![0; types.len()];
    for (number, component) in components(&edges).into_iter().enumerate() {
        for index in component.into_iter() {
            component_of[index] = number;
        }
    }
    for (index, definition) in types.iter_mut().enumerate() {
        for ty in definition.body.parts_mut() {
            held_by_value(ty, &mut |ty, target| {
                if component_of[target] == component_of[index] {
                    *ty = Ty::Boxed(Box::new(ty.clone()));
                }
            });
        }
    }
}

fn held_by_value(ty: &mut Ty, visit: &mut dyn FnMut(&mut Ty, usize)) {
    match ty {
        &mut Ty::Named(id) => visit(ty, id.0),
        Ty::Option(inner) => held_by_value(inner, visit),
        Ty::Tuple(items) => items.iter_mut().for_each(|item| held_by_value(item, visit)),
        _ => {}
    }
}
