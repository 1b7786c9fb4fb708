//! Enums: of listed values, of a union's branches, and of several kinds.

use std::collections::HashSet;

use super::reduce::has_structure;
use super::{Place, Shape, Shaper};
use crate::kinds::Kinds;
use crate::model::{Arm, Body, Presence, Rest, SchemaId, Test, Ty, TypeDef, Union, Variant, VariantBody};
use crate::names::{self, Claim};
use crate::node::Node;
use crate::source::Span;

/// One way for a value to belong to an enum.
struct Alternative {
    claim: Claim,
    docs: Option<String>,
    kinds: Kinds,
    content: Content,
    /// A quick test that only this alternative passes.
    tag: Option<Test>,
    branch: Option<SchemaId>,
}

#[derive(PartialEq)]
enum Content {
    Constant(Node),
    Shape(Shape),
}

impl Alternative {
    fn new(name: &str, kinds: Kinds, content: Content, span: Span) -> Self {
        let claim = Claim { name: names::pascal(name), identity: name.to_owned(), is_chosen: false, span };
        Self { claim, docs: None, kinds, content, tag: None, branch: None }
    }
}

fn value_name(value: &Node) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn kind_name(kinds: Kinds) -> &'static str {
    match kinds.names()[..] {
        ["array"] => "list",
        [name] => name,
        _ => "other",
    }
}

impl Shaper<'_> {
    pub(super) fn enumeration(&mut self, shape: &Shape, place: &Place, values: &[Node]) -> Ty {
        let mut seen = HashSet::new();
        let others: Vec<_> = self
            .model
            .conjuncts(&shape.parts)
            .into_iter()
            .filter_map(|part| self.model[part].values.as_ref())
            .skip(1)
            .collect();
        let is_allowed = |value: &&Node| {
            shape.kinds.overlaps(Kinds::of(value)) && others.iter().all(|values| values.contains(value))
        };
        let values = values.iter().filter(is_allowed).filter(|value| seen.insert(value.to_string()));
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
    pub(super) fn by_kind(&mut self, shape: &Shape, place: &Place, all: &[SchemaId]) -> Ty {
        let mut groups: Vec<_> = shape.kinds.split().map(|(kind, _)| kind & shape.kinds).collect();
        if shape.kinds == Kinds::ALL - Kinds::NULL {
            groups.retain(|&kind| {
                (Kinds::ARRAY | Kinds::OBJECT).contains(kind)
                    && all.iter().any(|&part| has_structure(&self.model[part], kind))
            });
            if groups.is_empty() {
                return Ty::Any;
            }
            groups.push(groups.iter().fold(shape.kinds, |rest, &kind| rest - kind));
        }
        let alternative = |kinds: Kinds| {
            let content = if kind_name(kinds) == "other" {
                Shape::of(Vec::new())
            } else {
                Shape { kinds, ..shape.clone() }
            };
            Alternative::new(kind_name(kinds), kinds, Content::Shape(content), place.span)
        };
        self.choice(shape, place, groups.into_iter().map(alternative).collect())
    }

    pub(super) fn union(
        &mut self,
        shape: &Shape,
        place: &Place,
        (holder, position): (SchemaId, usize),
    ) -> Ty {
        let (model, union) = (self.model, &self.model[holder].unions[position]);
        let narrowed = |&(_, branch): &(usize, SchemaId)| {
            let (mut parts, mut chosen) = (shape.parts.clone(), shape.chosen.clone());
            parts.push(branch);
            chosen.push((holder, position));
            let keeps_rest = shape.keeps_rest || self.overlaps_other_keys(union, branch);
            Shape { parts, kinds: shape.kinds & model[branch].kinds, chosen, keeps_rest }
        };
        let open: Vec<_> = union
            .branches
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, branch)| shape.kinds.overlaps(model[*branch].kinds))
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
                .filter(|_| inner.kinds == Kinds::OBJECT);
            let constant = self.only_value(branch, &inner);
            let label = tag.map(|(_, value)| value).or(constant.as_ref().filter(|value| value.depth() == 0));
            let name = self.variant_name(branch, inner.kinds, label, &open);
            let mut alternative = Alternative::new(
                &name,
                inner.kinds,
                constant.map_or(Content::Shape(inner), Content::Constant),
                schema.source.span,
            );
            if let Some(chosen) = &schema.rust_name {
                (alternative.claim.name, alternative.claim.is_chosen) = (names::type_name(chosen), true);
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
        let own: HashSet<_> = self.members(&all).into_iter().map(|member| member.key).collect();
        self.members(&self.model.conjuncts(&union.branches)).iter().any(|member| !own.contains(&member.key))
    }

    fn may_be_open(&self, branch: SchemaId) -> bool {
        let (mut queue, mut seen) = (vec![branch], HashSet::new());
        while let Some(id) = queue.pop() {
            let all = self.model.conjuncts(&[id]);
            if seen.insert(id) && self.model[id].kinds.overlaps(Kinds::OBJECT) && !self.is_closed(&all) {
                let Some(union) = all.iter().find_map(|&part| self.model[part].unions.first()) else {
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
        let all = model.conjuncts(&shape.parts);
        if shape.kinds != Kinds::OBJECT || model[branch].reference.is_some() || !self.is_closed(&all) {
            return None;
        }
        let members = self.members(&all);
        let entries =
            members.iter().map(|member| Some(crate::node::Entry::new(&member.key, self.constant(member)?)));
        entries.collect::<Option<Vec<_>>>().map(Node::map)
    }

    fn variant_name(
        &self,
        branch: SchemaId,
        kinds: Kinds,
        label: Option<&Node>,
        branches: &[(usize, SchemaId)],
    ) -> String {
        let model = self.model;
        let defined = |id: SchemaId| {
            model.conjuncts(&[id]).into_iter().skip(1).find_map(|part| self.definition_name(part))
        };
        let is_declared_type = model[model[branch].document].is_from_fields;
        let title = model[branch].source.str("title").map(str::to_owned);
        if let Some(name) = defined(branch)
            .filter(|_| is_declared_type)
            .or(label.map(value_name))
            .or_else(|| defined(branch))
            .or(title)
        {
            return name;
        }
        let is_rival = |other: &&(usize, SchemaId)| {
            other.1 != branch && kind_name(model[other.1].kinds - Kinds::NULL) == kind_name(kinds)
        };
        let rivals: Vec<_> = branches.iter().filter(is_rival).map(|(_, other)| *other).collect();
        let distinct = match kinds {
            _ if rivals.is_empty() => None,
            Kinds::OBJECT => {
                let mut members = self.members(&model.conjuncts(&[branch]));
                members.sort_by_key(|member| !member.is_required);
                let constant = members.iter().find_map(|member| {
                    model[model[branch].property(&member.key)?]
                        .values
                        .as_ref()
                        .filter(|values| values.len() == 1)
                });
                let required_constant =
                    members.iter().find_map(|member| self.constant(member)).map(|value| value_name(&value));
                let own = members
                    .iter()
                    .find(|member| rivals.iter().all(|&rival| model[rival].property(&member.key).is_none()));
                required_constant
                    .or(own.map(|member| member.key.trim_start_matches('$').to_owned()))
                    .or(constant.map(|values| value_name(&values[0])))
            }
            Kinds::ARRAY => model[branch].items.map(|items| {
                format!("{} list", defined(items).unwrap_or_else(|| kind_name(model[items].kinds).to_owned()))
            }),
            _ if model[branch].values.is_some() => Some("known".to_owned()),
            _ => None,
        };
        distinct.unwrap_or_else(|| kind_name(kinds).to_owned())
    }

    /// The type of an alternative that needs no definition, so that equal ones can be merged.
    fn plain_type(&mut self, alternative: &Alternative, place: &Place) -> Option<Ty> {
        let Content::Shape(shape) = &alternative.content else { return None };
        let is_plain = shape.parts.iter().all(|&part| !self.says_shape(part, shape))
            && (shape.kinds.names().len() == 1 || shape.kinds.contains(Kinds::ALL - Kinds::NULL));
        is_plain.then(|| {
            self.non_null(Shape { kinds: shape.kinds - Kinds::NULL, ..shape.clone() }, place.clone())
        })
    }

    fn choice(&mut self, shape: &Shape, place: &Place, alternatives: Vec<Alternative>) -> Ty {
        // For each alternative its variant, and for each variant its first alternative.
        let (mut variant_of, mut firsts) = (Vec::new(), Vec::<usize>::new());
        let plain: Vec<_> =
            alternatives.iter().map(|alternative| self.plain_type(alternative, place)).collect();
        for (at, alternative) in alternatives.iter().enumerate() {
            let is_same = |&first: &usize| {
                if plain[at].is_some() {
                    plain[at] == plain[first]
                } else {
                    alternative.content == alternatives[first].content
                }
            };
            let earlier = alternative.branch.and_then(|_| firsts.iter().position(is_same));
            variant_of.push(earlier.unwrap_or(firsts.len()));
            firsts.extend(earlier.is_none().then_some(at));
        }
        match (&firsts[..], plain.first()) {
            ([], _) => return Ty::Unit,
            ([_], Some(Some(ty))) => return ty.clone(),
            _ => {}
        }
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

    fn variant_names(&mut self, alternatives: Vec<&Alternative>) -> Vec<String> {
        let mut claims: Vec<Claim> = Vec::new();
        for Alternative { claim, content, .. } in alternatives {
            // Branches that nothing tells apart are numbered; that is no fault of their names.
            let is_numbered = matches!(content, Content::Shape(_)) && !claim.is_chosen;
            let earlier = if is_numbered {
                claims.iter().filter(|other| other.identity == claim.identity).count()
            } else {
                0
            };
            let name = if earlier == 0 {
                claim.name.clone()
            } else {
                names::extend(&claim.name, &(earlier + 1).to_string())
            };
            claims.push(Claim { name, identity: claim.identity.clone(), ..*claim });
        }
        names::settle(&claims, &[], self.report)
    }
}

/// The cheapest tests that pick the first alternative that a checked value belongs to.
fn arms(alternatives: &[Alternative], variant_of: &[usize], variants: &[Variant]) -> Vec<Arm> {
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
            (_, _, Some(branch)) if overlaps_later || may_fall_through => vec![Test::Matches(branch)],
            _ => vec![Test::Is(alternative.kinds)],
        };
        if overlaps_later
            && matches!(variants[variant_of[at]].body, VariantBody::Holds(Ty::Int | Ty::Custom(_)))
        {
            tests.push(Test::Fits);
            may_fall_through = true;
        }
        let object_branch = alternative.branch.filter(|_| alternative.kinds.overlaps(Kinds::OBJECT));
        Arm { tests, variant: variant_of[at], object_branch }
    };
    alternatives.iter().enumerate().map(arm).collect()
}

/// Where open objects overlap, first looks for a branch that has a field for each of the value's keys.
pub(super) fn prefer_lossless_arms(types: &mut [TypeDef]) {
    for index in 0..types.len() {
        let Body::Union { variants, arms } = &types[index].body else { continue };
        let kept_keys = |arm: &Arm| match &variants[arm.variant].body {
            VariantBody::Holds(ty) => match &types[named(ty)?].body {
                Body::Struct(body) if !matches!(body.rest, Rest::Refused) => {
                    let fields = body
                        .fields
                        .iter()
                        .filter(|field| !matches!(field.presence, Presence::Flattened))
                        .map(|field| field.key.clone());
                    Some(fields.chain(body.constants.iter().map(|(key, _)| key.clone())).collect())
                }
                _ => None,
            },
            VariantBody::Constant(_) => None,
        };
        if !arms.iter().any(|arm| matches!(arm.tests[..], [Test::Matches(_)]) && kept_keys(arm).is_some()) {
            continue;
        }
        let objects = arms.iter().filter_map(|arm| Some((arm, arm.object_branch?)));
        let lossless = objects.map(|(arm, branch)| {
            let keeps_all = kept_keys(arm).map_or(Test::Is(Kinds::OBJECT), Test::HasOnly);
            Arm { tests: vec![keeps_all, Test::Matches(branch)], variant: arm.variant, object_branch: None }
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
