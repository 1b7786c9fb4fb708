//! How a pattern is spelt. JavaScript reads much that its `u` flag refuses, and clients set that flag.

use std::iter::Peekable;
use std::str::Chars;

use heck::ToTrainCase;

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
    /// What to do about a part that the `u` flag takes in no spelling.
    pub flaw: Option<&'static str>,
    /// For each open group, whether it is look-around.
    open: Vec<bool>,
    captures: usize,
    names: Vec<String>,
    /// The numbers and names that back-references use.
    references: Vec<String>,
}

impl Spelling {
    pub fn of(source: &str) -> Self {
        let mut spelling = Self::default();
        let mut rest = source.chars().peekable();
        let mut follows_assertion = false;
        while let Some(c) = rest.next() {
            let piece = match c {
                '\\' => spelling.escape(&mut rest, false).0,
                '[' => spelling.class(&mut rest),
                '{' => spelling.brace(&mut rest),
                ']' | '}' => format!("\\{c}"),
                _ => c.to_string(),
            };
            if follows_assertion && piece.starts_with(['*', '+', '?', '{']) {
                spelling.flaw =
                    Some(r"look-around and `\b` cannot be repeated; remove the quantifier");
            }
            follows_assertion = matches!(&*piece, r"\b" | r"\B");
            match c {
                '(' => spelling.group(rest.clone()),
                ')' => follows_assertion = spelling.open.pop() == Some(true),
                _ => {}
            }
            spelling.portable.push_str(&piece);
        }
        let exists = |reference: &String| match reference.parse::<usize>() {
            Ok(number) => number <= spelling.captures,
            Err(_) => spelling.names.contains(reference),
        };
        if !spelling.references.iter().all(exists) {
            spelling.flaw = Some("a back-reference names no group");
        }
        spelling
    }

    /// Notes the group that begins here, after its `(`.
    fn group(&mut self, mut ahead: Peekable<Chars<'_>>) {
        let is_plain = ahead.next_if_eq(&'?').is_none();
        let has_bracket = !is_plain && ahead.next_if_eq(&'<').is_some();
        let is_look_around = !is_plain && matches!(ahead.peek(), Some('=' | '!'));
        let is_named = has_bracket && !is_look_around;
        self.open.push(is_look_around);
        self.captures += usize::from(is_plain || is_named);
        if is_named {
            let name: String = ahead.take_while(|c| *c != '>').collect();
            let is_word = name.starts_with(|c: char| !c.is_ascii_digit())
                && name
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_$".contains(c));
            if !is_word || self.names.contains(&name) {
                self.flaw =
                    Some("give each group a name of its own, made of letters, digits and `_`");
            }
            self.names.push(name);
        }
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
                property(&inside).unwrap_or_else(|| {
                    self.flaw = Some(
                        r"`\p{…}` takes only scripts, general categories and binary properties",
                    );
                    inside
                })
            };
            return (format!("\\{letter}{{{inside}}}"), letter != 'u');
        }
        let ahead = rest.clone();
        match letter {
            '1'..='9' => {
                let digits = ahead.take_while(char::is_ascii_digit);
                self.references
                    .push([letter].into_iter().chain(digits).collect());
            }
            'k' => self
                .references
                .push(ahead.skip(1).take_while(|c| *c != '>').collect()),
            _ => {}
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

/// JavaScript wants the exact case and underscores, and `Script=` before a script.
fn property(written: &str) -> Option<String> {
    const KEYS: [&str; 6] = [
        "Script",
        "sc",
        "Script_Extensions",
        "scx",
        "General_Category",
        "gc",
    ];
    const IRREGULAR: [&str; 7] = [
        "cntrl",
        "digit",
        "punct",
        "space",
        "ASCII",
        "LC",
        "SignWriting",
    ];
    let loose = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let exact = |value: &str| {
        let irregular = IRREGULAR
            .into_iter()
            .find(|name| loose(name) == loose(value));
        let words = || {
            value
                .to_train_case()
                .trim_start_matches("Is-")
                .replace('-', "_")
        };
        irregular.map_or_else(words, str::to_owned)
    };
    let is_value_of = |key| regex_syntax::parse(&format!("\\p{{{key}={written}}}")).is_ok();
    Some(match written.split_once(['=', ':']) {
        Some((key, value)) => {
            let key = KEYS.into_iter().find(|known| loose(known) == loose(key))?;
            format!("{key}={}", exact(value))
        }
        None if is_value_of("sc") => format!("Script={}", exact(written)),
        // Binary properties have capitals anywhere, as in `ID_Start`.
        None if !is_value_of("gc") && written.starts_with(char::is_uppercase) => {
            written.replace([' ', '-'], "_")
        }
        None => exact(written),
    })
}
