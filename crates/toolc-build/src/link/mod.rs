//! Checks what the keys beside a schema say of it, once the schemas are resolved.

use crate::diagnostic::Report;
use crate::model::{Model, SchemaId, Text};

pub fn link(model: &mut Model, report: &mut Report) {
    for tool in &model.operations {
        if let Some(question) = &tool.confirm {
            check_placeholders(model, question, tool.input, report);
        }
    }
}

fn check_placeholders(model: &Model, text: &Text, input: SchemaId, report: &mut Report) {
    let known = model.fields(input);
    let names = || known.iter().map(|field| &*field.name);
    for field in text
        .fields()
        .filter(|field| !names().any(|known| known == *field))
    {
        let diagnostic = report.error(text.span, format!("`{{{field}}}` is no field of the input"));
        diagnostic
            .help("add it to `input`, or write `{{` for a brace")
            .suggest(field, names());
    }
}
