//! The cases under `evals`, against the tools that they name.

use super::sample::Sample;
use crate::diagnostic::Report;
use crate::kinds::Kinds;
use crate::model::{BuiltIn, Model, Operation, SchemaId, contained_text};
use crate::node::Node;
use crate::source::Span;

const ARGUMENT: Sample = Sample {
    name: "argument",
    schema: "input",
};
const RESULT: Sample = Sample {
    name: "result",
    schema: "output",
};

pub(super) fn check(model: &Model, report: &mut Report) {
    for case in &model.evals {
        let never = Vec::from_iter(
            case.never
                .iter()
                .filter_map(|(name, span)| tool(model, name, *span, report)),
        );
        for call in &case.calls {
            let Some(tool) = tool(model, &call.tool, call.span, report) else {
                continue;
            };
            if never.iter().any(|other| other.name == tool.name) {
                report.error(
                    call.span,
                    format!("`{}` is under both `calls` and `never`", call.tool),
                );
            }
            if let Some(arguments) = &call.arguments {
                let bound = Vec::from_iter(tool.bindings.iter().map(|binding| &*binding.field));
                for entry in arguments
                    .entries()
                    .iter()
                    .filter(|entry| bound.contains(&&*entry.key))
                {
                    report.error(
                        entry.key_span,
                        format!(
                            "`{}` is bound with `from`, so a model never sends it",
                            entry.key
                        ),
                    );
                }
                check_partial(model, tool.input, &arguments.without(&bound), report);
            }
            if let (Some(result), Some(output)) = (&call.returns, model.declared_output(tool)) {
                RESULT.check(model, output, result, report);
            }
        }
    }
}

fn tool<'a>(
    model: &'a Model,
    name: &str,
    span: Span,
    report: &mut Report,
) -> Option<&'a Operation> {
    let found = model
        .tool(name)
        .filter(|tool| !tool.is_hidden_from_models());
    if found.is_none() {
        let names = model
            .tools()
            .iter()
            .filter(|tool| !tool.is_hidden_from_models())
            .map(|tool| &*tool.name);
        report
            .error(
                span,
                format!("this case names `{name}`, which is no tool that a model sees"),
            )
            .suggest(name, names);
    }
    found
}

/// `with` names only the fields that matter, at any depth, so no field is required.
fn check_partial(model: &Model, id: SchemaId, value: &Node, report: &mut Report) {
    let (kinds, parts) = (model[id].kinds, model.conjuncts(&[id]));
    let is_decimal = || {
        model
            .reachable(id)
            .iter()
            .any(|&part| model[part].built_in() == Some(BuiltIn::Decimal))
    };
    if contained_text(value).is_some() && kinds.overlaps(Kinds::STRING)
        || value.as_number().is_some() && is_decimal()
    {
        return;
    }
    if value.is_map() && kinds.overlaps(Kinds::OBJECT) {
        let fields = model.fields(id);
        for entry in value.entries() {
            let declared = Vec::from_iter(
                fields
                    .iter()
                    .filter(|field| field.name == entry.key)
                    .map(|field| field.schema),
            );
            let others = model.member(&parts, &entry.key).parts;
            if declared.is_empty()
                && (!fields.is_empty() && others.is_empty()
                    || others.iter().any(|&part| model[part].kinds == Kinds::NONE))
            {
                report
                    .error(
                        entry.key_span,
                        format!("the input has no field `{}` here", entry.key),
                    )
                    .suggest(&entry.key, fields.iter().map(|field| &*field.name));
            } else if !entry.node.is_null() {
                check_against_any(
                    model,
                    if declared.is_empty() {
                        &others
                    } else {
                        &declared
                    },
                    &entry.node,
                    report,
                );
            }
        }
    } else if value.as_list().is_some() && kinds.overlaps(Kinds::ARRAY) {
        for (position, item) in value.items().iter().enumerate() {
            check_against_any(model, &model.item(&parts, position).parts, item, report);
        }
    } else {
        ARGUMENT.check(model, id, value, report);
    }
}

/// Several branches of a union may declare one field. If none takes the value, the first one's faults are reported.
fn check_against_any(model: &Model, schemas: &[SchemaId], value: &Node, report: &mut Report) {
    let faults = schemas.iter().map(|&schema| {
        let mut own = Report::default();
        check_partial(model, schema, value, &mut own);
        own.diagnostics
    });
    report
        .diagnostics
        .extend(faults.min_by_key(Vec::len).unwrap_or_default());
}
