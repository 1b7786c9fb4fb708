//! Rules about what clients do with a tool's input schema.

use unicode_normalization::{UnicodeNormalization, is_nfkc};

use super::{Lint, Linter, Target};
use crate::kinds::Kinds;
use crate::model::{Operation, Schema};
use crate::node::Node;
use crate::source::Span;

impl Linter<'_> {
    pub(super) fn schemas(&mut self, tool: &Operation) {
        let model = self.model;
        if let Some(published) = tool.definition.get("inputSchema") {
            self.check_root_properties(published);
            self.check_headers(published, tool.input);
            self.check_root_combinators(published, tool.span);
        }
        for id in model.reachable(tool.input) {
            let schema = &model[id];
            self.mistakes(id, &Default::default());
            self.check_provider_patterns(schema);
            self.check_normalization(schema);
            self.check_containers(schema);
            if let Some(description) = schema.source.get("description") {
                self.check_comment(description.span);
            }
        }
    }

    fn check_root_properties(&mut self, root: &Node) {
        for property in root.entries_of("properties") {
            let is_sound = (1..=64).contains(&property.key.len())
                && property
                    .key
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
            if !is_sound && self.targets(Target::ClaudeCode) {
                let message = format!(
                    "claude-code drops a tool with a parameter named `{}`",
                    property.key
                );
                let help = if property.key.ends_with('?') {
                    "for an optional field, the `?` goes after the type"
                } else {
                    "use 1 to 64 ASCII letters, digits, `_`, `.` and `-`"
                };
                self.error(Lint::PropertyName, property.key_span, message)
                    .help(help);
            }
            if property.node.as_bool().is_some()
                && (self.targets(Target::Mcp) || self.targets(Target::ClaudeCode))
            {
                let message = "MCP wants each parameter's schema to be an object, and clients have dropped tools over it";
                self.report
                    .lint(
                        Lint::BooleanProperty,
                        self.targets(Target::Mcp),
                        property.key_span,
                        message,
                    )
                    .help("write `{}` for `true`");
            }
        }
    }

    fn check_root_combinators(&mut self, root: &Node, fallback: Span) {
        for entry in root.entries() {
            let is_list = matches!(&*entry.key, "anyOf" | "oneOf" | "allOf");
            for &target in self.targets {
                let effect = match target {
                    Target::Anthropic if is_list => "refuses",
                    Target::ClaudeCode if is_list => "flattens",
                    Target::VsCode if is_list || matches!(&*entry.key, "not" | "if") => "deletes",
                    _ => continue,
                };
                let span = if entry.key_span == Span::default() {
                    fallback
                } else {
                    entry.key_span
                };
                let message = format!(
                    "{} {effect} `{}` at the root of an input",
                    target.name(),
                    entry.key
                );
                self.report
                    .lint(
                        Lint::RootCombinator,
                        target == Target::Anthropic,
                        span,
                        message,
                    )
                    .help("move it into a field, or split the tool");
            }
        }
    }

    fn check_normalization(&mut self, schema: &Schema) {
        let values = schema
            .values
            .iter()
            .flatten()
            .chain(schema.source.get("pattern"))
            .filter_map(|node| Some((node.as_str()?, node.span)));
        let keys = schema
            .properties
            .iter()
            .map(|property| (&*property.name, property.span));
        for (text, span) in values
            .chain(keys)
            .filter(|(text, _)| !text.is_ascii() && !is_nfkc(text))
        {
            if self.targets(Target::ClaudeCode) {
                let normal: String = text.nfkc().collect();
                let message = format!(
                    "claude-code shows the model `{normal}` for this, which the server would then refuse"
                );
                self.report
                    .warn(Lint::UnicodeNormalization, span, message)
                    .help(format!("write `{normal}`"));
            }
        }
    }

    fn check_containers(&mut self, schema: &Schema) {
        let source = &schema.source;
        let span = schema.source.span;
        let declares = |kind| source.get("type").is_some() && schema.declared.contains(kind);
        if self.targets(Target::VsCode)
            && declares(Kinds::ARRAY)
            && source.get("items").is_none()
            && schema.reference.is_none()
        {
            self.error(
                Lint::ArrayWithoutItems,
                span,
                "vscode fails the request when an array has no `items`",
            )
            .help("add `items`; `{}` allows anything");
        }
        if !self.targets(Target::OpenAi) {
            return;
        }
        if declares(Kinds::OBJECT)
            && source.get("properties").is_none()
            && schema.in_place().next().is_none()
        {
            self.report
                .warn(
                    Lint::ObjectWithoutProperties,
                    span,
                    "openai is reported to refuse an object with no `properties`",
                )
                .help("add `properties: {}`, as `toolc export` does");
        }
    }
}
