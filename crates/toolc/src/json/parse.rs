//! Text to tokens.

use std::cell::{Cell, RefCell};
use std::fmt;

use super::Node;
use super::string::next_special;

/// One value or key.
#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub start: u32,
    /// For a scalar, its end in the text. For a container, the index after its last descendant.
    pub end: u32,
}

/// Set in a scalar's `end` for a string with escapes, or a number with a fraction or exponent.
pub(super) const COMPLEX: u32 = 1 << 31;

pub(crate) struct Document<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token>,
    /// Bytes that decoded values may still take.
    pub(super) budget: Cell<usize>,
    /// For each shared schema, by address, its verdict on each token.
    pub(super) verdicts: RefCell<Vec<(usize, Vec<u8>)>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum ParseError {
    Syntax { at: usize },
    TooDeep { limit: usize },
    TooLong,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax { at } => write!(f, "not valid JSON at byte {at}"),
            Self::TooDeep { limit } => write!(f, "nested deeper than the limit of {limit} levels"),
            Self::TooLong => f.write_str("larger than the limit of 2 GiB"),
        }
    }
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str, max_depth: usize) -> Result<Self, ParseError> {
        Self::parse_into(Vec::with_capacity(16), text, max_depth)
    }

    /// Parses with the allocation that [`Self::into_tokens`] gave back.
    pub fn parse_into(
        mut tokens: Vec<Token>,
        text: &'a str,
        max_depth: usize,
    ) -> Result<Self, ParseError> {
        if text.len() >= COMPLEX as usize {
            return Err(ParseError::TooLong);
        }
        tokens.clear();
        tokenize(text.as_bytes(), &mut tokens, max_depth)?;
        Ok(Self {
            text,
            tokens,
            budget: Cell::new(usize::MAX),
            verdicts: RefCell::default(),
        })
    }

    /// Parses text that the program itself wrote.
    pub fn parse_own(text: &'a str) -> Result<Self, ParseError> {
        Self::parse(text, super::DEEPEST)
    }

    /// The memory that decoding has taken from a document of the program's own.
    pub fn spent(&self) -> usize {
        usize::MAX - self.budget.get()
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    pub fn into_tokens(self) -> Vec<Token> {
        self.tokens
    }
}

fn tokenize(bytes: &[u8], tokens: &mut Vec<Token>, max_depth: usize) -> Result<(), ParseError> {
    let mut scanner = Scanner { bytes, at: 0 };
    // While a container is open, its `end` holds the index of its parent.
    let mut open = 0;
    let mut depth = 0;
    let mut in_object = false;
    loop {
        if in_object {
            scanner.expect(b'"')?;
            tokens.push(scanner.string()?);
            scanner.expect(b':')?;
        }
        match scanner.next() {
            b'"' => tokens.push(scanner.string()?),
            b'-' | b'0'..=b'9' => tokens.push(scanner.number()?),
            b't' => tokens.push(scanner.word(b"true")?),
            b'f' => tokens.push(scanner.word(b"false")?),
            b'n' => tokens.push(scanner.word(b"null")?),
            opener @ (b'{' | b'[') => {
                if depth == max_depth {
                    return Err(ParseError::TooDeep { limit: max_depth });
                }
                tokens.push(Token {
                    start: scanner.at as u32 - 1,
                    end: open as u32,
                });
                (open, depth, in_object) = (tokens.len() - 1, depth + 1, opener == b'{');
                let after_opener = scanner.at;
                let is_empty = scanner.next() == closer(in_object);
                scanner.at = after_opener;
                if !is_empty {
                    continue;
                }
            }
            _ => return Err(scanner.error()),
        }
        loop {
            let byte = scanner.next();
            if depth == 0 {
                return if scanner.at > bytes.len() {
                    Ok(())
                } else {
                    Err(scanner.error())
                };
            } else if byte == b',' {
                break;
            } else if byte != closer(in_object) {
                return Err(scanner.error());
            }
            let after = tokens.len() as u32;
            open = std::mem::replace(&mut tokens[open].end, after) as usize;
            depth -= 1;
            in_object = bytes[tokens[open].start as usize] == b'{';
        }
    }
}

fn closer(in_object: bool) -> u8 {
    if in_object { b'}' } else { b']' }
}

/// The token methods start just after the token's first byte.
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    #[inline]
    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    fn take(&mut self) -> u8 {
        let byte = self.peek();
        self.at += 1;
        byte
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline]
    fn next(&mut self) -> u8 {
        loop {
            let byte = self.take();
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
                return byte;
            }
        }
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Result<(), ParseError> {
        if self.bytes.get(self.at) == Some(&byte) {
            self.at += 1;
            Ok(())
        } else if self.next() == byte {
            Ok(())
        } else {
            Err(self.error())
        }
    }

    fn error(&self) -> ParseError {
        ParseError::Syntax {
            at: self.at.saturating_sub(1),
        }
    }

    fn token(&self, start: usize, flag: u32) -> Token {
        Token {
            start: start as u32,
            end: self.at as u32 | flag,
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Token, ParseError> {
        let start = self.at - 1;
        let mut flag = 0;
        loop {
            self.at = next_special(self.bytes, self.at);
            match self.take() {
                b'"' => return Ok(self.token(start, flag)),
                b'\\' => flag = COMPLEX,
                _ => return Err(self.error()),
            }
            match self.take() {
                b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => {}
                b'u' if (0..4).all(|_| self.take().is_ascii_hexdigit()) => {}
                _ => return Err(self.error()),
            }
        }
    }

    #[inline]
    fn number(&mut self) -> Result<Token, ParseError> {
        let start = self.at - 1;
        let mut flag = 0;
        self.at = start + usize::from(self.bytes[start] == b'-');
        if self.peek() == b'0' {
            self.at += 1;
        } else {
            self.digits()?;
        }
        if self.peek() == b'.' {
            self.at += 1;
            flag = COMPLEX;
            self.digits()?;
        }
        if matches!(self.peek(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.peek(), b'+' | b'-'));
            flag = COMPLEX;
            self.digits()?;
        }
        Ok(self.token(start, flag))
    }

    #[inline]
    fn digits(&mut self) -> Result<(), ParseError> {
        if !self.take().is_ascii_digit() {
            return Err(self.error());
        }
        while self.peek().is_ascii_digit() {
            self.at += 1;
        }
        Ok(())
    }

    #[inline]
    fn word(&mut self, word: &[u8]) -> Result<Token, ParseError> {
        let start = self.at - 1;
        if !self.bytes[start..].starts_with(word) {
            return Err(self.error());
        }
        self.at = start + word.len();
        Ok(self.token(start, 0))
    }
}
