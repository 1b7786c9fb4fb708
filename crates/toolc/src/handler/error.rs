//! The errors of handlers, and of the API.

use std::fmt;

use crate::Status;
use crate::support::log::ErrorId;

/// What a handler returns.
pub type Result<T, E = ToolError> = std::result::Result<T, E>;

/// A handler's failure: a message for the model, or an internal error that it never sees.
///
/// [`ToolError::new`] makes the first kind. `?` on any std or anyhow error makes the
/// second, which is logged with an id while the model gets only a neutral sentence.
///
/// ```
/// use toolc::ToolError;
///
/// fn quota(user: &str) -> toolc::Result<u64> {
///     if user.is_empty() {
///         return Err(ToolError::new("Give a user name.")); // shown
///     }
///     Ok(std::fs::read_to_string("/var/quota")?.trim().parse()?) // logged
/// }
/// assert_eq!(quota("").unwrap_err().shown(), Some("Give a user name."));
/// ```
///
/// It does not implement [`std::error::Error`], because then `?` could not convert every error.
#[derive(Debug)]
#[non_exhaustive]
pub struct ToolError(pub(crate) Failure);

#[derive(Debug)]
pub(crate) enum Failure {
    Shown(String),
    /// A question has no answer, or a confirmation no yes.
    Unconfirmed(String),
    Internal(anyhow::Error),
    /// An upstream's failure, already worded for the model, and the id under which its cause was logged.
    #[cfg_attr(not(any(feature = "forward", feature = "service")), expect(dead_code))]
    Ended(Status, String, Option<ErrorId>),
}

impl ToolError {
    /// An error that the model reads. Say what to do next.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Failure::Shown(message.into()))
    }

    /// An error that is logged and masked, from text or a boxed error, which `?` cannot convert.
    pub fn internal(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        anyhow::Error::from_boxed(cause.into()).into()
    }

    /// The message for the model, unless the error is internal.
    pub fn shown(&self) -> Option<&str> {
        match &self.0 {
            Failure::Shown(message)
            | Failure::Unconfirmed(message)
            | Failure::Ended(_, message, _) => Some(message),
            Failure::Internal(_) => None,
        }
    }
}

impl<E: Into<anyhow::Error>> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self(Failure::Internal(error.into()))
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Failure::Shown(message)
            | Failure::Unconfirmed(message)
            | Failure::Ended(_, message, _) => f.write_str(message),
            // `Display` hides the cause, in case a handler formats this error into a shown one. `Debug` has the cause.
            Failure::Internal(_) => f.write_str("internal error"),
        }
    }
}

macro_rules! message_errors {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name(pub(crate) String);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl std::error::Error for $name {}
    )*};
}

message_errors! {
    /// The server has no such tool, or hides it from this caller. On the wire it is error -32602.
    UnknownTool;
    /// Two tools or aliases of one server have the same name.
    DuplicateTool;
    /// Two resources or prompts of one server have the same name, or the same URI.
    DuplicateName;
    /// Text or JSON that a generated type does not accept.
    InvalidValue;
}

impl UnknownTool {
    pub(crate) fn new(name: &str) -> Self {
        Self(format!(
            "Unknown tool: {}",
            name.chars().take(128).collect::<String>()
        ))
    }
}

#[doc(hidden)]
pub fn unknown_variant(text: &str, type_name: &str) -> InvalidValue {
    InvalidValue(format!("{text:?} is not a value of {type_name}"))
}
