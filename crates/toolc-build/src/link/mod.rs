//! Checks what the keys beside a schema say of it, once the schemas are resolved.

mod bindings;
mod evals;
mod examples;
mod resources;
mod results;
mod routes;
mod sample;
mod sql;
mod text;

use crate::diagnostic::Report;
use crate::model::{Model, Served};
use text::check_placeholders;

pub fn link(model: &mut Model, report: &mut Report) {
    routes::link(model, report);
    bindings::check(model, report);
    examples::link(model, report);
    evals::check(model, report);
    for operation in &model.operations {
        if let Some(question) = &operation.confirm {
            check_placeholders(model, question, operation.full_input, report);
        }
        if let Served::Prompt(text) = &operation.served {
            check_placeholders(model, text, operation.full_input, report);
        }
    }
    results::check(model, report);
    sql::check(model, report);
    resources::check(model, report);
}
