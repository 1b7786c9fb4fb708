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
    /// The filter hides the tool from this caller. Only hooks and records see this; the caller gets "unknown tool".
    Hidden,
    /// The server had no room for the call, and the handler did not run.
    Busy,
    /// The caller lacks a scope or a claim that the tool needs. For a missing scope, no hook ran either.
    Forbidden,
    /// This round ended with a question, and the call will be made again. Only hooks and records see this.
    InputRequired,
    /// The person did not confirm, or a question got no answer.
    Unconfirmed,
    /// The caller has reached a `rate`. Neither the hooks nor the handler ran.
    RateLimited,
    /// There is no such tool, resource or prompt. Only records have this.
    NotFound,
    /// The request had no token, or one that is not valid. Only records have this.
    Unauthenticated,
    /// The request broke the rules of MCP or of its transport. Only records have this.
    InvalidRequest,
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
            Self::RateLimited => "rate_limited",
            Self::NotFound => "not_found",
            Self::Unauthenticated => "unauthenticated",
            Self::InvalidRequest => "invalid_request",
        }
    }
}
