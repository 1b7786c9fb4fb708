//! PostgreSQL's errors, by their SQLSTATE.

use std::error::Error as _;

use tokio_postgres::Error;
use tokio_postgres::error::Severity;

use crate::failure::Failure;

/// The server's detail is left out, since it quotes the values of rows.
pub(super) fn cause(error: &Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(own), _) => own.hint().map_or(own.message().to_owned(), |hint| {
            format!("{}. {hint}", own.message())
        }),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

fn is_fatal(error: &Error) -> bool {
    error
        .as_db_error()
        .is_none_or(|own| own.parsed_severity() != Some(Severity::Error))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let cause = cause(&error);
        let Some(own) = error.as_db_error().filter(|_| !is_fatal(&error)) else {
            return Self::Unreachable(cause);
        };
        let kind = match own.code().code() {
            "40001" | "40P01" => return Self::Conflict(cause),
            // A prepared statement that a migration has outdated, or that a pooler has mislaid.
            "0A000" if own.routine() == Some("RevalidateCachedQuery") => {
                return Self::Conflict(cause);
            }
            "26000" | "42P05" => return Self::Conflict(cause),
            "23505" => "unique",
            "23503" | "23001" => "foreign_key",
            "23502" => "not_null",
            code if code.starts_with("23") => "check",
            code if code.starts_with("22") || code == "54000" => return Self::Refused(cause),
            _ => return Self::Engine(cause),
        };
        Self::Constraint(kind, own.constraint().unwrap_or_default().to_owned(), cause)
    }
}

/// Only the server's own refusal shows that a commit did not happen.
pub(super) fn of_commit(error: Error) -> Failure {
    if is_fatal(&error) {
        Failure::CommitLost(cause(&error))
    } else {
        error.into()
    }
}

/// A wrong password, database or certificate never mends by itself.
pub(super) fn of_connecting(error: Error) -> Failure {
    let cause = cause(&error);
    let is_refusal = match error.code().map(|code| code.code()) {
        Some(code) => {
            code.starts_with("28")
                || matches!(code, "3D000" | "42501")
                || code == "08P01" && cause.contains("authentication")
        }
        None => [
            "certificate",
            "does not support TLS",
            "invalid configuration",
        ]
        .iter()
        .any(|words| cause.contains(words)),
    };
    if is_refusal {
        Failure::Misconfigured(cause)
    } else {
        Failure::Unreachable(cause)
    }
}
