//! Options that take one of a few values.

/// What Claude Code does with a call that no rule covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PermissionMode {
    /// Asks [`Options::can_use_tool`](crate::Options::can_use_tool), and denies if there is none.
    Default,
    /// Denies.
    DontAsk,
    /// Allows edits of files, and asks about the rest.
    AcceptEdits,
    /// Lets the model plan, and change nothing.
    Plan,
    /// Lets a model judge each call.
    Auto,
    /// Allows everything.
    BypassPermissions,
}

/// A file of Claude Code's settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SettingSource {
    /// The user's own.
    User,
    /// The project's, with its `CLAUDE.md`.
    Project,
    /// The project's, for this checkout only.
    Local,
}

/// How the model reasons before it answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Thinking {
    /// As much as it sees fit.
    Adaptive,
    /// Up to this many tokens, on models that take a budget.
    Budget(u32),
    /// Not at all, on models that allow that.
    Disabled,
}

/// How hard the model works.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the API's own levels")]
pub enum Effort {
    Low,
    Medium,
    High,
    ExtraHigh,
    Max,
}

impl PermissionMode {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::DontAsk => "dontAsk",
            Self::AcceptEdits => "acceptEdits",
            Self::Plan => "plan",
            Self::Auto => "auto",
            Self::BypassPermissions => "bypassPermissions",
        }
    }
}

impl SettingSource {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
        }
    }
}

impl Effort {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::ExtraHigh => "xhigh",
            Self::Max => "max",
        }
    }
}
