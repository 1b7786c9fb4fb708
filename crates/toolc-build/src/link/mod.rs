//! Checks what the keys beside a schema say of it, once the schemas are resolved.

mod bindings;
mod examples;
mod resources;
mod routes;

use crate::diagnostic::{Report, nearest};
use crate::model::{Model, SchemaId, Served, Text};

pub fn link(model: &mut Model, report: &mut Report) {
    routes::link(model, report);
    bindings::check(model, report);
    examples::link(model, report);
    for operation in &model.operations {
        if let Some(question) = &operation.confirm {
            check_placeholders(model, question, operation.full_input, report);
        }
        if let Served::Prompt(text) = &operation.served {
            check_placeholders(model, text, operation.full_input, report);
        }
    }
    resources::check(model, report);
}

fn check_placeholders(model: &Model, text: &Text, input: SchemaId, report: &mut Report) {
    let known = model.fields(input);
    let names = || known.iter().map(|field| &*field.name);
    for field in text
        .fields()
        .filter(|field| !names().any(|known| known == *field))
    {
        let diagnostic = report.error(text.span, format!("`{{{field}}}` is no field of the input"));
        match nearest(field, names()) {
            Some(near) => diagnostic.help(format!("did you mean `{near}`?")),
            None => diagnostic.help("add it to `input`, or write `{{` and `}}` for braces"),
        };
    }
}
