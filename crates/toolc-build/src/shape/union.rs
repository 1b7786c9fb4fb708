//! Enums: of listed values, of a union's branches, and of several kinds.

use std::collections::{HashMap, HashSet};

use super::arms::arms;
use super::reduce::has_structure;
use super::variant_names::{kind_name, value_name};
use super::{Naming, Shape, Shaper};
use crate::kinds::Kinds;
use crate::model::{Body, Case, SchemaId, Test, Ty, Union, UnionId, Variant, VariantBody};
use crate::names::{self, Claim};
use crate::node::Node;
use crate::source::Span;

/// One way for a value to belong to an enum.
pub(super) struct Alternative {
    pub claim: Claim,
    /// Its `x-rust-name`.
    named_at: Option<Span>,
    docs: Option<String>,
    pub kinds: Kinds,
    pub content: Content,
    /// A quick test that only this alternative passes.
    pub tag: Option<Test>,
    pub branch: Option<SchemaId>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Content {
    Constant(Node),
    Shape(Shape),
}

impl Alternative {
    fn new(name: &str, kinds: Kinds, content: Content, span: Span) -> Self {
        let claim = Claim {
            name: names::pascal(name),
            identity: name.to_owned(),
            is_chosen: false,
            span,
        };
        Self {
            claim,
            named_at: None,
            docs: None,
            kinds,
            content,
            tag: None,
            branch: None,
        }
    }
}

impl Shaper<'_> {
    pub(super) fn enumeration(&mut self, shape: &Shape, place: &Naming, values: &[Node]) -> Ty {
        let mut seen = HashSet::new();
        let others: Vec<_> = self
            .model
            .conjuncts(&shape.case.parts)
            .into_iter()
            .map(|part| &self.model[part])
            .filter(|part| part.values.is_some())
            .skip(1)
            .collect();
        let is_allowed = |value: &&Node| {
            shape.case.kinds.overlaps(Kinds::of(value))
                && others.iter().all(|other| other.lists(value))
        };
        let values = values
            .iter()
            .filter(is_allowed)
            .filter(|value| seen.insert(value.to_string()));
        let alternatives = values.map(|value| {
            Alternative::new(
                &value_name(value),
                Kinds::of(value),
                Content::Constant(value.clone()),
                value.span,
            )
        });
        self.choice(shape, place, alternatives.collect())
    }

    /// A schema with several `type`s, or with none.
    pub(super) fn by_kind(&mut self, shape: &Shape, place: &Naming, all: &[SchemaId]) -> Ty {
        let mut groups: Vec<_> = shape
            .case
            .kinds
            .split()
            .map(|(kind, _)| kind & shape.case.kinds)
            .collect();
        if shape.case.kinds == Kinds::ALL - Kinds::NULL {
            groups.retain(|&kind| {
                (Kinds::ARRAY | Kinds::OBJECT).contains(kind)
                    && all
                        .iter()
                        .any(|&part| has_structure(&self.model[part], kind))
            });
            if groups.is_empty() {
                return Ty::Any;
            }
            groups.push(
                groups
                    .iter()
                    .fold(shape.case.kinds, |rest, &kind| rest - kind),
            );
        }
        let alternative = |kinds: Kinds| {
            let content = if kind_name(kinds) == "other" {
                Shape::of([])
            } else {
                shape.with_kinds(kinds)
            };
            Alternative::new(kind_name(kinds), kinds, Content::Shape(content), place.span)
        };
        self.choice(shape, place, groups.into_iter().map(alternative).collect())
    }

    pub(super) fn union(&mut self, shape: &Shape, place: &Naming, id: UnionId) -> Ty {
        let model = self.model;
        let union = &self.model[id];
        let narrowed = |&(_, branch): &(usize, SchemaId)| {
            let case = Case {
                kinds: shape.case.kinds & model[branch].kinds,
                ..shape.case.choose(id, branch)
            };
            let keeps_rest = shape.keeps_rest || self.overlaps_other_keys(union, branch);
            Shape { case, keeps_rest }
        };
        let open: Vec<_> = union
            .branches
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, branch)| shape.case.kinds.overlaps(model[*branch].kinds))
            .collect();
        let mut shapes: Vec<_> = open.iter().map(narrowed).collect();
        if let Some(only) = shapes.pop_if(|_| open.len() == 1) {
            return self.non_null(only, place.clone());
        }
        let mut alternatives = Vec::new();
        for (&(at, branch), inner) in open.iter().zip(shapes) {
            let schema = &model[branch];
            let tag = union
                .tag
                .as_ref()
                .and_then(|(key, values)| Some((key, values[at].as_ref()?)))
                .filter(|_| inner.case.kinds == Kinds::OBJECT);
            let constant = self.only_value(branch, &inner);
            let label = tag
                .map(|(_, value)| value)
                .or(constant.as_ref().filter(|value| value.depth() == 0));
            let name = self.variant_name(branch, inner.case.kinds, label, &open);
            let mut alternative = Alternative::new(
                &name,
                inner.case.kinds,
                constant.map_or(Content::Shape(inner), Content::Constant),
                schema.source.span,
            );
            if let Some((chosen, span)) = &schema.rust_name {
                alternative.named_at = Some(*span);
                (alternative.claim.name, alternative.claim.is_chosen) =
                    (names::type_name(chosen), true);
            }
            alternative.tag = tag.map(|(key, value)| Test::HasTag(key.clone(), value.clone()));
            alternatives.push(Alternative {
                docs: self.docs(&[branch]),
                branch: Some(branch),
                ..alternative
            });
        }
        self.choice(shape, place, alternatives)
    }

    /// Whether a value of this open branch may also match one that names keys that this one does not.
    fn overlaps_other_keys(&self, union: &Union, branch: SchemaId) -> bool {
        let all = self.model.conjuncts(&[branch]);
        if union.is_exclusive
            || union.tag.is_some()
            || !self.model[branch].kinds.overlaps(Kinds::OBJECT)
            || !self.may_be_open(branch)
        {
            return false;
        }
        let own: HashSet<_> = self
            .model
            .members(&all)
            .into_iter()
            .map(|member| member.key)
            .collect();
        self.model
            .members(&self.model.conjuncts(&union.branches))
            .iter()
            .any(|member| !own.contains(&member.key))
    }

    fn may_be_open(&self, branch: SchemaId) -> bool {
        let mut queue = vec![branch];
        let mut seen = HashSet::new();
        while let Some(id) = queue.pop() {
            let all = self.model.conjuncts(&[id]);
            if seen.insert(id)
                && self.model[id].kinds.overlaps(Kinds::OBJECT)
                && !self.model.is_closed(&all)
            {
                let Some(union) = all.iter().find_map(|&part| self.model[part].unions.first())
                else {
                    return true;
                };
                queue.extend(&union.branches);
            }
        }
        false
    }

    /// The only value of a branch: a `const`, or a closed object that is nothing but its tag.
    fn only_value(&self, branch: SchemaId, shape: &Shape) -> Option<Node> {
        let model = self.model;
        if let Some([value]) = model[branch].values.as_deref() {
            return Some(value.clone());
        }
        let all = model.conjuncts(&shape.case.parts);
        if shape.case.kinds != Kinds::OBJECT
            || model[branch].reference.is_some()
            || !self.model.is_closed(&all)
        {
            return None;
        }
        let members = self.model.members(&all);
        let entries = members
            .iter()
            .map(|member| Some(crate::node::Entry::new(&member.key, self.constant(member)?)));
        entries.collect::<Option<Vec<_>>>().map(Node::map)
    }

    /// The type of an alternative that needs no definition, so that equal ones can be merged.
    fn plain_type(&mut self, alternative: &Alternative, place: &Naming) -> Option<Ty> {
        let Content::Shape(shape) = &alternative.content else {
            return None;
        };
        let is_plain = shape
            .case
            .parts
            .iter()
            .all(|&part| !self.says_shape(part, shape))
            && (shape.case.kinds.names().len() == 1
                || shape.case.kinds.contains(Kinds::ALL - Kinds::NULL));
        is_plain.then(|| {
            self.non_null(
                shape.with_kinds(shape.case.kinds - Kinds::NULL),
                place.clone(),
            )
        })
    }

    fn choice(&mut self, shape: &Shape, place: &Naming, alternatives: Vec<Alternative>) -> Ty {
        // For each alternative its variant, and for each variant its first alternative.
        let mut variant_of = Vec::new();
        let mut firsts = Vec::<usize>::new();
        let plain: Vec<_> = alternatives
            .iter()
            .map(|alternative| self.plain_type(alternative, place))
            .collect();
        let mut variants = HashMap::new();
        for (at, alternative) in alternatives.iter().enumerate() {
            let identity = plain[at].as_ref().ok_or(&alternative.content);
            let variant = *variants.entry(identity).or_insert(firsts.len());
            let earlier = alternative
                .branch
                .and((variant < firsts.len()).then_some(variant));
            variant_of.push(earlier.unwrap_or(firsts.len()));
            firsts.extend(earlier.is_none().then_some(at));
        }
        match (&firsts[..], plain.first()) {
            ([], _) => return Ty::Unit,
            ([_], Some(Some(ty))) => return ty.clone(),
            _ => {}
        }
        self.used_names.extend(
            firsts
                .iter()
                .filter_map(|&first| alternatives[first].named_at),
        );
        let names = self.variant_names(firsts.iter().map(|&first| &alternatives[first]).collect());
        self.define(shape, place, |shaper| {
            let variant = |(&first, name): (&usize, String)| {
                let alternative = &alternatives[first];
                let body = match &alternative.content {
                    Content::Constant(value) => VariantBody::Constant(value.clone()),
                    Content::Shape(inner) => VariantBody::Holds(
                        shaper.ty(inner.clone(), place.child(&name, alternative.claim.span)),
                    ),
                };
                Variant { name, docs: alternative.docs.clone(), body }
            };
            let variants: Vec<_> = firsts.iter().zip(names).map(variant).collect();
            if variants.iter().all(
                |variant| matches!(&variant.body, VariantBody::Constant(value) if value.as_str().is_some()),
            ) {
                return Body::Strings(variants);
            }
            Body::Union { arms: arms(&alternatives, &variant_of, &variants), variants }
        })
    }
}
