//! What an exercise found.

use std::fmt;

use crate::{Status, Value};

pub(super) const NO_SUCH_TOOL: &str = "there is no such tool";

/// One way in which a tool fails on valid arguments.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The tool's name.
    pub tool: String,
    /// [`Status::Panicked`], [`Status::InternalError`] or [`Status::InvalidOutput`].
    pub status: Status,
    /// The smallest arguments that were found to cause it.
    pub arguments: Value,
    /// What was logged, and hidden from the model.
    pub cause: String,
}

/// The result of [`exercise`](super::exercise()). It displays as a list.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
#[must_use = "call `assert_ok`, or read its findings"]
pub struct Report {
    /// The failures.
    pub findings: Vec<Finding>,
    /// The tools that were not called, or not to the end, each with the reason.
    pub skipped: Vec<(String, String)>,
    /// How many calls were made, apart from those for shrinking.
    pub calls: usize,
}

impl Report {
    /// Fails the test if there is a finding, and otherwise prints what was skipped.
    ///
    /// # Panics
    ///
    /// If there is a finding, or if [`only`](super::Exercise::only) named a tool that does not exist.
    #[track_caller]
    pub fn assert_ok(&self) {
        let is_misnamed = self.skipped.iter().any(|(_, why)| why == NO_SUCH_TOOL);
        assert!(self.findings.is_empty() && !is_misnamed, "{self}");
        println!("{self}");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "calls: {}, findings: {}",
            self.calls,
            self.findings.len()
        )?;
        for Finding {
            tool,
            arguments,
            cause,
            ..
        } in &self.findings
        {
            write!(
                f,
                "\n- {tool} {arguments}\n  {}",
                cause.replace('\n', "\n  ")
            )?;
        }
        self.skipped
            .iter()
            .try_for_each(|(tool, reason)| write!(f, "\nskipped {tool}: {reason}"))
    }
}
