//! The part of the search that looks inside arrays and objects.

use std::collections::{BTreeSet, HashMap, HashSet};

use toolc_build::__private::Kinds;
use toolc_build::__private::model::{Case, Model, Schema, SchemaId};

use super::gap::{Gap, Reason, gap, under};
use super::subset::Search;

impl<'a> Search<'a> {
    pub(super) fn items(&mut self, all: &[SchemaId], wanted: &Schema) -> Vec<Gap> {
        let from = self.from;
        let length = from.prefix_length(all).max(wanted.prefix_items.len());
        let at = |position: usize| {
            let given = from.item(all, position);
            let path = if position == length {
                "[]".to_owned()
            } else {
                format!("[{position}]")
            };
            wanted
                .item_schema(position)
                .map(|inner| under(&path, self.gaps(&given, inner)))
                .unwrap_or_default()
        };
        (0..=length).flat_map(at).collect()
    }

    pub(super) fn members(
        &mut self,
        given: &Case,
        all: &[SchemaId],
        wanted: &'a Schema,
    ) -> Vec<Gap> {
        let from = self.from;
        let parts: Vec<_> = all.iter().map(|&part| &from[part]).collect();
        let own_names = self.field_names(from, &parts);
        let wanted_names = self.field_names(self.to, &[wanted]);
        let own = |name: &'a str| own_names.get(name).copied().unwrap_or(name);
        let theirs = |name: &'a str| wanted_names.get(name).copied().unwrap_or(name);
        let member = |name: &str| from.member(all, name);
        let required: HashSet<_> = parts
            .iter()
            .flat_map(|part| &part.required)
            .map(|name| theirs(name))
            .collect();
        let is_required = |name: &str| required.contains(name);
        let mut gaps: Vec<_> = wanted
            .required
            .iter()
            .filter(|name| !is_required(name))
            .flat_map(|name| gap(&format!(".{name}"), Reason::Required))
            .collect();

        let properties = parts
            .iter()
            .copied()
            .chain([wanted])
            .flat_map(|schema| &schema.properties);
        let named: BTreeSet<_> = properties
            .map(|property| &*property.name)
            .chain(own_names.keys().chain(wanted_names.keys()).copied())
            .collect();
        let mut sources = HashMap::new();
        for name in named {
            let step = format!(".{name}");
            let schemas = wanted.member_schemas(theirs(name));
            if schemas.is_empty() {
                continue;
            }
            let given = member(own(name));
            if from.kinds(&given) != Kinds::NONE
                && sources
                    .insert(theirs(name), own(name))
                    .is_some_and(|other| other != own(name))
            {
                gaps.extend(gap(
                    &step,
                    Reason::Refuses(format!("a value beside one for {}", theirs(name))),
                ));
            }
            for inner in schemas {
                gaps.extend(under(&step, self.gaps(&given, inner)));
            }
        }
        self.blame_declarers(all, wanted, &mut gaps);
        gaps.extend(under(".*", self.other_members(&parts, wanted)));
        if let Some(names) = wanted.property_names {
            let keys = Case::of(parts.iter().filter_map(|part| part.property_names))
                .with_kinds(Kinds::STRING);
            gaps.extend(under(" (its keys)", self.gaps(&keys, names)));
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
                    "",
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
                    .map(|inner| self.gaps(&with_key, inner))
                    .unwrap_or_default(),
            );
        }
        gaps
    }

    /// A change to a field that many types have a copy of is reported once, under the type that declares it.
    fn blame_declarers(&self, all: &[SchemaId], wanted: &Schema, gaps: &mut [Gap]) {
        for spot in gaps
            .iter_mut()
            .map(|gap| &mut gap.spot)
            .filter(|spot| spot.shared.is_none())
        {
            let name = spot.path.split(['.', '[', ' ']).nth(1).unwrap_or_default();
            let own = all.iter().find_map(|&part| self.from[part].property(name));
            let own = own.map(|field| self.source.declarer(field));
            spot.shared = match (
                own,
                wanted
                    .property(name)
                    .map(|field| self.target.declarer(field)),
            ) {
                (Some(own), Some(theirs)) => own.filter(|_| own == theirs).cloned(),
                (own, theirs) => own.or(theirs).flatten().cloned(),
            };
        }
    }

    /// Each alias, with its field's name.
    fn field_names(&self, model: &'a Model, parts: &[&'a Schema]) -> HashMap<&'a str, &'a str> {
        let properties = parts
            .iter()
            .flat_map(|part| &part.properties)
            .filter(|_| self.is_input);
        properties
            .flat_map(|property| {
                model[property.schema]
                    .aliases
                    .iter()
                    .map(|alias| (&**alias, &*property.name))
            })
            .collect()
    }

    /// Compares the keys that neither schema lists.
    /// Each given part bounds those keys by itself, so the strictest is used.
    fn other_members(&mut self, parts: &[&Schema], wanted: &Schema) -> Vec<Gap> {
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
            .flat_map(|(own, inner)| self.gaps(&Case::of(own), inner))
            .collect()
    }
}
