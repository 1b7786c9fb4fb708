//! Completes each definition with its schemas.

use super::bundle;
use super::form::form;
use crate::diagnostic::Report;
use crate::model::{Giver, Kind, Model, SchemaId};
use crate::node::{Entry, Node};
use crate::{keywords, limits};

pub fn publish(model: &mut Model, report: &mut Report) -> Option<()> {
    let mut budget = limits::INLINED_IN_ALL;
    for index in model.tools().len()..model.operations.len() {
        let operation = &model.operations[index];
        if operation.kind == Kind::Prompt {
            model.operations[index].definition = operation
                .definition
                .with("arguments", arguments(model, operation.input));
        }
    }
    for index in 0..model.tools().len() {
        let tool = &model.operations[index];
        let mut entries = tool.definition.entries().to_vec();
        let mut schemas = vec![Entry::new(
            "inputSchema",
            bundle::published(model, model[tool.input].document, &mut budget, report)?,
        )];
        let mut has_cut_note = false;
        if let Some(output) = &tool.output {
            let published =
                bundle::published(model, model[output.schema].document, &mut budget, report)?;
            let noted = tool.budget.and_then(|_| with_cut_note(&published));
            has_cut_note = noted.is_some();
            schemas.push(Entry::new("outputSchema", noted.unwrap_or(published)));
        }
        let place = entries
            .iter()
            .take_while(|entry| matches!(&*entry.key, "name" | "title" | "description"))
            .count();
        entries.splice(place..place, schemas);
        model.operations[index].definition = Node::map(entries);
        if let Some(output) = &mut model.operations[index].output {
            output.has_cut_note = has_cut_note;
        }
    }
    for index in 0..model.requested.len() {
        let asked = &model.requested[index];
        let published =
            bundle::published(model, model[asked.schema].document, &mut budget, report)?;
        let is_object = published.str("type") == Some("object");
        model.requested[index].shown = match asked.giver {
            Giver::Person => form(&asked.name, asked.span, &published, report),
            Giver::Model if is_object => published,
            Giver::Model => {
                report
                    .error(
                        asked.span,
                        format!(
                            "a model answers with an object, and `{}` is none",
                            asked.name
                        ),
                    )
                    .help("make it a field of a type with `fields`");
                published
            }
        };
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

/// The output with the optional field `truncated`, if it is a plain object that another field cannot break.
fn with_cut_note(output: &Node) -> Option<Node> {
    let is_plain = |key: &str| {
        matches!(
            key,
            "type" | "properties" | "required" | "additionalProperties"
        ) || !keywords::is_assertion(key)
    };
    let fields = output
        .get("properties")
        .filter(|fields| fields.get("truncated").is_none())?;
    let is_closed = output
        .get("additionalProperties")
        .is_none_or(|others| others.as_bool() == Some(false));
    let note = Node::object([
        ("type", "string".into()),
        (
            "description",
            "What is missing, if the result was cut to fit.".into(),
        ),
    ]);
    (is_closed && output.entries().iter().all(|entry| is_plain(&entry.key)))
        .then(|| output.with("properties", fields.with("truncated", note)))
}

/// A prompt's arguments have no schema, so the values of an enum go in its description.
fn arguments(model: &Model, input: SchemaId) -> Node {
    let parts = model.conjuncts(&[input]);
    // The branches of a union may share a field.
    let mut seen = std::collections::HashSet::new();
    let fields = model
        .fields(input)
        .into_iter()
        .filter(|field| seen.insert(&field.name));
    Node::list(fields.map(|field| {
        let written = model
            .annotation(&[field.schema], "description")
            .and_then(Node::as_str);
        let choices = model.choices(field.schema);
        let choices = (!choices.is_empty()).then(|| format!("One of: {}.", choices.join(", ")));
        let sentences: Vec<_> = written.into_iter().chain(choices.as_deref()).collect();
        let description =
            (!sentences.is_empty()).then(|| Entry::new("description", &*sentences.join(" ")));
        let required = Entry::new("required", model.requires(&parts, &field.name));
        Node::map(
            [Entry::new("name", &*field.name)]
                .into_iter()
                .chain(description)
                .chain([required]),
        )
    }))
}
