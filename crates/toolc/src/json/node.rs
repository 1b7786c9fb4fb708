//! A cursor on one value of a parsed document.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::kinds::{ARRAY, BOOLEAN, FRACTION, INTEGER, NULL, NUMBER, OBJECT, STRING};
use super::parse::COMPLEX;
use super::string::{has_lone_surrogate, unescape};
use super::{Document, Number, Token, number};

/// A JSON value inside a message.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) document: &'a Document<'a>,
    pub(crate) index: u32,
    /// The first byte, which tells the kind.
    lead: u8,
}

impl<'a> Node<'a> {
    #[inline]
    pub(super) fn new(document: &'a Document<'a>, index: u32) -> Self {
        let lead = document.text.as_bytes()[document.tokens[index as usize].start as usize];
        Self {
            document,
            index,
            lead,
        }
    }

    #[inline]
    fn token(self) -> Token {
        self.document.tokens[self.index as usize]
    }

    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(self.lead, b'{' | b'[')
    }

    /// The index after this value and everything in it.
    #[inline]
    pub(crate) fn after(self) -> u32 {
        if self.is_container() {
            self.token().end
        } else {
            self.index + 1
        }
    }

    /// How many values and keys this is made of.
    pub(crate) fn size(self) -> usize {
        (self.after() - self.index) as usize
    }

    /// The value's kind, with every number as `NUMBER`.
    #[inline(always)]
    pub(crate) fn kind(self) -> u8 {
        match self.lead {
            b'"' => STRING,
            b'{' => OBJECT,
            b'[' => ARRAY,
            b't' | b'f' => BOOLEAN,
            b'n' => NULL,
            _ => NUMBER,
        }
    }

    /// Whether the value is one of the given kinds.
    #[inline(always)]
    pub fn is(self, kinds: u8) -> bool {
        match self.kind() {
            NUMBER if matches!(kinds & NUMBER, INTEGER | FRACTION) => {
                let whole = !self.is_complex() || number::is_integer(self.scalar());
                kinds & (if whole { INTEGER } else { FRACTION }) != 0
            }
            kind => kinds & kind != 0,
        }
    }

    #[inline]
    pub(crate) fn is_complex(self) -> bool {
        self.token().end & COMPLEX != 0
    }

    #[inline]
    fn scalar(self) -> &'a str {
        let token = self.token();
        &self.document.text[token.start as usize..(token.end & !COMPLEX) as usize]
    }

    /// The value's text, as it was sent.
    #[inline]
    pub(crate) fn raw(self) -> &'a str {
        if self.is_container() {
            self.container()
        } else {
            self.scalar()
        }
    }

    /// The index does not say where a container's text ends, so that is found from its last value.
    fn container(self) -> &'a str {
        let text = self.document.text;
        let start = self.token().start as usize;
        let last = match self.lead {
            b'{' => self.members().last().map(|(_, value)| value),
            _ => self.items().last(),
        };
        let inside = match last {
            Some(last) if last.is_container() => {
                last.token().start as usize + last.container().len()
            }
            Some(last) => (last.token().end & !COMPLEX) as usize,
            None => start + 1,
        };
        let padding = text.as_bytes()[inside..]
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace())
            .count();
        &text[start..inside + padding + 1]
    }

    #[inline]
    pub(crate) fn as_str(self) -> Option<Cow<'a, str>> {
        (self.lead == b'"').then(|| self.text())
    }

    /// The content of a node that is known to be a string, such as a key.
    #[inline]
    pub(crate) fn text(self) -> Cow<'a, str> {
        let Token { start, end } = self.token();
        let content = &self.document.text[start as usize + 1..(end & !COMPLEX) as usize - 1];
        if end & COMPLEX == 0 {
            Cow::Borrowed(content)
        } else {
            Cow::Owned(unescape(content).0)
        }
    }

    /// The bytes between a string's quotes, unless it has escapes. This spares the checks that slicing text makes.
    #[inline(always)]
    pub(crate) fn plain_bytes(self) -> Option<&'a [u8]> {
        let Token { start, end } = self.token();
        // With `COMPLEX` set, the end is past that of any text.
        self.document
            .text
            .as_bytes()
            .get(start as usize + 1..end as usize - 1)
    }

    /// Whether a node that is known to be a string holds this text.
    #[inline(always)]
    pub(crate) fn says(self, text: &str) -> bool {
        match self.plain_bytes() {
            Some(bytes) => bytes == text.as_bytes(),
            None => self.says_with_escapes(text),
        }
    }

    #[cold]
    fn says_with_escapes(self, text: &str) -> bool {
        self.text() == text
    }

    #[inline(always)]
    pub(crate) fn is_long_string(self) -> bool {
        const LONG: u32 = 1024;
        self.lead == b'"' && (self.token().end & !COMPLEX) - self.token().start > LONG
    }

    /// Whether this is a string with half of a surrogate pair, which no Rust string can hold.
    #[inline]
    pub(crate) fn is_broken_string(self) -> bool {
        self.lead == b'"' && self.is_complex() && has_lone_surrogate(self.scalar())
    }

    #[inline]
    pub(crate) fn as_number(self) -> Option<Number> {
        (self.kind() == NUMBER).then(|| Number::parse(self.scalar(), self.is_complex()))
    }

    /// How a number stands to a limit. Any other value gives `None`.
    pub(crate) fn compare(self, limit: Number) -> Option<Ordering> {
        let text = (self.kind() == NUMBER).then(|| self.scalar())?;
        let limit_as_float = match limit {
            Number::Int(whole) => i32::try_from(whole).ok().map(f64::from),
            Number::Float(float) => Some(float),
        };
        // A float keeps 15 digits apart from every integer, so this comparison is exact.
        match number::short_decimal(text).zip(limit_as_float) {
            Some((short, limit)) => short.partial_cmp(&limit),
            None => Some(Number::parse(text, self.is_complex()).compare(limit)),
        }
    }

    pub(crate) fn as_bool(self) -> Option<bool> {
        (self.kind() == BOOLEAN).then_some(self.lead == b't')
    }

    /// The items of an array, or the keys and values of an object in turn.
    #[inline]
    pub(crate) fn items(self) -> Items<'a> {
        Items {
            document: self.document,
            next: self.index + 1,
            end: self.after(),
        }
    }

    /// The keys and values of an object. Any other value has none.
    #[inline]
    pub(crate) fn members(self) -> Members<'a> {
        let end = if self.lead == b'{' {
            self.token().end
        } else {
            0
        };
        Members(Items {
            end,
            ..self.items()
        })
    }

    #[inline]
    pub(crate) fn get(self, key: &str) -> Option<Node<'a>> {
        self.members()
            .find(|(name, _)| name.says(key))
            .map(|(_, value)| value)
    }

    /// This value and everything in it, in the order of the text.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (self.index..self.after()).map(move |index| Node::new(self.document, index))
    }

    /// Takes `bytes` from the message's memory budget, if it has that much left.
    #[inline]
    pub(crate) fn spend(self, bytes: usize) -> bool {
        let budget = &self.document.budget;
        budget
            .get()
            .checked_sub(bytes)
            .map(|left| budget.set(left))
            .is_some()
    }

    /// Runs `work`, whose allocations end with it, and gives its budget back.
    #[cfg(feature = "full-schema")]
    pub(crate) fn borrowing_budget<T>(self, work: impl FnOnce() -> T) -> T {
        let before = self.document.budget.get();
        let result = work();
        self.document.budget.set(before);
        result
    }

    /// Runs `check` once for each pair of `key` and node, and remembers its verdict.
    pub(crate) fn remember(self, key: usize, check: impl FnOnce() -> bool) -> bool {
        const ACCEPTED: u8 = 1;
        const REFUSED: u8 = 2;
        let index = self.index as usize;
        let verdicts = &self.document.verdicts;
        let known = verdicts
            .borrow()
            .iter()
            .position(|(known, _)| *known == key);
        let row = known.unwrap_or_else(|| {
            let mut verdicts = verdicts.borrow_mut();
            verdicts.push((key, vec![0; self.document.tokens.len()]));
            verdicts.len() - 1
        });
        let earlier = verdicts.borrow()[row].1[index];
        if earlier != 0 {
            return earlier == ACCEPTED;
        }
        let accepted = check();
        verdicts.borrow_mut()[row].1[index] = if accepted { ACCEPTED } else { REFUSED };
        accepted
    }
}

#[derive(Clone)]
pub(crate) struct Items<'a> {
    document: &'a Document<'a>,
    next: u32,
    end: u32,
}

impl<'a> Iterator for Items<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        (self.next < self.end).then(|| {
            let node = Node::new(self.document, self.next);
            self.next = node.after();
            node
        })
    }
}

#[derive(Clone)]
pub(crate) struct Members<'a>(Items<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (Node<'a>, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let Items {
            document,
            next,
            end,
        } = self.0;
        (next < end).then(|| {
            let value = Node::new(document, next + 1);
            self.0.next = value.after();
            (
                Node {
                    document,
                    index: next,
                    lead: b'"',
                },
                value,
            )
        })
    }
}
