//! A tool's statements, against its input.

use crate::diagnostic::Report;
use crate::model::{Model, Source};

pub(super) fn check(model: &Model, report: &mut Report) {
    for (_, source, span) in model
        .server
        .database
        .iter()
        .flat_map(|database| &database.set)
    {
        if let Source::Setting(name) = source
            && model
                .setting_fields()
                .iter()
                .all(|setting| *setting.name != **name)
        {
            report
                .error(*span, format!("there is no setting `{name}`"))
                .help(format!("declare it, as in `settings: {{{name}: str}}`"));
        }
    }
    for (tool, sql) in model
        .tools()
        .iter()
        .filter_map(|tool| Some((tool, tool.sql.as_ref()?)))
    {
        if model.server.database.is_none() {
            report
                .error(sql.span, "`sql` needs a `database`")
                .help("add `database: ${DATABASE_URL}` under `server`");
            return;
        }
        let fields = model.fields(tool.full_input);
        let names = || fields.iter().map(|field| &*field.name);
        for field in sql
            .statements
            .iter()
            .flat_map(|statement| &statement.parameters)
            .map(|each| &*each.field)
        {
            if names().all(|name| name != field) {
                report
                    .error(
                        sql.span,
                        format!("`:{field}` is no field of the input of `{}`", tool.name),
                    )
                    .help("add it to `input`")
                    .suggest(field, names());
            }
        }
        if let Some(paging) = tool.paging.as_ref().filter(|_| !tool.is_read_only()) {
            report
                .error(
                    paging.span,
                    "each page runs the statement again, so it must only read",
                )
                .help("add `annotations: {readOnlyHint: true}`");
        }
    }
}
