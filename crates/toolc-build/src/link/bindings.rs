//! Each `from`, against the settings and the place where it stands.

use crate::diagnostic::Report;
use crate::model::{Model, Operation, Role, Source};

pub(super) fn check(model: &Model, report: &mut Report) {
    if model.schemas.iter().all(|schema| schema.from.is_none()) {
        return;
    }
    // Lowering has removed the bound fields from these schemas, so the sender could set any `from` field that is left.
    let inputs = model.operations.iter().map(|operation| operation.input);
    let asked = model.requested.iter().map(|asked| asked.schema);
    let settings = model.settings.iter().map(|settings| settings.schema);
    for id in model.reachable_where(inputs.chain(asked).chain(settings), |_| true) {
        if let Some((from, span)) = &model[id].from {
            report
                .error(*span, format!("`from: {from}` is used where it cannot be filled in"))
                .help("only a field that stands directly under `input` is bound; one in a list, a union, a nested object or a form is not");
        }
    }
    for operation in &model.operations {
        check_operation(model, operation, report);
    }
}

fn check_operation(model: &Model, operation: &Operation, report: &mut Report) {
    let settings = || model.setting_fields().iter().map(|setting| &*setting.name);
    for binding in &operation.bindings {
        let field = &*binding.field;
        if let Source::Setting(name) = &binding.source
            && !settings().any(|known| known == name)
        {
            report
                .error(binding.span, format!("there is no setting `{name}`"))
                .help(format!("declare it, as in `settings: {{{name}: str}}`"));
        }
        let is_completed = operation
            .helpers
            .iter()
            .any(|helper| helper.role == Role::Complete(field.to_owned()));
        let is_in_uri = operation
            .uri
            .iter()
            .flat_map(|uri| uri.variables())
            .any(|name| name == field);
        if is_completed || is_in_uri {
            let place = if is_in_uri {
                "be in the URI"
            } else {
                "have `complete`"
            };
            report
                .error(
                    binding.span,
                    format!(
                        "`{field}` of `{}` is bound, so it cannot {place}",
                        operation.name
                    ),
                )
                .help("a client never gives or sees a bound field");
        }
    }
}
