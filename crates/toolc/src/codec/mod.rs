//! Moves checked JSON into Rust values, and Rust values back into JSON.

mod builtin;
mod reader;
mod serde_bridge;
mod writer;

pub use serde_bridge::{Foreign, deserialize, serialize};
pub use writer::Writer;

use crate::json::Node;
use crate::schema::Fault;

/// Reads and writes one Rust type.
///
/// `Value` is `Self` for all but [`Foreign`], which stands in for a user's type.
pub trait Codec {
    type Value;

    /// Reads a value that has passed its schema.
    fn decode(node: Node<'_>) -> Decoded<Self::Value>;

    fn encode(value: &Self::Value, out: &mut Writer);
}

pub type Decoded<T> = Result<T, Unfit>;

/// A value that the schema allows and the Rust type cannot hold.
pub struct Unfit(pub(crate) Box<Fault>);

impl Unfit {
    #[cold]
    pub(crate) fn new(node: Node<'_>, text: impl Into<String>) -> Self {
        Self(Box::new(Fault::new(node, text)))
    }
}

impl Node<'_> {
    /// The fault for a value that no Rust value stands for.
    #[cold]
    pub fn unfit(self) -> Unfit {
        Unfit::new(
            self,
            format!(
                "{} does not fit the type that the server uses for it",
                self.excerpt()
            ),
        )
    }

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

    /// Charges an allocation to the message, so that small JSON cannot become huge values.
    #[inline]
    fn reserve(self, bytes: usize) -> Decoded<()> {
        if self.spend(bytes) {
            Ok(())
        } else {
            Err(Unfit::new(
                self,
                "the arguments hold too many values for the server's memory limit; send fewer at once",
            ))
        }
    }
}
