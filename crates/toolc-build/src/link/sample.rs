//! A value that the manifest gives, against the schema that it must fit.

use crate::diagnostic::Report;
use crate::kinds::Kinds;
use crate::model::{Model, SchemaId};
use crate::node::Node;

/// What a message calls the value, and its schema.
pub(super) struct Sample {
    pub name: &'static str,
    pub schema: &'static str,
}

impl Sample {
    pub fn check(&self, model: &Model, id: SchemaId, value: &Node, report: &mut Report) {
        if !model.accepts(id, value) {
            self.blame(model, id, value, report);
        }
    }

    /// Reports the innermost part of a value that the schema refuses.
    fn blame(&self, model: &Model, id: SchemaId, value: &Node, report: &mut Report) {
        let all = model.conjuncts(&[id]);
        let refusing = |parts: Vec<SchemaId>, inner| {
            parts.into_iter().find(|&part| !model.accepts(part, inner))
        };
        for entry in value.entries() {
            match refusing(model.member(&all, &entry.key).parts, &entry.node) {
                Some(part) if model[part].kinds == Kinds::NONE => {
                    let fields = model.fields(id);
                    report
                        .error(
                            entry.key_span,
                            format!("the {} has no field `{}` here", self.schema, entry.key),
                        )
                        .suggest(&entry.key, fields.iter().map(|field| &*field.name));
                    return;
                }
                Some(part) => return self.blame(model, part, &entry.node, report),
                None => {}
            }
        }
        for (position, item) in value.items().iter().enumerate() {
            if let Some(part) = refusing(model.item(&all, position).parts, item) {
                return self.blame(model, part, item, report);
            }
        }
        let mut required = all.iter().flat_map(|&part| &model[part].required);
        let need = if !model[id].kinds.overlaps(Kinds::of(value)) {
            format!("the type {}", model[id].kinds.names().join(" or "))
        } else if let Some(name) = required.find(|name| value.is_map() && value.get(name).is_none())
        {
            format!("the field `{name}`")
        } else if let Some(limit) = model.limits(&all).find(|limit| !limit.allows(value)) {
            let (keyword, operand) = limit.keyword();
            format!("{keyword} {operand}")
        } else {
            "one of the allowed values or forms".to_owned()
        };
        report
            .error(
                value.span,
                format!("this {} would be refused: it needs {need}", self.name),
            )
            .help(format!("change the {}, or the {}", self.name, self.schema));
    }
}
