//! Strips a shape down to what decides its type, so that uses of one schema share one type.

use super::{Naming, Shape, Shaper};
use crate::kinds::Kinds;
use crate::model::{Origin, Schema, SchemaId, UnionId};
use crate::names;
use crate::source::Span;

/// Whether the schema itself says what an array or an object holds.
pub(super) fn has_structure(schema: &Schema, kind: Kinds) -> bool {
    if kind == Kinds::ARRAY {
        schema.items.is_some() || !schema.prefix_items.is_empty()
    } else {
        schema.source.get("properties").is_some()
            || !schema.required.is_empty()
            || schema.additional.is_some()
            || !schema.pattern_properties.is_empty()
    }
}

/// Whether the schema gives a meaning to members that it does not list.
pub(super) fn speaks_of_other_keys(schema: &Schema) -> bool {
    let is_open = |key| {
        schema
            .source
            .get(key)
            .is_some_and(|node| node.as_bool() != Some(false))
    };
    [
        "additionalProperties",
        "patternProperties",
        "unevaluatedProperties",
        "propertyNames",
        "minProperties",
        "$dynamicRef",
    ]
    .into_iter()
    .any(is_open)
}

impl Shaper<'_> {
    pub(super) fn reduce(&self, mut shape: Shape, mut place: Naming) -> (Shape, Naming) {
        let model = self.model;
        let mut chosen_name = None;
        loop {
            chosen_name = chosen_name.or_else(|| {
                shape
                    .case
                    .parts
                    .iter()
                    .find_map(|&part| self.chosen_type_name(part, &shape))
            });
            let kept: Vec<_> = shape
                .case
                .parts
                .iter()
                .copied()
                .filter(|&part| self.says_shape(part, &shape))
                .collect();
            let [only] = kept[..] else {
                let mut seen = std::collections::HashSet::new();
                shape.case.parts = kept.into_iter().filter(|part| seen.insert(*part)).collect();
                break;
            };
            shape.case.parts = kept;
            self.forget_other_unions(&mut shape);
            if shape.case.chosen.is_empty()
                && !shape.keeps_rest
                && shape.case.kinds == model[only].kinds - Kinds::NULL
                && let Some(own) = self.own_place(only, &place)
            {
                // A shared type keeps its own name, wherever it is used first.
                (place, chosen_name) = (own, self.chosen_type_name(only, &shape));
            }
            let mut inner = model[only]
                .conjuncts()
                .filter(|&inner| self.says_shape(inner, &shape));
            match (inner.next(), inner.next()) {
                (Some(inner), None) if !self.says_shape_itself(only, &shape) => {
                    shape.case.parts = vec![inner]
                }
                _ => break,
            }
        }
        self.forget_other_unions(&mut shape);
        if let Some((name, span)) = chosen_name {
            (place.name, place.is_chosen, place.named_at) = (name, true, Some(span));
        }
        (shape, place)
    }

    fn forget_other_unions(&self, shape: &mut Shape) {
        if !shape.case.chosen.is_empty() {
            let all = self.model.conjuncts(&shape.case.parts);
            shape
                .case
                .chosen
                .retain(|union| all.contains(&union.holder));
        }
    }

    /// An `x-rust-name` in PascalCase names a type. That of a union does not name its variants' types.
    fn chosen_type_name(&self, id: SchemaId, shape: &Shape) -> Option<(String, Span)> {
        let schema = &self.model[id];
        let (name, span) = schema
            .rust_name
            .as_ref()
            .filter(|(name, _)| name.starts_with(char::is_uppercase))?;
        let is_whole = shape.case.kinds == schema.kinds - Kinds::NULL
            && !shape.case.chosen.iter().any(|union| union.holder == id);
        is_whole.then(|| (names::type_name(name), *span))
    }

    /// The name that a schema has by being a definition or the root of a document.
    pub(super) fn name_for_type(&self, id: SchemaId) -> Option<String> {
        let schema = &self.model[id];
        let parent = schema.pointer.rsplit('/').nth(1);
        match &self.model[schema.document].origin {
            Origin::Type(name) | Origin::File(name) if schema.pointer.is_empty() => {
                Some(name.clone())
            }
            Origin::File(_)
                if !matches!(parent, Some("properties" | "anyOf" | "oneOf" | "allOf"))
                    && !schema.pointer.contains("/properties/") =>
            {
                self.model
                    .own_name(id)
                    .filter(|name| !crate::keywords::is_known(name))
            }
            _ => self
                .model
                .own_name(id)
                .filter(|_| matches!(parent, Some("$defs" | "definitions"))),
        }
    }

    fn own_place(&self, id: SchemaId, used_at: &Naming) -> Option<Naming> {
        let name = self.name_for_type(id)?;
        let schema = &self.model[id];
        let home = self.document_place(schema.document);
        Some(match self.model[schema.document].origin {
            _ if schema.pointer.is_empty() => home,
            Origin::Embedded if used_at.path.ends_with(&format!("/{name}")) => used_at.clone(),
            Origin::Embedded => used_at.child(&name, schema.source.span),
            _ => home.child(&name, schema.source.span),
        })
    }

    /// Whether the schema says more of a value's shape than its kind.
    pub(super) fn says_shape(&self, id: SchemaId, shape: &Shape) -> bool {
        if !shape.case.chosen.is_empty() {
            return self
                .model
                .conjuncts(&[id])
                .into_iter()
                .any(|part| self.says_shape_itself(part, shape));
        }
        if let Some(&known) = self.shapes.borrow().get(&id) {
            return known;
        }
        let says = self.says_shape_itself(id, shape)
            || self.model[id]
                .conjuncts()
                .any(|inner| self.says_shape(inner, shape));
        self.shapes.borrow_mut().insert(id, says);
        says
    }

    fn says_shape_itself(&self, id: SchemaId, shape: &Shape) -> bool {
        let schema = &self.model[id];
        schema.has_own_type()
            || schema.values.is_some()
            || has_structure(schema, Kinds::ARRAY)
            || has_structure(schema, Kinds::OBJECT)
            || speaks_of_other_keys(schema)
            || !schema.dependents.is_empty()
            || !schema.full_in_place.is_empty()
            || self.model.open_unions(&shape.case, &[id]).next().is_some()
    }

    /// A union whose branches only add bounds or `required` needs no enum.
    pub(super) fn calls_for_enum(&self, union: UnionId, kinds: Kinds) -> bool {
        let model = self.model;
        let changes_type = |&branch: &SchemaId| {
            !model[branch].kinds.contains(kinds)
                || model
                    .conjuncts(&[branch])
                    .into_iter()
                    .map(|part| &model[part])
                    .any(|part| {
                        let holds_more = !part.properties.is_empty()
                            || part.additional.is_some()
                            || !part.pattern_properties.is_empty();
                        holds_more
                            || has_structure(part, Kinds::ARRAY)
                            || part.values.is_some()
                            || part.has_own_type()
                            || !part.unions.is_empty()
                    })
        };
        model[union].branches.iter().any(changes_type)
    }
}
