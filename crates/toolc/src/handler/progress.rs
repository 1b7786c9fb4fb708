//! How far a call has come.

/// A progress report: `Progress::new(3.0).of(10.0).message("Indexing")`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// How much is done.
    pub done: f64,
    /// How much there is in all, if that is known.
    pub total: Option<f64>,
    /// What is going on.
    pub message: Option<String>,
}

impl Progress {
    /// A report that this much is done.
    pub fn new(done: f64) -> Self {
        Self {
            done,
            total: None,
            message: None,
        }
    }

    /// Sets the total.
    #[must_use]
    pub fn of(self, total: f64) -> Self {
        Self {
            total: total.is_finite().then_some(total),
            ..self
        }
    }

    /// Sets the message.
    #[must_use]
    pub fn message(self, message: impl Into<String>) -> Self {
        Self {
            message: Some(message.into()),
            ..self
        }
    }
}
