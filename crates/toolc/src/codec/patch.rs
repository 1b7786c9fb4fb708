//! A field that is both optional and nullable.

use std::fmt;
use std::marker::PhantomData;

use serde_core::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// A value that may be left out, or be null, and where the two mean different things.
///
/// In a serde type of your own, give the field `#[serde(default, skip_serializing_if = "Patch::is_absent")]`.
/// Without that an absent one is an error, and is never taken for null.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Patch<T> {
    /// The key is not there: keep what is stored.
    #[default]
    Absent,
    /// The key is null: clear what is stored.
    Null,
    /// The key has a value.
    Value(T),
}

impl<T> Patch<T> {
    /// The value, if there is one.
    pub fn value(self) -> Option<T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Absent | Self::Null => None,
        }
    }

    /// Borrows the value.
    pub fn as_ref(&self) -> Patch<&T> {
        match self {
            Self::Absent => Patch::Absent,
            Self::Null => Patch::Null,
            Self::Value(value) => Patch::Value(value),
        }
    }

    /// Changes the value, if there is one.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Patch<U> {
        match self {
            Self::Absent => Patch::Absent,
            Self::Null => Patch::Null,
            Self::Value(value) => Patch::Value(change(value)),
        }
    }

    /// Whether the key is not there.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// What to store, if anything is to change.
    pub fn into_change(self) -> Option<Option<T>> {
        (!self.is_absent()).then(|| self.value())
    }

    /// Keeps, clears or replaces `stored`.
    pub fn apply(self, stored: &mut Option<T>) {
        if !matches!(self, Self::Absent) {
            *stored = self.value();
        }
    }
}

impl<T: Serialize> Serialize for Patch<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let absent = || {
            ser::Error::custom("an absent Patch needs `skip_serializing_if = \"Patch::is_absent\"`")
        };
        self.as_ref()
            .into_change()
            .ok_or_else(absent)?
            .serialize(to)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Patch<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        // Asked for an option, serde would answer a missing field with null.
        from.deserialize_newtype_struct("Patch", Present(PhantomData))
    }
}

struct Present<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Present<T> {
    type Value = Patch<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value or null")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Patch<T>, D::Error> {
        Ok(Option::deserialize(from)?.map_or(Patch::Null, Patch::Value))
    }
}
