//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::RequestError;

/// Why a command failed, and its exit code.
pub(super) struct Exit(pub u8, pub String);

pub(super) fn misuse(problem: impl Into<String>) -> Exit {
    Exit(2, problem.into())
}

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        Self(1, error.to_string())
    }
}

impl From<RequestError> for Exit {
    fn from(error: RequestError) -> Self {
        Self(1, error.message)
    }
}

pub(super) fn print(text: &str) -> Result<ExitCode, Exit> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
