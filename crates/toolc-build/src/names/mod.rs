//! Rust names for whatever a manifest calls things. They are users' API, so these rules never change.

mod collisions;

use heck::ToSnakeCase;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use collisions::{Claim, YIELDING, settle};

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];
/// Keywords that not even `r#` makes usable.
pub const UNUSABLE: &[&str] = &["self", "Self", "super", "crate"];

/// Symbols that carry meaning wherever they stand.
const SYMBOLS: &[(char, &str)] = &[
    ('+', "plus"),
    ('<', "less"),
    ('>', "greater"),
    ('=', "equal"),
    ('!', "not"),
    ('*', "star"),
    ('%', "percent"),
    ('&', "and"),
    ('|', "or"),
    ('@', "at"),
    ('#', "hash"),
    ('$', "dollar"),
    ('^', "caret"),
    ('~', "tilde"),
    ('?', "question"),
];
/// Symbols that only part words, unless there are no words.
const SEPARATORS: &[(char, &str)] = &[
    ('-', "minus"),
    ('_', "underscore"),
    ('.', "dot"),
    ('/', "slash"),
    ('\\', "backslash"),
    (':', "colon"),
    (';', "semicolon"),
    (',', "comma"),
    (' ', "space"),
    ('\t', "tab"),
    ('\n', "newline"),
    ('\r', "return"),
    ('"', "quote"),
    ('\'', "apostrophe"),
    ('`', "backtick"),
    ('(', "open paren"),
    (')', "close paren"),
    ('[', "open bracket"),
    (']', "close bracket"),
    ('{', "open brace"),
    ('}', "close brace"),
];

/// Letters that rustc takes in a name with no warning. A lone Greek or Cyrillic one may pass for Latin.
fn is_kept(c: char, is_among_several: bool) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(c, '一'..='\u{9FA5}' | 'ぁ'..='ゔ' | 'ァ'..='ヺ' | 'ー' | '가'..='힣')
        || is_among_several && matches!(c, 'Α'..='Ρ' | 'Σ'..='Ω' | 'α'..='ω' | 'А'..='я')
}

/// The lower-case words of a text.
fn words(text: &str) -> Vec<String> {
    let has_words = text.chars().any(char::is_alphanumeric);
    let is_among_several = text.chars().filter(|c| !c.is_ascii()).count() > 2;
    let spelling = |table: &[(char, &'static str)], c| {
        table
            .iter()
            .find(|(symbol, _)| *symbol == c)
            .map(|(_, word)| *word)
    };
    let mut spelt = String::new();
    for c in text.chars() {
        let mut push = |c: char| match (spelling(SYMBOLS, c), spelling(SEPARATORS, c)) {
            _ if is_kept(c, is_among_several) => spelt.push(c),
            (_, Some(_)) if has_words && (c != '-' || !spelt.is_empty()) => spelt.push(' '),
            (Some(word), _) | (_, Some(word)) => spelt.extend([" ", word, " "]),
            _ => spelt.push_str(&format!(" u{:x} ", c as u32)),
        };
        if is_kept(c, is_among_several) || c.is_ascii() {
            push(c)
        } else {
            c.nfkd().filter(|c| !is_combining_mark(*c)).for_each(push)
        }
    }
    let words: Vec<_> = spelt
        .to_snake_case()
        .split('_')
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect();
    if words.is_empty() {
        vec!["empty".to_owned()]
    } else {
        words
    }
}

/// The name of a field or a method.
pub fn snake(text: &str) -> String {
    usable(words(text).join("_"), "v", "_")
}

/// The name of a type or a variant.
pub fn pascal(text: &str) -> String {
    usable(extend("", text), "V", "Value")
}

/// A type's name with one more step of its path.
pub fn extend(name: &str, step: &str) -> String {
    let mut name = name.to_owned();
    for word in words(step) {
        // Otherwise `1.5` and `15` would be one name.
        if name.ends_with(|c: char| c.is_ascii_digit())
            && word.starts_with(|c: char| c.is_ascii_digit())
        {
            name.push('_');
        }
        name.extend(
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1)),
        );
    }
    name
}

/// A name that the user chose for a type, kept as it is if it is already in Rust's style.
pub fn type_name(text: &str) -> String {
    let is_in_style = text.starts_with(|c: char| c.is_ascii_uppercase())
        && text.chars().all(|c| c.is_ascii_alphanumeric());
    if is_in_style {
        usable(text.to_owned(), "V", "Value")
    } else {
        pascal(text)
    }
}

fn usable(name: String, prefix: &str, suffix: &str) -> String {
    match name {
        _ if name.starts_with(|c: char| c.is_ascii_digit()) => format!("{prefix}{name}"),
        _ if UNUSABLE.contains(&&*name) => name + suffix,
        _ => name,
    }
}

/// The name as source code has it.
pub fn written(name: &str) -> String {
    if KEYWORDS.contains(&name) {
        format!("r#{name}")
    } else {
        name.to_owned()
    }
}
