//! A JSON reader that indexes text in place, and the writers that go with it.
//!
//! A message is parsed once, into eight bytes a value. The envelope, the checks
//! and the generated decoders all read that index, so nothing builds a tree.

mod compare;
mod node;
mod number;
mod parse;
mod path;
mod write;

pub(crate) use compare::first_repeat;
pub use node::Node;
pub(crate) use node::{Items, Members};
pub use number::Number;
pub(crate) use number::is_multiple;
pub(crate) use parse::{Document, ParseError, Token};
pub(crate) use write::{push_string, quoted};

/// Bits for the kinds of JSON value. A `type` keyword is a union of them.
pub mod kinds {
    pub const NULL: u8 = 1;
    pub const BOOLEAN: u8 = 2;
    pub const INTEGER: u8 = 4;
    pub const FRACTION: u8 = 8;
    pub const NUMBER: u8 = INTEGER | FRACTION;
    pub const STRING: u8 = 16;
    pub const ARRAY: u8 = 32;
    pub const OBJECT: u8 = 64;
}

/// The first quote, backslash or control byte at or after `from`, or the length.
#[inline]
fn next_special(bytes: &[u8], from: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    let mut at = from;
    while let Some(chunk) = bytes.get(at..).and_then(|rest| rest.first_chunk::<8>()) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping bit 1 moves the quote to 0x20, next to the control bytes.
        let quote_or_control = below(word ^ (ONES * 2), 0x21);
        let backslash = below(word ^ (ONES * u64::from(b'\\')), 1);
        let hits = (quote_or_control | backslash) & (ONES * 0x80);
        if hits != 0 {
            return at + hits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|&b| b >= 0x20 && b != b'"' && b != b'\\') {
        at += 1;
    }
    at
}
