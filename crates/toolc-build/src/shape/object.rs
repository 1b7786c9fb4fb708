//! Structs and maps.

use std::collections::HashSet;
use std::rc::Rc;

use super::reduce::speaks_of_other_keys;
use super::{Naming, Shape, Shaper};
use crate::kinds::Kinds;
use crate::model::{
    Body, Case, Field, Member, Origin, Presence, Rest, SchemaId, Struct, Ty, UnionId,
};
use crate::names::{self, Claim};
use crate::node::Node;

impl Shaper<'_> {
    /// The one value of a member that is always there, and always the same.
    pub(super) fn constant(&self, member: &Member) -> Option<Node> {
        let holder = self
            .model
            .conjuncts(&member.schemas)
            .into_iter()
            .find(|&part| self.model[part].is_constant && member.is_required)?;
        self.model[holder].values.as_ref()?.first().cloned()
    }

    pub(super) fn object(&mut self, shape: &Shape, place: &Naming, all: &[SchemaId]) -> Ty {
        let model = self.model;
        let members = self.model.members(all);
        let is_closed = self.model.is_closed(all);
        let keeps_rest =
            !is_closed && (shape.keeps_rest || self.speaks_beyond(shape, all, &members));
        // At a tool's root, `properties: {}` says "no parameters". Anywhere else it says "anything".
        let takes_nothing = all.iter().map(|&part| &model[part]).any(|part| {
            part.pointer.is_empty()
                && matches!(model[part.document].origin, Origin::Input(_))
                && part.source.get("properties").is_some()
        });
        if members.is_empty() && !is_closed && (keeps_rest || !takes_nothing) {
            return Ty::Map(Box::new(self.rest(all, &place.child("value", place.span))));
        }
        self.define(shape, place, |shaper| {
            Body::Struct(shaper.structure(place, all, members, is_closed, keeps_rest))
        })
    }

    /// Whether any schema, even one that applies only sometimes, gives a meaning to keys with no field.
    fn speaks_beyond(&self, shape: &Shape, all: &[SchemaId], members: &[Member]) -> bool {
        let model = self.model;
        let keys: HashSet<_> = members.iter().map(|member| &member.key).collect();
        let is_member = |key: &Rc<str>| keys.contains(key);
        let mut queue = all.to_vec();
        let mut seen: HashSet<_> = all.iter().copied().collect();
        while let Some(id) = queue.pop() {
            let schema = &model[id];
            let mut own_keys = schema
                .properties
                .iter()
                .map(|property| &property.name)
                .chain(&schema.required);
            let mut dependent_keys = schema
                .dependents
                .iter()
                .flat_map(|dependent| dependent.required.iter().chain([&dependent.key]));
            if speaks_of_other_keys(schema)
                || !dependent_keys.all(is_member)
                || !own_keys.all(is_member)
            {
                return true;
            }
            // Of a union that is decided, only the chosen branch applies, and that is in `all`.
            let is_open = |position| {
                !shape.case.chosen.contains(&UnionId {
                    holder: id,
                    position,
                })
            };
            queue.extend(
                schema
                    .in_place_through(is_open)
                    .filter(|inner| seen.insert(*inner)),
            );
        }
        false
    }

    /// The type of the members that no field takes.
    fn rest(&mut self, all: &[SchemaId], place: &Naming) -> Ty {
        let model = self.model;
        let mut schemas = Vec::new();
        for part in all.iter().map(|&part| &model[part]) {
            match (&part.pattern_properties[..], part.additional) {
                ([], additional) => schemas.extend(additional),
                ([(_, only)], Some(additional))
                    if model[additional].kinds == Kinds::NONE && part.full.is_none() =>
                {
                    schemas.push(*only)
                }
                _ => {}
            }
        }
        self.ty(Shape::of(schemas), place.clone())
    }

    fn structure(
        &mut self,
        place: &Naming,
        all: &[SchemaId],
        mut members: Vec<Member>,
        is_closed: bool,
        keeps_rest: bool,
    ) -> Struct {
        let model = self.model;
        // Only a closed object keeps its bases as fields: each base decodes the object by itself,
        // so no key may be left over.
        let bases: Vec<_> = all
            .iter()
            .flat_map(|&part| &model[part].bases)
            .copied()
            .filter(|_| is_closed)
            .collect();
        members.retain(|member| {
            bases
                .iter()
                .all(|&base| model[base].property(&member.key).is_none())
        });
        let mut constants = Vec::new();
        members.retain(|member| match self.constant(member) {
            Some(value) => {
                constants.push((Rc::clone(&member.key), value));
                false
            }
            None => {
                member.is_required || model.kinds(&Case::of(member.schemas.clone())) != Kinds::NONE
            }
        });

        let base_names: Vec<_> = bases
            .iter()
            .map(|&base| self.name_for_type(base).unwrap_or_default())
            .collect();
        let made_up = base_names
            .iter()
            .map(String::as_str)
            .chain(keeps_rest.then_some("extra"));
        let made_up = made_up.map(|name| Claim {
            name: names::snake(name),
            identity: format!("(the generated field {name})"),
            is_chosen: false,
            span: place.span,
        });
        let claims: Vec<_> = members
            .iter()
            .map(|member| self.field_claim(member))
            .chain(made_up)
            .collect();
        let mut names = names::settle(&claims, &[], self.report).into_iter();

        let mut fields: Vec<_> = members
            .into_iter()
            .zip(&mut names)
            .map(|(member, name)| self.field(member, name, place))
            .collect();
        for (base, name) in bases.into_iter().zip(&mut names) {
            let ty = self.ty(Shape::of([base]), place.clone());
            fields.push(Field {
                key: name.as_str().into(),
                name,
                docs: self.docs(&[base]),
                ty,
                presence: Presence::Flattened,
            });
        }
        let rest = match names.next() {
            Some(name) => Rest::Kept(name, self.rest(all, &place.child("extra", place.span))),
            None if is_closed => Rest::Refused,
            None => Rest::Dropped,
        };
        Struct {
            fields,
            constants,
            rest,
        }
    }

    /// An `x-rust-name` names the field if it is in snake_case, or if there is no type for it to name.
    fn field_claim(&mut self, member: &Member) -> Claim {
        let model = self.model;
        let names_field = |schema: SchemaId, name: &str| {
            name.starts_with(char::is_lowercase) || !self.says_shape(schema, &Shape::of([]))
        };
        let embedded = member
            .schemas
            .iter()
            .filter_map(|&schema| model[schema].reference);
        let own = member
            .schemas
            .iter()
            .copied()
            .chain(embedded.filter(|&target| model.is_embedded(target)));
        let name_in = |schema: SchemaId| {
            model[schema]
                .rust_name
                .as_ref()
                .filter(|(name, _)| names_field(schema, name))
        };
        let written: Vec<_> = own.filter_map(name_in).collect();
        let chosen = written.first().map(|(name, _)| name.as_str());
        self.used_names.extend(
            written
                .iter()
                .filter(|(name, _)| Some(&**name) == chosen)
                .map(|(_, span)| span),
        );
        Claim {
            name: names::snake(chosen.unwrap_or(&member.key)),
            identity: member.key.to_string(),
            is_chosen: chosen.is_some(),
            span: member.span,
        }
    }

    fn field(&mut self, member: Member, name: String, place: &Naming) -> Field {
        let model = self.model;
        // The field's type is named after its key, since the Rust name may have a prefix.
        // A field renamed on purpose gives its own name.
        let step = if name == names::snake(&member.key) {
            &*member.key
        } else {
            &name
        };
        let ty = self.ty(
            Shape::of(member.schemas.clone()),
            place.child(step, member.span),
        );
        let has_default = |part: &SchemaId| model[*part].source.get("default").is_some();
        let holder = model
            .conjuncts(&member.schemas)
            .into_iter()
            .find(has_default);
        let default = holder.and_then(|holder| model[holder].default.as_ref());
        let default = default.filter(|default| {
            member
                .schemas
                .iter()
                .all(|&schema| Some(schema) == holder || model.accepts(schema, default))
        });
        let (ty, presence) = match (ty, default) {
            (ty, _) if member.is_required => (ty, Presence::Required),
            (Ty::Any, Some(default)) if default.is_null() => (Ty::Any, Presence::Optional),
            (ty, Some(default)) => (ty, Presence::Defaulted(default.clone())),
            (Ty::Option(inner), None) => (*inner, Presence::Patch),
            (ty, None) => (ty, Presence::Optional),
        };
        Field {
            key: member.key,
            name,
            docs: self.docs(&member.schemas),
            ty,
            presence,
        }
    }
}
