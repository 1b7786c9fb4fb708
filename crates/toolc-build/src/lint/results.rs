//! A result that may flood a model, and a default that the API never gets.

use super::{Lint, Linter};
use crate::kinds::Kinds;
use crate::model::{Limit, Operation, Place};

impl Linter<'_> {
    pub(super) fn check_list_bound(&mut self, tool: &Operation) {
        let model = self.model;
        let is_wanted = model.server.warn.contains(&Lint::UnboundedList)
            && tool.budget.is_none()
            && tool.paging.is_none();
        let Some(output) = tool.output.as_ref().filter(|_| is_wanted) else {
            return;
        };
        let is_unbounded = |id| {
            let parts = model.conjuncts(&[id]);
            model[id].kinds - Kinds::NULL == Kinds::ARRAY
                && !parts
                    .iter()
                    .flat_map(|&part| &model[part].limits)
                    .any(|limit| matches!(limit, Limit::MaxItems(_)))
        };
        if model
            .fields(output.schema)
            .iter()
            .any(|field| is_unbounded(field.schema))
        {
            self.report
                .warn(
                    Lint::UnboundedList,
                    tool.span,
                    format!("`{}` returns a list of any length", tool.name),
                )
                .help("add `page`, `budget` or `maxItems`, or a `budget` under `server`");
        }
    }

    pub(super) fn check_defaults(&mut self, tool: &Operation) {
        let model = self.model;
        let Some(route) = tool
            .route
            .as_ref()
            .filter(|route| route.sends_defaults != Some(false))
        else {
            return;
        };
        let sent = route
            .all_parameters()
            .filter(|each| !each.is_fixed && each.place != Place::Path);
        for parameter in sent.filter(|each| {
            tool.bindings
                .iter()
                .all(|bound| *bound.field != each.source)
        }) {
            let name = &parameter.source;
            if route.sends_defaults.is_none() {
                if let Some(default) = model.default_of(tool.full_input, name) {
                    self.report
                        .warn(Lint::UnsentDefault, default.span, format!("the `default` of `{name}` is shown to the model, and is not sent to the API"))
                        .help("add `sendDefaults: true` under `upstream`, or `false` if the API has the same defaults");
                }
                continue;
            }
            let field = model.member(&model.conjuncts(&[tool.full_input]), name);
            let inner = field.parts.iter().flat_map(|&part| model.fields(part));
            for (inner, default) in
                inner.filter_map(|inner| Some((inner, model[inner.schema].default.as_ref()?)))
            {
                self.report
                    .warn(Lint::UnsentDefault, default.span, format!("the `default` of `{name}.{}` is not sent: only a field directly under `input` is filled in", inner.name))
                    .help("say it in the field's description, or make the field required");
            }
        }
    }
}
