//! Log messages for the client. They have nothing to do with `tracing`, so no internal text leaks.

use std::sync::Arc;

use serde_json::Value;

use crate::Context;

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

struct Listener(Arc<dyn Fn(LogLevel, Value) + Send + Sync>);

impl Context {
    /// Sends the client a log message, if it wants this level and the server has `logging: true`.
    ///
    /// The client sees all of it, so it must hold no secret. MCP deprecates this.
    pub fn log(&self, level: LogLevel, data: impl Into<Value>) {
        if let Some(listener) = self.get::<Listener>() {
            (listener.0)(level, data.into());
        }
    }

    /// The same, with no way to reach a request that has been answered.
    pub(crate) fn without_listeners(mut self) -> Self {
        self.set_progress(|_| {});
        self.on_log(|_, _| {})
    }

    /// Sends the call's log messages to `receive`.
    #[must_use]
    pub fn on_log(self, receive: impl Fn(LogLevel, Value) + Send + Sync + 'static) -> Self {
        self.with(Listener(Arc::new(receive)))
    }
}
