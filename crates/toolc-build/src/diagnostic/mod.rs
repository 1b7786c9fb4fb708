//! Errors and warnings, and how they are shown.

mod lints;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

pub use lints::{Lint, Target};

use crate::source::{Sources, Span};

/// How much of a very long line is shown on each side of the place.
const CONTEXT: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub span: Option<Span>,
    pub message: String,
    pub help: Option<String>,
    pub is_error: bool,
    pub lint: Option<Lint>,
}

impl Diagnostic {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Suggests the known word nearest to `word`, or else lists a few.
    pub fn suggest<'a>(
        &mut self,
        word: &str,
        known: impl IntoIterator<Item = &'a str> + Clone,
    ) -> &mut Self {
        const MOST_LISTED: usize = 30;
        if let Some(near) = nearest(word, known.clone()) {
            return self.help(format!("did you mean `{near}`?"));
        }
        let listed: Vec<_> = known.into_iter().take(MOST_LISTED).collect();
        if listed.is_empty() {
            self
        } else {
            self.help(format!("expected one of `{}`", listed.join("`, `")))
        }
    }

    /// Says so if the place has a character that looks like a space, or like nothing. It is the likely cause.
    pub fn name_odd_character(&mut self, sources: &Sources) {
        let Some(span) = self.span else { return };
        let file = sources.file(span);
        let start = (span.start as usize).min(file.text.len());
        let line = file.line_range(file.line_index(start));
        let near = line.start.max(start.saturating_sub(CONTEXT))..line.end.min(start + CONTEXT);
        let near =
            file.text.floor_char_boundary(near.start)..file.text.floor_char_boundary(near.end);
        let odd = file
            .text
            .get(near)
            .unwrap_or_default()
            .chars()
            .find_map(|c| match c {
                '\u{a0}' | '\u{202f}' => Some(("a no-break space", c)),
                '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
                    Some(("an invisible character", c))
                }
                _ => (c.is_whitespace() && !c.is_ascii()).then_some(("an unusual space", c)),
            });
        if let Some((what, c)) = odd {
            let cause = format!("this line has {what} (U+{:04X}); retype it", u32::from(c));
            self.help = Some(
                self.help
                    .take()
                    .map_or(cause.clone(), |help| format!("{cause}\n{help}")),
            );
        }
    }

    /// In the style of rustc, with the source line.
    pub fn render(&self, sources: &Sources) -> String {
        let mut title = if self.is_error {
            Level::ERROR
        } else {
            Level::WARNING
        }
        .primary_title(&self.message);
        if let Some(lint) = self.lint {
            title = title.id(lint.name());
        }
        let mut group = Group::with_title(title);
        if let Some(span) = self.span {
            let file = sources.file(span);
            let index = file.line_index((span.start as usize).min(file.text.len()));
            let line = file.line_range(index);
            let clamp = |offset: usize| {
                file.text
                    .floor_char_boundary(offset.clamp(line.start, line.end))
            };
            let start = clamp(span.start as usize);
            let end = clamp((span.end as usize).min(start + CONTEXT)).max(start);
            let shown = clamp(start.saturating_sub(CONTEXT))..clamp(end + CONTEXT);
            let snippet = Snippet::source(&file.text[shown.clone()])
                .line_start(index + 1)
                .path(file.path.to_string_lossy());
            group =
                group.element(snippet.annotation(
                    AnnotationKind::Primary.span(start - shown.start..end - shown.start),
                ));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }

    /// On one line, which is all that cargo shows of a warning.
    pub fn summary(&self, sources: &Sources) -> String {
        let place = self
            .span
            .map_or_else(String::new, |span| format!("{}: ", sources.locate(span)));
        let lint = self
            .lint
            .map_or_else(String::new, |lint| format!(" [{}]", lint.name()));
        let help = self
            .help
            .as_ref()
            .map_or_else(String::new, |help| format!("; help: {help}"));
        format!("{place}{}{lint}{help}", self.message).replace(char::is_control, " ")
    }
}

/// Every diagnostic of one run.
#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub fn error(
        &mut self,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic {
            span: span.into(),
            message: message.into(),
            help: None,
            is_error: true,
            lint: None,
        })
    }

    pub fn warn(&mut self, lint: Lint, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.lint(lint, false, span, message)
    }

    pub fn lint(
        &mut self,
        lint: Lint,
        is_error: bool,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let diagnostic = self.error(span, message);
        (diagnostic.lint, diagnostic.is_error) = (Some(lint), is_error);
        diagnostic
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.is_error)
    }
}

/// The known word that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MOST_COMPARED: usize = 2000;
    let fold = |text: &str| {
        text.chars()
            .take(64)
            .filter(|c| !matches!(c, '_' | '-'))
            .collect::<String>()
            .to_lowercase()
    };
    let word = fold(word);
    known
        .into_iter()
        .take(MOST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&word, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= (word.chars().count() / 4).max(1))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
