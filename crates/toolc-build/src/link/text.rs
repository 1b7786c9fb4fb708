//! Text with `{field}` in it, against an input.

use crate::diagnostic::{Report, nearest};
use crate::model::{Model, SchemaId, Text};

pub(super) fn check_placeholders(model: &Model, text: &Text, input: SchemaId, report: &mut Report) {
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
