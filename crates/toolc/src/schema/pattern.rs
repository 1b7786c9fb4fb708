//! The `pattern` keyword.

use std::sync::OnceLock;

use regex_automata::meta::Regex;

/// A pattern that the compiler translated from ECMA-262.
pub struct Pattern {
    pub(super) source: &'static str,
    pub(crate) translated: &'static str,
    matcher: Matcher,
}

enum Matcher {
    Table(Table),
    /// The engine is called through a pointer, so that a program whose patterns are all tables does not link it.
    Engine(Engine, fn(&Engine, &str, &str) -> bool),
}

/// A finite automaton that the compiler built. State 0 refuses, state 1 matches, and state 2 is the start.
struct Table {
    /// Each byte's column. The last byte has the highest.
    columns: &'static [u8; 256],
    /// A row for each state from 2 on, with the next state in each column and then that for the end of the text.
    steps: &'static [u8],
}

/// For a pattern too large for a table. The regex is built on first use.
struct Engine {
    /// The first character of each stretch that the pattern does not tell apart, and its stand-in.
    folds: &'static [(char, char)],
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub const fn table(
        source: &'static str,
        translated: &'static str,
        columns: &'static [u8; 256],
        steps: &'static [u8],
    ) -> Self {
        Self {
            source,
            translated,
            matcher: Matcher::Table(Table { columns, steps }),
        }
    }

    pub const fn new(source: &'static str, translated: &'static str) -> Self {
        Self::folded(source, translated, &[])
    }

    /// A pattern whose classes were too large, so that the compiler has cut them down to stand-ins.
    pub const fn folded(
        source: &'static str,
        translated: &'static str,
        folds: &'static [(char, char)],
    ) -> Self {
        let regex = OnceLock::new();
        Self {
            source,
            translated,
            matcher: Matcher::Engine(Engine { folds, regex }, Engine::is_match),
        }
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        match &self.matcher {
            Matcher::Table(table) => table.is_match(text),
            Matcher::Engine(engine, is_match) => is_match(engine, self.translated, text),
        }
    }
}

impl Table {
    fn is_match(&self, text: &str) -> bool {
        let end = usize::from(self.columns[255]) + 1;
        let step = |row: usize, column: usize| self.steps.get(row * (end + 1) + column).copied();
        let mut row = 0;
        for &byte in text.as_bytes() {
            match step(row, self.columns[usize::from(byte)].into()) {
                Some(state @ 2..) => row = usize::from(state - 2),
                verdict => return verdict == Some(1),
            }
        }
        step(row, end) == Some(1)
    }
}

impl Engine {
    fn is_match(&self, translated: &str, text: &str) -> bool {
        let regex = self.regex.get_or_init(|| {
            // The compiler has bounded the size.
            Regex::builder()
                .configure(Regex::config().nfa_size_limit(None))
                .build(translated)
                .ok()
        });
        let stand_in = |c| {
            self.folds[..self.folds.partition_point(|fold| fold.0 <= c)]
                .last()
                .map_or(c, |fold| fold.1)
        };
        regex.as_ref().is_some_and(|regex| match self.folds {
            [] => regex.is_match(text),
            _ => regex.is_match(&text.chars().map(stand_in).collect::<String>()),
        })
    }
}
