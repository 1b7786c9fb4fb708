//! The tests by which a decoder picks an enum's variant.

use super::union::{Alternative, Content};
use crate::kinds::Kinds;
use crate::model::{Arm, Body, Presence, Rest, Test, Ty, TypeDef, Variant, VariantBody};

/// The cheapest tests that pick the first alternative that a checked value belongs to.
pub(super) fn arms(
    alternatives: &[Alternative],
    variant_of: &[usize],
    variants: &[Variant],
) -> Vec<Arm> {
    // Once a value can fall through an arm that it matches, later arms cannot go by elimination.
    let mut may_fall_through = false;
    let mut later_kinds = vec![Kinds::NONE; alternatives.len() + 1];
    for (at, alternative) in alternatives.iter().enumerate().rev() {
        later_kinds[at] = later_kinds[at + 1] | alternative.kinds;
    }
    let arm = |(at, alternative): (usize, &Alternative)| {
        let overlaps_later = alternative.kinds.overlaps(later_kinds[at + 1]);
        let mut tests = match (&alternative.content, &alternative.tag, alternative.branch) {
            _ if at + 1 == alternatives.len() && !may_fall_through => Vec::new(),
            (_, Some(tag), _) => vec![tag.clone()],
            (Content::Constant(value), ..) => vec![Test::Equals(value.clone())],
            (_, _, Some(branch)) if overlaps_later || may_fall_through => {
                vec![Test::Matches(branch)]
            }
            _ => vec![Test::Is(alternative.kinds)],
        };
        if overlaps_later
            && matches!(
                variants[variant_of[at]].body,
                VariantBody::Holds(Ty::Int | Ty::Custom(_))
            )
        {
            tests.push(Test::Fits);
            may_fall_through = true;
        }
        let object_branch = alternative
            .branch
            .filter(|_| alternative.kinds.overlaps(Kinds::OBJECT));
        Arm {
            tests,
            variant: variant_of[at],
            object_branch,
        }
    };
    alternatives.iter().enumerate().map(arm).collect()
}

/// Where open objects overlap, first looks for a branch that has a field for each of the value's keys.
pub(super) fn prefer_lossless_arms(types: &mut [TypeDef]) {
    for index in 0..types.len() {
        let Body::Union { variants, arms } = &types[index].body else {
            continue;
        };
        let kept_keys = |arm: &Arm| match &variants[arm.variant].body {
            VariantBody::Holds(ty) => match &types[named(ty)?].body {
                Body::Struct(body) if !matches!(body.rest, Rest::Refused) => {
                    let fields = body
                        .fields
                        .iter()
                        .filter(|field| !matches!(field.presence, Presence::Flattened))
                        .map(|field| field.key.clone());
                    Some(
                        fields
                            .chain(body.constants.iter().map(|(key, _)| key.clone()))
                            .collect(),
                    )
                }
                _ => None,
            },
            VariantBody::Constant(_) => None,
        };
        if !arms
            .iter()
            .any(|arm| matches!(arm.tests[..], [Test::Matches(_)]) && kept_keys(arm).is_some())
        {
            continue;
        }
        let objects = arms
            .iter()
            .filter_map(|arm| Some((arm, arm.object_branch?)));
        let lossless = objects.map(|(arm, branch)| {
            let keeps_all = kept_keys(arm).map_or(Test::Is(Kinds::OBJECT), Test::HasOnly);
            Arm {
                tests: vec![keeps_all, Test::Matches(branch)],
                variant: arm.variant,
                object_branch: None,
            }
        });
        let lossless: Vec<_> = lossless.collect();
        if let Body::Union { arms, .. } = &mut types[index].body {
            arms.splice(0..0, lossless);
        }
    }
}

fn named(ty: &Ty) -> Option<usize> {
    match ty {
        Ty::Named(id) => Some(id.0),
        Ty::Boxed(inner) => named(inner),
        _ => None,
    }
}
