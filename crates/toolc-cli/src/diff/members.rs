//! The part of the search that looks inside arrays and objects.

use std::collections::BTreeSet;

use toolc_build::__private::Kinds;
use toolc_build::__private::model::{Case, Schema, SchemaId};

use super::gap::{Gap, Reason, gap};
use super::subset::Search;

impl<'a> Search<'a> {
    pub(super) fn items(&mut self, all: &[SchemaId], wanted: &Schema, path: &str) -> Vec<Gap> {
        let from = self.from;
        let length = from.prefix_length(all).max(wanted.prefix_items.len());
        let at = |position: usize| {
            let given = from.item(all, position);
            let path = if position == length {
                format!("{path}[]")
            } else {
                format!("{path}[{position}]")
            };
            wanted
                .item_schema(position)
                .map(|inner| self.gaps(&given, inner, &path))
                .unwrap_or_default()
        };
        (0..=length).flat_map(at).collect()
    }

    pub(super) fn members(
        &mut self,
        given: &Case,
        all: &[SchemaId],
        wanted: &'a Schema,
        path: &str,
    ) -> Vec<Gap> {
        let from = self.from;
        let parts: Vec<_> = all.iter().map(|&part| &from[part]).collect();
        let member = |name: &str| from.member(all, name);
        let is_required = |name: &str| from.requires(all, name);
        let mut gaps: Vec<_> = wanted
            .required
            .iter()
            .filter(|name| !is_required(name))
            .flat_map(|name| gap(&format!("{path}.{name}"), Reason::Required))
            .collect();

        let named: BTreeSet<_> = parts
            .iter()
            .copied()
            .chain([wanted])
            .flat_map(|schema| &schema.properties)
            .map(|property| &property.name)
            .collect();
        for name in named {
            for inner in wanted.member_schemas(name) {
                gaps.extend(self.gaps(&member(name), inner, &format!("{path}.{name}")));
            }
        }
        gaps.extend(self.other_members(&parts, wanted, &format!("{path}.*")));
        if let Some(names) = wanted.property_names {
            let keys = Case::of(parts.iter().filter_map(|part| part.property_names))
                .with_kinds(Kinds::STRING);
            gaps.extend(self.gaps(&keys, names, &format!("{path} (its keys)")));
        }

        for dependent in wanted
            .dependents
            .iter()
            .filter(|dependent| from.kinds(&member(&dependent.key)) != Kinds::NONE)
        {
            let own = || {
                parts
                    .iter()
                    .flat_map(|part| &part.dependents)
                    .filter(|own| own.key == dependent.key)
            };
            for name in dependent
                .required
                .iter()
                .filter(|name| !is_required(name) && !own().any(|own| own.required.contains(name)))
            {
                gaps.extend(gap(
                    path,
                    Reason::Needs(format!("{name} along with {}", dependent.key)),
                ));
            }
            let mut with_key = given.clone();
            with_key.parts.extend(
                own()
                    .filter_map(|own| own.schema)
                    .filter(|schema| !given.parts.contains(schema)),
            );
            gaps.extend(
                dependent
                    .schema
                    .map(|inner| self.gaps(&with_key, inner, path))
                    .unwrap_or_default(),
            );
        }
        gaps
    }

    /// The keys that neither schema lists. Any one given part bounds them, so the strictest is used.
    fn other_members(&mut self, parts: &[&Schema], wanted: &Schema, path: &str) -> Vec<Gap> {
        let bounding = parts
            .iter()
            .filter(|part| part.additional.is_some() || !part.pattern_properties.is_empty());
        let bounding = bounding.min_by_key(|part| {
            part.additional
                .is_none_or(|rest| self.from[rest].kinds != Kinds::NONE)
        });
        let (patterns, rest) = bounding.map_or((&[][..], None), |part| {
            (&part.pattern_properties[..], part.additional)
        });
        let mut questions = Vec::new();
        for (pattern, inner) in &wanted.pattern_properties {
            match patterns
                .iter()
                .find(|(own, _)| own.source == pattern.source)
            {
                Some((_, own)) => questions.push((Some(*own), *inner)),
                None => questions.extend(
                    patterns
                        .iter()
                        .map(|(_, own)| Some(*own))
                        .chain([rest])
                        .map(|own| (own, *inner)),
                ),
            }
        }
        if let Some(inner) = wanted.additional {
            let dropped = patterns.iter().filter(|(own, _)| {
                wanted
                    .pattern_properties
                    .iter()
                    .all(|(pattern, _)| pattern.source != own.source)
            });
            questions.extend(
                dropped
                    .map(|(_, own)| Some(*own))
                    .chain([rest])
                    .map(|own| (own, inner)),
            );
        }
        questions
            .into_iter()
            .flat_map(|(own, inner)| self.gaps(&Case::of(own), inner, path))
            .collect()
    }
}
