//! Rules about patterns.

use std::collections::HashSet;

use super::outputs::{LOSES_ALL, patterns};
use super::{Lint, Linter, Target};
use crate::model::Schema;
use crate::pattern::{Backtracking, Spelling};
use crate::source::Span;

impl Linter<'_> {
    /// `fatal` are the patterns that the TypeScript client compiles as it lists.
    pub(super) fn check_patterns(&mut self, schema: &Schema, fatal: &HashSet<Span>) {
        for (source, span) in patterns(&schema.source) {
            self.check_pattern(source, span, fatal.contains(&span));
        }
    }

    pub(super) fn check_pattern(&mut self, source: &str, span: Span, is_fatal: bool) {
        let spelling = Spelling::of(source);
        let mistake = mistake(source, &spelling);
        if let Some((message, help)) = &mistake {
            self.report
                .warn(Lint::MistypedPattern, span, *message)
                .help(help);
        }
        let is_portable = spelling.portable == source && spelling.flaw.is_none();
        let effect = match &mistake {
            _ if is_portable || self.targets.is_empty() => return,
            _ if is_fatal => LOSES_ALL,
            None => "clients that check values then fail",
            Some(_) => return,
        };
        let help = mistake
            .map(|(_, help)| help)
            .or(spelling.flaw.map(str::to_owned))
            .unwrap_or_else(|| format!("write '{}'", spelling.portable));
        self.report
            .warn(
                Lint::JavascriptPattern,
                span,
                format!("JavaScript's `u` flag refuses this pattern; {effect}"),
            )
            .help(help);
    }

    pub(super) fn check_provider_patterns(&mut self, schema: &Schema) {
        if !self.targets(Target::OpenAi) {
            return;
        }
        for (_, span) in schema
            .backtracking
            .iter()
            .filter(|(need, _)| *need == Backtracking::LookAround)
        {
            self.report
                .warn(
                    Lint::LookAround,
                    *span,
                    "openai is reported to refuse look-around in a pattern",
                )
                .help("rewrite the pattern without it");
        }
        for (source, span) in patterns(&schema.source) {
            let spelling = Spelling::of(source);
            if spelling.has_property {
                self.report
                    .warn(
                        Lint::ProviderPattern,
                        span,
                        r"openai is reported to refuse `\p{…}` in a pattern",
                    )
                    .help("`toolc export` moves it to the description; else list the characters");
            }
            if spelling.has_bare_bracket && !spelling.has_posix_class {
                self.report
                    .warn(Lint::ProviderPattern, span, "some providers of openai's API are reported to refuse a bare `[` in a class")
                    .help(r"write `\[`");
            }
        }
    }
}

/// A habit from another language, and its mend.
fn mistake(source: &str, spelling: &Spelling) -> Option<(&'static str, String)> {
    Some(if source.starts_with("/^") {
        (
            "this pattern starts with a `/` before its `^`, so it matches nothing",
            "leave out the slashes of JavaScript".to_owned(),
        )
    } else if source.contains('\u{8}') {
        (
            r"inside double quotes, `\b` is a backspace",
            "put the pattern in single quotes".to_owned(),
        )
    } else if spelling.has_posix_class {
        (
            "patterns have no POSIX classes, so this one lists the letters of its name",
            "write the ranges, as in `[A-Za-z]`".to_owned(),
        )
    } else {
        (
            "a count with no lower bound is plain text",
            format!("write `{{0,{}}}`", spelling.open_count.as_ref()?),
        )
    })
}
