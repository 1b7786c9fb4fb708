//! How a pattern is spelt. JavaScript reads much that its `u` flag refuses, and clients set that flag.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Default)]
pub struct Spelling {
    /// The same pattern as the `u` flag takes it.
    pub portable: String,
    /// Whether it has `\p{…}`.
    pub has_property: bool,
    /// Whether a class has a `[` with no backslash.
    pub has_bare_bracket: bool,
    /// Whether it has a class such as `[[:alpha:]]`.
    pub has_posix_class: bool,
    /// The `3` of a `{,3}`.
    pub open_count: Option<String>,
}

impl Spelling {
    pub fn of(source: &str) -> Self {
        let mut spelling = Self::default();
        let mut rest = source.chars().peekable();
        while let Some(c) = rest.next() {
            let piece = match c {
                '\\' => spelling.escape(&mut rest, false).0,
                '[' => spelling.class(&mut rest),
                '{' => spelling.brace(&mut rest),
                ']' | '}' => format!("\\{c}"),
                _ => c.to_string(),
            };
            spelling.portable.push_str(&piece);
        }
        spelling
    }

    fn brace(&mut self, rest: &mut Peekable<Chars<'_>>) -> String {
        let mut ahead = rest.clone();
        let counts: String =
            std::iter::from_fn(|| ahead.next_if(|c| c.is_ascii_digit() || *c == ',')).collect();
        let is_closed = ahead.next() == Some('}') && counts.matches(',').count() < 2;
        if is_closed && counts.starts_with(|c: char| c.is_ascii_digit()) {
            *rest = ahead;
            return format!("{{{counts}}}");
        }
        if is_closed && counts.len() > 1 {
            self.open_count = Some(counts[1..].to_owned());
        }
        "\\{".to_owned()
    }

    fn class(&mut self, rest: &mut Peekable<Chars<'_>>) -> String {
        let mut class = String::from_iter(['['].into_iter().chain(rest.next_if_eq(&'^')));
        while let Some((first, is_set)) = self.member(rest) {
            class.push_str(&first);
            if rest.next_if_eq(&'-').is_none() {
                continue;
            }
            let Some((last, ends_in_set)) = self.member(rest) else {
                class.push('-');
                break;
            };
            class.extend([if is_set || ends_in_set { "\\-" } else { "-" }, &last]);
        }
        let name = class
            .rsplit_once("[:")
            .and_then(|(_, name)| name.strip_suffix(':'));
        self.has_posix_class |= name.is_some_and(|name| {
            name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_lowercase())
        });
        class + "]"
    }

    /// The next member of a class and whether it is a set, or nothing at the end of the class.
    fn member(&mut self, rest: &mut Peekable<Chars<'_>>) -> Option<(String, bool)> {
        let c = rest.next().filter(|c| *c != ']')?;
        self.has_bare_bracket |= c == '[';
        Some(if c == '\\' {
            self.escape(rest, true)
        } else {
            (c.to_string(), false)
        })
    }

    fn escape(&mut self, rest: &mut Peekable<Chars<'_>>, is_in_class: bool) -> (String, bool) {
        let letter = rest.next().unwrap_or('\\');
        if matches!(letter, 'p' | 'P' | 'u') && rest.next_if_eq(&'{').is_some() {
            let inside: String = rest.by_ref().take_while(|c| *c != '}').collect();
            self.has_property |= letter != 'u';
            let inside = if letter == 'u' {
                inside
            } else {
                property(&inside)
            };
            return (format!("\\{letter}{{{inside}}}"), letter != 'u');
        }
        let is_needed = letter.is_ascii_alphanumeric()
            || r"^$\.*+?()[]{}|/".contains(letter)
            || is_in_class && letter == '-';
        (
            format!("{}{letter}", if is_needed { "\\" } else { "" }),
            "dDwWsS".contains(letter),
        )
    }
}

/// JavaScript wants the exact case, and `Script=` before a script.
fn property(name: &str) -> String {
    if name.contains('=') || matches!(name, "cntrl" | "digit" | "punct" | "space") {
        return name.to_owned();
    }
    let mut letters = name.chars();
    let name: String = letters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .collect();
    match regex_syntax::parse(&format!("\\p{{sc={name}}}")) {
        Ok(_) => format!("Script={name}"),
        Err(_) => name,
    }
}
