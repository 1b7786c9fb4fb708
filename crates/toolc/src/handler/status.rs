//! Why a call ended.

/// Why a call ended as it did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The handler succeeded.
    Ok,
    /// The arguments broke the schema, and the handler did not run.
    InvalidArguments,
    /// The handler returned an error for the model.
    ToolError,
    /// The handler returned an internal error, which was logged and masked.
    InternalError,
    /// The handler or a hook panicked.
    Panicked,
    /// The handler ran, and its output broke the schema.
    InvalidOutput,
    /// The tool's timeout passed.
    TimedOut,
    /// The call was cancelled before it had a result.
    Cancelled,
    /// A hook refused the call.
    Refused,
    /// The filter hides the tool from this caller. Only hooks see this; the caller gets "unknown tool".
    Hidden,
    /// The server had no room for the call, and the handler did not run.
    Busy,
    /// The caller lacks a scope. Neither the hooks nor the handler ran.
    Forbidden,
    /// This round ended with a question, and the call will be made again. Only hooks see this.
    InputRequired,
    /// The person did not confirm, or a question got no answer.
    Unconfirmed,
}

impl Status {
    /// The name in snake case, for logs and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::InvalidArguments => "invalid_arguments",
            Self::ToolError => "tool_error",
            Self::InternalError => "internal_error",
            Self::Panicked => "panicked",
            Self::InvalidOutput => "invalid_output",
            Self::TimedOut => "timed_out",
            Self::Cancelled => "cancelled",
            Self::Refused => "refused",
            Self::Hidden => "hidden",
            Self::Busy => "busy",
            Self::Forbidden => "forbidden",
            Self::InputRequired => "input_required",
            Self::Unconfirmed => "unconfirmed",
        }
    }
}
