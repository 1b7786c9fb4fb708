//! What an enum's variants are called.

use std::collections::HashMap;

use super::Shaper;
use super::union::{Alternative, Content};
use crate::kinds::Kinds;
use crate::model::SchemaId;
use crate::names::{self, Claim};
use crate::node::Node;

pub(super) fn value_name(value: &Node) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn kind_name(kinds: Kinds) -> &'static str {
    match kinds.names()[..] {
        ["array"] => "list",
        [name] => name,
        _ => "other",
    }
}

impl Shaper<'_> {
    pub(super) fn variant_name(
        &self,
        branch: SchemaId,
        kinds: Kinds,
        label: Option<&Node>,
        branches: &[(usize, SchemaId)],
    ) -> String {
        let model = self.model;
        let defined = |id: SchemaId| {
            model
                .conjuncts(&[id])
                .into_iter()
                .skip(1)
                .find_map(|part| self.name_for_type(part))
        };
        let is_declared_type = model[model[branch].document].is_from_fields;
        let title = model[branch].source.str("title").map(str::to_owned);
        if let Some(name) = defined(branch)
            .filter(|_| is_declared_type)
            .or(label.map(value_name))
            .or_else(|| defined(branch))
            .or(title)
            .or(model[branch].built_in().map(|form| form.name().to_owned()))
        {
            return name;
        }
        let is_rival = |other: &&(usize, SchemaId)| {
            other.1 != branch && kind_name(model[other.1].kinds - Kinds::NULL) == kind_name(kinds)
        };
        let rivals: Vec<_> = branches
            .iter()
            .filter(is_rival)
            .map(|(_, other)| *other)
            .collect();
        let distinct = match kinds {
            _ if rivals.is_empty() => None,
            Kinds::OBJECT => {
                let mut members = self.model.members(&model.conjuncts(&[branch]));
                members.sort_by_key(|member| !member.is_required);
                let constant = members.iter().find_map(|member| {
                    model[model[branch].property(&member.key)?]
                        .values
                        .as_ref()
                        .filter(|values| values.len() == 1)
                });
                let required_constant = members
                    .iter()
                    .find_map(|member| self.constant(member))
                    .map(|value| value_name(&value));
                let own = members.iter().find(|member| {
                    rivals
                        .iter()
                        .all(|&rival| model[rival].property(&member.key).is_none())
                });
                required_constant
                    .or(own.map(|member| member.key.trim_start_matches('$').to_owned()))
                    .or(constant.map(|values| value_name(&values[0])))
            }
            Kinds::ARRAY => model[branch].items.map(|items| {
                format!(
                    "{} list",
                    defined(items).unwrap_or_else(|| kind_name(model[items].kinds).to_owned())
                )
            }),
            _ if model[branch].values.is_some() => Some("known".to_owned()),
            _ => None,
        };
        distinct.unwrap_or_else(|| kind_name(kinds).to_owned())
    }

    pub(super) fn variant_names(&mut self, alternatives: Vec<&Alternative>) -> Vec<String> {
        let mut claims = Vec::new();
        let mut counts = HashMap::new();
        for Alternative { claim, content, .. } in alternatives {
            // Branches that nothing tells apart are numbered; that is no fault of their names.
            let is_numbered = matches!(content, Content::Shape(_)) && !claim.is_chosen;
            let count = counts.entry(&claim.identity).or_insert(0);
            *count += 1;
            let name = if *count == 1 || !is_numbered {
                claim.name.clone()
            } else {
                names::extend(&claim.name, &count.to_string())
            };
            claims.push(Claim {
                name,
                identity: claim.identity.clone(),
                ..*claim
            });
        }
        names::settle(&claims, &[], self.report)
    }
}
