//! One of the two things that are compared.

use std::collections::HashMap;

use toolc_build::__private::model::{self, Kind, Model, SchemaId};

use crate::import::Origin;

pub struct Side {
    pub model: Model,
    /// Only a manifest says anything of aliases, timeouts, `repair` or the server.
    pub origin: Origin,
    /// The named types that are used more than once, or inside one that is. A change to one is reported under its name.
    pub shared: HashMap<SchemaId, String>,
    /// The fields that `extends` or a generic type has copied to several places, each with the type that declares it.
    copied: HashMap<SchemaId, String>,
}

fn copied_fields(model: &Model) -> HashMap<SchemaId, String> {
    let mut copies = HashMap::<_, Vec<_>>::new();
    for document in &model.documents {
        for field in document
            .schema
            .iter()
            .flat_map(|&root| &model[root].properties)
        {
            copies
                .entry(field.span)
                .or_default()
                .push((document, field.schema));
        }
    }
    let mut copied = HashMap::new();
    for (span, holders) in copies {
        let types = holders
            .iter()
            .filter_map(|(document, _)| match &document.origin {
                model::Origin::Type(name)
                    if document.span.file == span.file && document.span <= span =>
                {
                    Some((document.span, name))
                }
                _ => None,
            });
        let Some((_, name)) = types.max() else {
            continue;
        };
        // Each use of a generic type is a copy, and a type that is extended holds the original.
        if holders.len() > 1 + usize::from(!name.contains('[')) {
            let name = name.split('[').next().unwrap_or_default();
            copied.extend(holders.iter().map(|(_, field)| (*field, name.to_owned())));
        }
    }
    copied
}

impl Side {
    /// The type that declares this field for several others.
    pub fn declarer(&self, field: SchemaId) -> Option<&String> {
        self.copied.get(&field)
    }
    pub fn new(model: Model, origin: Origin) -> Self {
        let mut uses = HashMap::<_, usize>::new();
        for target in model.schemas.iter().filter_map(|schema| schema.reference) {
            *uses.entry(target).or_default() += 1;
        }
        let repeated = uses.into_iter().filter(|(_, count)| *count > 1);
        let inside = model.reachable_where(repeated.map(|(id, _)| id), |_| true);
        let shared = inside
            .into_iter()
            .filter_map(|id| Some((id, model.defined_name(id)?)))
            .collect();
        Self {
            copied: copied_fields(&model),
            model,
            origin,
            shared,
        }
    }

    /// Whether this side lists items of this kind, so that a missing item is really absent. A list of tools says
    /// nothing of the other kinds.
    pub fn lists(&self, kind: Kind) -> bool {
        match (self.origin, kind) {
            (
                Origin::Server {
                    lacks_resources, ..
                },
                Kind::Resource,
            ) => !lacks_resources,
            (Origin::Server { lacks_prompts, .. }, Kind::Prompt) => !lacks_prompts,
            _ => self.model.of_kind(kind).next().is_some(),
        }
    }

    /// The name of a shared type, if one of the other side's schemas has it too.
    pub fn shared_with(&self, id: SchemaId, other: &Model, parts: &[SchemaId]) -> Option<&String> {
        self.shared.get(&id).filter(|name| {
            parts
                .iter()
                .any(|&part| other.defined_name(part).as_ref() == Some(name))
        })
    }
}
