//! Moves checked JSON into Rust values, and Rust values back into JSON.

mod builtin;
mod patch;
mod reader;
mod serde_bridge;
mod writer;

pub use patch::Patch;
pub use serde_bridge::{Foreign, deserialize, serialize};
pub use writer::Writer;

pub use crate::json::Decoded;
use crate::json::{Node, Unfit};

/// Reads and writes one Rust type.
///
/// `Value` is `Self` for all but [`Foreign`], which stands in for a user's type.
pub trait Codec {
    type Value;

    /// Reads a value that has passed its schema.
    fn decode(node: Node<'_>) -> Decoded<Self::Value>;

    fn encode(value: &Self::Value, out: &mut Writer);
}

impl Node<'_> {
    #[inline]
    pub fn read<C: Codec>(self) -> Decoded<C::Value> {
        C::decode(self)
    }

    /// Reads a string enum.
    pub fn variant<T: std::str::FromStr>(self) -> Decoded<T> {
        match self.as_str().map(|text| text.parse()) {
            Some(Ok(variant)) => Ok(variant),
            _ => Err(self.unfit()),
        }
    }

    /// Whether `C` can hold this value.
    pub fn fits<C: Codec>(self) -> bool {
        C::decode(self).is_ok()
    }
}
