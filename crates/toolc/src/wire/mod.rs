//! MCP over a byte stream: one JSON-RPC message a line, and tools only.

mod flights;
mod id_scanner;
mod lines;
mod message;
mod methods;
mod outbox;
mod pump;
mod session;
mod stdio;

#[cfg(feature = "http")]
pub(crate) use message::{Message, Refusal, parse_message};

/// The protocol revisions, oldest first.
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
    const NAMES: [(Self, &str); 5] = [
        (Self::V2026_07_28, "2026-07-28"),
        (Self::V2025_11_25, "2025-11-25"),
        (Self::V2025_06_18, "2025-06-18"),
        (Self::V2025_03_26, "2025-03-26"),
        (Self::V2024_11_05, "2024-11-05"),
    ];

    pub fn parse(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(version, _)| *version)
    }

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(version, _)| *version == self).map_or("", |(_, name)| name)
    }

    fn all_as_json() -> String {
        format!("[\"{}\"]", Self::NAMES.map(|(_, name)| name).join("\",\""))
    }
}
