//! A field that is both optional and nullable.

/// A value that may be left out, or be null, and where the two mean different things.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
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

    /// Keeps, clears or replaces `stored`.
    pub fn apply(self, stored: &mut Option<T>) {
        if !matches!(self, Self::Absent) {
            *stored = self.value();
        }
    }
}
