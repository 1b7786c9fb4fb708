//! The revisions of MCP.

/// Oldest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    /// The first with no handshake: each request names it in `_meta`.
    V2026_07_28,
}

impl Version {
    /// The newest that `initialize` can agree on, and the one for a client that names none.
    pub const DEFAULT: Self = Self::V2025_11_25;

    const NEWEST_FIRST: [Self; 5] = [
        Self::V2026_07_28,
        Self::V2025_11_25,
        Self::V2025_06_18,
        Self::V2025_03_26,
        Self::V2024_11_05,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    pub fn parse(name: &[u8]) -> Option<Self> {
        Self::NEWEST_FIRST
            .into_iter()
            .find(|version| version.name().as_bytes() == name)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::NEWEST_FIRST.into_iter().map(Self::name)
    }

    pub fn is_modern(self) -> bool {
        self >= Self::V2026_07_28
    }
}
