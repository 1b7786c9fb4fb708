//! Rules about the server, and about a tool's name, description and hints.

use std::collections::HashMap;

use super::{Lint, Linter, Target};
use crate::model::{Operation, Served};
use crate::source::Span;

/// Claude Code cuts descriptions and instructions at this many UTF-16 units.
const LONGEST_DESCRIPTION: usize = 4096;

impl Linter<'_> {
    pub(super) fn server(&mut self) {
        let server = &self.model.server;
        self.check_length(
            "`instructions`",
            server.instructions.as_deref(),
            server.span,
        );
        self.check_tool_count();
        self.check_collisions();
    }

    pub(super) fn tool(&mut self, tool: &Operation) {
        for &target in self.targets.iter() {
            self.check_name(tool, target);
        }
        self.check_description(tool);
        self.check_hints(tool);
        self.check_guards(tool);
    }

    pub(super) fn resource_or_prompt(&mut self, operation: &Operation) {
        if let Some(description) = operation.definition.get("description") {
            self.check_comment(description.span);
        }
        if let Served::Prompt(text) = &operation.served {
            self.check_comment(text.span);
        }
        for id in self.model.reachable(operation.input) {
            self.mistakes(id, &Default::default());
        }
    }

    fn check_guards(&mut self, tool: &Operation) {
        if let Some(question) = &tool.confirm {
            self.check_comment(question.span);
        }
        let is_unguarded = tool.is_destructive()
            && tool.scopes.is_empty()
            && tool.roles.is_empty()
            && tool.confirm.is_none();
        if is_unguarded && self.model.server.warn.contains(&Lint::UnguardedTool) {
            let message = format!(
                "`{}` is destructive, and anyone can call it unasked",
                tool.name
            );
            self.report
                .warn(Lint::UnguardedTool, tool.span, message)
                .help(
                    "add `scopes`, `roles` or `confirm`, or `destructiveHint: false` if it destroys nothing",
                );
        }
    }

    fn check_tool_count(&mut self) {
        const SEARCH_TOOLS: usize = 4;
        let is_searched = self.model.server.is_searched;
        let own = if is_searched { SEARCH_TOOLS } else { 0 };
        for (target, most) in [(Target::Gemini, 512), (Target::VsCode, 128)] {
            let mut listed = self
                .model
                .tools()
                .iter()
                .filter(|tool| tool.is_pinned || !is_searched);
            if let Some(tool) = listed.nth(most - own).filter(|_| self.targets(target)) {
                let message = format!("{} takes at most {most} tools in a request", target.name());
                self.error(Lint::TooManyTools, tool.span, message)
                    .help("split the server, serve some groups only, or set `catalog: search`");
            }
        }
    }

    fn check_collisions(&mut self) {
        let mut seen = HashMap::new();
        for tool in self
            .model
            .tools()
            .iter()
            .filter(|_| self.targets.contains(&Target::ClaudeCode))
        {
            let first = *seen
                .entry(as_claude_code_names(&tool.name))
                .or_insert(&tool.name);
            if *first != tool.name {
                let message =
                    format!("claude-code drops this tool: it gives it the same name as `{first}`");
                self.error(Lint::ToolNameCollision, tool.span, message)
                    .help("make the names differ in a letter, a digit, `_` or `-`");
            }
        }
    }

    fn check_name(&mut self, tool: &Operation, target: Target) {
        let (symbols, longest) = match target {
            Target::ClaudeCode => return self.check_claude_code_name(tool),
            Target::Mcp | Target::VsCode => ("_-.", 128),
            Target::Anthropic | Target::OpenAi => ("_-", 64),
            Target::Gemini => ("_-.:", 128),
        };
        let has_bad_start = target == Target::Gemini
            && !tool
                .name
                .starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if has_bad_start
            || tool.name.len() > longest
            || !tool
                .name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || symbols.contains(c))
        {
            // MCP only advises on names, so for it and for VS Code this is a warning.
            let is_error = !matches!(target, Target::Mcp | Target::VsCode);
            let help = format!(
                "start with a letter, and use at most {longest} ASCII letters, digits and `{symbols}`; keep the old name under `aliases`"
            );
            self.report
                .lint(
                    Lint::ToolName,
                    is_error,
                    tool.span,
                    format!("{} does not take the name `{}`", target.name(), tool.name),
                )
                .help(help);
        }
    }

    fn check_claude_code_name(&mut self, tool: &Operation) {
        const LONGEST: usize = 128;
        let full = as_claude_code_names(&format!("mcp__{}__{}", self.model.server.name, tool.name));
        if full.len() > LONGEST {
            let message = format!(
                "claude-code silently drops this tool: its full name has {} characters, and the most is {LONGEST}",
                full.len()
            );
            self.error(Lint::ToolName, tool.span, message)
                .help("shorten it; the full name is `mcp__SERVER__TOOL`");
        } else if !tool.name.is_ascii() {
            let message = format!("claude-code shows the model this tool as `{full}`");
            self.report
                .warn(Lint::ToolName, tool.span, message)
                .help("use an ASCII name, and put this one in `title`");
        }
    }

    fn check_description(&mut self, tool: &Operation) {
        match tool.definition.get("description").filter(|_| {
            tool.description()
                .is_some_and(|text| !text.trim().is_empty())
        }) {
            Some(node) => {
                self.check_length("this description", node.as_str(), node.span);
                self.check_comment(node.span);
            }
            None => {
                let help = "add `description`: it is how a model chooses a tool";
                self.report
                    .warn(
                        Lint::MissingDescription,
                        tool.span,
                        format!("`{}` has no description", tool.name),
                    )
                    .help(help);
            }
        }
    }

    fn check_length(&mut self, what: &str, text: Option<&str>, span: Span) {
        let length = text
            .filter(|text| text.len() > LONGEST_DESCRIPTION)
            .map_or(0, |text| text.encode_utf16().count());
        if self.targets(Target::ClaudeCode) && length > LONGEST_DESCRIPTION {
            let message = format!(
                "claude-code cuts {what} from {length} characters to {LONGEST_DESCRIPTION}"
            );
            self.report
                .warn(Lint::LongDescription, span, message)
                .help("shorten it, or move detail to the fields' descriptions");
        }
    }

    /// In `Close issue #5`, YAML sees a comment.
    pub(super) fn check_comment(&mut self, span: Span) {
        let text = &self.sources.file(span).text;
        let is_quoted = text
            .get(span.start as usize..)
            .is_some_and(|rest| rest.starts_with(['"', '\'']));
        let comment = text
            .get(span.end as usize..)
            .and_then(|rest| rest.strip_prefix(" #"));
        if !is_quoted && comment.is_some_and(|comment| comment.starts_with(char::is_alphanumeric)) {
            self.report
                .warn(
                    Lint::CutByComment,
                    span,
                    "this text ends at the `#`, which starts a comment",
                )
                .help("put the whole text in quotes");
        }
    }

    fn check_hints(&mut self, tool: &Operation) {
        if tool.is_read_only() && tool.hint("destructiveHint") == Some(true) {
            let span = tool
                .definition
                .get("annotations")
                .and_then(|hints| hints.get("destructiveHint"))
                .map_or(tool.span, |hint| hint.span);
            let help = "remove one of them; a read-only handler may be dropped halfway when its call is cancelled";
            self.report
                .warn(
                    Lint::ContradictoryHints,
                    span,
                    "a tool cannot be both read-only and destructive",
                )
                .help(help);
        }
    }
}

fn as_claude_code_names(name: &str) -> String {
    let unit = |unit| {
        char::from_u32(u32::from(unit))
            .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
            .unwrap_or('_')
    };
    name.encode_utf16().map(unit).collect()
}
