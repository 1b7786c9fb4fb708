//! Whether an API still takes what a manifest's tools send, and gives what they read.
//!
//! A team renames tools and arguments, fixes values and trims outputs. So this goes by the wire alone.

use std::collections::{HashMap, HashSet};

use toolc_build::__private::model::{
    CURSOR, Case, Model, Operation, Paging, Parameter, PathStep, Place, Route, SchemaId, Way,
    path_steps,
};
use toolc_build::__private::{Kinds, Node, yaml};

use super::gap::Reason;
use super::report::{Changes, Severity};
use super::routes::{fill, shape};
use super::side::Side;
use super::subset::Search;
use crate::output::note;

pub fn compare(manifest: &Side, description: &Side) -> Changes {
    let offered: HashMap<_, _> = routed(&description.model)
        .map(|(tool, route)| (shape(route), (tool, route)))
        .collect();
    let mut changes = Changes::default();
    let mut search = Search::new(manifest, description, false);
    let with_handlers = manifest
        .model
        .tools()
        .iter()
        .filter(|tool| tool.route.is_none());
    for tool in with_handlers {
        note(format_args!(
            "skipped {}: it has no `http`, so its requests are not known",
            tool.name
        ));
    }
    for (tool, route) in routed(&manifest.model) {
        // A team may have written `acme` where the API has `{owner}`.
        let closest = || {
            let fitting = routed(&description.model)
                .filter_map(|offer| Some((fill(route, offer.1)?.len(), offer)));
            fitting
                .min_by_key(|(fields, _)| *fields)
                .map(|(_, offer)| offer)
        };
        let Some((operation, theirs)) = offered.get(&shape(route)).copied().or_else(closest) else {
            let moved = routed(&description.model).find(|(other, _)| other.name == tool.name);
            let hint = moved.map(|(_, route)| format!("; it may now be {}", route.line()));
            changes.add(
                Severity::Breaking,
                &tool.name,
                format!(
                    "the API has no {}{}",
                    route.line(),
                    hint.unwrap_or_default()
                ),
            );
            continue;
        };
        let mut pair = Pair {
            models: [&manifest.model, &description.model],
            tools: [tool, operation],
            changes: &mut changes,
        };
        pair.compare_requests([route, theirs], &mut search);
        let own = manifest.model.declared_output(tool);
        let is_untyped = own.is_some_and(|own| {
            tool.paging.is_some()
                && manifest.model[own]
                    .items
                    .is_none_or(|item| manifest.model[item].kinds == Kinds::ALL)
        });
        if let Some((own, given)) = own.zip(description.model.declared_output(operation)) {
            let items = tool
                .paging
                .as_ref()
                .and_then(|paging| paging.items.as_deref());
            for place in tool
                .paging
                .iter()
                .flat_map(Paging::places)
                .filter(|place| !place.starts_with("header:"))
            {
                pair.compare_at(
                    None,
                    &Case::of([given]),
                    &path_steps(place).unwrap_or_default(),
                    &format!("page, at `{place}`"),
                    &mut HashSet::new(),
                );
            }
            pair.compare_at(
                Some(own),
                &Case::of([given]),
                &path_steps(items.unwrap_or_default()).unwrap_or_default(),
                "output",
                &mut HashSet::new(),
            );
        } else if own.is_some() && !is_untyped {
            let text =
                "output: the API does not describe one JSON object or list to compare it with";
            pair.say(Severity::Unknown, text.to_owned());
        }
    }
    changes
}

fn routed(model: &Model) -> impl Iterator<Item = (&Operation, &Route)> {
    model
        .tools()
        .iter()
        .filter_map(|tool| Some((tool, tool.route.as_ref()?)))
}

/// What is sent, by its place and its name there. A path's fields go by position, and a whole body has no name.
fn slots(route: &Route, filled: &[Option<String>]) -> Vec<((Place, String), Parameter)> {
    let mut fields = route.path_fields().map(|field| {
        let styled = route
            .parameters
            .iter()
            .find(|each| each.place == Place::Path && each.source == field);
        styled
            .cloned()
            .unwrap_or_else(|| Parameter::new(Place::Path, field, route.path.span))
    });
    let mut texts = filled.iter();
    let in_path = std::iter::from_fn(|| match texts.next() {
        Some(Some(text)) => Some(Parameter {
            is_fixed: true,
            ..Parameter::new(Place::Path, text, route.path.span)
        }),
        _ => fields.next(),
    });
    let in_path = in_path
        .enumerate()
        .map(|(position, parameter)| ((Place::Path, position.to_string()), parameter));
    let named = route
        .parameters
        .iter()
        .filter(|each| each.place != Place::Path)
        .map(|each| {
            let name = if each.place == Place::Header {
                each.name.to_lowercase()
            } else {
                each.name.clone()
            };
            ((each.place, name), each.clone())
        });
    let whole = route
        .body
        .iter()
        .flat_map(|body| &body.whole)
        .map(|each| ((Place::Body, String::new()), each.clone()));
    in_path.chain(named).chain(whole).collect()
}

/// A tool, and the API's operation.
struct Pair<'a> {
    models: [&'a Model; 2],
    tools: [&'a Operation; 2],
    changes: &'a mut Changes,
}

impl Pair<'_> {
    fn say(&mut self, severity: Severity, text: String) {
        self.changes.add(severity, &self.tools[0].name, text);
    }

    fn field(&self, side: usize, parameter: &Parameter) -> Case {
        self.models[side].member(
            &self.models[side].conjuncts(&[self.tools[side].full_input]),
            &parameter.source,
        )
    }

    fn is_always_sent(&self, side: usize, parameter: &Parameter) -> bool {
        let model = self.models[side];
        let tool = self.tools[side];
        let sends_defaults = tool
            .route
            .as_ref()
            .is_some_and(|route| route.sends_defaults == Some(true));
        let is_counted = tool
            .paging
            .as_ref()
            .is_some_and(|paging| matches!(paging.way, Way::Number(_) | Way::Offset));
        parameter.is_fixed
            || parameter.place == Place::Path
            || is_counted && parameter.source == CURSOR
            || sends_defaults
                && model
                    .default_of(tool.full_input, &parameter.source)
                    .is_some()
            || model.requires(
                &model.conjuncts(&[self.tools[side].full_input]),
                &parameter.source,
            )
    }

    fn compare_requests(&mut self, [own, theirs]: [&Route; 2], search: &mut Search<'_>) {
        if !own.has_credentials && theirs.has_credentials {
            self.say(
                Severity::Breaking,
                "the API now wants credentials".to_owned(),
            );
        }
        let bodies = own.body.as_ref().zip(theirs.body.as_ref());
        if let Some((_, body)) = bodies.filter(|(own, theirs)| own.media_type != theirs.media_type)
        {
            self.say(
                Severity::Unknown,
                format!("the API's body is {}", body.media_type),
            );
        }
        let is_reshaped =
            bodies.is_some_and(|(own, theirs)| own.whole.is_some() != theirs.whole.is_some());
        if is_reshaped {
            self.say(
                Severity::Unknown,
                "only one side has the body as a single field, so it is not compared".to_owned(),
            );
        }
        let filled = fill(own, theirs).unwrap_or_default();
        let [sent, taken] = [(own, &filled[..]), (theirs, &[])].map(|(route, filled)| {
            let mut slots = slots(route, filled);
            slots.retain(|(slot, _)| !is_reshaped || slot.0 != Place::Body);
            slots
        });
        let find = |slots: &[(_, Parameter)], wanted| {
            slots
                .iter()
                .find(|(slot, _)| slot == wanted)
                .map(|(_, parameter)| parameter.clone())
        };
        for (slot, parameter) in &sent {
            match find(&taken, slot) {
                Some(_) if self.tools[0].paging.is_some() && parameter.source == CURSOR => {}
                Some(other) => self.compare_parameters(parameter, &other, search),
                None if theirs
                    .rest
                    .as_ref()
                    .is_some_and(|rest| rest.place == slot.0) => {}
                // A description need not list the headers that a gateway reads.
                None if parameter.is_fixed && slot.0 == Place::Header => {}
                None => self.say(
                    Severity::Breaking,
                    format!(
                        "the API takes no `{}` in the {}",
                        parameter.name,
                        slot.0.noun()
                    ),
                ),
            }
        }
        for (slot, parameter) in taken.iter().filter(|(_, parameter)| !parameter.is_fixed) {
            if self.is_always_sent(1, parameter)
                && !find(&sent, slot).is_some_and(|own| self.is_always_sent(0, &own))
            {
                self.say(
                    Severity::Breaking,
                    format!(
                        "the API requires `{}` in the {}",
                        parameter.name,
                        slot.0.noun()
                    ),
                );
            }
        }
    }

    fn compare_parameters(&mut self, own: &Parameter, theirs: &Parameter, search: &mut Search<'_>) {
        let wanted = self.field(1, theirs).parts;
        if own.is_fixed || theirs.is_fixed {
            let readings = [
                Node::from(&*own.source),
                yaml::plain_value(&own.source).into(),
            ];
            let readings = readings
                .iter()
                .flat_map(|value| [value.clone(), Node::list([value.clone()])]);
            let is_taken = match (own.is_fixed, theirs.is_fixed) {
                (true, true) => own.source == theirs.source,
                (true, false) => readings.into_iter().any(|value| {
                    wanted
                        .iter()
                        .all(|&part| self.models[1].accepts(part, &value))
                }),
                _ => true,
            };
            if !is_taken {
                self.say(
                    Severity::Breaking,
                    format!("the API does not take `{}={}`", theirs.name, own.source),
                );
            }
            return;
        }
        let given = self.field(0, own);
        let name = &own.source;
        if self.models[0]
            .kinds(&given)
            .overlaps(Kinds::ARRAY | Kinds::OBJECT)
            && (own.style, own.explodes) != (theirs.style, theirs.explodes)
        {
            self.say(
                Severity::Unknown,
                format!("input.{name}: the API wants another `style` or `explode`"),
            );
        }
        for gap in wanted
            .into_iter()
            .flat_map(|part| search.run(&given, part))
            .collect::<Vec<_>>()
        {
            let severity = if matches!(gap.reason, Reason::Unknown(_)) {
                Severity::Unknown
            } else {
                Severity::Breaking
            };
            let inside = gap
                .spot
                .shared
                .map(|shared| format!(", in {shared}"))
                .unwrap_or_default();
            self.say(
                severity,
                format!(
                    "input.{name}{inside}{}: {}",
                    gap.spot.path,
                    gap.reason.describe(true)
                ),
            );
        }
    }

    /// Replies are trimmed, and descriptions are loose about what is required. So only names and types are compared.
    fn compare_replies(
        &mut self,
        own: &Case,
        given: &Case,
        path: &str,
        seen: &mut HashSet<[Case; 2]>,
    ) {
        let [manifest, api] = self.models;
        let kinds = api.kinds(given) - Kinds::NULL;
        if !seen.insert([own.clone(), given.clone()]) || kinds == Kinds::ALL - Kinds::NULL {
            return;
        } else if !manifest.kinds(own).contains(kinds) {
            return self.say(
                Severity::Breaking,
                format!(
                    "{path}: the API gives the type {}",
                    kinds.names().join(" or ")
                ),
            );
        }
        let declared = manifest.conjuncts(&own.parts);
        let offered = api.conjuncts(&given.parts);
        if kinds == Kinds::ARRAY {
            self.compare_replies(
                &manifest.item(&declared, 0),
                &api.item(&offered, 0),
                &format!("{path}[]"),
                seen,
            );
        }
        for property in declared.iter().flat_map(|&part| &manifest[part].properties) {
            let steps = match manifest.reply_path(property.schema) {
                Some((from, _)) if from.starts_with("header:") => continue,
                Some((from, _)) => path_steps(from).unwrap_or_default(),
                None => vec![PathStep::Key(&property.name)],
            };
            self.compare_at(
                Some(property.schema),
                given,
                &steps,
                &format!("{path}.{}", property.name),
                seen,
            );
        }
    }

    /// Compares a part of the output with what these steps find in the API's reply.
    fn compare_at(
        &mut self,
        own: Option<SchemaId>,
        given: &Case,
        steps: &[PathStep<'_>],
        path: &str,
        seen: &mut HashSet<[Case; 2]>,
    ) {
        let [manifest, api] = self.models;
        let is_read = own.is_some();
        let (mut own, mut given, mut steps) = (Case::of(own), given.clone(), steps);
        while let Some((step, rest)) = steps.split_first() {
            steps = rest;
            let PathStep::Key(key) = step else {
                given = api.item(&api.conjuncts(&given.parts), 0);
                if *step == PathStep::EachItem {
                    own = manifest.item(&manifest.conjuncts(&own.parts), 0);
                }
                continue;
            };
            let fields: Vec<_> = given
                .parts
                .iter()
                .flat_map(|&part| api.fields(part))
                .collect();
            match fields.iter().find(|field| *field.name == **key) {
                Some(field) => given = Case::of([field.schema]),
                // A key may have dots of its own.
                None if fields.is_empty()
                    || fields
                        .iter()
                        .any(|field| field.name.starts_with(&format!("{key}."))) =>
                {
                    return;
                }
                None => {
                    return self.say(
                        Severity::Breaking,
                        format!("{path}: the API does not give it"),
                    );
                }
            }
        }
        if is_read {
            self.compare_replies(&own, &given, path, seen);
        }
    }
}
