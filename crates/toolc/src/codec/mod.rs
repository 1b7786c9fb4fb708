//! Moves checked JSON into Rust values, and Rust values back into JSON.

mod builtin;
#[cfg(any(
    feature = "decimal",
    feature = "jiff",
    feature = "url",
    feature = "uuid"
))]
pub mod forms;
mod patch;
mod reader;
mod serde_bridge;
mod writer;

pub use patch::Patch;
pub use serde_bridge::{Foreign, deserialize, lenient, serialize};
pub use writer::Writer;

pub use crate::json::Decoded;
use crate::json::{Document, Node, Unfit};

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

/// A `default` of the manifest, which the compiler has checked.
///
/// # Panics
///
/// If an `x-rust-type` refuses it. `Default` has no other way to say so.
pub fn constant<C: Codec>(json: &str) -> C::Value {
    let decoded = Document::parse_own(json)
        .ok()
        .and_then(|document| C::decode(document.root()).ok());
    decoded.unwrap_or_else(|| panic!("the default {json} does not fit its Rust type"))
}

/// A manifest may have a type named `Default`.
pub fn blank<T: Default>() -> T {
    T::default()
}
