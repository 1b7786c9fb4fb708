//! What the manifest says of a result: `page`, `errors`, and `from` in an output.

use super::text::check_placeholders;
use crate::diagnostic::Report;
use crate::kinds::Kinds;
use crate::model::{Model, Operation, PATH_HELP, is_reply_path};

pub(super) fn check(model: &Model, report: &mut Report) {
    for tool in model.tools() {
        if let Some((paging, list)) = tool.paging.as_ref().zip(model.declared_output(tool))
            && model[list].kinds != Kinds::ARRAY
        {
            report
                .error(paging.span, "a tool with `page` has a list as its `output`")
                .help("write `output: list[Item]`; if the API puts the list in an envelope, name its key as `items` under `page`");
        }
        check_errors(model, tool, report);
    }
    if model.schemas.iter().all(|schema| schema.from.is_none()) {
        return;
    }
    let outputs = model
        .operations
        .iter()
        .filter_map(|tool| Some(tool.output.as_ref()?.schema));
    let fields = model
        .reachable_where(outputs, |_| true)
        .into_iter()
        .flat_map(|part| &model[part].properties);
    for (field, (path, span)) in
        fields.filter_map(|field| Some((field, model.reply_path(field.schema)?)))
    {
        if model.server.upstream.is_none() {
            report.error(*span, "`from` in an output is a place in an API's reply, and the server has no `upstream`");
        } else if path.contains("[]") && !model[field.schema].kinds.overlaps(Kinds::ARRAY) {
            report
                .error(
                    *span,
                    format!("`{path}` gives a list, and `{}` is none", field.name),
                )
                .help("make it a list, or take one item with `[0]`");
        } else if !is_reply_path(path) {
            report
                .error(*span, format!("`{path}` is no place in a reply"))
                .help(PATH_HELP);
        }
    }
}

fn check_errors(model: &Model, tool: &Operation, report: &mut Report) {
    for (cause, span, text) in &tool.errors {
        check_placeholders(model, text, tool.full_input, report);
        let is_status = matches!(
            cause.as_bytes(),
            [b'4' | b'5', b'0'..=b'9', b'0'..=b'9'] | [b'4' | b'5', b'x', b'x']
        );
        if !tool.is_declarative() {
            report
                .error(*span, "a handler words its own errors")
                .help("return `ToolError::new(…)` from it, or add `http` or `sql`");
        } else if !is_status && tool.route.is_some() {
            report
                .error(*span, format!("`{cause}` is no status of a failure"))
                .help("write one such as `404`, or `4xx` or `5xx`");
        }
    }
}
