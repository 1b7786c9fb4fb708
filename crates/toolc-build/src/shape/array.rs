//! Lists and tuples.

use super::{Naming, Shape, Shaper};
use crate::kinds::Kinds;
use crate::model::{Body, Item, Limit, SchemaId, Ty};

/// The runtime has codecs for tuples up to this length.
const LONGEST_TUPLE: usize = 8;

impl Shaper<'_> {
    pub(super) fn array(&mut self, shape: &Shape, place: &Naming, all: &[SchemaId]) -> Ty {
        let model = self.model;
        let limits = || model.limits(all);
        let length = model.prefix_length(all);
        let at = |position| Shape::of(model.item(all, position).parts);
        let rest_place = place.child("item", place.span);
        if length == 0 {
            return Ty::List(Box::new(self.ty(at(0), rest_place)));
        }
        let least = limits()
            .filter_map(|limit| {
                if let Limit::MinItems(least) = limit {
                    Some(*least)
                } else {
                    None
                }
            })
            .max()
            .unwrap_or(0);
        let is_closed = model.kinds(&at(length).case) == Kinds::NONE
            || limits()
                .any(|limit| matches!(limit, Limit::MaxItems(most) if *most <= length as u64));
        let item = |shaper: &mut Self, position: usize| Item {
            docs: shaper.docs(&at(position).case.parts),
            ty: shaper.ty(
                at(position),
                place.child(&format!("item{position}"), place.span),
            ),
            is_required: (position as u64) < least,
        };
        if is_closed && least >= length as u64 && length <= LONGEST_TUPLE {
            return Ty::Tuple(
                (0..length)
                    .map(|position| item(self, position).ty)
                    .collect(),
            );
        }
        self.define(shape, place, |shaper| Body::Sequence {
            items: (0..length).map(|position| item(shaper, position)).collect(),
            rest: (!is_closed).then(|| shaper.ty(at(length), rest_place)),
        })
    }
}
