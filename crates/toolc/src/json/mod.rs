//! A JSON reader that indexes text in place, and the writers that go with it.
//!
//! A message is parsed once, into eight bytes a value. The envelope, the checks
//! and the generated decoders all read that index, so nothing builds a tree.

mod compare;
mod fault;
pub(crate) mod memory;
mod node;
mod number;
mod parse;
mod path;
mod select;
mod string;
mod tree;
mod write;

pub(crate) use compare::first_repeat;
pub(crate) use fault::Fault;
pub use fault::{Decoded, Unfit};
pub use node::Node;
pub(crate) use node::{Items, Members};
pub use number::Number;
pub(crate) use number::{canonical, is_multiple, short_decimal};
pub(crate) use parse::{Document, ParseError, Token};
pub(crate) use string::{push_string, quoted};
pub(crate) use write::{Array, Object, escape_line_ends, write_array};

/// The most nesting that any setting allows, because the checks recurse on the stack.
pub(crate) const DEEPEST: usize = 512;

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

/// A JSON string without its quotes, and any other JSON text as it is.
#[cfg(any(feature = "forward", feature = "service"))]
pub(crate) fn unquoted(json: String) -> String {
    serde_json::from_str(&json).unwrap_or(json)
}
