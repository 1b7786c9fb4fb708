//! Log messages for the client. They have nothing to do with `tracing`, so no internal text leaks.

/// How severe a message for the client is, from the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are syslog's own")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

const LEVELS: [(LogLevel, &str); 8] = [
    (LogLevel::Debug, "debug"),
    (LogLevel::Info, "info"),
    (LogLevel::Notice, "notice"),
    (LogLevel::Warning, "warning"),
    (LogLevel::Error, "error"),
    (LogLevel::Critical, "critical"),
    (LogLevel::Alert, "alert"),
    (LogLevel::Emergency, "emergency"),
];

impl LogLevel {
    /// Its name in MCP.
    pub fn as_str(self) -> &'static str {
        LEVELS[self as usize].1
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        LEVELS
            .iter()
            .find(|level| level.1 == name)
            .map(|level| level.0)
    }
}
