//! One of the two things that are compared.

use std::collections::HashMap;

use toolc_build::__private::model::{Kind, Model, SchemaId};

use crate::import::Origin;

pub struct Side {
    pub model: Model,
    /// Only a manifest says anything of aliases, timeouts, `repair` or the server.
    pub origin: Origin,
    /// The named types that are used more than once, or inside one that is. A change to one is reported under its name.
    pub shared: HashMap<SchemaId, String>,
}

impl Side {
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
            model,
            origin,
            shared,
        }
    }

    /// Whether what it lacks of this kind is really absent. A list of tools says nothing of the other kinds.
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
