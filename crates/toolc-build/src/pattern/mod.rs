//! Translates ECMA-262 patterns for the runtime's linear-time engine.
//!
//! The two syntaxes look alike and differ in meaning: there, `\d`, `\w` and `\b` know only
//! ASCII, `.` stops at four line ends, and `[` inside a class is a plain character.

mod fold;
mod matcher;
mod spelling;
mod table;

use std::cell::OnceCell;
use std::fmt::Write;

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::limits;
pub(crate) use matcher::Matcher;
pub use spelling::Spelling;
pub(crate) use table::Table;

pub struct Pattern {
    pub source: String,
    /// The same pattern in the syntax of the runtime's engine.
    pub translated: String,
    /// If there are any, `translated` is for text whose characters [`fold`] has replaced.
    pub folds: Vec<(char, char)>,
    regex: OnceCell<Option<Matcher>>,
}

impl Pattern {
    /// A pattern that messages call by the name of a `format`.
    pub fn of_format(name: &str, translated: String) -> Self {
        Self {
            source: name.to_owned(),
            translated,
            folds: Vec::new(),
            regex: OnceCell::new(),
        }
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex
            .get_or_init(|| Matcher::new(&self.translated))
            .as_ref()
            .is_some_and(|regex| regex.is_match(&fold::text(&self.folds, text)))
    }
}

/// What no linear-time engine has. Of the two, providers mind look-around more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backtracking {
    BackReference,
    LookAround,
}

impl Backtracking {
    pub fn of(source: &str) -> Option<Self> {
        if let Err(Unusable::Needs(need)) = compile(source) {
            Some(need)
        } else {
            None
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::BackReference => "a back-reference",
            Self::LookAround => "look-around",
        }
    }
}

pub enum Unusable {
    Needs(Backtracking),
    Invalid(String),
}

const SPACE: &str =
    r"\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
const EVERYTHING: &str = r"\x00-\x{10FFFF}";

pub fn compile(source: &str) -> Result<Pattern, Unusable> {
    let mut translator = Translator {
        rest: source,
        out: String::new(),
        needs: None,
        property_ranges: 0,
    };
    translator.pattern()?;
    let parsed = parse(&translator.out)?;
    let mut folds = Vec::new();
    if size(&parsed) > limits::PATTERN_SIZE {
        let folded = fold::fold(&parsed).filter(|(folded, _)| size(folded) <= limits::PATTERN_SIZE);
        let (folded, table) = folded.ok_or_else(too_large)?;
        translator.out = folded.to_string();
        folds = table;
    }
    match translator.needs {
        Some(need) => Err(Unusable::Needs(need)),
        None => Ok(Pattern {
            source: source.to_owned(),
            translated: translator.out,
            folds,
            regex: OnceCell::new(),
        }),
    }
}

fn parse(translated: &str) -> Result<Hir, Unusable> {
    regex_syntax::parse(translated).map_err(|error| match error {
        regex_syntax::Error::Parse(error) => invalid(error.kind()),
        regex_syntax::Error::Translate(error) => invalid(error.kind()),
        error => invalid(error),
    })
}

fn too_large() -> Unusable {
    let limit = limits::PATTERN_SIZE;
    Unusable::Invalid(format!(
        "is past the pattern size limit of {limit} with its repetitions written out; write `+` for a long one, and add `maxLength`"
    ))
}

fn invalid(problem: impl std::fmt::Display) -> Unusable {
    Unusable::Invalid(format!("is not valid: {problem}"))
}

fn size(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class
            .ranges()
            .iter()
            .map(|range| range.end().len_utf8())
            .sum(),
        HirKind::Repetition(repeat) => {
            size(&repeat.sub).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        kind => kind.subs().iter().map(size).fold(1, usize::saturating_add),
    }
}

enum Atom {
    /// A code point, which may be half of a surrogate pair.
    Code(u32),
    /// A set, written so that it can stand in a class or outside one.
    Set(String),
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    needs: Option<Backtracking>,
    /// How many ranges the Unicode properties so far have been written out as.
    property_ranges: usize,
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn until(&mut self, end: char) -> Result<&'a str, Unusable> {
        let (inside, rest) = self
            .rest
            .split_once(end)
            .ok_or_else(|| invalid(format!("a `{end}` is missing")))?;
        self.rest = rest;
        Ok(inside)
    }

    fn pattern(&mut self) -> Result<(), Unusable> {
        let mut can_repeat = false;
        while let Some(c) = self.next() {
            if let Some(quantifier) = self.quantifier(c) {
                if !can_repeat {
                    return Err(invalid(format!("`{quantifier}` has nothing to repeat")));
                }
                // Whether it is lazy makes no difference to whether it matches.
                self.eat("?");
                self.out.push_str(&quantifier);
                can_repeat = false;
                continue;
            }
            can_repeat = !matches!(c, '(' | '|' | '^' | '$');
            match c {
                '^' | '$' | '|' | ')' => self.out.push(c),
                '.' => self.out.push_str(r"[^\n\r\x{2028}\x{2029}]"),
                '(' => self.group()?,
                '[' => self.class()?,
                '\\' if self.eat("b") => self.out.push_str(r"(?-u:\b)"),
                '\\' if self.eat("B") => self.out.push_str(r"(?-u:\B)"),
                '\\' if self.rest.starts_with(|c| matches!(c, '1'..='9'))
                    || self.rest.starts_with("k<") =>
                {
                    self.needs = self.needs.max(Some(Backtracking::BackReference));
                }
                _ => match self.atom(c)? {
                    Atom::Set(set) => self.out.push_str(&set),
                    Atom::Code(0xD800..=0xDFFF) => self.out.extend(["[^", EVERYTHING, "]"]),
                    Atom::Code(code) => push_code(&mut self.out, code),
                },
            }
        }
        Ok(())
    }

    /// A `{` that does not open a count is a plain character.
    fn quantifier(&mut self, c: char) -> Option<String> {
        if c != '{' {
            return matches!(c, '*' | '+' | '?').then(|| c.to_string());
        }
        let counts = &self.rest[..self.rest.find(|c: char| !c.is_ascii_digit() && c != ',')?];
        let rest = self.rest[counts.len()..].strip_prefix('}')?;
        (counts.starts_with(|c: char| c.is_ascii_digit()) && counts.matches(',').count() < 2).then(
            || {
                self.rest = rest;
                format!("{{{counts}}}")
            },
        )
    }

    fn group(&mut self) -> Result<(), Unusable> {
        if ["?=", "?!", "?<=", "?<!"]
            .iter()
            .any(|opening| self.eat(opening))
        {
            self.needs = Some(Backtracking::LookAround);
        } else if self.eat("?<") {
            self.until('>')?;
        } else if !self.eat("?:") && self.rest.starts_with('?') {
            return Err(invalid(
                "flags such as `(?i)`, and `(?P<name>`, belong to other engines",
            ));
        }
        self.out.push_str("(?:");
        Ok(())
    }

    fn class(&mut self) -> Result<(), Unusable> {
        let is_negated = self.eat("^");
        let mut members = String::new();
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                push_member(&mut members, first);
                continue;
            }
            match (first, self.class_atom()?) {
                (Atom::Code(first), Atom::Code(last)) if first > last => {
                    return Err(invalid("a range in a class runs backwards"));
                }
                (Atom::Code(first), Atom::Code(last)) => push_range(&mut members, first, last),
                (first, last) => [first, Atom::Code('-'.into()), last]
                    .into_iter()
                    .for_each(|atom| push_member(&mut members, atom)),
            }
        }
        let opening = if is_negated == members.is_empty() {
            "["
        } else {
            "[^"
        };
        self.out.extend([
            opening,
            if members.is_empty() {
                EVERYTHING
            } else {
                &members
            },
            "]",
        ]);
        Ok(())
    }

    fn class_atom(&mut self) -> Result<Atom, Unusable> {
        let c = self.next().ok_or_else(|| invalid("a `]` is missing"))?;
        self.atom(c)
    }

    fn atom(&mut self, c: char) -> Result<Atom, Unusable> {
        if c != '\\' {
            return Ok(Atom::Code(c.into()));
        }
        let letter = self
            .next()
            .ok_or_else(|| invalid("it ends in a backslash"))?;
        let set = |members: &str| {
            Ok(Atom::Set(format!(
                "[{}{members}]",
                if letter.is_uppercase() { "^" } else { "" }
            )))
        };
        Ok(Atom::Code(match letter {
            'd' | 'D' => return set("0-9"),
            'w' | 'W' => return set("0-9A-Za-z_"),
            's' | 'S' => return set(SPACE),
            'p' | 'P' if self.eat("{") => return set(&self.property()?),
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => 0,
            'b' => 8,
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            'c' if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                self.next().map_or(0, |letter| u32::from(letter) % 32)
            }
            'x' => self.hex(2)?,
            'u' if self.eat("{") => u32::from_str_radix(self.until('}')?, 16).map_err(invalid)?,
            'u' => self.code_units()?,
            _ if letter.is_ascii_alphanumeric() => {
                return Err(invalid(format!("ECMA-262 has no `\\{letter}`")));
            }
            _ => letter.into(),
        }))
    }

    /// The members of `\p{…}`, written out so that servers need not carry Unicode's tables.
    fn property(&mut self) -> Result<String, Unusable> {
        let ranges: Vec<_> = match parse(&format!("\\p{{{}}}", self.until('}')?))?.into_kind() {
            HirKind::Class(Class::Unicode(class)) => class
                .ranges()
                .iter()
                .map(|range| (range.start(), range.end()))
                .collect(),
            HirKind::Literal(only) => String::from_utf8_lossy(&only.0)
                .chars()
                .map(|c| (c, c))
                .collect(),
            _ => return Ok(format!("[^{EVERYTHING}]")),
        };
        self.property_ranges += ranges.len();
        if self.property_ranges > limits::PATTERN_SIZE {
            return Err(too_large());
        }
        let mut members = String::new();
        for (first, last) in ranges.into_iter() {
            push_range(&mut members, first.into(), last.into());
        }
        Ok(members)
    }

    fn hex(&mut self, count: usize) -> Result<u32, Unusable> {
        (0..count)
            .try_fold(0, |code, _| Some(code * 16 + self.next()?.to_digit(16)?))
            .ok_or_else(|| invalid(format!("an escape needs {count} hex digits")))
    }

    fn code_units(&mut self) -> Result<u32, Unusable> {
        let high = self.hex(4)?;
        let before = self.rest;
        if (0xD800..0xDC00).contains(&high)
            && self.eat("\\u")
            && let Ok(low @ 0xDC00..0xE000) = self.hex(4)
        {
            return Ok(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00));
        }
        self.rest = before;
        Ok(high)
    }
}

fn push_code(out: &mut String, code: u32) {
    match char::from_u32(code).filter(char::is_ascii_graphic) {
        Some(c) => regex_syntax::escape_into(c.encode_utf8(&mut [0; 4]), out),
        None => drop(write!(out, "\\x{{{code:X}}}")),
    }
}

fn push_member(members: &mut String, atom: Atom) {
    match atom {
        Atom::Set(set) => members.push_str(&set),
        Atom::Code(code) => push_range(members, code, code),
    }
}

/// Leaves out surrogates, which no checked string holds.
fn push_range(members: &mut String, first: u32, last: u32) {
    let surrogates = 0xD800..=0xDFFF;
    let first = if surrogates.contains(&first) {
        0xE000
    } else {
        first
    };
    let last = if surrogates.contains(&last) {
        0xD7FF
    } else {
        last
    };
    if first <= last {
        push_code(members, first);
    }
    if first < last {
        members.push('-');
        push_code(members, last);
    }
}
