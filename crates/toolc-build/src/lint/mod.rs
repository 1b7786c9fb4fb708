//! What compiles, and would still fail or work badly in a client.
//!
//! A finding is an error only where a vendor's documentation or source, or observed
//! behaviour, shows that the tool is dropped or the request fails.

mod bindings;
mod headers;
mod inputs;
mod mistakes;
mod outputs;
mod patterns;
mod results;
mod schemas;
mod tools;

use crate::diagnostic::{Diagnostic, Lint, Report, Target};
use crate::model::{Kind, Model, Operation, Origin, Served};
use crate::source::{Sources, Span};

struct Linter<'a> {
    model: &'a Model,
    sources: &'a Sources,
    targets: &'a [Target],
    report: Report,
}

impl Linter<'_> {
    fn targets(&self, target: Target) -> bool {
        self.targets.contains(&target)
    }

    /// Jinja's `{{field}}` is only braces here, so the argument would never be shown.
    fn doubled_braces(&mut self, operation: &Operation) {
        let text = match (&operation.served, &operation.confirm) {
            (Served::Prompt(text), _) | (_, Some(text)) => text,
            _ => return,
        };
        let tight = text.written.replace(' ', "");
        for field in self.model.fields(operation.full_input) {
            let name = &*field.name;
            if tight.contains(&format!("{{{{{name}}}}}")) && text.fields().all(|used| used != name)
            {
                let message = format!("`{{{{{name}}}}}` is plain text, and shows no argument");
                self.report
                    .warn(Lint::DoubledBraces, text.span, message)
                    .help(format!("write `{{{name}}}`"));
            }
        }
    }

    fn error(&mut self, lint: Lint, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report.lint(lint, true, span, message)
    }
}

pub fn lint(model: &Model, sources: &Sources, targets: &[Target], report: &mut Report) {
    let mut linter = Linter {
        model,
        sources,
        targets,
        report: Report::default(),
    };
    linter.server();
    linter.check_output_ids();
    silence(model, &mut linter.report);
    for tool in &model.operations {
        report.diagnostics.append(&mut linter.report.diagnostics);
        linter.doubled_braces(tool);
        linter.check_bindings(tool);
        if tool.kind == Kind::Tool {
            linter.tool(tool);
            linter.check_list_bound(tool);
            linter.check_defaults(tool);
            linter.check_emails(tool);
            linter.check_unused_fields(tool);
            linter.schemas(tool);
            if !targets.is_empty() {
                linter.output(tool);
                linter.check_published(tool);
            }
        } else {
            linter.resource_or_prompt(tool);
        }
        linter
            .report
            .diagnostics
            .retain(|finding| !is_allowed(model, Some(tool), finding));
    }
    report.diagnostics.append(&mut linter.report.diagnostics);
}

fn is_allowed(model: &Model, tool: Option<&Operation>, finding: &Diagnostic) -> bool {
    finding.lint.is_some_and(|lint| {
        model.server.allow.contains(&lint) || tool.is_some_and(|tool| tool.allow.contains(&lint))
    })
}

/// Drops the findings that the server allows, or the tool whose text they are in.
pub fn silence(model: &Model, report: &mut Report) {
    let types = model
        .documents
        .iter()
        .filter(|document| matches!(document.origin, Origin::Type(_)))
        .map(|document| (document.span, None));
    let mut owners: Vec<_> = model
        .operations
        .iter()
        .map(|tool| (tool.span, Some(tool)))
        .chain(types)
        .chain([(model.server.span, None)])
        .collect();
    owners.sort_by_key(|(span, _)| *span);
    report.diagnostics.retain(|finding| {
        let owner = finding.span.and_then(|span| {
            let before = &owners[..owners.partition_point(|(start, _)| {
                (start.file, start.start) <= (span.file, span.start)
            })];
            before
                .last()
                .filter(|(start, _)| start.file == span.file)?
                .1
        });
        !is_allowed(model, owner, finding)
    });
}
