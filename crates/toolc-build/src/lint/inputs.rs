//! A field of an input that does less than it seems to.

use super::{Lint, Linter};
use crate::model::{CURSOR, Operation};

impl Linter<'_> {
    pub(super) fn check_emails(&mut self, tool: &Operation) {
        let model = self.model;
        // A forwarded tool is skipped, since its API checks its own formats.
        for field in model
            .fields(tool.input)
            .into_iter()
            .filter(|_| tool.route.is_none())
        {
            let schema = &model[field.schema];
            if let Some(format) = schema
                .source
                .get("format")
                .filter(|format| format.as_str() == Some("email"))
                && model[schema.document].is_from_fields
                && schema.source.get("pattern").is_none()
            {
                self.report
                    .warn(
                        Lint::UncheckedEmail,
                        format.span,
                        "`format: email` checks nothing",
                    )
                    .help("write `type: email`, which does");
            }
        }
    }

    /// Reports input fields that no statement uses.
    /// A statement that forgets its tenant would reach every tenant's rows.
    pub(super) fn check_unused_fields(&mut self, tool: &Operation) {
        // With no statement, reading them has failed already.
        let Some(sql) = tool.sql.as_ref().filter(|sql| !sql.statements.is_empty()) else {
            return;
        };
        let placeholders = sql
            .statements
            .iter()
            .flat_map(|statement| &statement.parameters);
        let set = self
            .model
            .server
            .database
            .iter()
            .flat_map(|database| &database.set);
        let is_set = |name: &str| {
            tool.bindings.iter().any(|binding| {
                *binding.field == *name && set.clone().any(|own| own.1 == binding.source)
            })
        };
        for field in self.model.fields(tool.full_input) {
            let name = &*field.name;
            if !placeholders.clone().any(|each| each.field == name)
                && !is_set(name)
                && (name != CURSOR || tool.paging.is_none())
            {
                let is_bound = tool.bindings.iter().any(|binding| *binding.field == *name);
                self.report
                    .warn(
                        Lint::UnusedField,
                        sql.span,
                        format!("no statement of `{}` uses `:{name}`", tool.name),
                    )
                    .help(match is_bound {
                        true => format!("the field is bound, so without a test such as `where {name} = :{name}`, every caller reaches every row"),
                        false => "use it, or remove it from the input".to_owned(),
                    });
            }
        }
    }
}
