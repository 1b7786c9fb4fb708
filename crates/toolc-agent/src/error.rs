//! Why a conversation could not go on.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::{fmt, io};

use crate::TurnResult;

/// A failure of the options, of Claude Code, or of the API behind it.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The options are at fault, and nothing was started.
    InvalidOptions(String),
    /// There is no Claude Code at this path.
    CliNotFound(PathBuf),
    /// Claude Code could not be started.
    Start(io::Error),
    /// Claude Code is too old to send prompts verbatim. It holds the version, if that is known.
    CliTooOld(Option<String>),
    /// Claude Code ended when it should not have.
    #[non_exhaustive]
    Crashed {
        /// How it ended.
        status: Option<ExitStatus>,
        /// The end of what it wrote to standard error.
        stderr: String,
    },
    /// An MCP server did not connect.
    #[non_exhaustive]
    ServerFailed {
        /// Its key in the options.
        key: String,
        /// What Claude Code said of it.
        reason: String,
    },
    /// The API failed, which ended the turn.
    #[non_exhaustive]
    Api {
        /// The HTTP status, if there was a response.
        status: Option<u16>,
        /// The turn, with the error's text and the cost so far.
        result: Box<TurnResult>,
    },
    /// Claude Code refused or ignored a request, or sent what cannot be read.
    Protocol(String),
    /// The session to resume does not exist. It holds the reason.
    SessionNotFound(String),
    /// Claude Code would not start the session. It holds the reason.
    StartRefused(String),
    /// The session store failed before anything was started.
    Store(io::Error),
    /// Another conversation kept writing to the session for as long as this one could wait. The prompt was not sent.
    SessionBusy,
    /// Another conversation has added to the session since this one began. The prompt was not sent: resume the session anew.
    SessionChanged,
    /// The session to resume has already cost what [`Options::max_budget_usd`](crate::Options::max_budget_usd) allows.
    BudgetSpent,
    /// No process came free in time. See [`Chats::processes`](crate::Chats::processes).
    NoProcess,
    /// The turn ended, and the session store did not take it. The next turn tries again.
    #[non_exhaustive]
    NotSaved {
        /// The store's failure.
        source: io::Error,
        /// The turn.
        result: Box<TurnResult>,
    },
    /// The turn ended with no answer of the type that was asked for.
    #[non_exhaustive]
    NoAnswer {
        /// What was wrong.
        reason: String,
        /// The turn.
        result: Box<TurnResult>,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidOptions(problem) => write!(f, "invalid options: {problem}"),
            Self::CliNotFound(path) => {
                write!(
                    f,
                    "Claude Code was not found at `{}`; install it, or give its path",
                    path.display()
                )
            }
            Self::Start(error) => write!(f, "cannot start Claude Code: {error}"),
            Self::CliTooOld(version) => {
                write!(
                    f,
                    "Claude Code (version {}) would act on `@` and `/` in prompts; upgrade it",
                    version.as_deref().unwrap_or("unknown")
                )
            }
            Self::Crashed {
                status: Some(status),
                stderr,
            } => {
                write!(f, "Claude Code ended early ({status}): {stderr}")
            }
            Self::Crashed {
                status: None,
                stderr,
            } => write!(f, "Claude Code ended early: {stderr}"),
            Self::ServerFailed { key, reason } => {
                write!(f, "the MCP server `{key}` did not connect: {reason}")
            }
            Self::Api { result, .. } => write!(
                f,
                "the API request failed: {}",
                result.text.as_deref().unwrap_or("no reason was given")
            ),
            Self::SessionNotFound(reason) => write!(f, "cannot resume: {reason}"),
            Self::StartRefused(reason) => write!(f, "Claude Code would not start: {reason}"),
            Self::Store(error) => write!(f, "the session store failed: {error}"),
            Self::SessionBusy => f.write_str("the session is busy with another turn"),
            Self::SessionChanged => {
                f.write_str("another conversation has added to the session; resume it anew")
            }
            Self::BudgetSpent => f.write_str("the session has spent its budget"),
            Self::NoProcess => f.write_str("too many conversations are under way"),
            Self::NotSaved { source, .. } => {
                write!(f, "the turn ended, but was not saved: {source}")
            }
            Self::NoAnswer { reason, .. } => write!(f, "the model gave no valid answer: {reason}"),
            Self::Protocol(problem) => write!(f, "cannot talk to Claude Code: {problem}"),
        }
    }
}

impl std::error::Error for Error {}
