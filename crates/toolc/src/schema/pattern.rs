//! The `pattern` keyword.

use std::sync::OnceLock;

use regex_automata::meta::Regex;

/// A pattern that the compiler translated from ECMA-262, built on first use.
pub struct Pattern {
    pub(super) source: &'static str,
    pub(crate) translated: &'static str,
    /// The first character of each stretch that the pattern does not tell apart, and its stand-in.
    folds: &'static [(char, char)],
    regex: OnceLock<Option<Regex>>,
    /// Called through a pointer, so that a program with no patterns links no regex engine.
    search: fn(&Pattern, &str) -> bool,
}

impl Pattern {
    pub const fn new(source: &'static str, translated: &'static str) -> Self {
        Self {
            source,
            translated,
            folds: &[],
            regex: OnceLock::new(),
            search: Self::search,
        }
    }

    /// One whose classes were too large, so that the compiler has cut them down to stand-ins.
    pub const fn folded(
        source: &'static str,
        translated: &'static str,
        folds: &'static [(char, char)],
    ) -> Self {
        Self {
            source,
            translated,
            folds,
            regex: OnceLock::new(),
            search: Self::search_folded,
        }
    }

    fn search_folded(&self, text: &str) -> bool {
        let stand_in = |c| {
            self.folds[..self.folds.partition_point(|fold| fold.0 <= c)]
                .last()
                .map_or(c, |fold| fold.1)
        };
        self.search(&text.chars().map(stand_in).collect::<String>())
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        (self.search)(self, text)
    }

    fn search(&self, text: &str) -> bool {
        let regex = self.regex.get_or_init(|| {
            // The compiler has bounded the size.
            Regex::builder()
                .configure(Regex::config().nfa_size_limit(None))
                .build(self.translated)
                .ok()
        });
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}
