//! Why a transaction failed, and what the model is told of that.

use toolc::__private::service::failure;
use toolc::{Context, Status, ToolError};

/// After each of these but `CommitLost`, nothing has been changed. A `String` is for the log only.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The database is down, or takes no more connections.
    Unreachable(String),
    /// The database can never work as it is set up, as with a wrong password.
    Misconfigured(String),
    /// Every connection, or SQLite's lock, stayed taken.
    Busy,
    /// The engine rolled the transaction back in favour of another, so it can be tried again.
    Conflict(String),
    /// The kind of constraint, its name, and the cause.
    Constraint(&'static str, String, String),
    /// The engine refused a value, as too long or out of range.
    Refused(String),
    /// The parameter at this position would lose something.
    Rounding(usize),
    NoRow,
    /// The rows are not as the output declares.
    Unfit(String),
    Engine(String),
    Cancelled,
    CommitLost(String),
}

impl Failure {
    /// `worded` has the manifest's `errors`, and `subject` is what the log calls the transaction.
    pub fn into_error(
        self,
        subject: &str,
        worded: &[(&str, String)],
        is_read_only: bool,
        cx: &Context,
    ) -> ToolError {
        let own = |cause: &str| {
            worded
                .iter()
                .find(|own| own.0 == cause)
                .map(|own| ToolError::new(&own.1))
        };
        let unchanged = if is_read_only {
            ""
        } else {
            " Nothing was changed."
        };
        let said = |status, what: &str, cause: Option<&str>| {
            let cause = cause.map(|cause| format!("the database failed {subject}: {cause}"));
            failure(cx, status, &format!("{what}{unchanged}"), cause.as_deref())
        };
        match self {
            Self::NoRow => own("none").unwrap_or_else(|| {
                said(Status::ToolError, "Nothing matches these arguments.", None)
            }),
            Self::Constraint(kind, name, cause) => {
                own(&name).or_else(|| own(kind)).unwrap_or_else(|| {
                    let rule = match kind {
                        "unique" => "such a value is there already",
                        "foreign_key" => {
                            "it would leave a reference to something that is not there"
                        }
                        "not_null" => "a value that it needs is missing",
                        _ => "it breaks a rule of the data",
                    };
                    said(
                        Status::ToolError,
                        &format!("The database refused this, since {rule}."),
                        Some(&cause),
                    )
                })
            }
            Self::Refused(cause) => said(
                Status::ToolError,
                "The database refused a value, which may be too long, out of range or malformed.",
                Some(&cause),
            ),
            Self::Rounding(position) => said(
                Status::InternalError,
                "The database would round a value.",
                Some(&format!("parameter {} is too precise", position + 1)),
            ),
            Self::Busy => said(
                Status::Busy,
                "The database is busy. Try again shortly.",
                None,
            ),
            Self::Conflict(cause) => said(
                Status::Busy,
                "The database kept finding conflicts with other changes. Try again shortly.",
                Some(&cause),
            ),
            Self::Cancelled => said(Status::Cancelled, "The call was cancelled.", None),
            Self::Unreachable(cause) | Self::Misconfigured(cause) => said(
                Status::InternalError,
                "The database could not be reached.",
                Some(&cause),
            ),
            Self::Unfit(cause) => said(
                Status::InvalidOutput,
                "The database's answer is not as this tool declares, and cannot be shown.",
                Some(&cause),
            ),
            Self::Engine(cause) => {
                said(Status::InternalError, "The database failed.", Some(&cause))
            }
            Self::CommitLost(cause) => failure(
                cx,
                Status::InternalError,
                "The connection to the database broke during the commit, so the outcome is unknown. Check before you call it again.",
                Some(&format!("the commit of {subject} was lost: {cause}")),
            ),
        }
    }
}
