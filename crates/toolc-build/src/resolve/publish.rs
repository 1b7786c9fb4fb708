//! Completes each definition in `tools/list` with its schemas.

use super::bundle;
use super::form::form;
use crate::diagnostic::Report;
use crate::limits;
use crate::model::Model;
use crate::node::{Entry, Node};

pub fn publish(model: &mut Model, report: &mut Report) -> Option<()> {
    let mut budget = limits::INLINED_IN_ALL;
    for index in 0..model.operations.len() {
        let tool = &model.operations[index];
        let mut entries = tool.definition.entries().to_vec();
        let mut schemas = vec![Entry::new(
            "inputSchema",
            bundle::published(model, model[tool.input].document, &mut budget, report)?,
        )];
        if let Some(output) = &tool.output {
            schemas.push(Entry::new(
                "outputSchema",
                bundle::published(model, model[output.schema].document, &mut budget, report)?,
            ));
        }
        let place = entries
            .iter()
            .take_while(|entry| matches!(&*entry.key, "name" | "title" | "description"))
            .count();
        entries.splice(place..place, schemas);
        model.operations[index].definition = Node::map(entries);
    }
    for index in 0..model.questions.len() {
        let question = &model.questions[index];
        let published =
            bundle::published(model, model[question.schema].document, &mut budget, report)?;
        model.questions[index].form = form(&question.name, question.span, &published, report);
    }
    for index in 0..model.schemas.len() {
        let document = model.schemas[index].document;
        if model.schemas[index].full.is_some() && model[document].full_json.is_none() {
            let json = bundle::full_json(model, document, &mut budget, report)?;
            model.documents[document.0].full_json = Some(json);
        }
    }
    Some(())
}
