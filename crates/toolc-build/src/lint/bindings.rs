//! A tool that lacks what keeps its neighbours to the caller's own data.

use super::{Lint, Linter};
use crate::model::{Kind, Operation, Source};

impl Linter<'_> {
    pub(super) fn check_bindings(&mut self, tool: &Operation) {
        if tool.kind != Kind::Tool || !self.model.server.warn.contains(&Lint::UnboundTool) {
            return;
        }
        let has = |tool: &Operation, source: &Source| {
            tool.bindings
                .iter()
                .any(|binding| binding.source == *source)
        };
        let others = || {
            let tools = self.model.tools().iter();
            tools.filter(|other| other.group == tool.group && other.name != tool.name)
        };
        for binding in others().take(1).flat_map(|first| &first.bindings) {
            let source = &binding.source;
            if !has(tool, source) && others().all(|other| has(other, source)) {
                let message = format!(
                    "`{}` has no field from `{source}`, and every other tool of its group has",
                    tool.name
                );
                self.report
                    .warn(Lint::UnboundTool, tool.span, message)
                    .help(format!(
                        "add `{}` to its input, or `allow: [unbound-tool]` if it needs none",
                        binding.field
                    ));
            }
        }
    }
}
