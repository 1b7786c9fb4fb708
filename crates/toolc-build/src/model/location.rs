//! Where a schema is in its document.

use super::{Model, Origin, SchemaId};
use crate::pointer;

impl Model {
    /// Whether the root holds it as a subschema, and not under some unknown key.
    pub fn is_under_root(&self, id: SchemaId) -> bool {
        let target = &self[id].pointer;
        let is_above = |child: &&SchemaId| {
            target
                .strip_prefix(&*self[**child].pointer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        std::iter::successors(self[self[id].document].schema, |&at| {
            self[at].children.iter().find(is_above).copied()
        })
        .any(|at| at == id)
    }

    /// Whether this is the plain `schema` of a field.
    pub fn is_embedded(&self, id: SchemaId) -> bool {
        matches!(self[self[id].document].origin, Origin::Embedded) && self[id].pointer.is_empty()
    }

    /// Where a schema that needs `full-schema` is, in its document's `full_json`.
    pub fn full_pointer(&self, id: SchemaId) -> String {
        if self.is_under_root(id) {
            format!("#{}", self[id].pointer)
        } else {
            format!(
                "#/{}/{}",
                self[self[id].document].dialect.definitions(),
                id.0
            )
        }
    }

    /// Its name under `types` or `$defs`, if it has one.
    pub fn defined_name(&self, id: SchemaId) -> Option<String> {
        let schema = &self[id];
        match &self[schema.document].origin {
            Origin::Type(name) | Origin::File(name) if schema.pointer.is_empty() => {
                Some(name.clone())
            }
            _ => self.own_name(id).filter(|_| {
                matches!(
                    schema.pointer.rsplit('/').nth(1),
                    Some("$defs" | "definitions")
                )
            }),
        }
    }

    /// The last step of a schema's pointer, such as its key under `$defs`.
    pub fn own_name(&self, id: SchemaId) -> Option<String> {
        pointer::steps(&self[id].pointer).last()
    }
}
