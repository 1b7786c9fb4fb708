//! The `pattern` keyword.

use std::sync::OnceLock;

use regex_automata::meta::Regex;

/// A pattern that the compiler translated from ECMA-262, built on first use.
pub struct Pattern {
    pub(super) source: &'static str,
    translated: &'static str,
    regex: OnceLock<Option<Regex>>,
    /// Called through a pointer, so that a program with no patterns links no regex engine.
    search: fn(&Pattern, &str) -> bool,
}

impl Pattern {
    pub const fn new(source: &'static str, translated: &'static str) -> Self {
        Self {
            source,
            translated,
            regex: OnceLock::new(),
            search: Self::search,
        }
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
